//! `job`: reading, feeding and stopping background commands.

use std::time::Duration;

use gate::{Command, Confinement, Effect, Permit};
use process::Child;
use protocol::{CallStatus, Detail, Exit, Preview};
use serde::Deserialize;
use serde_json::json;
use workspace::Refusal;

use super::shell::{describe, with_ending};
use super::{Action, Context, Footprint, Output, Pending, Tool, input};
use crate::Workbench;
use crate::processes::{self, Started};

/// Long enough for a mistyped command to fail, which saves the model a step.
const SETTLE: Duration = Duration::from_millis(150);
/// A model that polls a quiet job pays for each look.
const OUTPUT_WAIT: Duration = Duration::from_secs(2);

pub(super) const JOB: Tool = Tool {
    name: "job",
    description: "Get a background job's new output, send it text (end a line with \\n), or stop it.",
    parameters: || {
        let action = json!({"type": "string", "enum": ["output", "input", "stop"]});
        input::object(
            json!({"id": {"type": "integer"}, "action": action, "text": {"type": "string"}}),
            &["id", "action"],
        )
    },
    understand: |given, _| Ok(Box::new(input::parse::<Job>(given)?)),
};

#[derive(Deserialize)]
struct Job {
    id: u32,
    action: Verb,
    #[serde(default)]
    text: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Output,
    Input,
    Stop,
}

impl Action for Job {
    /// Input to a job that is a shell or an interpreter is a command.
    fn effects(&self, bench: &Workbench) -> Vec<Effect> {
        let fed = bench.processes.job(self.id).filter(|_| self.action == Verb::Input);
        let input = || Command::read(&self.text, None, process::shell_name(), &bench.root);
        Vec::from_iter(fed.map(|job| Effect::JobInput { confinement: job.confinement, input: input() }))
    }

    fn footprint(&self) -> Footprint {
        match self.action {
            Verb::Output => Footprint::Nothing,
            Verb::Input => Footprint::Command(format!("job {}: {}", self.id, self.text.trim_end())),
            Verb::Stop => Footprint::Command(format!("job {}: stop", self.id)),
        }
    }

    fn preview<'a>(&'a self, _: &'a Context) -> Pending<'a, Preview> {
        let command = format!("# input for job {}\n{}", self.id, self.text);
        Box::pin(async { Ok(Preview::Command { command, marked: Vec::new() }) })
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async move {
            let child = self.child(context)?;
            let mut output = String::new();
            match self.action {
                Verb::Output => {
                    output = child.take_report(context.budget());
                    if output.is_empty() {
                        await_output(&child).await;
                    }
                }
                Verb::Input => {
                    child.feed(&self.text).await.map_err(|error| Refusal(format!("The job took no input: {error}")))?;
                    settle(context, &child).await;
                }
                Verb::Stop => {
                    child.stop();
                    child.wait().await;
                }
            }
            if output.is_empty() {
                output = child.take_report(context.budget());
            }
            Ok(report(self.id, &output, child.exit()))
        })
    }
}

impl Job {
    fn child(&self, context: &Context) -> Result<Child, Refusal> {
        context.bench.processes.child(self.id).ok_or_else(|| {
            let known: Vec<u32> = context.bench.processes.jobs().iter().map(|job| job.id).collect();
            Refusal(format!("There is no job {}. Jobs end when Tiller does; those there are now: {known:?}.", self.id))
        })
    }
}

/// Makes a job of a command that has just started.
pub(super) async fn adopt(context: &Context, command: String, confinement: Confinement, child: Child) -> Output {
    let id = context.next_job;
    processes::adopt(&context.bench, Started { id, command, confinement, child: child.clone() });
    settle(context, &child).await;
    let exit = child.exit();
    let status =
        if exit.is_some_and(|exit| exit != Exit::Code { code: 0 }) { CallStatus::Error } else { CallStatus::Ok };
    Output { status, ..report(id, &child.take_report(context.budget()), exit) }
}

async fn settle(context: &Context, child: &Child) {
    context.stop.run_until_cancelled(tokio::time::timeout(SETTLE, child.wait())).await;
}

async fn await_output(child: &Child) {
    // Looking at the tail is what makes `changed` wait for output that is newer.
    child.tail(0);
    tokio::select! {
        () = child.changed() => {}
        _ = child.wait() => {}
        () = tokio::time::sleep(OUTPUT_WAIT) => {}
    }
}

fn report(id: u32, output: &str, exit: Option<Exit>) -> Output {
    let state = exit.map_or(format!("Job {id} is running"), |exit| format!("Job {id} has ended: {}", describe(exit)));
    Output::detailed(with_ending(output, &state), Detail::Job { id })
}
