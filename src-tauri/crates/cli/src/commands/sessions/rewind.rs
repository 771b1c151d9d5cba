//! `tiller sessions rewind`.

use protocol::{
    Error, ErrorCode, FileChange, MessageRef, RestoredFile, Result, RewindPreview, RewindScope, RewindSession,
};

use crate::arguments::word;
use crate::commands::Invocation;
use crate::print::{self, ATTENTION, BAD, FAINT, PLAIN, Styled};

#[derive(clap::Args)]
pub(crate) struct Flags {
    id: String,
    /// Go back to just before this message of yours, counting from 1
    #[arg(long, value_name = "TURN", required_unless_present = "undo")]
    to: Option<u32>,
    /// Take the last rewind back
    #[arg(long, conflicts_with_all = ["to", "only"])]
    undo: bool,
    #[arg(long, value_parser = word::<RewindScope>())]
    only: Option<RewindScope>,
    /// A file that stays as it is; may be repeated
    #[arg(long, value_name = "PATH")]
    leave_out: Vec<String>,
    /// Only show what would happen
    #[arg(long)]
    dry_run: bool,
    /// Despite conflicts, a moved HEAD, expired checkpoints or turns since the rewind to undo; this too can be undone
    #[arg(long)]
    force: bool,
}

pub(super) async fn execute(cli: &Invocation, flags: Flags) -> Result<()> {
    let request = RewindSession {
        session: cli.session_id(flags.id).await?,
        before: flags.to.map(MessageRef::Turn),
        scope: flags.only.unwrap_or(RewindScope::Both),
        leave_out: flags.leave_out,
        force: flags.force,
    };
    let shows_first = flags.dry_run || cli.can_ask();
    if shows_first {
        let preview = cli.host.preview_rewind(request.clone()).await?;
        show(cli, &preview);
        if flags.dry_run {
            return Ok(());
        }
        if !flags.force && preview.restore.files.iter().any(|file| file.conflict) {
            let hint = "Keep a file with --leave-out PATH, or overwrite it with --force, which --undo takes back.";
            return Err(Error::new(ErrorCode::RewindRefused, "There is a conflict, so nothing was rewound.", hint));
        }
        if !cli.agrees("Go on?") {
            return Ok(());
        }
    }
    let done = cli.host.rewind_session(request.clone()).await?;
    if !shows_first {
        show(cli, &done);
    }
    print::aside(FAINT, format!("Done. To take it back: tiller sessions rewind {} --undo", request.session));
    Ok(())
}

fn show(cli: &Invocation, preview: &RewindPreview) {
    if cli.json {
        return print::json(preview);
    }
    let (mut out, restore) = (Styled::default(), &preview.restore);
    let point = match &preview.message {
        Some(message) => format!("\"{}\"", super::show::preview(&message.text, 1)),
        None => "the last rewind".into(),
    };
    out.line(PLAIN, format!("Back to just before {point}."));
    if preview.turns > 0 {
        out.line(PLAIN, format!("The conversation loses {}.", print::count(preview.turns.into(), "turn")));
    }
    let mut files: Vec<&RestoredFile> = restore.files.iter().collect();
    files.sort_by_key(|file| &file.commands);
    for group in files.chunk_by(|a, b| a.commands == b.commands) {
        match &group[0].commands[..] {
            [] if preview.message.is_none() => out.line(FAINT, "Changed by that rewind, or by edits since:"),
            [] => out.line(FAINT, "Changed by edits:"),
            commands => out.line(FAINT, format!("Changed while this ran: {}", commands.join("; "))),
        };
        for file in group {
            let verb = match file.change {
                FileChange::Added => "bring back",
                FileChange::Modified => "restore",
                FileChange::Deleted => "delete",
            };
            out.add(PLAIN, format!("  {verb:<10}  {}", file.path));
            out.line(BAD, if file.conflict { "  conflict: someone else changed it too" } else { "" });
        }
    }
    if files.is_empty() {
        out.line(FAINT, "No file changes.");
    }
    if !restore.uncovered.is_empty() {
        out.line(FAINT, format!("Not covered, so left as they are: {}", restore.uncovered.join(", ")));
    }
    if let Some(head) = &restore.head_moved {
        out.line(ATTENTION, format!("HEAD has moved from {} to {}.", head.from, head.to));
    }
    if restore.expired > 0 {
        out.line(ATTENTION, format!("No longer stored: {}.", print::count(restore.expired.into(), "checkpoint")));
    }
    out.to_stdout();
}
