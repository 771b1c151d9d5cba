//! `tiller sessions show` and `context`.

use std::collections::HashMap;

use protocol::{
    ContextKind, ContextReport, Entry, ListRecords, Record, Result, RunSummary, SessionRef, SessionView, Words,
};

use crate::commands::Invocation;
use crate::print::{self, BAD, BOLD, FAINT, PLAIN, Styled};
use crate::timeline;

/// Of earlier records, only the user's messages are shown, which is enough to choose a turn.
const DETAILED_RECORDS: usize = 40;
const PREVIEW_LINES: usize = 30;

pub(super) async fn session(cli: &Invocation, session: SessionRef) -> Result<()> {
    let SessionView { session, mut records, approvals, .. } = cli.host.view_session(session).await?;
    if cli.json {
        let mut shown = serde_json::json!(session);
        shown["approvals"] = serde_json::json!(approvals);
        shown["records"] = serde_json::json!(records);
        print::json(&shown);
        return Ok(());
    }
    let mut pages = Vec::new();
    while let Some(before) = records.first().map(|record| record.seq).filter(|seq| *seq > 1) {
        pages.push(records);
        records =
            cli.host.list_records(ListRecords { session: session.id.clone(), before: Some(before), all: None }).await?;
    }
    records.extend(pages.into_iter().rev().flatten());

    let (mut out, setup) = (Styled::default(), &session.setup);
    out.line(BOLD, &session.title);
    out.line(
        FAINT,
        format!("{} in {}, {} at {}", session.id, session.workspace, session.status, print::time(session.updated_at)),
    );
    let spending = print::spending(session.steps, session.usage, session.cost);
    out.line(FAINT, format!("{} in {} mode with trust {}: {spending}\n", setup.model, setup.mode, setup.trust));
    conversation(&mut out, &records);
    for approval in &approvals {
        timeline::approval(&mut out, approval);
        out.line(FAINT, format!("    waits as approval {}", approval.id));
    }
    for queued in &session.queue {
        out.line(FAINT, format!("Queued: {}", preview(&queued.message.text, 1)));
    }
    out.to_stdout();
    Ok(())
}

fn conversation(out: &mut Styled, records: &[Record]) {
    let (mut calls, mut turn) = (HashMap::new(), 0);
    for (index, record) in records.iter().enumerate() {
        let detailed = records.len() - index <= DETAILED_RECORDS;
        if let Entry::Reply(reply) = &record.entry {
            calls = reply.calls().map(|call| (&call.id, call)).collect();
        }
        match &record.entry {
            Entry::User(message) => {
                turn += 1;
                out.add(FAINT, format!("[{turn}] "))
                    .line(BOLD, preview(&message.text, if detailed { PREVIEW_LINES } else { 1 }));
                for attachment in &message.attachments {
                    out.line(FAINT, format!("    attached: {}", attachment.name));
                }
            }
            _ if !detailed => {}
            Entry::Reply(reply) if !reply.text().trim().is_empty() => {
                out.line(PLAIN, preview(&reply.text(), PREVIEW_LINES));
            }
            Entry::CallFinished(result) => {
                calls.get(&result.call).into_iter().for_each(|call| timeline::call(out, call, result));
                timeline::new_protected_paths(out, result);
            }
            Entry::RunEnded(RunSummary { error: Some(error), .. }) => {
                out.line(BAD, error.to_string());
            }
            entry => timeline::remark(out, entry),
        }
    }
}

pub(super) fn preview(text: &str, most_lines: usize) -> String {
    let mut lines = text.trim().lines();
    let shown: Vec<&str> = lines.by_ref().take(most_lines).collect();
    shown.join("\n") + if lines.next().is_some() { " …" } else { "" }
}

pub(super) fn room(report: &ContextReport) {
    let row = |label: String, tokens: u64| {
        [label, tokens.to_string(), format!("{:.1}%", tokens as f64 * 100.0 / f64::from(report.context_window))]
    };
    let tokens_of = |wanted: Option<ContextKind>| {
        let sections = report.sections.iter().filter(|section| wanted.is_none_or(|kind| kind == section.kind));
        sections.map(|section| section.tokens).sum()
    };
    let parts = ContextKind::ALL.iter().map(|kind| row(kind.to_string(), tokens_of(Some(*kind))));
    print::table(["PART", "TOKENS (ABOUT)", "OF WINDOW"], parts.chain([row("total".into(), tokens_of(None))]))
        .to_stdout();
}
