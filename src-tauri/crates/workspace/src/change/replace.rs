//! Putting bytes into one file so that a crash or a power cut leaves the old content or the new, and everything
//! else about the file stays.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::Path,
};

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::paths::verbatim;

pub(super) fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = verbatim(path);
    Ok(staged(&path, bytes, None)?.persist_noclobber(&path).map(drop)?)
}

pub(super) fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = verbatim(path);
    // A rename would succeed even where the user may not write to the file.
    let original = OpenOptions::new().write(true).open(&path)?;
    let shared = system::has_other_names(&original)?;
    let copy = staged(&path, new, Some(&original));
    drop(original);
    match copy.map(NamedTempFile::into_temp_path) {
        Ok(copy) if !shared && system::swap(&copy, &path).is_ok() => Ok(()),
        Err(error) if !matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) => {
            Err(error)
        }
        // Hard links, an owner that cannot be copied, a closed folder, a mount point or another program's hold on the
        // file: it can only be written in place. The copy, if there is one, lasts until that is on the disk.
        _copy => overwrite(&path, new).inspect_err(|_| drop(overwrite(&path, old))),
    }
}

/// Moves a file or a link to a temporary name, which is deleted when dropped.
pub(super) fn set_aside(path: &Path) -> io::Result<TempPath> {
    Ok(beside(path, |name| fs::rename(path, name))?.into_temp_path())
}

fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

fn staged(path: &Path, bytes: &[u8], original: Option<&File>) -> io::Result<NamedTempFile> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if original.is_some() { 0o600 } else { 0o666 });
    let mut copy = beside(path, |name| options.open(name))?;
    copy.as_file_mut().write_all(bytes)?;
    #[cfg(unix)]
    if let Some(original) = original {
        system::copy_attributes(original, copy.as_file())?;
    }
    #[cfg(windows)]
    let _ = original;
    copy.as_file().sync_all()?;
    Ok(copy)
}

/// A file that is being written in place of another has this and ten more letters as its name.
pub const STAGED_PREFIX: &str = ".tiller-";
const STAGED_LETTERS: usize = 10;

pub fn is_staged(name: &std::ffi::OsStr) -> bool {
    let rest = name.as_encoded_bytes().strip_prefix(STAGED_PREFIX.as_bytes());
    rest.is_some_and(|rest| rest.len() == STAGED_LETTERS && rest.iter().all(u8::is_ascii_alphanumeric))
}

fn beside<T>(path: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(STAGED_PREFIX).rand_bytes(STAGED_LETTERS).make_in(path.parent().unwrap_or(path), make)
}

#[cfg(unix)]
pub(super) mod system {
    use std::{
        fs::{self, File},
        io,
        os::unix::fs::{MetadataExt, fchown},
        path::Path,
    };

    use xattr::FileExt;

    pub(super) fn has_other_names(file: &File) -> io::Result<bool> {
        Ok(file.metadata()?.nlink() > 1)
    }

    /// Owner, mode and extended attributes, which hold access lists and security labels.
    pub fn copy_attributes(original: &File, copy: &File) -> io::Result<()> {
        let (wanted, actual) = (original.metadata()?, copy.metadata()?);
        let refused = |error| io::Error::new(io::ErrorKind::PermissionDenied, error);
        if (wanted.uid(), wanted.gid()) != (actual.uid(), actual.gid()) {
            fchown(copy, Some(wanted.uid()), Some(wanted.gid())).map_err(refused)?;
        }
        for name in original.list_xattr().into_iter().flatten() {
            let value = original.get_xattr(&name).map_err(refused)?;
            if value != copy.get_xattr(&name).map_err(refused)? {
                copy.set_xattr(&name, &value.unwrap_or_default()).map_err(refused)?;
            }
        }
        copy.set_permissions(wanted.permissions()).map_err(refused)
    }

    pub(super) fn swap(copy: &Path, path: &Path) -> io::Result<()> {
        fs::rename(copy, path)
    }
}

#[cfg(windows)]
mod system {
    use std::{
        fs::{self, File},
        io,
        os::windows::ffi::OsStrExt,
        path::Path,
        ptr::null,
    };

    use windows_sys::Win32::Storage::FileSystem::ReplaceFileW;

    pub(super) fn has_other_names(file: &File) -> io::Result<bool> {
        Ok(winapi_util::file::information(file)?.number_of_links() > 1)
    }

    /// Unlike a rename, `ReplaceFileW` keeps access lists, attributes and streams.
    pub(super) fn swap(copy: &Path, path: &Path) -> io::Result<()> {
        let wide = |path: &Path| path.as_os_str().encode_wide().chain([0]).collect::<Vec<_>>();
        // Left to name the backup itself, it can fail and leave that behind.
        let backup = super::beside(path, |_| Ok(()))?.into_temp_path();
        let [replaced, replacement, backup_name] = [path, copy, &backup].map(wide);
        // SAFETY: the names end in NUL and outlive the call, and the other pointers may be null.
        if unsafe { ReplaceFileW(replaced.as_ptr(), replacement.as_ptr(), backup_name.as_ptr(), 0, null(), null()) }
            != 0
        {
            return Ok(());
        }
        let error = io::Error::last_os_error();
        // It can fail after it has moved the original to the backup, which must then outlast this call.
        if !path.exists() && fs::rename(&backup, path).is_err() {
            backup.keep()?;
        }
        Err(error)
    }
}
