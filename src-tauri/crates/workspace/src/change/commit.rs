//! Carrying out the steps of a change, and taking them back if one fails.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use tempfile::TempPath;

use super::{
    Content, Step,
    replace::{create, replace, set_aside},
};
use crate::{Refusal, page::shown, paths::follow_folders, refusal::refuse};

/// Something done, with what it takes to undo it.
enum Done<'a> {
    MadeFolder(PathBuf),
    Created(&'a Path),
    Replaced(&'a Path, &'a [u8]),
    Moved {
        from: &'a Path,
        to: &'a Path,
    },
    /// The file lives on under a temporary name until this is dropped.
    Deleted(&'a Path, TempPath),
}

pub(super) fn commit(root: &Path, steps: &[Step]) -> Result<(), Refusal> {
    verify(root, steps)?;
    let mut done = Vec::new();
    for step in steps {
        if let Err(error) = perform(step, &mut done) {
            let stuck: Vec<_> = done.into_iter().rev().filter_map(|done| undo(done).err()).collect();
            let outcome = match &stuck[..] {
                [] => "Nothing was changed.".into(),
                [first, ..] => {
                    format!("{} earlier steps could not be undone; check {}.", stuck.len(), shown(root, first))
                }
            };
            refuse!("Cannot change {}: {error}. {outcome}", shown(root, &step.path));
        }
    }
    Ok(())
}

/// An approval can take minutes, in which a file may be saved or a folder swapped for a link.
fn verify(root: &Path, steps: &[Step]) -> Result<(), Refusal> {
    let mut checked = HashSet::new();
    for step in steps {
        for (path, expected) in [(step.origin(), &step.before), (&step.path, &None)] {
            if checked.insert(path) && (follow_folders(root, path)? != path || Content::at(root, path)? != *expected) {
                refuse!("{} changed while this call waited, so nothing was done. Read it again.", shown(root, path));
            }
        }
    }
    Ok(())
}

fn perform<'a>(step: &'a Step, done: &mut Vec<Done<'a>>) -> io::Result<()> {
    let path = &*step.path;
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        done.push(Done::MadeFolder(folder.into()));
    }
    if let Some(from) = &step.moved_from {
        // On a disk that ignores letter case, an earlier step may have taken the name under another spelling.
        if path.symlink_metadata().is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        fs::rename(from, path)?;
        done.push(Done::Moved { from, to: path });
    }
    match (&step.before, &step.after) {
        (Some(_), None) => done.push(Done::Deleted(path, set_aside(path)?)),
        (None, Some(Content::File(bytes))) => {
            create(path, bytes)?;
            done.push(Done::Created(path));
        }
        (Some(Content::File(old)), Some(Content::File(new))) if old != new => {
            // Two hard links to one file are two steps, and the second must not undo the first.
            if !done.is_empty() && fs::read(path)? != *old {
                return Err(io::Error::other("an earlier part of this change altered it under another name"));
            }
            replace(path, old, new)?;
            done.push(Done::Replaced(path, old));
        }
        _ => {}
    }
    Ok(())
}

/// On failure, gives the path that needs a look.
fn undo(done: Done) -> Result<(), PathBuf> {
    match done {
        Done::MadeFolder(folder) => fs::remove_dir(&folder).map_err(|_| folder),
        Done::Created(path) => fs::remove_file(path).map_err(|_| path.into()),
        Done::Replaced(path, old) => fs::read(path).and_then(|new| replace(path, &new, old)).map_err(|_| path.into()),
        Done::Moved { from, to } => fs::rename(to, from).map_err(|_| to.into()),
        Done::Deleted(path, mut aside) => {
            aside.disable_cleanup(true);
            fs::rename(&aside, path).map_err(|_| aside.to_path_buf())
        }
    }
}
