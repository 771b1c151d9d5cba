//! Full-text search over what the user and the model said.
//!
//! Chinese and Japanese have no spaces, so each of their characters is indexed as a word and searched for in phrases.
//! A row's id is the session's number and the entry's, which groups matches without reading any entry.

use std::borrow::Cow;

use protocol::{Entry, Record, Result, Session, SessionMatch};
use rusqlite::Connection;

use crate::{Fault, Store, read};

const SEQ_BITS: u32 = 32;
const MOST_WORDS: usize = 32;
const EXCERPT_BEFORE: usize = 40;
const EXCERPT_CHARS: usize = 160;

impl Store {
    pub fn search(&self, text: &str, workspace: Option<&str>, limit: u32) -> Result<Vec<SessionMatch>> {
        let words: Vec<&str> =
            text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).take(MOST_WORDS).collect();
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let phrases: Vec<String> =
            words.iter().map(|word| format!("\"{}\"*", spaced(word).replace(['"', '\0'], " "))).collect();
        self.with(|connection| {
            let sql = format!(
                "SELECT summary, newest % (1 << {SEQ_BITS})
                 FROM (SELECT rowid >> {SEQ_BITS} AS number, max(rowid) AS newest FROM words WHERE words MATCH ?1 GROUP BY 1)
                 JOIN sessions USING (number) WHERE ?2 IS NULL OR workspace = ?2 ORDER BY updated_at DESC LIMIT ?3"
            );
            let mut query = connection.prepare(&sql)?;
            let rows = query.query_map((phrases.join(" "), workspace, limit), |row| <(String, u64)>::try_from(row))?;
            let describe = |(summary, seq): (String, u64)| {
                let session: Session = self.notice_death(connection, serde_json::from_str(&summary)?)?;
                let records = read::records(connection, &session.id, seq..seq + 1)?;
                let said = records.first().and_then(|record| said(&record.entry)).unwrap_or_default();
                Ok(SessionMatch { excerpt: excerpt(&said, words[0]), session })
            };
            rows.collect::<Result<Vec<_>, _>>()?.into_iter().map(describe).collect()
        })
    }
}

pub(crate) fn index(connection: &Connection, number: i64, record: &Record) -> Result<(), Fault> {
    change(connection, "INSERT INTO words (rowid, text) VALUES (?, ?)", number, record)
}

/// The index keeps no text, so it is told what to forget.
pub(crate) fn unindex(connection: &Connection, number: i64, record: &Record) -> Result<(), Fault> {
    change(connection, "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", number, record)
}

fn change(connection: &Connection, sql: &str, number: i64, record: &Record) -> Result<(), Fault> {
    if let Some(text) = said(&record.entry).filter(|text| !text.is_empty()) {
        connection.prepare_cached(sql)?.execute(((number << SEQ_BITS) + record.seq as i64, spaced(&text)))?;
    }
    Ok(())
}

fn said(entry: &Entry) -> Option<Cow<'_, str>> {
    match entry {
        Entry::User(message) => Some(message.text.as_str().into()),
        Entry::Reply(reply) => Some(reply.text().into()),
        Entry::Renamed { title } => Some(title.into()),
        _ => None,
    }
}

fn spaced(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut spaced = String::with_capacity(text.len() * 2);
    for character in text.chars() {
        match character {
            '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' => {
                spaced.extend([' ', character, ' '])
            }
            _ => spaced.push(character),
        }
    }
    spaced.into()
}

fn excerpt(text: &str, word: &str) -> String {
    let word = word.trim_matches(|character: char| !character.is_alphanumeric()).to_ascii_lowercase();
    let found = text.to_ascii_lowercase().find(&word).unwrap_or(0);
    let start = text[..found].char_indices().nth_back(EXCERPT_BEFORE).map_or(0, |(index, _)| index);
    let shown: String = text[start..].chars().take(EXCERPT_CHARS).collect();
    let (opening, closing) =
        (if start > 0 { "…" } else { "" }, if start + shown.len() < text.len() { "…" } else { "" });
    format!("{opening}{}{closing}", shown.split_whitespace().collect::<Vec<_>>().join(" "))
}
