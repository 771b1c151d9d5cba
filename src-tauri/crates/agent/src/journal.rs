//! A run's hold on its session's log: each entry is stored, then folded, then announced.

use std::sync::Arc;

use protocol::{Entry, Event, Record, Result, Session};
use store::{Appended, Durability, Lease};

use crate::Workbench;
use crate::history::History;

pub(crate) struct Journal {
    pub session: Session,
    pub history: History,
    bench: Arc<Workbench>,
    _lease: Lease,
}

impl Journal {
    pub(crate) fn open(bench: Arc<Workbench>, session: Session) -> Result<Self> {
        let lease = bench.store.lease(&session.id)?;
        let history = History::load(&bench.store, &session.id)?;
        Ok(Self { session, history, bench, _lease: lease })
    }

    pub(crate) fn record(&mut self, entry: Entry) -> Result<()> {
        self.record_all(vec![entry], Durability::Process)
    }

    pub(crate) fn record_all(&mut self, entries: Vec<Entry>, durability: Durability) -> Result<()> {
        let event = self.store(entries, durability)?;
        self.bench.surroundings.emit(event);
        Ok(())
    }

    /// Stores the last entry and lets go of the session. The caller announces it, so that whoever hears that a run has
    /// ended can start the next.
    pub(crate) fn close(mut self, entry: Entry) -> Result<Event> {
        self.store(vec![entry], Durability::Process)
    }

    /// Takes in answers and changes of setup that others have appended, and says whether there were any.
    pub(crate) fn catch_up(&mut self) -> Result<bool> {
        let records = self.bench.store.records_after(&self.session.id, self.history.last_seq)?;
        if records.is_empty() {
            return Ok(false);
        }
        let event = self.fold(self.bench.store.session(&self.session.id)?, records)?;
        self.bench.surroundings.emit(event);
        Ok(true)
    }

    fn store(&mut self, mut entries: Vec<Entry>, durability: Durability) -> Result<Event> {
        let secrets = self.bench.surroundings.secrets();
        // A reply must be replayed exactly, and cannot hold a key that the model was never shown.
        for entry in entries.iter_mut().filter(|entry| !matches!(entry, Entry::Reply(_))) {
            if secrets.mask(entry)
                && let Entry::CallFinished(result) = entry
            {
                // The model has not seen the real content, and would write the mask back in its place.
                result.sightings.clear();
            }
        }
        let Appended { session, records } =
            self.bench.store.append(&self.session, Some(self.history.last_seq), entries, durability)?;
        self.fold(session, records)
    }

    fn fold(&mut self, session: Session, records: Vec<Record>) -> Result<Event> {
        for record in &records {
            self.history.fold(record, &self.bench.store)?;
        }
        self.session = session;
        Ok(Event::Logged { session: Box::new(self.session.clone()), records })
    }
}
