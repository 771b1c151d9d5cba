//! `tiller sessions`.

use std::collections::HashMap;

use protocol::{
    CompactSession, ContextKind, ContextReport, Entry, ListSessions, Result, Session, SessionRef, SessionView, Words,
};

use super::Invocation;
use crate::print::{self, BAD, BOLD, FAINT, PLAIN, Styled};
use crate::timeline;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// List sessions, most recently active first; with --workspace, those of one folder
    List {
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Show a session and its latest steps
    Show {
        /// A session's id, or `latest`
        id: String,
    },
    /// Show what takes the room in the model's context
    Context {
        id: String,
        /// Print the request itself
        #[arg(long)]
        request: bool,
    },
    /// Summarise the history, to make room in the context
    Compact {
        id: String,
        /// What the summary should keep above all
        focus: Option<String>,
    },
    /// Print a whole session, with its attachments
    Export {
        id: String,
        #[arg(long, default_value = "json", value_parser = ["json"])]
        format: String,
    },
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<()> {
    let host = &cli.host;
    let named = async |id| cli.session_id(id).await.map(|session| SessionRef { session });
    match verb {
        Verb::List { limit } => {
            let sessions = host.list_sessions(ListSessions { workspace: cli.workspace.clone(), limit }).await?;
            let row = |session: &Session| {
                let folder =
                    std::path::Path::new(&session.workspace).file_name().unwrap_or_default().display().to_string();
                [
                    session.id.clone(),
                    print::time(session.updated_at),
                    session.status.to_string(),
                    folder,
                    session.title.clone(),
                ]
            };
            cli.list(&sessions, ["ID", "ACTIVE", "STATUS", "WORKSPACE", "TITLE"], row, "No sessions yet.");
        }
        Verb::Show { id } => show(cli, host.view_session(named(id).await?).await?),
        Verb::Context { id, request } => match host.report_context(named(id).await?).await? {
            report if cli.json => print::json(&report),
            report if request => print::line(report.request),
            report => show_room(&report),
        },
        Verb::Compact { id, focus } => {
            let session = host.compact_session(CompactSession { session: named(id).await?.session, focus }).await?;
            cli.confirm(&session, format!("Compacted: the prompt is now about {} tokens.", session.context_tokens));
        }
        Verb::Export { id, .. } => print::json(&host.export_session(named(id).await?).await?),
    }
    Ok(())
}

fn show(cli: &Invocation, SessionView { session, records, approvals, .. }: SessionView) {
    if cli.json {
        let mut shown = serde_json::json!(session);
        shown["approvals"] = serde_json::json!(approvals);
        shown["records"] = serde_json::json!(records);
        return print::json(&shown);
    }
    let mut out = Styled::default();
    out.line(BOLD, &session.title);
    out.line(
        FAINT,
        format!("{} in {}, {} at {}", session.id, session.workspace, session.status, print::time(session.updated_at)),
    );
    out.line(
        FAINT,
        format!(
            "{} with trust {}: {}",
            session.setup.model,
            session.setup.trust,
            print::spending(session.steps, session.usage, session.cost)
        ),
    );
    if records.first().is_some_and(|record| record.seq > 1) {
        out.line(FAINT, "\nEarlier steps are left out; `tiller sessions export` has them all.");
    }
    let mut calls = HashMap::new();
    for record in &records {
        match &record.entry {
            Entry::User(message) => {
                out.line(BOLD, format!("\n> {}", message.text.trim_end().replace('\n', "\n> ")));
                for attachment in &message.attachments {
                    out.line(FAINT, format!("  attached: {}", attachment.name));
                }
            }
            Entry::Reply(reply) => {
                calls.extend(reply.calls().map(|call| (&call.id, call)));
                if let text @ [_, ..] = &reply.text().trim().lines().collect::<Vec<_>>()[..] {
                    out.line(PLAIN, text.join("\n"));
                }
            }
            Entry::CallFinished(result) => {
                calls.get(&result.call).into_iter().for_each(|call| timeline::call(&mut out, call, result))
            }
            Entry::Compacted(compaction) => timeline::compaction(&mut out, compaction),
            Entry::RunEnded(run) => {
                if let Some(error) = &run.error {
                    out.line(BAD, error.to_string());
                }
            }
            _ => {}
        }
    }
    for approval in &approvals {
        timeline::approval(&mut out, approval);
        out.line(FAINT, format!("    waits as approval {}", approval.id));
    }
    out.to_stdout();
}

fn show_room(report: &ContextReport) {
    let row = |label: String, tokens: u64| {
        [label, tokens.to_string(), format!("{:.1}%", tokens as f64 * 100.0 / f64::from(report.context_window))]
    };
    let tokens_of = |wanted: Option<ContextKind>| {
        report
            .sections
            .iter()
            .filter(|section| wanted.is_none_or(|kind| kind == section.kind))
            .map(|section| section.tokens)
            .sum()
    };
    let parts = ContextKind::ALL.iter().map(|kind| row(kind.to_string(), tokens_of(Some(*kind))));
    print::table(["PART", "TOKENS (ABOUT)", "OF WINDOW"], parts.chain([row("total".into(), tokens_of(None))]))
        .to_stdout();
}
