//! `checkpoints.db`: its tables, and a connection to it.
//!
//! A commit survives a crash of the process. Only [`Store::flush`] makes it survive a power cut.

mod baselines;
mod blobs;
mod records;
mod retention;

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use baselines::{Entry, Tree};
use protocol::{Error, ErrorCode};
pub(crate) use records::{Change, Kind, Record};
use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Stopped;
use crate::fault::{Result, go_on};

pub(crate) const FILE_NAME: &str = "checkpoints.db";
const VERSION: u32 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
/// How often a writer that waits tries again.
pub(crate) const RETRY: Duration = Duration::from_millis(1);

/// Small pages keep the log short: a checkpoint writes a few rows to each of several tables.
const FORMAT: &str = "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL";
const SETTINGS: &str = "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 500000";
const LOG_PAGES: u32 = 400;
const LONG_LOG_PAGES: u32 = 30_000;
const TABLES: &str = "
    CREATE TABLE records (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        session TEXT NOT NULL,
        opened_at INTEGER NOT NULL,
        closed_at INTEGER,
        call BLOB NOT NULL,
        journal TEXT -- the caller's note, while a rewind is unfinished
    ) STRICT;
    CREATE INDEX records_by_end ON records (closed_at);
    CREATE TABLE changes (record INTEGER, path BLOB, change BLOB NOT NULL, PRIMARY KEY (record, path)) STRICT, WITHOUT ROWID;

    CREATE TABLE trees (id INTEGER PRIMARY KEY AUTOINCREMENT, root BLOB NOT NULL UNIQUE, tree BLOB NOT NULL) STRICT;
    CREATE TABLE entries (
        tree INTEGER,
        folder INTEGER, -- a hash of its path
        name BLOB,
        entry BLOB NOT NULL,
        PRIMARY KEY (tree, folder, name)
    ) STRICT, WITHOUT ROWID;
    -- The commands that a tree's changes are credited to.
    CREATE TABLE running (tree INTEGER, record INTEGER, PRIMARY KEY (tree, record)) STRICT, WITHOUT ROWID;

    -- Apart, so that counting one more holder does not rewrite the bytes.
    CREATE TABLE blobs (hash BLOB PRIMARY KEY, holders INTEGER NOT NULL, content INTEGER NOT NULL) STRICT, WITHOUT ROWID;
    CREATE TABLE contents (id INTEGER PRIMARY KEY, zstd BLOB NOT NULL) STRICT;
";

pub(crate) struct Store {
    connection: Connection,
    log: PathBuf,
    /// How many blobs this connection has added.
    added: Cell<u64>,
    compressor: RefCell<zstd::bulk::Compressor<'static>>,
}

impl Store {
    pub(crate) fn open(home: &Path) -> Result<Self> {
        let connection = Connection::open(home.join(FILE_NAME))?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // Otherwise every exit would wait for the disk.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_prepared_statement_cache_capacity(32);
        if !is_set_up(&connection)? {
            // SQLite does not wait for a rival while it changes the journal mode, so first launches take turns.
            let turn = File::create(home.join("checkpoints.lock"))?;
            turn.lock()?;
            if !is_set_up(&connection)? {
                connection.execute_batch(&format!("{FORMAT}; {SETTINGS}"))?;
                connection.execute_batch(&format!("BEGIN; {TABLES} PRAGMA user_version = {VERSION}; COMMIT"))?;
            }
        }
        connection.execute_batch(SETTINGS)?;
        connection.pragma_update(None, "wal_autocheckpoint", LOG_PAGES)?;
        let (log, compressor) = (home.join(format!("{FILE_NAME}-wal")), zstd::bulk::Compressor::new(1)?.into());
        Ok(Self { connection, log, added: Cell::new(0), compressor })
    }

    pub(crate) fn is_writing(&self) -> bool {
        !self.connection.is_autocommit()
    }

    /// Waits to be the one writer, unless it is already.
    pub(crate) fn begin(&self, stopped: Stopped) -> Result<()> {
        let start = Instant::now();
        while !self.is_writing() {
            self.connection.busy_timeout(RETRY)?;
            let begun = self.connection.execute_batch("BEGIN IMMEDIATE");
            self.connection.busy_timeout(BUSY_TIMEOUT)?;
            match begun {
                Err(error) if is_busy(&error) && start.elapsed() < BUSY_TIMEOUT => go_on(stopped)?,
                begun => begun?,
            }
        }
        Ok(())
    }

    pub(crate) fn commit(&self) -> Result<()> {
        if self.is_writing() { self.run("COMMIT", []).map(drop) } else { Ok(()) }
    }

    /// Commits part of a long task, and leaves other writers time to come in.
    pub(crate) fn give_way(&self) -> Result<()> {
        // Folding the log into the file waits for the disk, so it is put off until the task is done or the log is long.
        self.connection.pragma_update(None, "wal_autocheckpoint", LONG_LOG_PAGES)?;
        self.commit()?;
        self.connection.pragma_update(None, "wal_autocheckpoint", LOG_PAGES)?;
        thread::sleep(2 * RETRY);
        Ok(())
    }

    /// Waits until all that is committed is on the disk. SQLite takes no lock on the log, so opening it breaks none.
    pub(crate) fn flush(&self) -> Result<()> {
        Ok(File::options().write(true).open(&self.log)?.sync_data()?)
    }

    /// Does the work and commits it. If that stored bytes, which a call may be about to destroy, flushes them too.
    pub(crate) fn safeguard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let added = self.added.get();
        let outcome = work()?;
        self.commit()?;
        if self.added.get() > added {
            self.flush()?;
        }
        Ok(outcome)
    }

    fn run(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(values)?)
    }

    fn rows<T>(&self, sql: &str, values: impl Params, row: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(values, row)?.collect::<Result<_, _>>()?)
    }

    fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        Ok(self.rows(sql, values, |row| row.get(0))?.pop())
    }
}

fn is_set_up(connection: &Connection) -> Result<bool> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > VERSION {
        let message = format!("The checkpoints were written by a newer Tiller (format {version}, not {VERSION}).");
        return Err(Error::new(ErrorCode::StoreTooNew, message, "Update Tiller. They were left as they are.").into());
    }
    Ok(version == VERSION)
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy)
}

/// A value in one column. Fields are stored by position, so changing a stored type needs a new [`VERSION`].
/// Paths go in as OS strings, which need not be Unicode.
struct Packed<T>(T);

impl<T: Serialize> ToSql for Packed<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let packed = postcard::to_allocvec(&self.0);
        packed.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Packed<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        postcard::from_bytes(value.as_blob()?).map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}

fn unpack<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    row.get(column).map(|Packed(value)| value)
}
