//! What a session may do, and what kind of place a path is to it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use protocol::{Mode, Trust};
use workspace::{is_protected, is_within, resolve};

use crate::Rules;

/// All paths are resolved.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    pub trust: Trust,
    pub mode: Mode,
    /// Whether a sandbox is available.
    pub sandbox: bool,
    pub root: &'a Path,
    /// Further folders that count as the workspace.
    pub folders: &'a [PathBuf],
    /// Tiller's home.
    pub home: &'a Path,
    pub saved_output: &'a Path,
    pub rules: &'a Rules,
    /// Checkpoints cannot cover this workspace.
    pub too_large: bool,
    /// Whether a rewind could restore all that is at this existing path.
    pub covered: &'a dyn Fn(&Path) -> bool,
}

impl Policy<'_> {
    pub(crate) fn is_automatic(&self) -> bool {
        matches!(self.trust, Trust::WorkspaceAuto | Trust::Reviewed)
    }

    pub(crate) fn workspace(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(self.root).chain(self.folders.iter().map(PathBuf::as_path))
    }

    /// The workspace's folders that hold `path`. Tiller's home is no part of a folder that happens to contain it.
    pub(crate) fn holders(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let in_home = is_within(self.home, path);
        self.workspace().filter(move |folder| is_within(folder, path) && !(in_home && is_within(folder, self.home)))
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.holders(path).next().is_some()
    }

    pub(crate) fn is_tillers(&self, path: &Path) -> bool {
        is_within(self.home, path) && !self.holds(path)
    }

    /// Protected by its name, in the workspace or out of it, or because a protected path links to it.
    pub(crate) fn protection(&self) -> impl Fn(&Path) -> bool {
        let linked = std::cell::LazyCell::new(|| self.workspace().flat_map(protected_links).collect::<Vec<_>>());
        move |path| {
            let by_name = match self.holds(path) {
                true => self.holders(path).any(|folder| is_protected(folder, path)),
                false => is_protected(self.root, path),
            };
            by_name || linked.iter().any(|target| is_within(target, path))
        }
    }
}

/// Where the links lead that stand for a protected path at the top of `folder`, or lie in one, as a hook may.
fn protected_links(folder: &Path) -> Vec<PathBuf> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let tops: Vec<_> = entries(folder).filter(|path| is_protected(folder, path)).collect();
    let inner = tops.iter().flat_map(|top| entries(top).chain(entries(&top.join("hooks"))));
    let links = inner.chain(tops.iter().cloned()).filter(|path| path.is_symlink());
    links.filter_map(|link| resolve(folder, link.to_str()?).ok()).collect()
}
