//! One pass that brings a stored tree up to the disk, and credits each difference to the commands that are running.
//!
//! Comparing takes no lock. Once a path differs, the pass becomes the store's writer and looks at it afresh, so that
//! passes by several processes can overlap.

use std::collections::VecDeque;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::commands::Commands;
use super::coverage::{Coverage, Reach};
use super::{Watch, current};
use crate::fault::{Result, go_on};
use crate::git;
use crate::limits::{FILE_BYTES, TREE_ENTRIES};
use crate::state::{self, State, changed_at, is_git, is_missing, is_real_folder, now, tick};
use crate::store::{Entry, Store, Tree};

/// How long other writers are kept waiting.
const TURN: Duration = Duration::from_millis(40);

#[derive(PartialEq)]
pub(super) enum Outcome {
    Complete,
    /// Something was left uncovered because the tree has reached a limit.
    Overflowed,
}

pub(super) struct Scan<'a> {
    store: &'a Store,
    tree: Tree,
    coverage: Coverage<'a>,
    /// Also asks again what is covered. Not while a command runs: it is judged by the rules that it began under.
    reviewing: bool,
    watch: Option<Watch>,
    /// Folders to go through, and whether each is ignored.
    pending: VecDeque<(PathBuf, bool)>,
    commands: Commands,
    turn: Instant,
    outcome: Outcome,
}

impl<'a> Scan<'a> {
    pub(super) fn new(store: &'a Store, tree: Tree, coverage: Coverage<'a>) -> Self {
        // A pass that fails has used up events, so it leaves no watch behind.
        let watch = coverage.tracker.watch.take();
        let (pending, commands, turn) = (VecDeque::new(), Commands::default(), Instant::now());
        Self { store, tree, coverage, reviewing: false, watch, pending, commands, turn, outcome: Outcome::Complete }
    }

    pub(super) fn reviewing(self) -> Self {
        Self { reviewing: !self.coverage.tracker.reviewed, ..self }
    }

    pub(super) fn run(mut self, worth_watching: bool) -> Result<Outcome> {
        let root = self.coverage.root;
        self.commands = Commands::in_tree(self.coverage.home, self.store, self.tree.id)?;
        let ended = self.commands.cut_off();
        let reviews = self.reviews();
        match self.watch.as_mut().filter(|_| !reviews).and_then(Watch::touched) {
            Some(paths) => paths.iter().try_for_each(|path| self.visit_touched(path))?,
            None => {
                self.watch = worth_watching.then(|| Watch::start(root, &self.coverage.home.markers())).flatten();
                self.pending.push_back((root.into(), false));
            }
        }
        while let Some((folder, ignored)) = self.pending.pop_front() {
            self.visit_folder(&folder, ignored)?;
        }
        // All that a command did before it was cut off has now been seen.
        for &record in &ended {
            self.write()?;
            self.store.stop_crediting_in(record, self.tree.id)?;
        }
        self.save_totals()?;
        self.store.commit()?;
        self.coverage.tracker.reviewed |= self.reviewing && self.commands.is_empty();
        self.coverage.tracker.watch = self.watch;
        Ok(self.outcome)
    }

    fn visit_touched(&mut self, path: &Path) -> Result<()> {
        let Some(folder) = path.parent() else { return Ok(()) };
        let parent = self.store.entry(self.tree.id, folder)?;
        if parent.state.is_folder() || folder == self.coverage.root {
            let known = self.store.entry(self.tree.id, path)?;
            self.visit(path, path.symlink_metadata().ok(), known, parent.ignored)?;
        }
        Ok(())
    }

    fn visit_folder(&mut self, folder: &Path, ignored: bool) -> Result<()> {
        // Nothing behind a link belongs to the tree, even if it has taken the place of the root.
        let listing = is_real_folder(folder).then(|| {
            self.watch.take_if(|watch| !watch.add(folder));
            folder.read_dir()
        });
        if matches!(&listing, Some(Err(error)) if !is_missing(error)) {
            return Ok(());
        }
        let mut known = self.store.entries(self.tree.id, folder)?;
        for entry in listing.into_iter().flatten().flatten().flatten() {
            let known = known.remove(&entry.file_name()).unwrap_or_default();
            self.visit(&entry.path(), entry.metadata().ok(), known, ignored)?;
        }
        known.into_keys().try_for_each(|name| self.update(&folder.join(name), None, ignored).map(drop))
    }

