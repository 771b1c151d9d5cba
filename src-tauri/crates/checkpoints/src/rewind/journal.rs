//! A restore's own checkpoint, which is on the disk before any file is touched and so doubles as its journal.

use std::fs::{self, File};
use std::sync::Arc;

use protocol::{Checkpoint, Error, ErrorCode};

use super::write::{Failure, OnEdit, Writer};
use super::{Restore, Steps, refused, shown};
use crate::NEVER_STOPPED;
use crate::fault::Result;
use crate::home::Home;
use crate::state::{look, now};
use crate::store::{Change, Kind, Record, Store};

const MARKER: &str = "restoring";

/// The files are restored. Until [`Restored::finish`], `recover` gives this again.
pub struct Restored {
    /// `None` if no file needed restoring.
    pub checkpoint: Option<Checkpoint>,
    pub note: String,
    home: Arc<Home>,
    record: Record,
}

impl Restored {
    /// Call it once the session's log has the rewind.
    pub fn finish(mut self) -> protocol::Result<()> {
        Ok(self.close_journal()?)
    }

    fn close_journal(&mut self) -> Result<()> {
        let store = self.home.store()?;
        store.begin(NEVER_STOPPED)?;
        self.record.journal = None;
        store.update_record(&self.record)?;
        if let Some(empty) = store.record(&self.record.id)?.filter(|_| self.checkpoint.is_none()) {
            store.remove_record(empty.number)?;
        }
        store.commit()?;
        clear_marker(&self.home, &self.record.session);
        store.trim(self.home.cap_bytes, self.record.opened_at)
    }
}

pub(super) fn apply(restore: Restore, session: &str, id: &str, note: &str) -> Result<Restored> {
    let Restore { home, root, head, steps, contents, .. } = restore;
    let store = home.store()?;
    store.begin(NEVER_STOPPED)?;
    if store.unfinished_rewinds()?.iter().any(|record| record.session == session) {
        return Err(refused("An earlier rewind of this session is not finished.", "Open the session again."));
    }
    let mut record = Record { journal: Some(note.into()), ..Record::new(session, id, Kind::Rewind, &root, head) };
    store.add_record(&mut record)?;
    for (path, step) in &steps {
        let (state, bytes) = look(path);
        if state != step.before {
            return Err(refused(&format!("{} has just changed.", shown(&root, path)), "Try again."));
        }
        store.keep(&state, &bytes)?;
        if let Some(bytes) = contents.get(path) {
            store.keep(&step.after, bytes)?;
        }
        store.set_change(record.number, path, Some(&Change::new(state, step.after.clone())))?;
    }
    File::create(home.marker(MARKER, session))?.sync_all()?;
    store.commit()?;
    store.flush()?;
    carry_out(&home, &store, record, &steps, OnEdit::Fail)
}

pub(crate) fn unfinished(home: &Home) -> Result<Vec<String>> {
    let mut markers = home.markers().read_dir().into_iter().flatten().flatten();
    if !markers.any(|marker| marker.path().extension().is_some_and(|kind| kind == MARKER)) {
        return Ok(Vec::new());
    }
    Ok(home.store()?.unfinished_rewinds()?.into_iter().map(|record| record.session).collect())
}

pub(crate) fn recover(home: &Arc<Home>, session: &str) -> Result<Option<Restored>> {
    if !home.marker(MARKER, session).exists() {
        return Ok(None);
    }
    let store = home.store()?;
    let Some(record) = store.unfinished_rewinds()?.into_iter().find(|record| record.session == session) else {
        clear_marker(home, session);
        return Ok(None);
    };
    let steps = store.changes(record.number)?;
    carry_out(home, &store, record, &steps, OnEdit::Skip).map(Some)
}

pub(crate) fn clear_marker(home: &Home, session: &str) {
    fs::remove_file(home.marker(MARKER, session)).ok();
}

fn carry_out(home: &Arc<Home>, store: &Store, mut record: Record, steps: &Steps, on_edit: OnEdit) -> Result<Restored> {
    if record.closed_at.is_none() {
        if let Err(failure) = Writer::new(store, &record.id, on_edit).write(steps) {
            return Err(roll_back(home, store, &record, steps, &failure)?.into());
        }
        record.closed_at = Some(now());
        record.spent = now() - record.opened_at;
        store.update_record(&record)?;
    }
    let note = record.journal.clone().unwrap_or_default();
    Ok(Restored { checkpoint: store.summary(&record)?, note, home: Arc::clone(home), record })
}

/// Gives what to tell the user.
fn roll_back(home: &Home, store: &Store, record: &Record, steps: &Steps, failure: &Failure) -> Result<Error> {
    let cause = format!("{} could not be restored: {}.", shown(&record.root, &failure.path), failure.cause);
    let back = steps.iter().map(|(path, step)| (path.clone(), Change::new(step.after.clone(), step.before.clone())));
    if Writer::new(store, &record.id, OnEdit::Skip).write(&back.collect()).is_err() {
        let hint = "The rewind is half done, and no content is lost. Fix the cause and open the session again.";
        return Ok(Error::new(ErrorCode::Storage, cause, hint));
    }
    store.begin(NEVER_STOPPED)?;
    store.remove_record(record.number)?;
    store.commit()?;
    clear_marker(home, &record.session);
    Ok(refused(&cause, "Fix the cause, or leave that file out.").into())
}
