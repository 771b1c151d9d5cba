//! The `json` and `jsonl` formats.

use std::collections::HashSet;
use std::io::{BufWriter, Stdout, Write};

use protocol::{
    Approval, Call, CallResult, Checkpoint, Compaction, Detail, Entry, Error, Progress, Reply, Session, Usage,
};
use serde::Serialize;
use serde_json::json;

use super::follow::{Audience, Ending};

pub(super) struct Json {
    /// Otherwise only the last object is printed.
    every_event: bool,
    session: Option<String>,
    started_calls: HashSet<String>,
    out: BufWriter<Stdout>,
}

#[derive(Serialize)]
struct Line<'a, T> {
    r#type: &'a str,
    session: Option<&'a str>,
    #[serde(flatten)]
    fields: T,
}

#[derive(Serialize)]
struct Delta<'a> {
    text: &'a str,
}

impl Json {
    pub(super) fn new(every_event: bool) -> Self {
        Self { every_event, session: None, started_calls: HashSet::new(), out: BufWriter::new(std::io::stdout()) }
    }

    fn event(&mut self, kind: &str, fields: impl Serialize) {
        if self.every_event {
            self.print(kind, fields);
        }
    }

    /// A write that fails here fails again at the next flush, which is where it counts.
    fn print(&mut self, kind: &str, fields: impl Serialize) {
        let _ = serde_json::to_writer(&mut self.out, &Line { r#type: kind, session: self.session.as_deref(), fields });
        let _ = self.out.write_all(b"\n");
    }
}

impl Audience for Json {
    fn refused(&mut self, error: &Error) {
        self.print(
            "run.failed",
            json!({"text": "", "steps": 0, "duration_ms": 0, "usage": Usage::default(), "error": error}),
        );
        self.flush();
    }

    fn started(&mut self, session: &Session, resumed: bool) {
        self.session = Some(session.id.clone());
        let (model, trust) = (&session.setup.model, session.setup.trust);
        self.event(
            "session.started",
            json!({"workspace": session.workspace, "model": model, "trust": trust, "resumed": resumed}),
        );
    }

    fn progress(&mut self, progress: &Progress) {
        match progress {
            Progress::Text { text } => self.event("text.delta", Delta { text }),
            Progress::Thinking { text } => self.event("thinking.delta", Delta { text }),
            Progress::Retrying(retry) => self.event("model.retrying", retry),
            Progress::Warning { message } => self.event("warning", json!({ "message": message })),
            Progress::Output { .. } | Progress::Compacting | Progress::Awaiting { .. } | Progress::Lost { .. } => {}
        }
    }

    fn call_started(&mut self, call: &Call) {
        if self.started_calls.insert(call.id.clone()) {
            self.event("tool.started", json!({"call": call.id, "tool": call.tool, "input": call.input}));
        }
    }

    fn call_finished(&mut self, call: &Call, result: &CallResult) {
        // Scripts pair the two events, also for a call that was denied or never understood.
        self.call_started(call);
        self.started_calls.remove(&call.id);
        let fields =
            json!({"call": call.id, "tool": call.tool, "status": result.status, "duration_ms": result.duration_ms});
        self.event("tool.finished", fields);
        if let Some(Detail::Plan { items }) = &result.detail {
            self.event("plan.updated", json!({ "items": items }));
        }
    }

    fn asked(&mut self, approval: &Approval) {
        let Approval { id, call, tool, input, reason, preview, suggested_rules, .. } = approval;
        let fields = json!({
            "approval": id, "call": call, "tool": tool, "input": input, "reason": reason, "preview": preview,
            "suggested_rules": suggested_rules,
        });
        self.event("approval.requested", fields);
    }

    fn logged(&mut self, entry: &Entry) {
        match entry {
            Entry::Reply(Reply { usage, cost, stop, duration_ms, .. }) => {
                self.event(
                    "step.finished",
                    json!({"usage": usage, "cost": cost, "stop": stop, "duration_ms": duration_ms}),
                );
            }
            Entry::Compacted(Compaction { summary, tokens_before, tokens_after, .. }) => {
                let fields = json!({"summarised": summary.is_some(), "tokens_before": tokens_before, "tokens_after": tokens_after});
                self.event("context.compacted", fields);
            }
            Entry::Reviewed { call, review } => {
                self.event(
                    "review.finished",
                    json!({"call": call, "decision": review.ruling, "reason": review.reason}),
                );
            }
            Entry::Checkpoint(Checkpoint { id, files, file_count, .. }) => {
                self.event("files.changed", json!({"call": id, "files": files, "count": file_count}));
            }
            _ => {}
        }
    }

    fn flush(&mut self) -> bool {
        self.out.flush().is_ok()
    }

    fn ended(&mut self, Ending { summary, answer, stats, approvals, .. }: &Ending, with_stats: bool) {
        let mut fields = json!({
            "text": answer, "steps": summary.steps, "duration_ms": summary.duration_ms, "usage": summary.usage, "cost": summary.cost,
        });
        if let Some(error) = &summary.error {
            fields["error"] = json!(error);
        }
        if !approvals.is_empty() {
            fields["approvals"] = approvals.iter().map(|approval| approval.id.as_str()).collect();
        }
        if with_stats {
            fields["stats"] = json!(stats);
        }
        self.print(&format!("run.{}", summary.outcome), fields);
        self.flush();
    }
}
