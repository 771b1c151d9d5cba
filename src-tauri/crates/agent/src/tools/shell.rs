//! `shell`: a command, waited for or left running as a job.

use std::time::Duration;

use process::{Child, Launch};
use protocol::{CallStatus, Detail, Exit, Preview, Progress};
use serde::Deserialize;
use serde_json::json;
use workspace::Refusal;

use super::{Action, Context, Output, Pending, Tool, input, job};
use crate::gate::{Effect, Permit};

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
const LONGEST_TIMEOUT_SECONDS: u64 = 4 * 60 * 60;
const LIVE_BYTES: usize = 4096;
const LIVE_INTERVAL: Duration = Duration::from_millis(100);

pub(super) const SHELL: Tool = Tool {
    name: "shell",
    description: "Run a command in a new shell at the workspace's root, without input. It and all it started end when it \
                  exits or after timeout seconds (120). For a server, set background to get a job. Prefer the other tools \
                  for reading, searching and editing.",
    parameters: || {
        let properties =
            json!({"command": {"type": "string"}, "timeout": {"type": "integer"}, "background": {"type": "boolean"}});
        input::object(properties, &["command"])
    },
    understand: |given, _| Ok(Box::new(input::parse::<Shell>(given)?)),
};

#[derive(Deserialize)]
struct Shell {
    command: String,
    timeout: Option<u64>,
    #[serde(default)]
    background: bool,
}

impl Action for Shell {
    fn effects(&self) -> Vec<Effect> {
        vec![Effect::Command]
    }

    fn preview<'a>(&'a self, _: &'a Context) -> Pending<'a, Preview> {
        Box::pin(async { Ok(Preview::Command { command: self.command.clone() }) })
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async move {
            let bench = &context.bench;
            let saved = bench.saved_output().join(format!("{}.log", context.call));
            let launch = Launch::shell(&self.command, &bench.root, &bench.surroundings.environment().await)
                .save_output_to(saved.clone());
            let start =
                |launch: Launch| launch.spawn().map_err(|error| Refusal(format!("The command did not start: {error}")));
            if self.background {
                return Ok(job::adopt(context, self.command, start(launch.keep_input_open())?).await);
            }

            let seconds = self.timeout.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
            let seconds = seconds.min(LONGEST_TIMEOUT_SECONDS);
            let child = start(launch.timeout(Duration::from_secs(seconds)))?;
            let exit = watch(context, &child).await;
            let output = child.take_report(context.budget());
            if saved.exists() {
                bench.prune_saved_output();
            }
            Ok(report(output, exit, seconds))
        })
    }
}

/// Shows the output as it comes, until the command ends or the user stops it.
async fn watch(context: &Context, child: &Child) -> Exit {
    let relay = async {
        loop {
            tokio::time::sleep(LIVE_INTERVAL).await;
            child.changed().await;
            let mut text = child.tail(LIVE_BYTES);
            context.bench.surroundings.secrets().mask(&mut text);
            context.bench.show(Progress::Output { call: context.call.clone(), text });
        }
    };
    tokio::select! {
        exit = child.wait() => exit,
        never = relay => never,
        () = context.stop.cancelled() => {
            child.stop();
            child.wait().await
        }
    }
}

fn report(output: String, exit: Exit, timeout_seconds: u64) -> Output {
    let (status, ending) = match exit {
        Exit::Code { code: 0 } if output.trim().is_empty() => (CallStatus::Ok, Some("Done, with no output".into())),
        Exit::Code { code: 0 } => (CallStatus::Ok, None),
        Exit::Stopped => (CallStatus::Interrupted, Some("This call was interrupted by the user".into())),
        Exit::TimedOut => (
            CallStatus::Error,
            Some(format!("Timed out after {timeout_seconds} s. Give a longer timeout, or run it in the background")),
        ),
        exit => (CallStatus::Error, Some(describe(exit))),
    };
    let text = match ending {
        Some(ending) => with_ending(&output, &ending),
        None => output,
    };
    Output { status, ..Output::detailed(text, Detail::Command { exit }) }
}

pub(super) fn describe(exit: Exit) -> String {
    match exit {
        Exit::Code { code } => format!("Exit status {code}"),
        Exit::Signal { signal } => format!("Ended by signal {signal}"),
        Exit::TimedOut => "Timed out".into(),
        Exit::Stopped => "Stopped".into(),
    }
}

pub(super) fn with_ending(output: &str, ending: &str) -> String {
    match output.trim_end() {
        "" => format!("[{ending}.]"),
        output => format!("{output}\n[{ending}.]"),
    }
}
