//! `tiller sessions`.

mod queue;
mod rewind;
mod show;

use std::process::ExitCode;

use protocol::{AddToQueue, ArchiveSession, CompactSession, ExportFormat, ExportSession, ForkSession, ImportSession};
use protocol::{
    ListSessions, MessageRef, RenameSession, ReportContext, Result, SearchSessions, Session, SessionRef, UserMessage,
};

use super::Invocation;
use crate::arguments::word;
use crate::{print, run};

/// ID is a session's id, or `latest` for the workspace's most recently active one.
#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// List sessions, most recently active first; with --workspace, those of one folder
    List {
        /// Only those in which these words were said, archived or not
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        search: Option<String>,
        /// The archived ones
        #[arg(long, conflicts_with = "search")]
        archived: bool,
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Summarise a session and show its last messages
    Show { id: String },
    /// Watch a session that another process is running, until the run ends
    Follow { id: String },
    /// Queue a message; a running session takes it when the model is done
    Send {
        id: String,
        text: String,
        /// At the model's next step instead
        #[arg(long)]
        now: bool,
    },
    /// List or change a session's queued messages
    Queue(queue::Flags),
    /// Stop a session's run, in whichever process it is
    Stop { id: String },
    /// Take the files, the conversation or both back to before one of your messages
    Rewind(rewind::Flags),
    /// Copy the conversation into a new session
    Fork {
        id: String,
        /// End the copy just before this message of yours, counting from 1
        #[arg(long, value_name = "TURN")]
        at: Option<u32>,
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
    /// Print a session: whole as JSON, or its conversation as Markdown
    Export {
        id: String,
        #[arg(long, default_value = "json", value_parser = word::<ExportFormat>())]
        format: ExportFormat,
    },
    /// Make a session in the workspace from a JSON export
    Import { file: String },
    /// Give a session another title
    Rename { id: String, title: String },
    /// Take a session off the list
    Archive { id: String },
    /// Put a session back on the list
    Unarchive { id: String },
    /// Delete a session's text and checkpoints for good
    Delete {
        id: String,
        /// Do not ask, even in a terminal
        #[arg(long, short)]
        yes: bool,
    },
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<ExitCode> {
    let host = &cli.host;
    let named = async |id| cli.session_id(id).await.map(|session| SessionRef { session });
    match verb {
        Verb::List { search: Some(text), limit, .. } => {
            let found = host.search_sessions(SearchSessions { text, workspace: cli.workspace.clone(), limit }).await?;
            let row = |found: &protocol::SessionMatch| {
                let [id, active, _, folder, title] = row(&found.session);
                [id, active, folder, title, found.excerpt.clone()]
            };
            cli.list(&found, ["ID", "ACTIVE", "WORKSPACE", "TITLE", "MATCH"], row, "No session holds those words.");
        }
        Verb::List { limit, archived, .. } => {
            let sessions =
                host.list_sessions(ListSessions { workspace: cli.workspace.clone(), limit, archived: Some(archived) });
            cli.list(&sessions.await?, ["ID", "ACTIVE", "STATUS", "WORKSPACE", "TITLE"], row, "No sessions.");
        }
        Verb::Show { id } => show::session(cli, named(id).await?).await?,
        Verb::Follow { id } => return run::watch(cli, named(id).await?).await,
        Verb::Send { id, text, now } => {
            let message = UserMessage { text, attachments: Vec::new() };
            let session = host.add_to_queue(AddToQueue { session: cli.session_id(id).await?, message, now }).await?;
            let resume =
                format!("Queued. The session is not running; go on with `tiller run --resume {}`.", session.id);
            cli.confirm(&session, if session.status.is_live() { "Queued." } else { &resume });
        }
        Verb::Queue(flags) => queue::execute(cli, flags).await?,
        Verb::Stop { id } => {
            let session = host.stop_session(named(id).await?).await?;
            cli.confirm(&session, format!("Session {} is {}.", session.id, session.status));
        }
        Verb::Rewind(flags) => rewind::execute(cli, flags).await?,
        Verb::Fork { id, at } => {
            let fork = host
                .fork_session(ForkSession { session: cli.session_id(id).await?, before: at.map(MessageRef::Turn) })
                .await?;
            cli.confirm(&fork, format!("Forked as session {}.", fork.id));
        }
        Verb::Context { id, request } => {
            match host.report_context(ReportContext { session: cli.session_id(id).await?, reply: None }).await? {
                report if cli.json => print::json(&report),
                report if request => print::line(report.request),
                report => show::room(&report),
            }
        }
        Verb::Compact { id, focus } => {
            let session = host.compact_session(CompactSession { session: cli.session_id(id).await?, focus }).await?;
            cli.confirm(&session, format!("Compacted: the prompt is now about {} tokens.", session.context_tokens));
        }
        Verb::Export { id, format } => {
            let text =
                host.export_session(ExportSession { session: cli.session_id(id).await?, format, path: None }).await?;
            if format == ExportFormat::Json { print::json_text(&text) } else { print::line(text.trim_end()) }
        }
        Verb::Import { file } => {
            let session = host.import_session(ImportSession { path: file, workspace: cli.folder()? }).await?;
            cli.confirm(&session, format!("Imported as session {}.", session.id));
        }
        Verb::Rename { id, title } => {
            let session = host.rename_session(RenameSession { session: cli.session_id(id).await?, title }).await?;
            cli.confirm(&session, format!("Renamed to \"{}\".", session.title));
        }
        Verb::Archive { id } => archive(cli, id, true).await?,
        Verb::Unarchive { id } => archive(cli, id, false).await?,
        Verb::Delete { id, yes } => {
            let session = host.get_session(named(id).await?).await?;
            if yes || cli.agrees(&format!("Delete \"{}\" for good?", session.title)) {
                let session = host.delete_session(SessionRef { session: session.id }).await?;
                cli.confirm(&session, format!("Deleted session {}.", session.id));
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn row(session: &Session) -> [String; 5] {
    let folder = std::path::Path::new(&session.workspace).file_name().unwrap_or_default().display().to_string();
    [session.id.clone(), print::time(session.updated_at), session.status.to_string(), folder, session.title.clone()]
}

async fn archive(cli: &Invocation, id: String, archived: bool) -> Result<()> {
    let session = cli.host.archive_session(ArchiveSession { session: cli.session_id(id).await?, archived }).await?;
    cli.confirm(&session, format!("Session {} is {}.", session.id, if archived { "archived" } else { "on the list" }));
    Ok(())
}
