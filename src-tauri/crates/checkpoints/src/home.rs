//! What one process holds of Tiller's home: connections to the store, watched baselines, and marker files.

use std::fs;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::baseline::Trackers;
use crate::fault::Result;
use crate::git::Heads;
use crate::limits::COPIED_BYTES;
use crate::state::digest;
use crate::store::{self, Store};
use crate::{pulse, rewind};

const IDLE_CONNECTIONS: usize = 2;

pub(crate) struct Home {
    pub folder: PathBuf,
    pub cap_bytes: u64,
    pub trackers: Trackers,
    pub heads: Heads,
    idle: Mutex<Vec<Store>>,
}

/// A connection for one task. What it has not committed when it is dropped is rolled back.
pub(crate) struct Borrowed<'a> {
    home: &'a Home,
    store: Option<Store>,
}

impl Home {
    pub(crate) fn new(folder: PathBuf, cap_bytes: u64) -> Self {
        Self { folder, cap_bytes, trackers: Trackers::default(), heads: Heads::default(), idle: Mutex::default() }
    }

    pub(crate) fn store(&self) -> Result<Borrowed<'_>> {
        let idle = locked(&self.idle).pop();
        let store = match idle {
            Some(store) => store,
            None => {
                create_private(&self.markers())?;
                Store::open(&self.folder)?
            }
        };
        Ok(Borrowed { home: self, store: Some(store) })
    }

    pub(crate) fn has_store(&self) -> bool {
        self.folder.join(store::FILE_NAME).exists()
    }

    /// How many bytes one baseline may copy.
    pub(crate) fn copy_limit(&self) -> u64 {
        COPIED_BYTES.min(self.cap_bytes)
    }

    /// Empty files that tell other processes what is under way, without their opening the store.
    pub(crate) fn markers(&self) -> PathBuf {
        self.folder.join("checkpoints")
    }

    pub(crate) fn marker(&self, kind: &str, name: &str) -> PathBuf {
        self.markers().join(format!("{:016x}.{kind}", digest(name.as_bytes())))
    }

    pub(crate) fn forget(&self, session: &str) -> Result<()> {
        if !self.has_store() {
            return Ok(());
        }
        for id in self.store()?.erase(session)? {
            pulse::clear(self, &id);
        }
        rewind::clear_marker(self, session);
        Ok(())
    }
}

impl Deref for Borrowed<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store.as_ref().expect("it is only taken when dropped")
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        let mut idle = locked(&self.home.idle);
        // Closing a connection rolls it back.
        let reusable = idle.len() < IDLE_CONNECTIONS && !self.is_writing();
        idle.extend(self.store.take_if(|_| reusable));
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// What these locks guard is only ever a cache, so a panic elsewhere does not spoil it.
pub(crate) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
