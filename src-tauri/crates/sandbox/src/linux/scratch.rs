//! Folders that a session holds by a lock: its own, which goes when it closes, and the sweeping of those left behind.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::entries;

pub(super) struct Scratch {
    pub path: PathBuf,
    _lock: File,
}

impl Scratch {
    /// Also removes the folders of sessions that were killed.
    pub(super) fn create(parent: &Path) -> io::Result<Self> {
        // Without it, another session could sweep the new folder before it is locked.
        let turn = take_turn(parent)?;
        let path = tempfile::Builder::new().prefix("").tempdir_in(parent.canonicalize()?)?.keep();
        let scratch = Self { _lock: claim(&path).ok_or(io::ErrorKind::ResourceBusy)?, path };
        sweep(parent, turn, |_| true);
        create_private(&scratch.temporary())?;
        Ok(scratch)
    }

    /// What commands know as /tmp.
    pub(super) fn temporary(&self) -> PathBuf {
        self.path.join("tmp")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

pub(super) fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// The right to add and claim folders in `parent`.
pub(super) fn take_turn(parent: &Path) -> io::Result<File> {
    create_private(parent)?;
    let turn = File::open(parent)?;
    turn.lock()?;
    Ok(turn)
}

/// The folder's lock, unless a living session has it.
pub(super) fn claim(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|lock| lock.try_lock().is_ok())
}

/// Removes the folders that are due and that nobody holds.
pub(super) fn sweep(parent: &Path, turn: File, is_due: impl Fn(&Path) -> bool) {
    let due = entries(parent).map(|entry| entry.path()).filter(|folder| is_due(folder));
    let claimed: Vec<_> = due.filter_map(|folder| Some((claim(&folder)?, folder))).collect();
    drop(turn);
    claimed.iter().for_each(|(_, folder)| remove(folder));
}

/// What cannot be removed now is swept by a later session.
fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    // Go, for one, makes its folders read-only.
    let mut pending = vec![folder.to_owned()];
    while let Some(next) = pending.pop() {
        let _ = fs::set_permissions(&next, Permissions::from_mode(0o700));
        let folders = entries(&next).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        pending.extend(folders.map(|entry| entry.path()));
    }
    let _ = fs::remove_dir_all(folder);
}
