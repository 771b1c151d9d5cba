//! The tables, and the steps that bring a store of any earlier version up to them.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use protocol::{Error, ErrorCode};
use rusqlite::Connection;

use crate::{FILE_NAME, Fault};

/// A store of version N has had the first N applied. Never change one that was released; add another.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE entries (
        session TEXT NOT NULL,
        seq INTEGER NOT NULL,
        at INTEGER NOT NULL,
        entry TEXT NOT NULL,
        bulk TEXT, -- the blob that holds the entry's long text
        PRIMARY KEY (session, seq)
    ) STRICT;
    CREATE TABLE blobs (id TEXT PRIMARY KEY, zstd BLOB NOT NULL) STRICT;

    -- These two are folds of the entries, kept in the same transaction.
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY,
        workspace TEXT NOT NULL,
        updated_at INTEGER NOT NULL,
        summary TEXT NOT NULL
    ) STRICT;
    CREATE INDEX sessions_by_time ON sessions (updated_at);
    CREATE INDEX sessions_by_workspace ON sessions (workspace, updated_at);
    CREATE TABLE approvals (id TEXT PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL, pending INTEGER NOT NULL) STRICT;
    CREATE INDEX pending_approvals ON approvals (session) WHERE pending;

    CREATE TABLE workspaces (path TEXT PRIMARY KEY, opened_at INTEGER NOT NULL) STRICT;
    CREATE TABLE drafts (owner TEXT PRIMARY KEY, draft TEXT NOT NULL) STRICT;
"];

const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) fn open(folder: &Path) -> Result<Connection, Fault> {
    let mut connection = Connection::open(folder.join(FILE_NAME))?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if version(&connection)? < MIGRATIONS.len() {
        migrate(&mut connection, folder)?;
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512")?;
    Ok(connection)
}

fn version(connection: &Connection) -> Result<usize, Fault> {
    let version: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > MIGRATIONS.len() {
        let message =
            format!("The store was written by a newer Tiller (format {version}; this one reads {}).", MIGRATIONS.len());
        return Err(Error::new(ErrorCode::StoreTooNew, message, "Update Tiller. The store was left as it is.").into());
    }
    Ok(version)
}

fn migrate(connection: &mut Connection, folder: &Path) -> Result<(), Fault> {
    // SQLite does not wait for a rival while it changes the journal mode, so first launches take turns.
    let turn = File::create(folder.join("migration.lock"))?;
    turn.lock()?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    for migration in &MIGRATIONS[version(&transaction)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "user_version", MIGRATIONS.len())?;
    Ok(transaction.commit()?)
}