    fn visit(&mut self, path: &Path, found: Option<Metadata>, mut entry: Entry, in_ignored: bool) -> Result<()> {
        go_on(self.coverage.stopped)?;
        let name = path.file_name().unwrap_or_default();
        if workspace::is_staged(name) {
            return Ok(());
        }
        let tracker = &mut *self.coverage.tracker;
        if name == ".gitignore" && !tracker.rule_files.contains_key(path) {
            tracker.rule_files.insert(path.into(), state::stamp_at(path));
            tracker.reviewed = false;
        }
        if let Some(watch) = self.watch.as_mut().filter(|_| found.as_ref().is_some_and(state::has_other_names)) {
            watch.add_linked(path);
        }
        let was_folder = entry.state.is_folder();
        if !self.is_current(path, found.as_ref(), &entry, in_ignored)? {
            entry = self.update(path, found, in_ignored)?;
        }
        // New folders come last, so that it is they that are left out at a limit.
        match entry.state {
            State::Folder { .. } if was_folder => self.pending.push_front((path.into(), entry.ignored)),
            State::Folder { .. } => self.pending.push_back((path.into(), entry.ignored)),
            _ => {}
        }
        self.take_turns()
    }

    fn is_current(&mut self, path: &Path, found: Option<&Metadata>, entry: &Entry, in_ignored: bool) -> Result<bool> {
        let Some(found) = found else { return Ok(entry.state == State::Absent) };
        let same_stamp = || entry.stamp == Some(state::stamp(found));
        let reviews = self.reviews();
        Ok(match &entry.state {
            State::Skipped if path.file_name().is_some_and(is_git) => true,
            State::Skipped | State::Folder { .. } if !found.is_dir() => false,
            State::Skipped | State::Folder { .. }
                if reviews && self.coverage.reach(path, in_ignored)? != reach(entry) =>
            {
                false
            }
            State::Skipped => true,
            State::Folder { mode } => *mode == state::mode(found),
            State::Unkept { .. } if reviews && found.is_file() => {
                same_stamp() && !self.coverage.admits(path, found.len(), in_ignored)?
            }
            State::Lent { object, .. } => {
                self.coverage.tracker.index.as_ref().is_none_or(|index| index.holds(object)) && same_stamp()
            }
            _ => same_stamp(),
        })
    }

    /// Records what is at the path now.
    fn update(&mut self, path: &Path, seen: Option<Metadata>, in_ignored: bool) -> Result<Entry> {
        let listed = seen.is_some();
        // What was seen before this pass became the writer may be older than what another has recorded.
        let seen = seen.filter(|_| self.store.is_writing());
        self.write()?;
        let mut old = self.store.entry(self.tree.id, path)?;
        let parent_stands = || path.parent().is_some_and(is_real_folder);
        let found = match seen.map_or_else(|| path.symlink_metadata(), Ok) {
            Err(error) if !is_missing(&error) && parent_stands() => return Ok(old),
            // On Windows, a name that is no longer listed still finds a file that only changed its letter case.
            found => found.ok().filter(|_| listed || parent_stands() && state::look(path).0 != State::Absent),
        };
        let new = match &found {
            None => Entry::default(),
            Some(_) if path.file_name().is_some_and(is_git) => Entry { state: State::Skipped, ..Entry::default() },
            Some(found) if found.is_dir() => self.read_folder(path, found, &old, in_ignored)?,
            Some(found) => self.read_file(path, found, &mut old, in_ignored)?,
        };
        if old.state.is_folder() && !new.state.is_folder() {
            self.remove_below(path)?;
        }
        self.record(path, found.as_ref(), &old, &new)?;
        Ok(new)
    }

    fn read_folder(&mut self, path: &Path, found: &Metadata, old: &Entry, in_ignored: bool) -> Result<Entry> {
        let known = matches!(old.state, State::Folder { .. } | State::Skipped);
        let mut reach = if known && !self.reviews() { reach(old) } else { self.coverage.reach(path, in_ignored)? };
        if reach != Reach::Nothing && !old.state.is_folder() && !self.has_room(0, false) {
            reach = Reach::Nothing;
        }
        let state = if reach == Reach::Nothing { State::Skipped } else { state::without_content(path, found) };
        Ok(Entry { state, ignored: reach == Reach::Tracked, ..Entry::default() })
    }

