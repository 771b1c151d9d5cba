//! Having git overlook hidden files, at which `git diff` and `git add -A` would otherwise stop.
//!
//! Commands get copies of the repository's exclude list and index. The real ones are never changed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use git2::IndexEntryFlag;

use super::credentials::read_small;
use super::home::{Home, keep};
use super::mounts::{Mount, Mounts};
use super::repository::Checkout;

/// An index file's inode, size and time of change.
type Version = (u64, u64, i64, i64);

/// For each copy of an index: the original and hidden paths that it was made from, and whether any is tracked.
#[derive(Default)]
pub(super) struct Overlooked(BTreeMap<PathBuf, (Version, Vec<PathBuf>, bool)>);

impl Overlooked {
    pub(super) fn mount(&mut self, mounts: &mut Mounts, checkout: &Checkout, home: &Home) -> io::Result<()> {
        let hidden = mounts.hidden_in(&checkout.top);
        if hidden.is_empty() || !mounts.shows(&checkout.own_folder) {
            return Ok(());
        }
        let excludes = checkout.git_folder.join("info/exclude");
        if let Some(text) = read_small(&excludes).filter(|_| is_plain(&excludes)) {
            let copy = home.copy_of(&excludes);
            keep(&copy, &hidden.iter().fold(text, |text, path| text + "\n/" + &as_pattern(path)))?;
            mounts.set(excludes, Mount::Copy(copy));
        }

        let index = checkout.own_folder.join("index");
        // A command that may write to the index needs the real one.
        let Some(file) = index.metadata().ok().filter(|_| !mounts.is_writable(&index) && is_plain(&index)) else {
            return Ok(());
        };
        let (version, copy) = ((file.ino(), file.len(), file.ctime(), file.ctime_nsec()), home.copy_of(&index));
        let is_needed = match self.0.get(&copy) {
            Some((known, paths, is_needed)) if *known == version && *paths == hidden => *is_needed,
            _ => {
                // libgit2 cannot read every kind of index. git then meets the hidden files, and says so.
                let is_needed = copy_assuming_unchanged(&index, &copy, &hidden).unwrap_or(false);
                self.0.insert(copy.clone(), (version, hidden, is_needed));
                is_needed
            }
        };
        if is_needed {
            mounts.set(index, Mount::Copy(copy));
        }
        Ok(())
    }
}

/// Through a link that a command made, a copy could show any file.
fn is_plain(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

fn as_pattern(path: &Path) -> String {
    let literal = |letter: char| match letter {
        '\n' | '\r' => "?".into(),
        '\\' | '*' | '?' | '[' | ' ' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    path.to_string_lossy().chars().map(literal).collect()
}

/// Says whether any of the paths is tracked.
fn copy_assuming_unchanged(index: &Path, copy: &Path, hidden: &[PathBuf]) -> Result<bool, Box<dyn std::error::Error>> {
    let draft = copy.with_extension("draft");
    let written = index.metadata()?.modified()?;
    fs::copy(index, &draft)?;
    let mut entries = git2::Index::open(&draft)?;
    let is_hidden = |path: &[u8]| {
        Path::new(std::ffi::OsStr::from_bytes(path))
            .ancestors()
            .any(|path| hidden.binary_search_by(|other| other.as_path().cmp(path)).is_ok())
    };
    let tracked: Vec<_> = entries.iter().filter(|entry| is_hidden(&entry.path)).collect();
    if tracked.is_empty() {
        fs::remove_file(draft)?;
        return Ok(false);
    }
    for mut entry in tracked {
        entry.flags |= IndexEntryFlag::VALID.bits();
        entries.add(&entry)?;
    }
    entries.write()?;
    // By this time git knows which files may have changed within the same tick of the clock.
    File::open(&draft)?.set_modified(written)?;
    fs::rename(draft, copy)?;
    Ok(true)
}
