//! The store: every session's log, and the blobs, workspaces and drafts beside it, in one SQLite file that any number
//! of processes share. It knows nothing of models or tools.

mod append;
mod approvals;
mod blobs;
mod delete;
mod drafts;
mod lease;
mod read;
mod rules;
mod schema;
mod search;
mod sessions;
mod summary;
mod workspaces;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use protocol::{Error, ErrorCode, Result, Timestamp};
use rusqlite::Connection;

pub use append::{Appended, Durability};
pub use lease::Lease;
pub use read::Reach;
pub use summary::{add_cost, blank_session};

const FILE_NAME: &str = "tiller.db";

pub struct Store {
    folder: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    /// Opens the store in an existing folder, creating it on first use.
    pub fn open(folder: &Path) -> Result<Self> {
        let connection = schema::open(folder).map_err(|fault| fault.explain(folder))?;
        Ok(Self { folder: folder.to_owned(), connection: Mutex::new(connection) })
    }

    /// Changes whenever another process has written.
    pub fn foreign_version(&self) -> Result<i64> {
        self.with(|connection| Ok(connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Fault>) -> Result<T> {
        // A panic rolls its transaction back, so the connection stays sound.
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|fault| fault.explain(&self.folder))
    }
}

pub fn now() -> Timestamp {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("an entry is damaged ({0})")]
    Json(#[from] serde_json::Error),
    /// The store works, and says no.
    #[error(transparent)]
    Refused(#[from] Error),
}

impl Fault {
    fn explain(self, folder: &Path) -> Error {
        match self {
            Self::Refused(error) => error,
            fault => Error::new(
                ErrorCode::Storage,
                format!("Tiller cannot use its store, {}: {fault}.", folder.join(FILE_NAME).display()),
                "Check that the disk has room and that the folder is yours to write, then try again.",
            ),
        }
    }
}
