//! Going back: the conversation to before a message, the files to how they were then, or both.
//!
//! Nothing is deleted. A rewind is an entry that names where the conversation goes on from, and its own changes to files
//! are a checkpoint, so an undo is only a rewind to just before the last one.

use std::collections::BTreeSet;
use std::sync::Arc;

use checkpoints::{Restore, Restored};
use protocol::{CallResult, Detail, RewindSession, Session};
use protocol::{Entry, Error, ErrorCode, MessageRef, NoteKind, Record, Result, Rewind, RewindPreview, RewindScope};
use store::Durability;

use crate::context::notes;
use crate::journal::Journal;
use crate::recovery::interrupted;
use crate::{Workbench, new_id};

const FILES_ONLY: &str =
    "The user restored files to an earlier state, so some of your changes are gone. Read before you edit.";
const CONVERSATION_ONLY: &str =
    "The user took back later messages and kept the files as they were. Read before you edit.";

/// Touches nothing but what a crash left unfinished.
pub async fn preview_rewind(bench: Workbench, session: Session, request: RewindSession) -> Result<RewindPreview> {
    let mut journal = Journal::open(Arc::new(bench), session)?;
    journal.recover().await?;
    Ok(plan(&journal, &request).await?.preview)
}

pub async fn rewind(bench: Workbench, session: Session, request: RewindSession) -> Result<RewindPreview> {
    let mut journal = Journal::open(Arc::new(bench), session)?;
    journal.recover().await?;
    let Plan { rewind, restore, preview } = plan(&journal, &request).await?;
    if rewind.undo && preview.turns > 0 && !request.force {
        let hint = "Force it to take that back too, which can in turn be undone. Nothing was changed.";
        return Err(Error::new(ErrorCode::RewindRefused, "The session has gone on since that rewind.", hint));
    }
    let Some(restore) = restore else {
        return journal.record_rewind(rewind).map(|()| preview);
    };
    let (session, note) = (request.session, serde_json::to_string(&rewind).expect("a rewind is JSON"));
    let restored =
        journal.bench.with_checkpoints(move |_, _| restore.apply(&session, &new_id(), &note, request.force)).await?;
    journal.record_restored(restored)?;
    Ok(preview)
}

struct Plan {
    /// Without its checkpoint, which applying makes.
    rewind: Rewind,
    restore: Option<Restore>,
    preview: RewindPreview,
}

async fn plan(journal: &Journal, request: &RewindSession) -> Result<Plan> {
    let (store, id) = (&journal.bench.store, &journal.session.id);
    let conversation = store.conversation(id, None)?;
    let mut preview = RewindPreview::default();
    let (first, moves_conversation, moves_files) = match request.before {
        Some(before) => {
            let (seq, message) = find_message(&conversation, before)?;
            preview.message = Some(message.clone());
            (seq, request.scope != RewindScope::Files, request.scope != RewindScope::Conversation)
        }
        None => {
            let last = conversation.iter().rev().find_map(|record| match &record.entry {
                Entry::Rewound(rewind) => Some((record.seq, rewind.head.is_some(), rewind.files.is_some())),
                _ => None,
            });
            last.ok_or_else(|| {
                Error::new(ErrorCode::NothingToDo, "This session was never rewound.", "There is nothing to undo.")
            })?
        }
    };
    if moves_conversation || request.before.is_none() {
        let leaving =
            conversation.iter().filter(|record| record.seq >= first && matches!(record.entry, Entry::User(_)));
        preview.turns = leaving.count() as u32;
    }

    // Files have one history, whatever the conversation skips, so every later checkpoint counts.
    let checkpoint_of = |record: Record| match record.entry {
        Entry::Checkpoint(checkpoint) | Entry::Rewound(Rewind { files: Some(checkpoint), .. }) => Some(checkpoint.id),
        _ => None,
    };
    let mut restore = None;
    if moves_files {
        let later = store.records_after(id, first - 1)?;
        let jobs = jobs_in(&later, &journal.bench);
        let ids: Vec<String> = later.into_iter().filter_map(checkpoint_of).collect();
        let (root, leave_out) = (journal.bench.root.clone(), request.leave_out.clone());
        let planned = journal.bench.with_checkpoints(move |store, environment| {
            let restore = store.plan(&root, &ids, &leave_out, environment)?;
            Ok((restore.preview(), restore))
        });
        let (shown, planned) = planned.await?;
        (preview.restore, restore) = (shown, Some(planned));
        preview.restore.uncovered.extend(jobs.into_iter().map(|job| format!("what job {job} changed between calls")));
        journal.bench.surroundings.secrets().mask(&mut preview);
    }
    let rewind = Rewind { head: moves_conversation.then_some(first - 1), files: None, undo: request.before.is_none() };
    Ok(Plan { rewind, restore, preview })
}

