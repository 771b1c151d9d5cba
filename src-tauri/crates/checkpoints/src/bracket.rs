//! The checkpoint of one call: opened before it runs, and settled into what it changed afterwards.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use process::Environment;
use protocol::Checkpoint;

use crate::fault::{Fault, Result, go_on};
use crate::home::Home;
use crate::pulse::{self, Pulse};
use crate::state::{SECOND, State, Time, changed_at, look, now};
use crate::store::{Change, Kind, Record, Store};
use crate::{NEVER_STOPPED, Stopped, baseline, git};

/// How long a file tool that was never closed is taken to have gone on writing.
const TOOL_TIME: Time = 5 * SECOND;
/// How much is asked of git at once.
const FETCH_BYTES: u64 = 8_000_000;

pub enum Subject<'a> {
    /// A file tool changes exactly these resolved paths. A link stands for itself.
    Files(&'a [PathBuf]),
    Command(&'a str),
}

/// Dropping it is like a crash: the checkpoint stays open until `close_interrupted`.
pub struct Bracket {
    home: Arc<Home>,
    id: String,
    env: Environment,
    /// Set for a command, as are the folders with a baseline.
    pulse: Option<Pulse>,
    roots: Vec<PathBuf>,
}

impl Bracket {
    pub(crate) fn open(
        home: &Arc<Home>,
        session: &str,
        id: &str,
        folders: &[PathBuf],
        subject: Subject,
        env: &Environment,
        stopped: Stopped,
    ) -> Result<Self> {
        let started_at = now();
        let roots = baseline::roots(folders);
        let root = roots.first().map_or(Path::new(""), PathBuf::as_path);
        let head = home.heads.of(root, env, stopped)?;
        // It counts as open from before the scan, which can miss what another session writes meanwhile.
        let record = |kind| Record {
            opened_at: started_at,
            spent: now() - started_at,
            ..Record::new(session, id, kind, root, head.clone())
        };
        let mut bracket = Self { home: Arc::clone(home), id: id.into(), env: env.clone(), pulse: None, roots: vec![] };
        match subject {
            Subject::Files(paths) => open_files(&*home.store()?, record(Kind::Files), paths, stopped)?,
            Subject::Command(command) => {
                let opened = (0..baseline::ATTEMPTS)
                    .map(|_| bracket.open_command(&roots, || record(Kind::Command(command.into())), stopped))
                    .find(|opened| !matches!(opened, Err(Fault::BaselineGone)));
                opened.unwrap_or(Err(Fault::BaselineGone))?;
            }
        }
        Ok(bracket)
    }

    fn open_command(&mut self, roots: &[PathBuf], record: impl Fn() -> Record, stopped: Stopped) -> Result<()> {
        let mut trees = Vec::new();
        for root in roots {
            trees.extend(baseline::bring_up(&self.home, root, &self.env, stopped)?.map(|tree| (root.clone(), tree)));
        }
        let store = self.home.store()?;
        store.begin(stopped)?;
        trees.iter().try_for_each(|(root, tree)| baseline::current(&store, root, *tree).map(drop))?;
        let mut record = record();
        store.add_record(&mut record)?;
        trees.iter().try_for_each(|(_, tree)| store.start_crediting(record.number, *tree))?;
        self.pulse = Some(Pulse::start(&self.home, &self.id)?);
        self.roots = trees.into_iter().map(|(root, _)| root).collect();
        store.commit()
    }

    /// What the call changed. If nothing, no checkpoint is left.
    pub fn close(self) -> protocol::Result<Option<Checkpoint>> {
        let checkpoint = close(&self.home, &self.id, &self.env, false)?;
        if self.roots.iter().any(|root| baseline::is_behind(&self.home, root)) {
            baseline::prepare(&self.home, &self.roots, &self.env);
        }
        Ok(checkpoint)
    }
}

fn open_files(store: &Store, mut record: Record, paths: &[PathBuf], stopped: Stopped) -> Result<()> {
    store.safeguard(|| {
        store.begin(stopped)?;
        store.add_record(&mut record)?;
        for path in paths {
            let missing_folders = path.ancestors().skip(1).take_while(|folder| !folder.is_dir());
            for path in missing_folders.chain([&**path]) {
                go_on(stopped)?;
                let (state, bytes) = look(path);
                store.keep(&state, &bytes)?;
                store.set_change(record.number, path, Some(&Change::new(state.clone(), state)))?;
            }
        }
        Ok(())
    })
}

pub(crate) fn close(home: &Home, id: &str, env: &Environment, interrupted: bool) -> Result<Option<Checkpoint>> {
    let started_at = now();
    if !home.has_store() {
        return Ok(None);
    }
    let Some(record) = home.store()?.record(id)? else { return Ok(None) };
    let roots = home.store()?.roots_of(record.number)?;
    roots.iter().try_for_each(|root| baseline::catch_up(home, root, env))?;

    let store = home.store()?;
    store.begin(NEVER_STOPPED)?;
    let Some(mut record) = store.record(id)? else { return Ok(None) };
    if record.closed_at.is_none() && record.kind != Kind::Rewind {
        let ended_at = match record.kind {
            Kind::Files => {
                let ended_at = interrupted.then_some(record.opened_at + record.spent + TOOL_TIME);
                settle_files(&store, &record, ended_at)?;
                ended_at
            }
            _ => {
                let ended_at = pulse::ended_at(home, id, record.opened_at);
                store.stop_crediting(record.number)?;
                copy_lent(&store, &record, home.cap_bytes, env)?;
                settle_command(&store, &record, ended_at.unwrap_or(Time::MAX))?;
                ended_at
            }
        };
        record.closed_at = Some(ended_at.unwrap_or(Time::MAX).min(now()));
        record.spent += now() - started_at;
        store.update_record(&record)?;
    }
    let checkpoint = store.summary(&record)?;
    if checkpoint.is_none() && record.journal.is_none() {
        store.remove_record(record.number)?;
    }
    store.commit()?;
    pulse::clear(home, id);
    if checkpoint.is_some() {
        store.trim(home.cap_bytes, record.closed_at.unwrap_or(started_at).min(started_at))?;
    }
    Ok(checkpoint)
}

fn settle_files(store: &Store, record: &Record, ended_at: Option<Time>) -> Result<()> {
    for (path, Change { before, .. }) in store.changes(record.number)? {
        if let (Some(ended_at), Some(folder)) = (ended_at, path.parent()) {
            sweep_staged(folder, ended_at);
        }
        let (after, bytes) = look(&path);
        let is_later = |end| path.symlink_metadata().is_ok_and(|found| !found.is_dir() && changed_at(&found) > end);
        let changed = after != before && !ended_at.is_some_and(is_later);
        if changed {
            store.keep(&after, &bytes)?;
        }
        store.set_change(record.number, &path, changed.then(|| Change::new(before, after)).as_ref())?;
    }
    Ok(())
}

/// Removes the half-written copies that a killed file tool left. One that another tool is still writing is newer.
fn sweep_staged(folder: &Path, ended_at: Time) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| workspace::is_staged(&entry.file_name())) {
        if entry.metadata().is_ok_and(|found| changed_at(&found) <= ended_at) {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

/// Makes the old bytes of lent files our own, while git still has them.
fn copy_lent(store: &Store, record: &Record, mut room: u64, env: &Environment) -> Result<()> {
    let mut lent: VecDeque<_> =
        store.changes(record.number)?.into_iter().filter(|(_, it)| it.lender.is_some()).collect();
    while let Some(lender) = lent.front().and_then(|(_, change)| change.lender.clone()) {
        let mut total = 0;
        let batch = lent.iter().map_while(|(_, change)| match &change.before {
            State::Lent { object, size, .. } if total < FETCH_BYTES && change.lender.as_ref() == Some(&lender) => {
                total += size;
                Some((&object[..], *size))
            }
            _ => None,
        });
        let objects: Vec<_> = batch.collect();
        store.commit()?;
        let fetched = if room > 0 { git::fetch(lender.as_ref(), &objects, env)? } else { vec![None; objects.len()] };
        room = room.saturating_sub(total);
        store.begin(NEVER_STOPPED)?;
        for ((path, mut change), bytes) in lent.drain(..fetched.len()).zip(fetched) {
            change.before = match (&change.before, &bytes) {
                (State::Lent { mode, .. }, Some(bytes)) => State::file(bytes, *mode),
                _ => State::Unkept { stamp: 0 },
            };
            store.keep(&change.before, &bytes.unwrap_or_default())?;
            store.set_change(record.number, &path, Some(&Change { lender: None, ..change }))?;
        }
    }
    Ok(())
}

/// Leaves of what was credited to the command only what can be its own doing, and safely be taken back.
fn settle_command(store: &Store, record: &Record, ended_at: Time) -> Result<()> {
    let changes = store.changes(record.number)?;
    if changes.is_empty() {
        return Ok(());
    }
    let mut writes = writes_between(store, record.opened_at, ended_at)?;
    let kept: HashSet<_> = changes.values().filter(|it| it.before.is_covered()).map(|change| change.inode).collect();
    for (path, mut change) in changes {
        if let Some(writes) = writes.remove(&path) {
            subtract(&mut change, writes);
        } else if change.before == State::Absent && change.moved_inode != 0 && !kept.contains(&change.moved_inode) {
            // It came from somewhere uncovered, where a rewind could not put it back. So a rewind must not delete it.
            change.after = State::Unkept { stamp: 0 };
        } else if change.before != change.after {
            continue;
        }
        store.set_change(record.number, &path, Some(&change).filter(|change| change.before != change.after))?;
    }
    Ok(())
}

/// One path's state before another call or a rewind, and after it unless the tool is still at work.
type Write = (State, Option<State>);

fn writes_between(store: &Store, start: Time, end: Time) -> Result<HashMap<PathBuf, VecDeque<Write>>> {
    let mut writes = HashMap::<_, VecDeque<_>>::new();
    for other in store.records_between(start, end)? {
        let settled = match other.kind {
            // A command that came and went inside this one is the likelier author of what changed meanwhile.
            Kind::Command(_) if other.opened_at > start && other.closed_at.is_some_and(|closed| closed <= end) => true,
            Kind::Command(_) => continue,
            Kind::Files if other.closed_at.is_none() && other.opened_at + TOOL_TIME < start => continue,
            Kind::Files => other.closed_at.is_some(),
            Kind::Rewind => true,
        };
        for (path, change) in store.changes(other.number)? {
            writes.entry(path).or_default().push_back((change.before, settled.then_some(change.after)));
        }
    }
    Ok(writes)
}

/// Takes others' writes off both ends of a change. One that is left came between two of the command's own.
fn subtract(change: &mut Change, mut writes: VecDeque<Write>) {
    // These were in the baseline already when the command began.
    let earlier = writes.iter().rposition(|(_, after)| after.as_ref() == Some(&change.before));
    writes.drain(..earlier.map_or(0, |last| last + 1));
    while let Some((_, after)) = writes.pop_front_if(|(before, _)| *before == change.before) {
        change.before = after.unwrap_or_else(|| change.after.clone());
    }
    while let Some((before, _)) =
        writes.pop_back_if(|(before, after)| *before == change.after || after.as_ref() == Some(&change.after))
    {
        change.after = before;
    }
    change.contested |= !writes.is_empty();
}
