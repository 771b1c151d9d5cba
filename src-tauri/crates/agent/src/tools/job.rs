//! `job`: reading, feeding and stopping background commands.

use std::time::Duration;

use process::Child;
use protocol::{CallStatus, Detail, Exit, Preview};
use serde::Deserialize;
use serde_json::json;
use workspace::Refusal;

use super::shell::{describe, with_ending};
use super::{Action, Context, Output, Pending, Tool, input};
use crate::gate::{Effect, Permit};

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
    fn effects(&self) -> Vec<Effect> {
        // Input to a job that is a shell or an interpreter is a command.
        Vec::from_iter((self.action == Verb::Input).then_some(Effect::Command))
    }

    fn only_looks(&self) -> bool {
        self.action == Verb::Output
    }

    fn preview<'a>(&'a self, context: &'a Context) -> Pending<'a, Preview> {
        Box::pin(async {
            self.child(context)?;
            Ok(Preview::Command { command: format!("# input for job {}\n{}", self.id, self.text) })
        })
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
        context.bench.jobs.child(self.id).ok_or_else(|| {
            let known: Vec<u32> = context.bench.jobs.list().iter().map(|job| job.id).collect();
            Refusal(format!("There is no job {}. Jobs end when Tiller does; those there are now: {known:?}.", self.id))
        })
    }
}

/// Makes a job of a command that has just started.
pub(super) async fn adopt(context: &Context, command: String, child: Child) -> Output {
    let (bench, id) = (&context.bench, context.next_job);
    bench.jobs.adopt(id, command, child.clone(), bench.session.clone(), bench.surroundings.clone());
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