/// The background jobs that these records touch or that still run.
fn jobs_in(records: &[Record], bench: &Workbench) -> BTreeSet<u32> {
    let touched = records.iter().filter_map(|record| match &record.entry {
        Entry::CallFinished(CallResult { detail: Some(Detail::Job { id }), .. }) => Some(*id),
        _ => None,
    });
    touched.chain(bench.processes.jobs().into_iter().filter(|job| job.exit.is_none()).map(|job| job.id)).collect()
}

/// A message of the user, and its record's number.
pub fn find_message(conversation: &[Record], wanted: MessageRef) -> Result<(u64, &protocol::UserMessage)> {
    let messages: Vec<_> = (conversation.iter())
        .filter_map(|record| match &record.entry {
            Entry::User(message) => Some((record.seq, message)),
            _ => None,
        })
        .collect();
    let (found, name) = match wanted {
        MessageRef::Turn(turn) => {
            ((turn as usize).checked_sub(1).and_then(|index| messages.get(index)), format!("turn {turn}"))
        }
        MessageRef::Seq(seq) => (messages.iter().find(|(own, _)| *own == seq), "such message".into()),
    };
    found.copied().ok_or_else(|| {
        let hint =
            format!("Turns count your messages, from 1 to {}; `tiller sessions show` numbers them.", messages.len());
        Error::new(ErrorCode::InvalidInput, format!("The conversation has no {name}."), hint)
    })
}

/// Results for the calls that a conversation ends without. They may have run after the point where it was cut, or may
/// yet run in the session that it was copied from, so they must never run from here.
pub fn close_calls(conversation: &[Record]) -> Vec<Entry> {
    let mut open = Vec::new();
    for record in conversation {
        match &record.entry {
            Entry::Reply(reply) => open = reply.calls().map(|call| call.id.clone()).collect(),
            Entry::CallFinished(result) => open.retain(|call| *call != result.call),
            _ => {}
        }
    }
    let text = "This call was interrupted: the conversation was rewound or copied here. It may or may not have run.";
    open.into_iter().map(|call| interrupted(call, text.into())).collect()
}

impl Journal {
    pub(crate) async fn finish_rewind(&mut self) -> Result<()> {
        let session = self.session.id.clone();
        match self.bench.with_checkpoints(move |store, environment| store.recover(&session, environment)).await? {
            Some(restored) => self.record_restored(restored),
            None => Ok(()),
        }
    }

    /// The files are in place, and their journal holds the rewind until the log does.
    pub(crate) fn record_restored(&mut self, restored: Restored) -> Result<()> {
        let planned: Rewind = serde_json::from_str(&restored.note).map_err(crate::internal)?;
        let rewind = Rewind { files: restored.checkpoint.clone(), ..planned };
        let logged =
            self.history.last_rewind.as_ref().is_some_and(|last| last.files.is_some() && last.files == rewind.files);
        if !logged {
            self.record_rewind(rewind)?;
        }
        restored.finish()
    }

    fn record_rewind(&mut self, rewind: Rewind) -> Result<()> {
        let (store, id) = (&self.bench.store, &self.session.id);
        let mut entries = Vec::new();
        let mut closings = Vec::new();
        let mut leaves_changes = false;
        if let Some(head) = rewind.head {
            entries
                .extend(store.pending_approvals(Some(id))?.into_iter().map(|approval| Entry::withdrawal(approval.id)));
            closings = close_calls(&store.conversation(id, Some(head + 1))?);
            leaves_changes =
                store.records_after(id, head)?.iter().any(|record| matches!(record.entry, Entry::Checkpoint(_)));
        }
        let note = match (rewind.head, &rewind.files) {
            (None, Some(_)) => Some(FILES_ONLY),
            (Some(_), None) if leaves_changes => Some(CONVERSATION_ONLY),
            _ => None,
        };
        entries.push(Entry::Rewound(rewind));
        entries.extend(closings.into_iter().chain(note.map(|text| notes::note(NoteKind::Rewind, text))));
        self.record_all(entries, Durability::Power)
    }
}
