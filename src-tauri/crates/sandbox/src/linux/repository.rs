//! Where git keeps a checkout's data, and which parts of that can make git run a program.

use std::path::{Path, PathBuf};

use super::credentials::read_small;
use super::entries;

/// `commondir` moves all the others to a folder of its choice.
const CONTROLS: &[&str] = &["commondir", "config", "config.worktree", "hooks"];

pub(super) struct Checkout {
    pub top: PathBuf,
    /// For a linked worktree, the main checkout's git folder, which holds the worktree's own.
    pub git_folder: PathBuf,
    /// Where its index is.
    pub own_folder: PathBuf,
}

impl Checkout {
    /// One that holds the home folder does not count, since showing it would show everything.
    pub(super) fn around(folder: &Path, home: &Path) -> Option<Self> {
        let mut tops = folder.ancestors().take_while(|top| !home.starts_with(top));
        let top = tops.find(|top| top.join(".git").exists())?;
        let entry = top.join(".git");
        let own = if entry.is_dir() { entry.canonicalize().ok()? } else { named_in(&entry, "gitdir:")? };
        let git_folder = match named_in(&own.join("commondir"), "") {
            // A real worktree is known to the repository that it names.
            Some(common) if own.starts_with(&common) && named_in(&own.join("gitdir"), "") == Some(entry) => common,
            _ => own.clone(),
        };
        is_git_folder(&git_folder).then(|| Self { top: top.to_owned(), git_folder, own_folder: own })
    }
}

fn named_in(file: &Path, label: &str) -> Option<PathBuf> {
    file.parent()?.join(read_small(file)?.strip_prefix(label)?.trim()).canonicalize().ok()
}

fn is_git_folder(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

/// The hooks and configuration in a git folder, with those of its worktrees and submodules.
pub(super) fn controls(git_folder: &Path) -> Vec<PathBuf> {
    let folders_in = |folder: PathBuf| {
        entries(&folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
    };
    let (mut found, mut pending) = (Vec::new(), vec![git_folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        if folder == git_folder || folder.join("HEAD").exists() {
            found.extend(CONTROLS.iter().map(|name| folder.join(name)).filter(|path| path.symlink_metadata().is_ok()));
            pending.extend(folders_in(folder.join("modules")).chain(folders_in(folder.join("worktrees"))));
        } else {
            // A submodule's name can hold slashes.
            pending.extend(folders_in(folder));
        }
    }
    found
}
