//! The right to run a session: a file lock, so that it dies with its process.

use std::fs::{self, File, TryLockError};
use std::thread::sleep;
use std::time::Duration;

use protocol::{Error, ErrorCode, Result};

use crate::{Fault, Store};

const HINT: &str = "Wait for that run to end, write to it with `tiller sessions send`, or stop it.";
const FOLDER: &str = "locks";
/// A process that only looks at the lock holds it for an instant, which must not count as a run.
const ATTEMPTS: u32 = 20;
const PAUSE: Duration = Duration::from_millis(5);

#[must_use]
pub struct Lease(File);

impl Drop for Lease {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started still shares the descriptor.
        let _ = self.0.unlock();
    }
}

impl Store {
    pub fn lease(&self, session: &str) -> Result<Lease> {
        let acquire = || {
            let file = self.lock_file(session)?;
            for _ in 0..ATTEMPTS {
                match file.try_lock() {
                    Ok(()) => return Ok(Lease(file)),
                    Err(TryLockError::WouldBlock) => sleep(PAUSE),
                    Err(TryLockError::Error(error)) => return Err(error.into()),
                }
            }
            let message = format!("Session {session} is running.");
            Err(Error::new(ErrorCode::SessionBusy, message, HINT).into())
        };
        acquire().map_err(|fault: Fault| fault.explain(&self.folder))
    }

    /// None if a process is running the session; else a guard under which none can start to.
    pub(crate) fn hold_idle(&self, session: &str) -> Result<Option<Lease>, Fault> {
        let file = self.lock_file(session)?;
        match file.try_lock_shared() {
            Ok(()) => Ok(Some(Lease(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// For a session that is gone. Where an open file cannot be deleted, an empty one stays.
    pub(crate) fn discard(&self, session: &str, lease: Lease) {
        let _ = fs::remove_file(self.folder.join(FOLDER).join(session));
        drop(lease);
    }

    fn lock_file(&self, session: &str) -> std::io::Result<File> {
        let folder = self.folder.join(FOLDER);
        fs::create_dir_all(&folder)?;
        File::options().create(true).truncate(false).read(true).write(true).open(folder.join(session))
    }
}
