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
        id INTEGER PRIMARY KEY, -- rises across all sessions, so that a process can ask what is new
        session TEXT NOT NULL,
        seq INTEGER NOT NULL,
        at INTEGER NOT NULL,
        entry TEXT NOT NULL,
        bulk TEXT, -- the blob that holds the entry's long text
        UNIQUE (session, seq)
    ) STRICT;
    CREATE TABLE blobs (id TEXT PRIMARY KEY, zstd BLOB NOT NULL) STRICT;

    -- Folds of the entries, kept in the same transaction.
    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        workspace TEXT NOT NULL,
        updated_at INTEGER NOT NULL,
        archived INTEGER NOT NULL,
        live INTEGER NOT NULL,
        summary TEXT NOT NULL
    ) STRICT;
    CREATE INDEX sessions_by_time ON sessions (updated_at);
    CREATE INDEX sessions_by_workspace ON sessions (workspace, updated_at);
    CREATE TABLE approvals (id TEXT PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL, pending INTEGER NOT NULL) STRICT;
    CREATE INDEX pending_approvals ON approvals (session) WHERE pending;
    CREATE TABLE rewinds (session TEXT, seq INTEGER, head INTEGER NOT NULL, PRIMARY KEY (session, seq)) STRICT, WITHOUT ROWID;
    CREATE TABLE blob_uses (blob TEXT, session TEXT, PRIMARY KEY (blob, session)) STRICT, WITHOUT ROWID;
    CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2');
    INSERT INTO words (words, rank) VALUES ('secure-delete', 1);

    CREATE TABLE workspaces (path TEXT PRIMARY KEY, opened_at INTEGER NOT NULL) STRICT;
    CREATE TABLE drafts (owner TEXT PRIMARY KEY, draft TEXT NOT NULL) STRICT;
    CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT, rule TEXT NOT NULL) STRICT;
"];

const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) fn open(folder: &Path) -> Result<Connection, Fault> {
    open_with(folder, MIGRATIONS)
}

fn open_with(folder: &Path, migrations: &[&str]) -> Result<Connection, Fault> {
    let mut connection = Connection::open(folder.join(FILE_NAME))?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(32);
    if version(&connection, migrations)? < migrations.len() {
        migrate(&mut connection, folder, migrations)?;
    }
    // Freed space is always wiped, or earlier copies of a row would outlive the deletion of its session.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512; PRAGMA secure_delete = ON")?;
    Ok(connection)
}

fn version(connection: &Connection, migrations: &[&str]) -> Result<usize, Fault> {
    let version: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > migrations.len() {
        let message =
            format!("The store was written by a newer Tiller (format {version}; this one reads {}).", migrations.len());
        return Err(Error::new(ErrorCode::StoreTooNew, message, "Update Tiller. The store was left as it is.").into());
    }
    Ok(version)
}

fn migrate(connection: &mut Connection, folder: &Path, migrations: &[&str]) -> Result<(), Fault> {
    // SQLite does not wait for a rival while it changes the journal mode, so first launches take turns.
    let turn = File::create(folder.join("migration.lock"))?;
    turn.lock()?;
    let found = version(connection, migrations)?;
    if (1..migrations.len()).contains(&found) {
        let backup = folder.join(format!("{FILE_NAME}.v{found}.backup"));
        // Emptied first, since an attempt that failed may have left half of one.
        File::create(&backup)?;
        connection.execute("VACUUM INTO ?", [backup.to_string_lossy()])?;
        File::options().write(true).open(backup)?.sync_all()?;
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    for migration in &migrations[found..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "user_version", migrations.len())?;
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept');";

    fn note(connection: &Connection) -> String {
        connection.query_row("SELECT text FROM notes", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_backs_the_store_up_first() {
        let folder = tempfile::tempdir().unwrap();
        open_with(folder.path(), &[FIRST]).unwrap();
        let migrated = open_with(folder.path(), &[FIRST, "UPDATE notes SET text = 'migrated'"]).unwrap();
        assert_eq!(note(&migrated), "migrated");
        assert_eq!(note(&Connection::open(folder.path().join("tiller.db.v1.backup")).unwrap()), "kept");
    }

    #[test]
    fn a_migration_that_fails_changes_nothing_and_can_be_tried_again() {
        let folder = tempfile::tempdir().unwrap();
        open_with(folder.path(), &[FIRST]).unwrap();
        assert!(open_with(folder.path(), &[FIRST, "DELETE FROM notes; not sql"]).is_err());
        assert_eq!(note(&open_with(folder.path(), &[FIRST, "CREATE TABLE more (x)"]).unwrap()), "kept");
    }
}
