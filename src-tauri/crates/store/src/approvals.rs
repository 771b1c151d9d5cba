//! Finding the approvals in all logs, and letting each be answered once.

use protocol::{Answer, Approval, Error, ErrorCode, Result};
use rusqlite::{Connection, Params};

use crate::{Fault, Store};

impl Store {
    /// Of one session or of all, oldest first.
    pub fn pending_approvals(&self, session: Option<&str>) -> Result<Vec<Approval>> {
        self.with(|connection| select(connection, "pending AND (?1 IS NULL OR session = ?1)", [session]))
    }

    /// Whether it is answered or not.
    pub fn approval(&self, id: &str) -> Result<Approval> {
        self.with(|connection| {
            select(connection, "approvals.id = ?", [id])?.pop().ok_or_else(|| {
                let hint = "`tiller approvals list` shows the ones that wait.";
                Error::new(ErrorCode::UnknownApproval, format!("There is no approval \"{id}\"."), hint).into()
            })
        })
    }
}

fn select(connection: &Connection, filter: &str, params: impl Params) -> Result<Vec<Approval>, Fault> {
    let sql = format!(
        "SELECT entry FROM approvals CROSS JOIN entries USING (session, seq) WHERE {filter} ORDER BY entries.id"
    );
    let mut query = connection.prepare(&sql)?;
    query.query_and_then(params, |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))?.collect()
}

pub(crate) fn any_pending(connection: &Connection, session: &str) -> Result<bool, Fault> {
    Ok(connection.prepare_cached("SELECT 1 FROM approvals WHERE session = ? AND pending")?.exists([session])?)
}

/// The first answer wins. A later one is refused, but a withdrawal that comes late just has nothing left to do.
pub(crate) fn claim(connection: &Connection, approval: &str, answer: &Answer) -> Result<bool, Fault> {
    let first = connection.execute("UPDATE approvals SET pending = 0 WHERE id = ? AND pending", [approval])? == 1;
    if !first && *answer != Answer::Withdrawn {
        let message = format!("Approval {approval} was already answered or withdrawn.");
        return Err(Error::new(ErrorCode::AlreadyAnswered, message, "This answer changed nothing.").into());
    }
    Ok(first)
}
