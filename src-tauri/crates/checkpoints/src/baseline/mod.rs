//! Keeping the record of a folder in step with the disk, before and after each command.
//!
//! The record is in the store, so it outlives a crash and costs a later run only a look at each file's stamp. A process
//! adds what it alone knows: which paths have had events, and what git's index lists.

mod commands;
mod coverage;
mod scan;
mod survey;
#[cfg_attr(windows, path = "unwatched.rs")]
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::thread;
use std::time::Duration;

use coverage::Coverage;
use process::Environment;
use scan::{Outcome, Scan};
use survey::Survey;
use watch::Watch;
use workspace::git::Checkout;

use crate::fault::{Fault, Result, go_on};
use crate::git::Index;
use crate::home::{Home, locked};
use crate::limits::SMALL_TREE_ENTRIES;
use crate::state::{State, now, stamp_at};
use crate::store::{RETRY, Store, Tree};
use crate::{NEVER_STOPPED, Stopped};

/// A run that is over by then has paid nothing. No real model answers so soon.
const PREPARE_DELAY: Duration = Duration::from_millis(150);
const TRACKED_FOLDERS: usize = 8;
/// A folder that is too large is left alone for this many times as long as it took to find that out.
const REFUSAL_FACTOR: i64 = 100;
pub(crate) const ATTEMPTS: usize = 3;

/// The folders that this process follows, least recently used first.
#[derive(Default)]
pub(crate) struct Trackers(Mutex<Vec<(PathBuf, Arc<Mutex<Tracker>>)>>);

#[derive(Default)]
struct Tracker {
    /// The stored tree that the rest is about.
    tree: i64,
    watch: Option<Watch>,
    index: Option<Index>,
    index_stamp: u64,
    /// The files that ignore rules come from, with their stamps.
    rule_files: HashMap<PathBuf, u64>,
    /// What is covered agrees with those rules.
    reviewed: bool,
}

impl Trackers {
    fn of(&self, root: &Path) -> Arc<Mutex<Tracker>> {
        let mut trackers = locked(&self.0);
        let known = trackers.iter().position(|(other, _)| other == root);
        let (root, tracker) = known.map_or_else(|| (root.into(), Arc::default()), |place| trackers.remove(place));
        if trackers.len() == TRACKED_FOLDERS {
            trackers.remove(0);
        }
        trackers.push((root, Arc::clone(&tracker)));
        tracker
    }
}

/// The path with no link in it, if it exists.
pub(crate) fn real(folder: &Path) -> PathBuf {
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.into())
}

pub(crate) fn roots(folders: &[PathBuf]) -> Vec<PathBuf> {
    folders.iter().map(|folder| real(folder)).collect()
}

pub(crate) fn prepare(home: &Arc<Home>, folders: &[PathBuf], env: &Environment) {
    let (home, folders, env) = (Arc::downgrade(home), folders.to_vec(), env.clone());
    let work = move || {
        thread::sleep(PREPARE_DELAY);
        let Some(home) = home.upgrade() else { return };
        let abandoned = || Arc::strong_count(&home) == 1;
        for root in roots(&folders).iter().filter(|root| is_behind(&home, root)) {
            // The first command meets the same fault, and reports it.
            bring_up(&home, root, &env, &abandoned).ok();
        }
    };
    thread::Builder::new().name("baseline".into()).spawn(work).ok();
}

/// Whether the next command would have more to do than to look at what has changed.
pub(crate) fn is_behind(home: &Home, root: &Path) -> bool {
    let tracker = home.trackers.of(root);
    tracker.try_lock().is_ok_and(|tracker| !tracker.reviewed || tracker.index_stamp != index_stamp(root))
}

/// Readies the baseline for a command, and gives its tree. `None` if the folder is too large.
pub(crate) fn bring_up(home: &Home, root: &Path, env: &Environment, stopped: Stopped) -> Result<Option<i64>> {
    let tracker = home.trackers.of(root);
    let mut tracker = wait_for(&tracker, stopped)?;
    for _ in 0..ATTEMPTS {
        let store = home.store()?;
        match store.safeguard(|| tracker.bring_up(home, &store, root, env, stopped)) {
            Err(Fault::BaselineGone) => {}
            outcome => return outcome,
        }
    }
    Err(Fault::BaselineGone)
}

/// Credits what has changed to the commands that are running.
pub(crate) fn catch_up(home: &Home, root: &Path, env: &Environment) -> Result<()> {
    let (tracker, store) = (home.trackers.of(root), home.store()?);
    let mut tracker = locked(&tracker);
    let Some(tree) = store.tree(root)? else { return Ok(()) };
    tracker.follow(root, &tree);
    let coverage = Coverage::new(home, root, env, NEVER_STOPPED, &mut tracker);
    if Scan::new(&store, tree.clone(), coverage).run(tree.entries > SMALL_TREE_ENTRIES)? == Outcome::Overflowed {
        amend(&store, root, tree.id, |tree| tree.complete = false)?;
    }
    store.commit()
}

