//! Which folders and files are covered against commands. Rules and git's index are read only when a case needs them.

use std::path::{Path, PathBuf};

use process::Environment;
use workspace::IgnoreRules;

use super::{Tracker, real};
use crate::Stopped;
use crate::fault::Result;
use crate::git::Index;
use crate::home::Home;
use crate::limits::{FILE_BYTES, IGNORED_FILE_BYTES};
use crate::state::State;
use crate::store::Store;

/// Lasts for one pass over a tree.
pub(super) struct Coverage<'a> {
    pub home: &'a Home,
    pub root: &'a Path,
    pub stopped: Stopped<'a>,
    pub tracker: &'a mut Tracker,
    env: &'a Environment,
    rules: Option<IgnoreRules>,
    real_home: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Everything,
    /// The folder is ignored, but git tracks something in it.
    Tracked,
    Nothing,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(
        home: &'a Home,
        root: &'a Path,
        env: &'a Environment,
        stopped: Stopped<'a>,
        tracker: &'a mut Tracker,
    ) -> Self {
        Self { home, root, stopped, tracker, env, rules: None, real_home: real(&home.folder) }
    }

    pub(super) fn reach(&mut self, folder: &Path, in_ignored: bool) -> Result<Reach> {
        Ok(if self.is_home(folder) {
            Reach::Nothing
        } else if !in_ignored && !self.ignores(folder, true) {
            Reach::Everything
        } else if self.tracks(folder)? {
            Reach::Tracked
        } else {
            Reach::Nothing
        })
    }

    pub(super) fn admits(&mut self, file: &Path, size: u64, in_ignored: bool) -> Result<bool> {
        if size > FILE_BYTES {
            return Ok(false);
        }
        Ok(!in_ignored && (size <= IGNORED_FILE_BYTES || !self.ignores(file, false)) || self.tracks(file)?)
    }

    /// A store that covered itself would grow at every look.
    pub(super) fn is_home(&self, folder: &Path) -> bool {
        folder == self.real_home
    }

    pub(super) fn tracks(&mut self, path: &Path) -> Result<bool> {
        let relative = path.strip_prefix(self.root).unwrap_or(path);
        Ok(self.index()?.tracks(relative))
    }

    /// Whether the index has stopped listing an object that the tree relies on, so that git is free to prune it.
    pub(super) fn has_lost_loans(&mut self, store: &Store, tree: i64) -> Result<bool> {
        let (index, mut lost) = (self.index()?, false);
        store.each_state(tree, |state| {
            lost |= matches!(state, State::Lent { object, .. } if !index.holds(object));
            Ok(())
        })?;
        Ok(lost)
    }

    fn index(&mut self) -> Result<&Index> {
        Ok(match &mut self.tracker.index {
            Some(index) => index,
            unread => unread.insert(Index::read(self.root, self.env, self.stopped)?),
        })
    }

    fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        self.rules.get_or_insert_with(|| IgnoreRules::under(self.root)).ignores(path, is_folder)
    }
}
