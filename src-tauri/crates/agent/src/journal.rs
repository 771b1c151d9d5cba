//! The hold on a session's log: each entry is stored, then folded, then announced.

use std::sync::Arc;

use protocol::{Entry, Event, Record, Result, Session};
use store::{Appended, Durability, Lease};

use crate::Workbench;
use crate::history::History;

pub(crate) struct Journal {
    pub session: Session,
    pub history: History,
    pub bench: Arc<Workbench>,
    _lease: Lease,
}

impl Journal {
    pub(crate) fn open(bench: Arc<Workbench>, session: Session) -> Result<Self> {
        let lease = bench.store.lease(&session.id)?;
        let history = History::load(&bench.store, &session.id, None)?;
        Ok(Self { session, history, bench, _lease: lease })
    }

    pub(crate) fn record(&mut self, entry: Entry) -> Result<()> {
        self.record_all(vec![entry], Durability::Process)
    }

    pub(crate) fn record_all(&mut self, entries: Vec<Entry>, durability: Durability) -> Result<()> {
        self.record_from(durability, |_| entries)
    }

    /// For entries that depend on the session as it stands, which others may change at any moment.
    pub(crate) fn record_from(
        &mut self,
        durability: Durability,
        compose: impl FnOnce(&Session) -> Vec<Entry>,
    ) -> Result<()> {
        let event = self.store(durability, compose)?;
        self.bench.surroundings.emit(event);
        Ok(())
    }

    /// Takes in what others have appended, and says whether there was anything.
    pub(crate) fn catch_up(&mut self) -> Result<bool> {
        let records = self.bench.store.records_after(&self.session.id, self.history.last_seq)?;
        if records.is_empty() {
            return Ok(false);
        }
        let event = self.fold(self.bench.store.session(&self.session.id)?, records)?;
        self.bench.surroundings.emit(event);
        Ok(true)
    }

    /// Stores and folds, and leaves the announcement to the caller.
    pub(crate) fn store(
        &mut self,
        durability: Durability,
        compose: impl FnOnce(&Session) -> Vec<Entry>,
    ) -> Result<Event> {
        let secrets = self.bench.surroundings.secrets();
        let masked =
            |session: &Session| Ok(compose(session).into_iter().map(|entry| secrets.mask_entry(entry)).collect());
        let Appended { session, records } =
            self.bench.store.append(&self.session, Some(self.history.last_seq), durability, masked)?;
        self.fold(session, records)
    }

    fn fold(&mut self, session: Session, records: Vec<Record>) -> Result<Event> {
        for record in &records {
            if matches!(record.entry, Entry::Rewound(_)) {
                self.history = History::load(&self.bench.store, &session.id, Some(record.seq + 1))?;
            } else {
                self.history.fold(record, &self.bench.store)?;
            }
        }
        self.session = session;
        Ok(Event::Logged { session: Box::new(self.session.clone()), records })
    }
}
