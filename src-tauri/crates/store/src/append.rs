//! Adding to a session's log.
//!
//! Only the holder of the lease runs a session, but any process may append an answer, a queued message, a stop or a
//! change of setup. The runner meets those as records that it did not write.

use protocol::{Entry, Record, Result, Session, SessionStatus};
use rusqlite::{Connection, TransactionBehavior};

use crate::read::{self, END, bulk_text};
use crate::{Fault, Store, approvals, blobs, now, search, sessions, summary, workspaces};

/// Text from this size on goes to a blob, since the same file is often read many times.
const BULK_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// Survives the death of the process.
    Process,
    /// Survives a loss of power too, with everything before it, at the price of a disk flush.
    Power,
}

pub struct Appended {
    pub session: Session,
    pub records: Vec<Record>,
}

impl Store {
    /// Adds the entries that `compose` makes of the session as it stands, in one transaction. The records returned begin
    /// with any that others added after `known`. With `known` at 0, a session that is not stored yet starts as `session`.
    pub fn append(
        &self,
        session: &Session,
        known: Option<u64>,
        durability: Durability,
        compose: impl FnOnce(&Session) -> Result<Vec<Entry>>,
    ) -> Result<Appended> {
        self.write(durability, |connection| {
            let stored =
                sessions::read(connection, &session.id)?.or_else(|| (known == Some(0)).then(|| session.clone()));
            let mut session = stored.ok_or_else(|| sessions::unknown(&session.id))?;
            let last = read::last_seq(connection, &session.id)?;
            let mut records = match known {
                Some(known) if known < last => read::records(connection, &session.id, known + 1..END)?,
                _ => Vec::new(),
            };
            let entries = compose(&session)?.into_iter().map(|entry| (now(), entry));
            records.extend(add(connection, &mut session, last, entries)?);
            Ok(Appended { session, records })
        })
    }

    /// Stores a new session with a log that was written elsewhere, followed by entries of its own.
    pub fn create(&self, mut session: Session, copied: Vec<Record>, own: Vec<Entry>) -> Result<Session> {
        self.write(Durability::Power, |connection| {
            let copied = copied.into_iter().map(|record| (record.at, record.entry));
            add(connection, &mut session, 0, copied.chain(own.into_iter().map(|entry| (now(), entry))))?;
            Ok(session)
        })
    }

    pub(crate) fn write<T>(
        &self,
        durability: Durability,
        work: impl FnOnce(&Connection) -> Result<T, Fault>,
    ) -> Result<T> {
        let transact = |connection: &mut Connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        };
        self.with(|connection| {
            if durability == Durability::Process {
                return transact(connection);
            }
            connection.execute_batch("PRAGMA synchronous = FULL")?;
            let outcome = transact(connection);
            connection.execute_batch("PRAGMA synchronous = NORMAL")?;
            outcome
        })
    }
}

fn add(
    connection: &Connection,
    session: &mut Session,
    mut seq: u64,
    entries: impl Iterator<Item = (protocol::Timestamp, Entry)>,
) -> Result<Vec<Record>, Fault> {
    let mut records = Vec::new();
    for (at, entry) in entries {
        if let Entry::ApprovalAnswered { approval, answer } = &entry
            && !approvals::claim(connection, approval, answer)?
        {
            continue;
        }
        seq += 1;
        let mut record = Record { seq, at, entry };
        insert(connection, &session.id, &mut record)?;
        summary::fold(session, &record);
        project(connection, session, &record)?;
        records.push(record);
    }
    if session.status.is_live() {
        let waits = approvals::any_pending(connection, &session.id)?;
        session.status = if waits { SessionStatus::Waiting } else { SessionStatus::Running };
    }
    let number = sessions::write(connection, session)?;
    records.iter().try_for_each(|record| search::index(connection, number, record))?;
    Ok(records)
}

fn insert(connection: &Connection, session: &str, record: &mut Record) -> Result<(), Fault> {
    let bulk = bulk_text(&mut record.entry).filter(|text| text.len() >= BULK_BYTES).map(std::mem::take);
    let blob = bulk.as_ref().map(|text| blobs::put(connection, text.as_bytes())).transpose()?;
    for blob in record.entry.blobs().into_iter().chain(&blob) {
        connection.prepare_cached("INSERT OR IGNORE INTO blob_uses VALUES (?, ?)")?.execute((blob, session))?;
    }
    // The clock keeps an id from being used again after the newest entries were deleted.
    let sql = "INSERT INTO entries VALUES (max(?1 * 1000, (SELECT coalesce(max(id), 0) + 1 FROM entries)), ?2, ?3, ?4, ?5, ?6)";
    let row = (now(), session, record.seq, record.at, serde_json::to_string(&record.entry)?, blob);
    connection.prepare_cached(sql)?.execute(row)?;
    if let (Some(slot), Some(text)) = (bulk_text(&mut record.entry), bulk) {
        *slot = text;
    }
    Ok(())
}

/// Keeps the other tables in step with the log.
fn project(connection: &Connection, session: &mut Session, record: &Record) -> Result<(), Fault> {
    match &record.entry {
        Entry::RunStarted => drop(workspaces::touch(connection, &session.workspace)?),
        Entry::ApprovalRequested(approval) => {
            connection.execute("INSERT INTO approvals VALUES (?, ?, ?, 1)", (&approval.id, &session.id, record.seq))?;
        }
        Entry::Rewound(protocol::Rewind { head: Some(head), .. }) => {
            connection.execute("INSERT INTO rewinds VALUES (?, ?, ?)", (&session.id, record.seq, head))?;
            let conversation = read::conversation(connection, &session.id, END)?;
            summary::refold_conversation(session, &conversation);
        }
        _ => {}
    }
    Ok(())
}
