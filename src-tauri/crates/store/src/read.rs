//! Reading a session's log: all of it, or the conversation, which skips what rewinds left behind.

use std::ops::Range;

use protocol::{Entry, Record, Result, SessionId};
use rusqlite::{Connection, OptionalExtension, Row};

use crate::{Fault, Store, blobs};

pub(crate) const END: u64 = i64::MAX as u64;
const PAGE_RECORDS: u64 = 400;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Conversation,
    WholeLog,
}

impl Store {
    /// Of the whole log.
    pub fn records_after(&self, session: &str, seq: u64) -> Result<Vec<Record>> {
        self.with(|connection| records(connection, session, seq + 1..END))
    }

    /// As it stood just before an entry, or as it stands.
    pub fn conversation(&self, session: &str, before: Option<u64>) -> Result<Vec<Record>> {
        self.with(|connection| conversation(connection, session, before.unwrap_or(END)))
    }

    /// The page of records that ends just before `before`, or with the log. It starts at a reply or at the beginning,
    /// so that no call is parted from its result.
    pub fn page(&self, session: &str, before: Option<u64>, reach: Reach) -> Result<Vec<Record>> {
        self.with(|connection| {
            let end = before.unwrap_or(END).min(last_seq(connection, session)? + 1);
            let strands = match reach {
                Reach::WholeLog => std::iter::once(1..end).collect(),
                Reach::Conversation => strands(connection, session, END)?,
            };
            let mut page = Vec::new();
            for strand in strands.into_iter().filter(|strand| strand.start < end) {
                let strand = strand.start..strand.end.min(end);
                let wanted = PAGE_RECORDS.saturating_sub(page.len() as u64).max(1);
                let sql =
                    "SELECT seq FROM entries WHERE session = ? AND seq BETWEEN ? AND ? AND entry ->> 'type' = 'reply'
                           ORDER BY seq DESC LIMIT 1";
                let bounds = (session, strand.start, strand.end.saturating_sub(wanted));
                let reply: Option<u64> = connection.query_row(sql, bounds, |row| row.get(0)).optional()?;
                page.splice(0..0, records(connection, session, reply.unwrap_or(strand.start)..strand.end)?);
                if reply.is_some() {
                    break;
                }
            }
            Ok(page)
        })
    }

    pub fn last_seq(&self, session: &str) -> Result<u64> {
        self.with(|connection| last_seq(connection, session))
    }

    /// A mark for [`Self::changed_since`].
    pub fn mark(&self) -> Result<i64> {
        self.with(|connection| {
            Ok(connection.query_row("SELECT coalesce(max(id), 0) FROM entries", [], |row| row.get(0))?)
        })
    }

    /// Each session whose log has grown, with the last entry that it had before. It moves the mark on.
    pub fn changed_since(&self, mark: &mut i64) -> Result<Vec<(SessionId, u64)>> {
        self.with(|connection| {
            let sql = "SELECT session, min(seq) - 1, max(id) FROM entries NOT INDEXED WHERE id > ? GROUP BY session";
            let mut query = connection.prepare_cached(sql)?;
            let rows: Vec<(SessionId, u64, i64)> =
                query.query_map([*mark], |row| row.try_into())?.collect::<Result<_, _>>()?;
            *mark = rows.iter().map(|(.., id)| *id).fold(*mark, i64::max);
            Ok(rows.into_iter().map(|(session, known, _)| (session, known)).collect())
        })
    }
}

/// The unbroken stretches of the conversation that leads up to `end`, newest first.
fn strands(connection: &Connection, session: &str, mut end: u64) -> Result<Vec<Range<u64>>, Fault> {
    let sql = "SELECT seq, head FROM rewinds WHERE session = ? AND seq < ? ORDER BY seq DESC LIMIT 1";
    let mut query = connection.prepare_cached(sql)?;
    let mut strands = Vec::new();
    while let Some((seq, head)) = query.query_row((session, end), |row| <(u64, u64)>::try_from(row)).optional()? {
        strands.push(seq..end);
        end = head.saturating_add(1).min(seq);
    }
    strands.push(1..end);
    Ok(strands)
}

pub(crate) fn conversation(connection: &Connection, session: &str, end: u64) -> Result<Vec<Record>, Fault> {
    let mut conversation = Vec::new();
    for strand in strands(connection, session, end)?.into_iter().rev() {
        conversation.append(&mut records(connection, session, strand)?);
    }
    Ok(conversation)
}

pub(crate) fn last_seq(connection: &Connection, session: &str) -> Result<u64, Fault> {
    let mut query = connection.prepare_cached("SELECT coalesce(max(seq), 0) FROM entries WHERE session = ?")?;
    Ok(query.query_row([session], |row| row.get(0))?)
}

pub(crate) fn records(connection: &Connection, session: &str, seqs: Range<u64>) -> Result<Vec<Record>, Fault> {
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

/// The text that is kept in a blob when it is long.
pub(crate) fn bulk_text(entry: &mut Entry) -> Option<&mut String> {
    match entry {
        Entry::CallFinished(result) => Some(&mut result.text),
        Entry::Note(note) => Some(&mut note.text),
        _ => None,
    }
}
