//! What can be at a path, and reading that from the disk without following links.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use protocol::FileChange;
use serde::{Deserialize, Serialize};

use crate::limits::NAMED_FILE_BYTES;

pub(crate) type Hash = [u8; 32];
/// Microseconds since 1970.
pub(crate) type Time = i64;
pub(crate) const SECOND: Time = 1_000_000;

/// Stored by position: add variants at the end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum State {
    #[default]
    Absent,
    Folder {
        mode: u32,
    },
    File {
        hash: Hash,
        size: u64,
        mode: u32,
    },
    /// A file whose bytes only the user's repository holds. No closed checkpoint has one.
    Lent {
        object: Vec<u8>,
        size: u64,
        mode: u32,
    },
    Link {
        target: OsString,
        /// Windows has a kind of link for folders.
        to_folder: bool,
    },
    /// A file that is too large, unreadable or special. The stamp only tells that it changed.
    Unkept {
        stamp: u64,
    },
    /// A folder that is not looked into, or `.git`.
    Skipped,
}

impl State {
    pub(crate) fn file(bytes: &[u8], mode: u32) -> Self {
        Self::File { hash: blake3::hash(bytes).into(), size: bytes.len() as u64, mode }
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub(crate) fn is_covered(&self) -> bool {
        !matches!(self, Self::Unkept { .. } | Self::Skipped)
    }

    /// What becoming `after` does, where a file that takes a folder's place counts as added.
    pub(crate) fn change_to(&self, after: &Self) -> FileChange {
        match (self, after) {
            (Self::Absent, _) => FileChange::Added,
            (_, Self::Absent) => FileChange::Deleted,
            _ if self.is_folder() == after.is_folder() => FileChange::Modified,
            (Self::Folder { .. }, _) => FileChange::Added,
            _ => FileChange::Deleted,
        }
    }
}

/// The state of what `metadata` was read from, with the bytes if it is a file of at most `limit`.
pub(crate) fn read(path: &Path, metadata: &Metadata, limit: u64) -> (State, Vec<u8>) {
    match content(path, metadata, limit) {
        Some(bytes) => (State::file(&bytes, mode(metadata)), bytes),
        None => (without_content(path, metadata), Vec::new()),
    }
}

pub(crate) fn without_content(path: &Path, metadata: &Metadata) -> State {
    if metadata.is_dir() {
        return State::Folder { mode: mode(metadata) };
    }
    match metadata.is_symlink().then(|| fs::read_link(path)) {
        Some(Ok(target)) => State::Link { target: target.into(), to_folder: system::is_folder_link(metadata) },
        _ => State::Unkept { stamp: stamp(metadata) },
    }
}

pub(crate) fn content(path: &Path, metadata: &Metadata, limit: u64) -> Option<Vec<u8>> {
    if !metadata.is_file() || metadata.len() > limit {
        return None;
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    open(path).ok()?.take(limit + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() as u64 <= limit).then_some(bytes)
}

/// What is at a path that a file tool or a rewind names. Nothing is at one that leads through a link.
pub(crate) fn look(path: &Path) -> (State, Vec<u8>) {
    look_within(path, NAMED_FILE_BYTES)
}

pub(crate) fn look_within(path: &Path, limit: u64) -> (State, Vec<u8>) {
    match path.symlink_metadata() {
        Err(error) if is_missing(&error) => Default::default(),
        Err(_) => (State::Unkept { stamp: 0 }, Vec::new()),
        Ok(_) if !is_reachable(path) || !system::is_spelled_so(path) => Default::default(),
        Ok(metadata) if path.iter().any(is_git) => (State::Unkept { stamp: stamp(&metadata) }, Vec::new()),
        Ok(metadata) => read(path, &metadata, limit),
    }
}

/// Whether only real folders lead to the path.
pub(crate) fn is_reachable(path: &Path) -> bool {
    path.ancestors().skip(1).all(is_real_folder)
}

pub(crate) fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub(crate) fn is_git(name: &std::ffi::OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

/// Differs after any change to the file, unless that came within the same tick of the clock.
pub(crate) fn stamp(metadata: &Metadata) -> u64 {
    let modified = metadata.modified().map_or(0, time) as u64;
    let facts = [metadata.len(), modified, changed_at(metadata) as u64, inode(metadata), mode(metadata).into()];
    digest(facts.map(u64::to_le_bytes).as_flattened())
}

/// 0 where there is no such file.
pub(crate) fn stamp_at(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| stamp(&metadata))
}

/// A short hash that is the same in every process and version.
pub(crate) fn digest(bytes: &[u8]) -> u64 {
    leading(blake3::hash(bytes).as_bytes())
}

pub(crate) fn leading(hash: &[u8]) -> u64 {
    hash.first_chunk().copied().map_or(0, u64::from_le_bytes)
}

/// How far behind the system's clock a file's time may be. Some disks keep no fractions of a second.
pub(crate) fn tick(time: Time) -> Time {
    if time % SECOND == 0 { 3 * SECOND } else { SECOND / 20 }
}

pub(crate) fn now() -> Time {
    time(SystemTime::now())
}

pub(crate) fn time(moment: SystemTime) -> Time {
    moment.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as Time)
}

pub(crate) use system::{changed_at, has_other_names, inode, mode, open};

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

    use rustix::fs::OFlags;

    use super::{File, Metadata, Path, SECOND, Time, io};

    /// A link or a pipe may have taken the file's place since it was looked at.
    pub(crate) fn open(path: &Path) -> io::Result<File> {
        File::options().read(true).custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32).open(path)
    }

    pub(crate) fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub(crate) fn changed_at(metadata: &Metadata) -> Time {
        metadata.ctime().saturating_mul(SECOND).saturating_add(metadata.ctime_nsec() / 1_000)
    }

    pub(crate) fn inode(metadata: &Metadata) -> u64 {
        metadata.ino()
    }

    pub(crate) fn has_other_names(metadata: &Metadata) -> bool {
        metadata.is_file() && metadata.nlink() > 1
    }

    pub(super) fn is_folder_link(_: &Metadata) -> bool {
        false
    }

    pub(super) fn is_spelled_so(_: &Path) -> bool {
        true
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::FileTypeExt;

    use super::{File, Metadata, Path, Time, io, time};

    pub(crate) fn open(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub(crate) fn mode(metadata: &Metadata) -> u32 {
        if metadata.is_file() && metadata.permissions().readonly() { 0o555 } else { 0o755 }
    }

    pub(crate) fn changed_at(metadata: &Metadata) -> Time {
        metadata.modified().map_or(0, time)
    }

    /// 0 stands for unknown.
    pub(crate) fn inode(_: &Metadata) -> u64 {
        0
    }

    pub(crate) fn has_other_names(_: &Metadata) -> bool {
        false
    }

    pub(super) fn is_folder_link(metadata: &Metadata) -> bool {
        metadata.file_type().is_symlink_dir()
    }

    /// After a rename that only changes letter case, the old name still finds the file.
    pub(super) fn is_spelled_so(path: &Path) -> bool {
        path.is_symlink() || path.canonicalize().ok().is_none_or(|real| real.file_name() == path.file_name())
    }
}
