//! Appending to and reading a session's log.
//!
//! Only the holder of the lease runs a session, but any process may append an answer or a change of setup. The runner
//! meets those as records that it did not write.

use std::ops::Range;

use protocol::{Answer, Approval, Entry, Error, ErrorCode, Record, Result, Session, SessionStatus};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior};

use crate::{Fault, Store, blobs, now, sessions, workspaces};

/// Tool output from this size on goes to a blob, since the same file is often read many times.
const BULK_BYTES: usize = 1024;
const PAGE_RECORDS: u64 = 400;
const END: u64 = i64::MAX as u64;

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
    /// Adds the entries in one transaction; a session that is not stored yet starts as `session`. The records returned
    /// begin with any that others added after `known`.
    pub fn append(
        &self,
        session: &Session,
        known: Option<u64>,
        entries: Vec<Entry>,
        durability: Durability,
    ) -> Result<Appended> {
        self.with(|connection| {
            if durability == Durability::Process {
                return append(connection, session, known, entries);
            }
            connection.execute_batch("PRAGMA synchronous = FULL")?;
            let appended = append(connection, session, known, entries);
            connection.execute_batch("PRAGMA synchronous = NORMAL")?;
            appended
        })
    }

    pub fn records_after(&self, session: &str, seq: u64) -> Result<Vec<Record>> {
        self.with(|connection| read(connection, session, seq + 1..END))
    }

    /// The page of records that ends just before `before`, or with the log. It starts at a reply or at the beginning,
    /// so that no call is parted from its result.
    pub fn page(&self, session: &str, before: Option<u64>) -> Result<Vec<Record>> {
        self.with(|connection| {
            let end = before.unwrap_or(END).min(last_seq(connection, session)? + 1);
            let sql = "SELECT seq FROM entries WHERE session = ? AND seq <= ? AND entry ->> 'type' = 'reply'
                       ORDER BY seq DESC LIMIT 1";
            let start = connection.query_row(sql, (session, end.saturating_sub(PAGE_RECORDS)), |row| row.get(0));
            read(connection, session, start.optional()?.unwrap_or(1)..end)
        })
    }

    /// Oldest first.
    pub fn pending_approvals(&self) -> Result<Vec<Approval>> {
        self.with(|connection| approvals(connection, "pending", []))
    }

    /// Whether it is answered or not.
    pub fn approval(&self, id: &str) -> Result<Approval> {
        self.with(|connection| {
            approvals(connection, "id = ?", [id])?.pop().ok_or_else(|| {
                let hint = "`tiller approvals list` shows the ones that wait.";
                Error::new(ErrorCode::UnknownApproval, format!("There is no approval \"{id}\"."), hint).into()
            })
        })
    }
}

fn append(
    connection: &mut Connection,
    session: &Session,
    known: Option<u64>,
    entries: Vec<Entry>,
) -> Result<Appended, Fault> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut session = sessions::read(&transaction, &session.id)?.unwrap_or_else(|| session.clone());
    let mut seq = last_seq(&transaction, &session.id)?;
    let mut records = match known {
        Some(known) if known < seq => read(&transaction, &session.id, known + 1..END)?,
        _ => Vec::new(),
    };
    for entry in entries {
        match &entry {
            Entry::RunStarted => drop(workspaces::touch(&transaction, &session.workspace)?),
            Entry::ApprovalRequested(approval) => {
                transaction
                    .execute("INSERT INTO approvals VALUES (?, ?, ?, 1)", (&approval.id, &session.id, seq + 1))?;
            }
            Entry::ApprovalAnswered { approval, answer } if !claim(&transaction, approval, answer)? => continue,
            _ => {}
        }
        seq += 1;
        let mut record = Record { seq, at: now(), entry };
        insert(&transaction, &session.id, &mut record)?;
        sessions::fold(&mut session, &record);
        records.push(record);
    }
    if session.status.is_live() {
        let asking = "SELECT 1 FROM approvals WHERE session = ? AND pending";
        let waits = transaction.prepare_cached(asking)?.exists([&session.id])?;
        session.status = if waits { SessionStatus::Waiting } else { SessionStatus::Running };
    }
    sessions::write(&transaction, &session)?;
    transaction.commit()?;
    Ok(Appended { session, records })
}

/// The first answer wins. A later one is refused, but a withdrawal that comes late just has nothing left to do.
fn claim(connection: &Connection, approval: &str, answer: &Answer) -> Result<bool, Fault> {
    let first = connection.execute("UPDATE approvals SET pending = 0 WHERE id = ? AND pending", [approval])? == 1;
    if !first && *answer != Answer::Withdrawn {
        let message = format!("Approval {approval} was already answered or withdrawn.");
        return Err(Error::new(ErrorCode::AlreadyAnswered, message, "This answer changed nothing.").into());
    }
    Ok(first)
}

fn insert(connection: &Connection, session: &str, record: &mut Record) -> Result<(), Fault> {
    let bulk = bulk_text(&mut record.entry).filter(|text| text.len() >= BULK_BYTES).map(std::mem::take);
    let blob = bulk.as_ref().map(|text| blobs::put(connection, text.as_bytes())).transpose()?;
    let row = (session, record.seq, record.at, serde_json::to_string(&record.entry)?, blob);
    connection.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
    if let (Some(slot), Some(text)) = (bulk_text(&mut record.entry), bulk) {
        *slot = text;
    }
    Ok(())
}

fn bulk_text(entry: &mut Entry) -> Option<&mut String> {
    match entry {
        Entry::CallFinished(result) => Some(&mut result.text),
        Entry::Note(note) => Some(&mut note.text),
        _ => None,
    }
}

fn last_seq(connection: &Connection, session: &str) -> Result<u64, Fault> {
    let mut query = connection.prepare_cached("SELECT coalesce(max(seq), 0) FROM entries WHERE session = ?")?;
    Ok(query.query_row([session], |row| row.get(0))?)
}

fn read(connection: &Connection, session: &str, seqs: Range<u64>) -> Result<Vec<Record>, Fault> {
    let sql = "SELECT seq, at, entry, bulk FROM entries WHERE session = ? AND seq >= ? AND seq < ? ORDER BY seq";
    let mut query = connection.prepare_cached(sql)?;
    query.query_and_then((session, seqs.start, seqs.end), |row| parse(connection, row))?.collect()
}

fn parse(connection: &Connection, row: &Row) -> Result<Record, Fault> {
    let mut entry = serde_json::from_str(&row.get::<_, String>(2)?)?;
    if let (Some(slot), Some(blob)) = (bulk_text(&mut entry), row.get::<_, Option<String>>(3)?) {
        *slot = String::from_utf8(blobs::get(connection, &blob)?).map_err(std::io::Error::other)?;
    }
    Ok(Record { seq: row.get(0)?, at: row.get(1)?, entry })
}

fn approvals(connection: &Connection, filter: &str, params: impl rusqlite::Params) -> Result<Vec<Approval>, Fault> {
    let sql = format!("SELECT entry FROM approvals JOIN entries USING (session, seq) WHERE {filter} ORDER BY at");
    let mut query = connection.prepare(&sql)?;
    query.query_and_then(params, |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))?.collect()
}
