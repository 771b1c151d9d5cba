//! `shell`: a command, waited for or left running as a job, in the sandbox unless its permit says otherwise.

use std::path::{Path, PathBuf};
use std::time::Duration;

use gate::{Command, Confinement, Effect, Permit};
use process::{Child, Launch};
use protocol::{Access, CallStatus, Detail, Exit, Preview, Progress};
use sandbox::{Grant, ProtectedPaths};
use serde::Deserialize;
use serde_json::json;
use workspace::Refusal;

use super::{Action, Context, Footprint, Output, Pending, Tool, input, job};
use crate::Workbench;

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
const LONGEST_TIMEOUT_SECONDS: u64 = 4 * 60 * 60;
const LIVE_BYTES: usize = 4096;
const LIVE_INTERVAL: Duration = Duration::from_millis(100);

pub(super) const SHELL: Tool = Tool {
    name: "shell",
    description: "Run a command in a new shell at the workspace's root, without input. It and all it started end when it \
                  exits or after timeout seconds (120). For a server, set background to get a job. It may be sandboxed: \
                  no network, .git read-only, no writing outside the workspace. access asks the user for more. Prefer the \
                  other tools for reading, searching and editing.",
    parameters: || {
        let properties = json!({
            "command": {"type": "string"}, "timeout": {"type": "integer"}, "background": {"type": "boolean"},
            "access": {"type": "string", "enum": ["network", "git", "full"]},
        });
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
    access: Option<Access>,
}

impl Action for Shell {
    fn effects(&self, bench: &Workbench) -> Vec<Effect> {
        vec![Effect::Command(Command::read(&self.command, self.access, process::shell_name(), &bench.root))]
    }

    fn footprint(&self) -> Footprint {
        Footprint::Command(self.command.clone())
    }

    fn preview<'a>(&'a self, _: &'a Context) -> Pending<'a, Preview> {
        Box::pin(async { Ok(Preview::Command { command: self.command.clone(), marked: Vec::new() }) })
    }

    fn perform(self: Box<Self>, context: &Context, permit: Permit) -> Pending<'_, Output> {
        Box::pin(async move {
            let (bench, rules) = (&context.bench, &context.rules);
            let (hidden, frozen) = (|path: &Path| rules.denies_reading(path), |path: &Path| rules.denies_writing(path));
            let shown: Vec<PathBuf> =
                [rules.shown_folders(), permit.secrets().to_vec(), vec![bench.saved_output()]].concat();
            let grant = match permit.confinement() {
                Confinement::None => None,
                Confinement::Sandbox { read_only, network, git } => Some(Grant {
                    folders: context.further_folders(),
                    read_only,
                    network,
                    git,
                    shown: &shown,
                    hidden: rules.has_read_denials().then_some(&hidden),
                    frozen: rules.has_write_denials().then_some(&frozen),
                }),
            };
            let launch = self.launch(context, grant.as_ref()).await?;
            if self.background {
                let protected = grant.as_ref().map(|grant| bench.processes.sandbox.protected_paths(grant));
                let child = launch.keep_input_open().spawn().map_err(not_started)?;
                let (bench, job) = (bench.clone(), child.clone());
                tokio::spawn(async move {
                    job.wait().await;
                    report_created(&bench, protected);
                });
                return Ok(job::adopt(context, self.command, permit.confinement(), child).await);
            }
            self.run(context, launch, grant.as_ref()).await
        })
    }
}

impl Shell {
    async fn launch(&self, context: &Context, grant: Option<&Grant<'_>>) -> Result<Launch, Refusal> {
        let (bench, environment) = (&context.bench, context.bench.surroundings.environment().await);
        let launch = match grant {
            Some(grant) => {
                bench.processes.sandbox.shell(&self.command, &environment, grant).await.map_err(not_started)?
            }
            None => Launch::shell(&self.command, &bench.root, &environment),
        };
        Ok(launch.save_output_to(saved_output(context)))
    }

    async fn run(&self, context: &Context, launch: Launch, grant: Option<&Grant<'_>>) -> Result<Output, Refusal> {
        let seconds = self.timeout.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let seconds = seconds.min(LONGEST_TIMEOUT_SECONDS);
        let protected = grant.map(|grant| context.bench.processes.sandbox.protected_paths(grant));
        let child = launch.timeout(Duration::from_secs(seconds)).spawn().map_err(not_started)?;
        let exit = watch(context, &child).await;
        let mut text = child.take_report(context.budget());
        if saved_output(context).exists() {
            context.bench.prune_saved_output();
        }

        let (status, ending) = match exit {
            Exit::Code { code: 0 } => (CallStatus::Ok, text.trim().is_empty().then(|| "Done, with no output".into())),
            Exit::Stopped => (CallStatus::Interrupted, Some("This call was interrupted by the user".into())),
            Exit::TimedOut => {
                let advice = "Give a longer timeout, or run it in the background";
                (CallStatus::Error, Some(format!("Timed out after {seconds} s. {advice}")))
            }
            exit => (CallStatus::Error, Some(describe(exit))),
        };
        let advice =
            grant.filter(|_| status == CallStatus::Error).and_then(|grant| sandbox::explain_failure(&text, grant));
        for line in ending.as_deref().into_iter().chain(advice) {
            text = with_ending(&text, line.trim_end_matches('.'));
        }
        let new_protected = report_created(&context.bench, protected);
        Ok(Output {
            status,
            ..Output::detailed(text, Detail::Command { exit, sandboxed: grant.is_some(), new_protected })
        })
    }
}

/// The protected paths that a command has made, of which the user is warned.
fn report_created(bench: &Workbench, before: Option<ProtectedPaths>) -> Vec<String> {
    let created = before.map(|before| before.created()).unwrap_or_default();
    if !created.is_empty() {
        let message = format!("A command created {}, which other programs may run code from.", created.join(", "));
        bench.show(Progress::Warning { message });
    }
    created
}

fn saved_output(context: &Context) -> PathBuf {
    context.bench.saved_output().join(format!("{}.log", context.call))
}

fn not_started(error: std::io::Error) -> Refusal {
    Refusal(format!("The command did not start: {error}"))
}

/// Shows the output as it comes, until the command ends or the user stops it.
async fn watch(context: &Context, child: &Child) -> Exit {
    let relay = async {
        // The first report, even an empty one, says that the command takes a while.
        loop {
            tokio::time::sleep(LIVE_INTERVAL).await;
            let mut text = child.tail(LIVE_BYTES);
            context.bench.surroundings.secrets().mask(&mut text);
            context.bench.show(Progress::Output { call: context.call.clone(), text });
            child.changed().await;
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
