//! `--stats`: where a run's time and tokens went.

use std::collections::BTreeMap;
use std::time::Instant;

use protocol::{Entry, Error, Outcome, Record, RunSummary, StopReason, Timestamp, Usage};
use serde::Serialize;

use super::account::Account;
use crate::print::{self, FAINT};

#[derive(Serialize)]
pub(super) struct Stats {
    #[serde(skip)]
    started: Instant,
    #[serde(skip)]
    phase_began: Option<Timestamp>,
    /// From the first request to the model's first output.
    first_output_ms: Option<u64>,
    phases: Phases,
    tools: BTreeMap<String, ToolTime>,
    steps: Vec<Step>,
}

#[derive(Default, Serialize)]
struct Phases {
    model_ms: u64,
    /// Calls that ran together count once.
    tools_ms: u64,
    compaction_ms: u64,
    waiting_ms: u64,
}

#[derive(Default, Serialize)]
struct ToolTime {
    calls: u32,
    duration_ms: u64,
}

#[derive(Serialize)]
struct Step {
    usage: Usage,
    cost: Option<f64>,
    first_output_ms: u64,
    duration_ms: u64,
}

impl Stats {
    pub(super) fn start() -> Self {
        Self {
            started: Instant::now(),
            phase_began: None,
            first_output_ms: None,
            phases: Phases::default(),
            tools: BTreeMap::new(),
            steps: Vec::new(),
        }
    }

    pub(super) fn fold(&mut self, record: &Record, account: &Account) {
        let since = |start: &mut Option<Timestamp>| start.take().map_or(0, |start| record.at.saturating_sub(start));
        match &record.entry {
            Entry::Reply(reply) if reply.stop != StopReason::Interrupted => {
                let (usage, cost, first_output_ms, duration_ms) =
                    (reply.usage, reply.cost, reply.first_output_ms, reply.duration_ms);
                self.first_output_ms.get_or_insert(first_output_ms);
                self.phases.model_ms += duration_ms;
                self.steps.push(Step { usage, cost, first_output_ms, duration_ms });
            }
            Entry::ApprovalRequested(_) | Entry::CallStarted { .. } => self.phase_began = Some(record.at),
            Entry::ApprovalAnswered { .. } => self.phases.waiting_ms += since(&mut self.phase_began),
            Entry::CallFinished(result) => {
                self.phases.tools_ms += since(&mut self.phase_began);
                if let Some(call) = account.call(&result.call) {
                    let tool = self.tools.entry(call.tool.clone()).or_default();
                    tool.calls += 1;
                    tool.duration_ms += result.duration_ms;
                }
            }
            Entry::Compacted(compaction) => self.phases.compaction_ms += compaction.duration_ms,
            _ => {}
        }
    }

    /// For a run whose own summary could not be stored.
    pub(super) fn summary(&self, outcome: Outcome, error: Error) -> RunSummary {
        let mut usage = Usage::default();
        self.steps.iter().for_each(|step| usage += step.usage);
        let cost = self.steps.iter().filter_map(|step| step.cost).reduce(|sum, cost| sum + cost);
        let (steps, duration_ms) = (self.steps.len() as u32, self.started.elapsed().as_millis() as u64);
        RunSummary { outcome, error: Some(error), steps, usage, cost, duration_ms }
    }

    pub(super) fn print(&self, total_ms: u64) {
        let Phases { model_ms, tools_ms, compaction_ms, waiting_ms } = self.phases;
        let own_ms = total_ms.saturating_sub(model_ms + tools_ms + compaction_ms + waiting_ms);
        let phases = [
            ("model", model_ms),
            ("tools", tools_ms),
            ("compaction", compaction_ms),
            ("waiting for you", waiting_ms),
            ("Tiller", own_ms),
        ];
        print::aside(
            FAINT,
            format!("\nFirst output after {}.\n", self.first_output_ms.map_or("no reply".into(), print::duration)),
        );
        print::table(["PHASE", "TIME"], phases.map(|(phase, ms)| [phase.into(), print::duration(ms)])).to_stderr();

        if !self.tools.is_empty() {
            let rows = self
                .tools
                .iter()
                .map(|(name, tool)| [name.clone(), tool.calls.to_string(), print::duration(tool.duration_ms)]);
            print::aside(FAINT, "");
            print::table(["TOOL", "CALLS", "TIME"], rows).to_stderr();
        }
        let row = |(step, number): (&Step, u32)| {
            let [input, cached, output] =
                [step.usage.input, step.usage.cached, step.usage.output].map(|tokens| tokens.to_string());
            let [first, whole] = [step.first_output_ms, step.duration_ms].map(print::duration);
            [number.to_string(), input, cached, output, print::cost(step.cost), first, whole]
        };
        print::aside(FAINT, "");
        print::table(
            ["STEP", "INPUT", "CACHED", "OUTPUT", "COST", "FIRST OUTPUT", "TIME"],
            self.steps.iter().zip(1..).map(row),
        )
        .to_stderr();
    }
}
