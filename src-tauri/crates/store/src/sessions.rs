//! The stored summaries, kept current so that listing reads no entries.

use protocol::{Error, ErrorCode, Result, Session, SessionStatus};
use rusqlite::{Connection, OptionalExtension, Params};

use crate::{Fault, Store};

impl Store {
    pub fn session(&self, id: &str) -> Result<Session> {
        self.with(|connection| self.notice_death(connection, read(connection, id)?.ok_or_else(|| unknown(id))?))
    }

    /// Most recently active first.
    pub fn sessions(&self, workspace: Option<&str>, archived: bool, limit: Option<u32>) -> Result<Vec<Session>> {
        let filter = if workspace.is_some() { "workspace = ?1" } else { "?1 IS NULL" };
        let clauses = format!("{filter} AND archived = ?2 ORDER BY updated_at DESC, number DESC LIMIT ?3");
        self.select(&clauses, (workspace, archived, limit.map_or(-1, i64::from)))
    }

    /// Those whose log ends inside a run, whether or not its process lives.
    pub fn sessions_in_a_run(&self) -> Result<Vec<Session>> {
        self.select("live", [])
    }

    fn select(&self, clauses: &str, params: impl Params) -> Result<Vec<Session>> {
        self.with(|connection| {
            let mut query = connection.prepare(&format!("SELECT summary FROM sessions WHERE {clauses}"))?;
            let parse = |row: &rusqlite::Row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?);
            let sessions: Vec<Session> = query.query_and_then(params, parse)?.collect::<Result<_, Fault>>()?;
            sessions.into_iter().map(|session| self.notice_death(connection, session)).collect()
        })
    }

    /// A log that ends inside a run, with nobody holding the lease, was cut off by a crash.
    pub(crate) fn notice_death(&self, connection: &Connection, session: Session) -> Result<Session, Fault> {
        if !session.status.is_live() {
            return Ok(session);
        }
        let Some(_idle) = self.hold_idle(&session.id)? else { return Ok(session) };
        // The run may have ended well since the summary was read.
        let mut session = read(connection, &session.id)?.unwrap_or(session);
        session.status = match session.status {
            SessionStatus::Running => SessionStatus::Interrupted,
            SessionStatus::Waiting => SessionStatus::Paused,
            ended => ended,
        };
        Ok(session)
    }
}

pub(crate) fn unknown(id: &str) -> Error {
    let hint = "`tiller sessions list` shows the ones there are.";
    Error::new(ErrorCode::UnknownSession, format!("There is no session \"{id}\"."), hint)
}

pub(crate) fn read(connection: &Connection, id: &str) -> Result<Option<Session>, Fault> {
    let mut query = connection.prepare_cached("SELECT summary FROM sessions WHERE id = ?")?;
    let json: Option<String> = query.query_row([id], |row| row.get(0)).optional()?;
    Ok(json.as_deref().map(serde_json::from_str).transpose()?)
}

/// Gives the session's number.
pub(crate) fn write(connection: &Connection, session: &Session) -> Result<i64, Fault> {
    let sql = "INSERT INTO sessions VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT (id) DO UPDATE SET updated_at = ?3, archived = ?4, live = ?5, summary = ?6 RETURNING number";
    let summary = serde_json::to_string(session)?;
    let row =
        (&session.id, &session.workspace, session.updated_at, session.archived, session.status.is_live(), summary);
    Ok(connection.prepare_cached(sql)?.query_row(row, |row| row.get(0))?)
}
