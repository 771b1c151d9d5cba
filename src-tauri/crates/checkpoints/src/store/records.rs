//! Checkpoints as they are stored: a record of the call, and a change for each path.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use protocol::{ChangedFile, Checkpoint, Error, ErrorCode};
use rusqlite::Params;
use serde::{Deserialize, Serialize};

use super::{Packed, Store, unpack};
use crate::fault::Result;
use crate::state::{State, Time};

const LISTED_FILES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Files,
    Command(String),
    Rewind,
}

pub(crate) struct Record {
    pub number: i64,
    pub id: String,
    pub session: String,
    pub opened_at: Time,
    pub closed_at: Option<Time>,
    pub kind: Kind,
    /// What its paths are shown relative to.
    pub root: PathBuf,
    pub head: Option<String>,
    /// Time spent on the checkpoint itself, not on the call.
    pub spent: Time,
    pub journal: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Change {
    pub before: State,
    pub after: State,
    /// Another session's work may be part of it.
    pub contested: bool,
    /// The inode that was there before, or 0.
    pub inode: u64,
    /// The inode there now if it is older than the command, which must then have moved it there; else 0.
    pub moved_inode: u64,
    /// The folder in whose repository a lent `before` is.
    pub lender: Option<OsString>,
}

impl Record {
    pub(crate) fn new(session: &str, id: &str, kind: Kind, root: &Path, head: Option<String>) -> Self {
        let (id, session, root, opened_at) = (id.into(), session.into(), root.into(), crate::state::now());
        Self { number: 0, id, session, opened_at, closed_at: None, kind, root, head, spent: 0, journal: None }
    }

    fn call(&self) -> Packed<impl Serialize> {
        Packed((&self.kind, self.root.as_os_str(), &self.head, self.spent))
    }
}

impl Change {
    pub(crate) fn new(before: State, after: State) -> Self {
        Self { before, after, ..Self::default() }
    }

    /// The changes worth naming: a folder is named only if nothing in it is.
    pub(crate) fn named(changes: &BTreeMap<PathBuf, Self>) -> impl Iterator<Item = (&PathBuf, &Self)> {
        let following = changes.keys().skip(1).map(Some).chain([None]);
        let named = changes.iter().zip(following).filter(|((path, change), next)| {
            !change.is_of_folder() || !next.is_some_and(|next| next.starts_with(path))
        });
        named.map(|(change, _)| change)
    }

    pub(crate) fn is_of_folder(&self) -> bool {
        [&self.before, &self.after].iter().all(|state| matches!(state, State::Absent | State::Folder { .. }))
    }
}

impl Store {
    /// Gives the record its number. One with the same id is replaced if its call never got to run.
    pub(crate) fn add_record(&self, record: &mut Record) -> Result<()> {
        if let Some(earlier) = self.record(&record.id)? {
            if earlier.session != record.session || earlier.closed_at.is_some() || earlier.journal.is_some() {
                let message = format!("There is a checkpoint named {} already.", record.id);
                return Err(Error::new(ErrorCode::Internal, message, "Report this as a fault in Tiller.").into());
            }
            self.remove_record(earlier.number)?;
        }
        let values = (&record.id, &record.session, record.opened_at, record.call(), &record.journal);
        self.run("INSERT INTO records VALUES (NULL, ?, ?, ?, NULL, ?, ?)", values)?;
        record.number = self.connection.last_insert_rowid();
        Ok(())
    }

    pub(crate) fn update_record(&self, record: &Record) -> Result<()> {
        let sql = "UPDATE records SET closed_at = ?, call = ?, journal = ? WHERE id = ?";
        self.run(sql, (record.closed_at, record.call(), &record.journal, &record.id)).map(drop)
    }

    pub(crate) fn remove_record(&self, number: i64) -> Result<()> {
        for path in self.changes(number)?.keys() {
            self.set_change(number, path, None)?;
        }
        self.stop_crediting(number)?;
        self.run("DELETE FROM records WHERE number = ?", [number]).map(drop)
    }

    pub(crate) fn record(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.records("id = ?", [id])?.pop())
    }

    /// Those that were open at some moment between the two, oldest first.
    pub(crate) fn records_between(&self, start: Time, end: Time) -> Result<Vec<Record>> {
        let numbers = "SELECT number FROM records WHERE closed_at >= ?1 OR closed_at IS NULL";
        self.records(&format!("number IN ({numbers}) AND opened_at <= ?2"), [start, end])
    }

    pub(crate) fn unfinished_rewinds(&self) -> Result<Vec<Record>> {
        self.records("journal IS NOT NULL", [])
    }

    pub(super) fn records(&self, condition: &str, values: impl Params) -> Result<Vec<Record>> {
        self.rows(&format!("SELECT * FROM records WHERE {condition} ORDER BY number"), values, |row| {
            let (kind, root, head, spent): (_, OsString, _, _) = unpack(row, 5)?;
            let (number, id, session) = (row.get(0)?, row.get(1)?, row.get(2)?);
            let (opened_at, closed_at, journal) = (row.get(3)?, row.get(4)?, row.get(6)?);
            Ok(Record { number, id, session, opened_at, closed_at, kind, root: root.into(), head, spent, journal })
        })
    }

    pub(crate) fn changes(&self, record: i64) -> Result<BTreeMap<PathBuf, Change>> {
        let sql = "SELECT path, change FROM changes WHERE record = ?";
        let rows = self.rows(sql, [record], |row| Ok((unpack::<OsString>(row, 0)?.into(), unpack(row, 1)?)))?;
        Ok(rows.into_iter().collect())
    }

    pub(crate) fn change(&self, record: i64, path: &Path) -> Result<Option<Change>> {
        let sql = "SELECT change FROM changes WHERE record = ? AND path = ?";
        Ok(self.value(sql, (record, Packed(path.as_os_str())))?.map(|Packed(change)| change))
    }

    pub(crate) fn set_change(&self, record: i64, path: &Path, change: Option<&Change>) -> Result<()> {
        let (old, path) = (self.change(record, path)?.unwrap_or_default(), Packed(path.as_os_str()));
        match change {
            Some(change) => {
                self.hold(&change.before)?;
                self.hold(&change.after)?;
                self.run("INSERT OR REPLACE INTO changes VALUES (?, ?, ?)", (record, path, Packed(change)))?
            }
            None => self.run("DELETE FROM changes WHERE record = ? AND path = ?", (record, path))?,
        };
        self.release(&old.before)?;
        self.release(&old.after)
    }

    /// What the session's log is told. `None` if nothing changed.
    pub(crate) fn summary(&self, record: &Record) -> Result<Option<Checkpoint>> {
        let changes = self.changes(record.number)?;
        let files = Change::named(&changes).take(LISTED_FILES).map(|(path, change)| ChangedFile {
            path: workspace::display(&record.root, path),
            change: change.before.change_to(&change.after),
        });
        let (file_count, duration_ms) = (Change::named(&changes).count() as u64, record.spent.max(0) as u64 / 1_000);
        Ok((file_count > 0).then(|| Checkpoint {
            id: record.id.clone(),
            files: files.collect(),
            file_count,
            duration_ms,
        }))
    }
}