    /// If `old` was lent and the file still has its bytes, it is changed to say which those are.
    fn read_file(&mut self, path: &Path, found: &Metadata, old: &mut Entry, in_ignored: bool) -> Result<Entry> {
        let stamp = ((now() - changed_at(found)).abs() > tick(changed_at(found))).then(|| state::stamp(found));
        let was_kept = matches!(old.state, State::File { .. } | State::Lent { .. });
        let admitted = was_kept && !self.commands.is_empty() || self.coverage.admits(path, found.len(), in_ignored)?;
        let (size, mode) = (found.len(), state::mode(found));
        let index = self.coverage.tracker.index.as_ref();
        let lender = index.filter(|_| self.tree.index.is_some() && self.commands.is_empty());
        let (may_lend, growth) = (lender.is_some(), size.saturating_sub(copied_bytes(&old.state)));
        let readable = admitted && found.is_file() && (may_lend || self.has_room(growth, was_kept));
        let bytes = readable.then(|| state::content(path, found, FILE_BYTES)).flatten();
        let lender = self.coverage.tracker.index.as_ref().filter(|_| may_lend);
        let state = match (lender.zip(bytes.as_ref()).and_then(|(index, bytes)| index.object_with(bytes)), bytes) {
            (Some(object), Some(bytes)) => State::Lent { object, size: bytes.len() as u64, mode },
            (_, Some(bytes)) if self.has_room(growth, was_kept) => {
                let state = State::file(&bytes, mode);
                self.store.keep(&state, &bytes)?;
                if matches!(&old.state, State::Lent { object, .. } if git::is_object(object, &bytes)) {
                    self.call_in(path, old, &bytes)?;
                }
                state
            }
            _ => state::without_content(path, found),
        };
        Ok(Entry { state, stamp, inode: state::inode(found), ignored: false })
    }

    /// Ends a loan whose bytes have been kept.
    fn call_in(&mut self, path: &Path, entry: &mut Entry, bytes: &[u8]) -> Result<()> {
        let State::Lent { mode, .. } = entry.state else { return Ok(()) };
        let own = Entry { state: State::file(bytes, mode), ..entry.clone() };
        self.set_entry(path, entry, &own)?;
        *entry = own;
        Ok(())
    }

    /// Past a limit new things are left out. What was covered has as much room again, so that they do not crowd it out.
    fn has_room(&mut self, bytes: u64, was_kept: bool) -> bool {
        let (copied, limit) = (self.tree.copied_bytes + bytes, self.coverage.home.copy_limit());
        if self.tree.entries <= TREE_ENTRIES && copied <= limit {
            return true;
        }
        self.outcome = Outcome::Overflowed;
        was_kept && copied <= limit.saturating_mul(2)
    }

    fn remove_below(&mut self, folder: &Path) -> Result<()> {
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            if let Some(watch) = &mut self.watch {
                watch.remove(&folder);
            }
            for (name, old) in self.store.entries(self.tree.id, &folder)? {
                let path = folder.join(name);
                self.record(&path, None, &old, &Entry::default())?;
                folders.extend(old.state.is_folder().then_some(path));
            }
        }
        Ok(())
    }

    fn record(&mut self, path: &Path, found: Option<&Metadata>, old: &Entry, new: &Entry) -> Result<()> {
        if old.state != new.state {
            self.commands.credit(self.store, self.coverage.root, path, found, old, &new.state)?;
        }
        if old != new { self.set_entry(path, old, new) } else { Ok(()) }
    }

    fn set_entry(&mut self, path: &Path, old: &Entry, new: &Entry) -> Result<()> {
        let count = |entry: &Entry| u64::from(entry.state != State::Absent);
        let tree = &mut self.tree;
        tree.entries = (tree.entries + count(new)).saturating_sub(count(old));
        tree.copied_bytes = (tree.copied_bytes + copied_bytes(&new.state)).saturating_sub(copied_bytes(&old.state));
        self.store.set_entry(tree.id, path, old, new)
    }

    fn reviews(&self) -> bool {
        self.reviewing && self.commands.is_empty()
    }

    fn write(&mut self) -> Result<()> {
        if !self.store.is_writing() {
            self.store.begin(self.coverage.stopped)?;
            self.tree = current(self.store, self.coverage.root, self.tree.id)?;
            self.turn = Instant::now();
            self.commands = Commands::in_tree(self.coverage.home, self.store, self.tree.id)?;
        }
        Ok(())
    }

    fn take_turns(&mut self) -> Result<()> {
        if self.store.is_writing() && self.turn.elapsed() > TURN {
            self.save_totals()?;
            self.store.give_way()?;
        }
        Ok(())
    }

    fn save_totals(&mut self) -> Result<()> {
        self.tree.used_at = now();
        if self.store.is_writing() { self.store.update_tree(&self.tree) } else { Ok(()) }
    }
}

fn reach(folder: &Entry) -> Reach {
    match folder.state {
        State::Folder { .. } if folder.ignored => Reach::Tracked,
        State::Folder { .. } => Reach::Everything,
        _ => Reach::Nothing,
    }
}

fn copied_bytes(state: &State) -> u64 {
    if let State::File { size, .. } = state { *size } else { 0 }
}
