//! Putting a session's log right after a crash, before anything else is done with it.

use std::sync::Arc;

use protocol::{Call, CallResult, CallStatus, Entry, Result, Session};
use store::Durability;

use crate::Workbench;
use crate::journal::Journal;

const NAMED_FILES: usize = 20;

/// Finishes a rewind that was cut off, and records what an interrupted call had changed.
pub async fn recover(bench: Workbench, session: Session) -> Result<()> {
    Journal::open(Arc::new(bench), session)?.recover().await
}

impl Journal {
    pub(crate) async fn recover(&mut self) -> Result<()> {
        if self.history.last_seq == 0 {
            return Ok(());
        }
        self.finish_rewind().await?;
        let cut_off: Vec<Call> =
            self.history.open_calls.iter().filter(|open| open.started).map(|open| open.call.clone()).collect();
        for call in cut_off {
            let id = call.id.clone();
            let checkpoint = self
                .bench
                .with_checkpoints(move |store, environment| store.close_interrupted(&id, environment))
                .await?;
            let mut text = String::from(
                "This call was interrupted: Tiller ended while it ran, so it may have done all, some or none of its work. \
                 Check before you repeat it.",
            );
            if let Some(checkpoint) = &checkpoint {
                let paths: Vec<&str> =
                    checkpoint.files.iter().take(NAMED_FILES).map(|file| file.path.as_str()).collect();
                text += &format!("\nFiles changed since it began ({}): {}", checkpoint.file_count, paths.join(", "));
            }
            let entries = checkpoint.map(Entry::Checkpoint).into_iter().chain([interrupted(call.id, text)]);
            self.record_all(entries.collect(), Durability::Process)?;
        }
        Ok(())
    }
}

pub(crate) fn interrupted(call: String, text: String) -> Entry {
    let status = CallStatus::Interrupted;
    Entry::CallFinished(CallResult {
        call,
        status,
        text,
        image: None,
        detail: None,
        sightings: Vec::new(),
        duration_ms: 0,
    })
}
