//! Carrying out steps on the disk. Cut off anywhere, it can be run again, forwards or backwards.
//!
//! Each path is looked at just before it is touched, and nothing is reached through a link.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use workspace::STAGED_PREFIX;

use super::Steps;
use crate::state::{State, digest, is_reachable, look};
use crate::store::{Change, Store};

/// What a folder's owner needs in order to change what is in it.
const OPEN_FOLDER: u32 = 0o700;

/// What to do where someone has changed a path since the steps were planned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnEdit {
    Fail,
    Skip,
}

pub(super) struct Failure {
    pub path: PathBuf,
    pub cause: io::Error,
}

pub(super) struct Writer<'a> {
    store: &'a Store,
    /// The name under which a file is made before it is put in place. The same after a crash, so it can be cleared.
    staged: String,
    on_edit: OnEdit,
}

impl<'a> Writer<'a> {
    pub(super) fn new(store: &'a Store, id: &str, on_edit: OnEdit) -> Self {
        Self { store, staged: format!("{STAGED_PREFIX}{:010x}", digest(id.as_bytes()) >> 24), on_edit }
    }

    pub(super) fn write(&self, steps: &Steps) -> Result<(), Failure> {
        type Stage<'a> = fn(&Writer<'a>, &Path, &Change) -> io::Result<()>;
        let run = |stage: Stage<'a>, (path, step): (&PathBuf, &Change)| {
            stage(self, path, step).map_err(|cause| Failure { path: path.clone(), cause })
        };
        steps.iter().try_for_each(|step| run(Self::prepare, step))?;
        steps.iter().rev().try_for_each(|step| run(Self::remove, step))?;
        steps.iter().try_for_each(|step| run(Self::put, step))?;
        steps.iter().rev().try_for_each(|step| run(Self::set_folder_mode, step))
    }

    fn prepare(&self, path: &Path, step: &Change) -> io::Result<()> {
        let staged = path.with_file_name(&self.staged);
        if is_reachable(&staged) {
            remove_file(&staged).ok();
        }
        match step.before.is_folder().then(|| look(path).0) {
            Some(State::Folder { mode }) if mode & OPEN_FOLDER != OPEN_FOLDER => set_mode(path, mode | OPEN_FOLDER),
            _ => Ok(()),
        }
    }

    fn remove(&self, path: &Path, step: &Change) -> io::Result<()> {
        if !needs_removal(step) {
            return Ok(());
        }
        match look(path).0 {
            State::Folder { .. } if step.before.is_folder() => match fs::remove_dir(path) {
                // Someone has put something in it. If a file is to take its place, the next stage finds it in the way.
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
                removed => removed,
            },
            now if now == step.before => remove_file(path),
            now if now == State::Absent || step.after != State::Absent => Ok(()),
            _ => self.edited(),
        }
    }

    fn put(&self, path: &Path, step: &Change) -> io::Result<()> {
        if step.after == State::Absent {
            return Ok(());
        }
        let now = look(path).0;
        if now == step.after || now.is_folder() && step.after.is_folder() {
            return Ok(());
        }
        let expected = if needs_removal(step) { &State::Absent } else { &step.before };
        if now != *expected || !is_reachable(path) {
            return self.edited();
        }
        if step.after.is_folder() {
            return fs::create_dir(path);
        }
        let staged = path.with_file_name(&self.staged);
        let placed = self.stage(&staged, path, &step.after).and_then(|()| {
            // Staging waits for the disk, which is time enough for a save.
            if look(path).0 == now { system::replace(&staged, path) } else { self.edited() }
        });
        remove_file(&staged).ok();
        placed
    }

    fn stage(&self, staged: &Path, path: &Path, state: &State) -> io::Result<()> {
        match state {
            State::Link { target, to_folder } => system::link(target.as_ref(), staged, *to_folder),
            State::File { mode, .. } => {
                let bytes =
                    self.store.bytes(state).map_err(|it| io::Error::other(protocol::Error::from(it).message))?;
                let mut file = system::create_like(staged, path)?;
                file.write_all(&bytes)?;
                set_mode(staged, *mode)?;
                file.sync_all()
            }
            _ => Err(io::Error::other("no copy of it was kept")),
        }
    }

    fn set_folder_mode(&self, path: &Path, step: &Change) -> io::Result<()> {
        let State::Folder { mode } = step.after else { return Ok(()) };
        match look(path).0 {
            State::Folder { mode: now } if now != mode => set_mode(path, mode),
            _ => Ok(()),
        }
    }

    fn edited(&self) -> io::Result<()> {
        if self.on_edit == OnEdit::Skip { Ok(()) } else { Err(io::Error::other("it was changed meanwhile")) }
    }
}

/// Whether a rename cannot do it in one go.
fn needs_removal(step: &Change) -> bool {
    let is_folder = |state: &State| matches!(state, State::Link { to_folder: true, .. }) || state.is_folder();
    let stays_folder = step.before.is_folder() && step.after.is_folder();
    let needs_room = step.after == State::Absent || is_folder(&step.before) || is_folder(&step.after);
    step.before != State::Absent && !stays_folder && needs_room
}

use system::{remove_file, set_mode};

#[cfg(unix)]
mod system {
    pub(super) use std::fs::{remove_file, rename as replace};
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};

    use super::{File, Path, fs, io};

    /// A private file with the owner and attributes of `original`, as far as there is one and they can be copied.
    pub(super) fn create_like(path: &Path, original: &Path) -> io::Result<File> {
        let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
        if let Ok(original) = crate::state::open(original) {
            workspace::copy_attributes(&original, &file).ok();
        }
        Ok(file)
    }

    pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    pub(super) fn link(target: &Path, path: &Path, _to_folder: bool) -> io::Result<()> {
        symlink(target, path)
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    use super::{File, Path, fs, io};

    pub(super) fn create_like(path: &Path, _original: &Path) -> io::Result<File> {
        File::create_new(path)
    }

    pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions)
    }

    pub(super) fn link(target: &Path, path: &Path, to_folder: bool) -> io::Result<()> {
        if to_folder { symlink_dir(target, path) } else { symlink_file(target, path) }
    }

    pub(super) fn remove_file(path: &Path) -> io::Result<()> {
        match path.is_symlink() && fs::remove_dir(path).is_ok() {
            true => Ok(()),
            false => unprotected(path, || fs::remove_file(path)),
        }
    }

    pub(super) fn replace(staged: &Path, path: &Path) -> io::Result<()> {
        unprotected(path, || fs::rename(staged, path))
    }

    /// A read-only file can be neither replaced nor deleted.
    fn unprotected(path: &Path, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        if !path.symlink_metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly()) {
            return work();
        }
        set_mode(path, 0o755)?;
        work().inspect_err(|_| drop(set_mode(path, 0o555)))
    }
}