pub(crate) fn covers(home: &Home, root: &Path, path: &Path, env: &Environment) -> Result<bool> {
    if !workspace::is_within(root, path) {
        return Ok(false);
    }
    let Some(tree) = bring_up(home, root, env, NEVER_STOPPED)? else { return Ok(false) };
    let store = home.store()?;
    // Collecting drops a trailing separator.
    let path: PathBuf = path.components().collect();
    let state = if path == root { State::Folder { mode: 0 } } else { store.entry(tree, &path)?.state };
    let mut pending = vec![(path, state)];
    while let Some((path, state)) = pending.pop() {
        match state {
            State::Folder { .. } if path.read_dir().is_ok() => {
                pending.extend(store.entries(tree, &path)?.into_iter().map(|(name, it)| (path.join(name), it.state)));
            }
            State::Absent if path.symlink_metadata().is_err() => {}
            State::File { .. } | State::Lent { .. } | State::Link { .. } => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// What commands can change in the folder without a record: all of it, if it is too large. Stores nothing.
pub(crate) fn uncovered(home: &Home, root: &Path, env: &Environment) -> Result<Vec<PathBuf>> {
    let refused = home.has_store() && home.store()?.tree(root)?.is_some_and(|tree| tree.refused_until > 0);
    let mut tracker = Tracker::default();
    let mut coverage = Coverage::new(home, root, env, NEVER_STOPPED, &mut tracker);
    let survey = if refused { None } else { Survey::of(&mut coverage)? };
    Ok(survey.map_or_else(|| vec![root.into()], |survey| survey.uncovered))
}

impl Tracker {
    fn bring_up(
        &mut self,
        home: &Home,
        store: &Store,
        root: &Path,
        env: &Environment,
        stopped: Stopped,
    ) -> Result<Option<i64>> {
        let started_at = now();
        let mut tree = match store.tree(root)? {
            Some(tree) => tree,
            None => {
                store.begin(stopped)?;
                store.tree(root)?.map_or_else(|| store.add_tree(root), Ok)?
            }
        };
        store.commit()?;
        if started_at < tree.refused_until {
            return Ok(None);
        }
        self.follow(root, &tree);
        let (id, index_stamp, mut entries) = (tree.id, self.index_stamp, tree.entries);
        let mut coverage = Coverage::new(home, root, env, stopped, self);
        let mut lends = tree.index.is_some();
        if !tree.complete {
            let Some(survey) = Survey::of(&mut coverage)? else { return refuse(store, root, started_at) };
            (entries, lends) = (survey.entries, lends || survey.is_worth_lending());
            // Until the scan is through, the tree's loans are not known to be good.
            tree = amend(store, root, id, |tree| tree.index = lends.then_some(0))?;
            store.commit()?;
            (coverage.tracker.watch, coverage.tracker.reviewed) = (None, false);
        }
        let index = lends.then_some(index_stamp);
        if lends && tree.index != index && coverage.has_lost_loans(store, id)? {
            // No event tells of this, so the whole tree is gone through.
            coverage.tracker.watch = None;
        }
        // The scan itself may come upon new rules.
        for _ in 0..2 {
            let scan = Scan::new(store, tree.clone(), coverage).reviewing();
            if scan.run(entries > SMALL_TREE_ENTRIES)? == Outcome::Overflowed {
                return refuse(store, root, started_at);
            }
            if self.reviewed {
                break;
            }
            coverage = Coverage::new(home, root, env, stopped, self);
        }
        if !tree.complete || tree.index != index {
            amend(store, root, id, |tree| {
                (tree.complete, tree.refused_until, tree.index, tree.used_at) = (true, 0, index, now());
            })?;
            store.trim(home.cap_bytes, started_at)?;
        }
        Ok(Some(id))
    }

    /// Lets go of what no longer holds.
    fn follow(&mut self, root: &Path, tree: &Tree) {
        if self.tree != tree.id {
            let above = root.ancestors().map(|folder| folder.join(".gitignore"));
            let rule_files = above.chain(Checkout::around(root).map(|checkout| checkout.exclude_file()));
            *self = Self { tree: tree.id, rule_files: rule_files.map(|file| (file, 0)).collect(), ..Self::default() };
        }
        for (file, stamp) in &mut self.rule_files {
            let current = stamp_at(file);
            self.reviewed &= std::mem::replace(stamp, current) == current;
        }
        let index_stamp = index_stamp(root);
        if std::mem::replace(&mut self.index_stamp, index_stamp) != index_stamp {
            self.index = None;
            // Git may now track an ignored file. That alone is not worth going through a large tree.
            self.reviewed &= self.watch.is_some();
        }
    }
}

fn index_stamp(root: &Path) -> u64 {
    Checkout::around(root).map_or(1, |checkout| stamp_at(&checkout.index_file()))
}

/// The tree as it is stored, as long as it is still the one with this id.
pub(crate) fn current(store: &Store, root: &Path, id: i64) -> Result<Tree> {
    store.tree(root)?.filter(|tree| tree.id == id).ok_or(Fault::BaselineGone)
}

fn amend(store: &Store, root: &Path, id: i64, change: impl FnOnce(&mut Tree)) -> Result<Tree> {
    store.begin(NEVER_STOPPED)?;
    let mut tree = current(store, root, id)?;
    change(&mut tree);
    store.update_tree(&tree)?;
    Ok(tree)
}

fn refuse(store: &Store, root: &Path, started_at: i64) -> Result<Option<i64>> {
    let refused_until = now() + (now() - started_at) * REFUSAL_FACTOR;
    store.begin(NEVER_STOPPED)?;
    let mut tree = store.tree(root)?.ok_or(Fault::BaselineGone)?;
    if store.credited(tree.id)?.is_empty() {
        store.remove_tree(tree.id)?;
        tree = store.add_tree(root)?;
    }
    store.update_tree(&Tree { complete: false, refused_until, ..tree })?;
    Ok(None)
}

fn wait_for<'a>(tracker: &'a Mutex<Tracker>, stopped: Stopped) -> Result<MutexGuard<'a, Tracker>> {
    loop {
        go_on(stopped)?;
        match tracker.try_lock() {
            Ok(tracker) => return Ok(tracker),
            Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY),
        }
    }
}
