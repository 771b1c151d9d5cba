//! The folders that the user has worked in.

use protocol::{Result, Timestamp};
use rusqlite::Connection;

use crate::{Fault, Store, now};

impl Store {
    /// Each path and when it was last opened, most recent first.
    pub fn workspaces(&self) -> Result<Vec<(String, Timestamp)>> {
        self.with(|connection| {
            let mut query = connection.prepare("SELECT path, opened_at FROM workspaces ORDER BY opened_at DESC")?;
            Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
        })
    }

    pub fn open_workspace(&self, path: &str) -> Result<Timestamp> {
        self.with(|connection| touch(connection, path))
    }

    /// Its sessions stay, and show again when it is next opened.
    pub fn forget_workspace(&self, path: &str) -> Result<()> {
        self.with(|connection| Ok(connection.execute("DELETE FROM workspaces WHERE path = ?", [path]).map(drop)?))
    }
}

pub(crate) fn touch(connection: &Connection, path: &str) -> Result<Timestamp, Fault> {
    let opened_at = now();
    connection.execute("REPLACE INTO workspaces VALUES (?, ?)", (path, opened_at))?;
    Ok(opened_at)
}
