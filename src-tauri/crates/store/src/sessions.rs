//! Each session's summary: a fold of its log, kept current so that listing reads no entries.

use protocol::{Detail, Entry, Error, ErrorCode, Outcome, Record, Result, Session, SessionStatus, Setup, StopReason};
use protocol::{SessionId, Usage, UserMessage};
use rusqlite::{Connection, OptionalExtension};

use crate::{Fault, Store, now};

const TITLE_CHARS: usize = 80;

/// A session that is stored with its first entries.
pub fn blank_session(id: SessionId, workspace: String, setup: Setup) -> Session {
    Session {
        id,
        workspace,
        title: String::new(),
        status: SessionStatus::Completed,
        created_at: now(),
        updated_at: now(),
        setup,
        plan: Vec::new(),
        steps: 0,
        usage: Usage::default(),
        cost: None,
        context_tokens: 0,
        context_window: 0,
    }
}

impl Store {
    pub fn session(&self, id: &str) -> Result<Session> {
        self.with(|connection| {
            let session = read(connection, id)?.ok_or_else(|| {
                let hint = "`tiller sessions list` shows the ones there are.";
                Error::new(ErrorCode::UnknownSession, format!("There is no session \"{id}\"."), hint)
            })?;
            self.notice_death(connection, session)
        })
    }

    /// Most recently active first.
    pub fn sessions(&self, workspace: Option<&str>, limit: Option<u32>) -> Result<Vec<Session>> {
        self.with(|connection| {
            let filter = if workspace.is_some() { "workspace = ?1" } else { "?1 IS NULL" };
            let mut query = connection.prepare(&format!(
                "SELECT summary FROM sessions WHERE {filter} ORDER BY updated_at DESC, rowid DESC LIMIT ?2"
            ))?;
            let rows = query.query_map((workspace, limit.map_or(-1, i64::from)), |row| row.get::<_, String>(0))?;
            let sessions: Vec<Session> =
                rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect::<Result<_, Fault>>()?;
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

pub(crate) fn read(connection: &Connection, id: &str) -> Result<Option<Session>, Fault> {
    let mut query = connection.prepare_cached("SELECT summary FROM sessions WHERE id = ?")?;
    let json: Option<String> = query.query_row([id], |row| row.get(0)).optional()?;
    Ok(json.as_deref().map(serde_json::from_str).transpose()?)
}

pub(crate) fn write(connection: &Connection, session: &Session) -> Result<(), Fault> {
    let sql = "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET updated_at = ?3, summary = ?4";
    let row = (&session.id, &session.workspace, session.updated_at, serde_json::to_string(session)?);
    connection.prepare_cached(sql)?.execute(row)?;
    Ok(())
}

pub(crate) fn fold(session: &mut Session, record: &Record) {
    session.updated_at = record.at;
    match &record.entry {
        Entry::Configured(setup) => session.setup = setup.clone(),
        Entry::RunStarted => session.status = SessionStatus::Running,
        Entry::Epoch(epoch) => session.context_window = epoch.context_window,
        Entry::User(message) if session.title.is_empty() => session.title = title(message),
        Entry::Reply(reply) if reply.stop != StopReason::Interrupted => {
            session.steps += 1;
            session.context_tokens = reply.usage.input + reply.usage.output;
            session.usage += reply.usage;
            add_cost(&mut session.cost, reply.cost);
        }
        Entry::CallFinished(result) => {
            if let Some(Detail::Plan { items }) = &result.detail {
                session.plan = items.clone();
            }
        }
        Entry::Compacted(compaction) => {
            session.context_tokens = compaction.tokens_after;
            session.usage += compaction.usage;
            add_cost(&mut session.cost, compaction.cost);
        }
        Entry::RunEnded(run) => {
            session.status = match run.outcome {
                Outcome::Completed => SessionStatus::Completed,
                Outcome::Failed => SessionStatus::Failed,
                Outcome::Paused => SessionStatus::Paused,
                Outcome::Stopped => SessionStatus::Stopped,
            };
        }
        Entry::User(_)
        | Entry::Note(_)
        | Entry::Reply(_)
        | Entry::ApprovalRequested(_)
        | Entry::ApprovalAnswered { .. }
        | Entry::CallStarted { .. } => {}
    }
}

/// A total stays unknown until one of its parts is known.
pub fn add_cost(total: &mut Option<f64>, cost: Option<f64>) {
    if let Some(cost) = cost {
        *total.get_or_insert(0.0) += cost;
    }
}

fn title(message: &UserMessage) -> String {
    let first_line = message.text.lines().map(str::trim).find(|line| !line.is_empty());
    let source = first_line.or(message.attachments.first().map(|file| file.name.as_str())).unwrap_or_default();
    match source.char_indices().nth(TITLE_CHARS) {
        Some((end, _)) => format!("{}…", source[..end].trim_end()),
        None => source.to_owned(),
    }
}
