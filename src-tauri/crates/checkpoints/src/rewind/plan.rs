//! Folding checkpoints into the steps that take them back, and showing those.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use process::Environment;
use protocol::{Error, ErrorCode, FileDiff, HeadMove, RestorePreview, RestoredFile};
use workspace::display;

use super::{Restore, Steps};
use crate::fault::Result;
use crate::home::Home;
use crate::state::{State, is_real_folder, look};
use crate::store::{Change, Kind, Store};
use crate::{NEVER_STOPPED, baseline};

const DIFFS: usize = 100;
const LISTED_UNCOVERED: usize = 200;
const FOLDER_MODE: u32 = 0o755;

/// What the checkpoints did to one path.
#[derive(Default)]
struct History {
    /// Changes that follow on from each other are joined. Between two that are left, someone else changed the path.
    stretches: Vec<Change>,
    /// Places in the list of all commands.
    commands: Vec<usize>,
}

impl History {
    fn add(&mut self, change: Change) {
        match self.stretches.last_mut().filter(|last| last.after == change.before) {
            Some(last) => (last.after, last.contested) = (change.after, last.contested || change.contested),
            None => self.stretches.push(change),
        }
        self.stretches.pop_if(|last| last.before == last.after);
    }

    fn is_covered(&self) -> bool {
        self.stretches.iter().all(is_covered)
    }

    /// The step from what is there `now` to how the path was, unless it is to be left alone.
    fn step(&self, now: State) -> Option<Change> {
        let covered: Vec<_> = self.stretches.iter().filter(|stretch| is_covered(stretch)).collect();
        let (first, last) = (covered.first()?, covered.last()?);
        if first.before == last.after || first.before == now {
            return None;
        }
        let edited = now != last.after;
        let mut step = Change::new(now, first.before.clone());
        if step.is_of_folder() && last.is_of_folder() {
            // A folder holds no work of its own: one that someone else removed or changed is simply theirs.
            let unwanted = step.after == State::Absent;
            return (!edited || unwanted).then_some(step);
        }
        // Nothing is lost where the user had put the file back as it was.
        step.contested = edited || last.contested || last.before != first.before;
        Some(step).filter(|step| step.before.is_covered() || self.is_covered())
    }
}

fn is_covered(change: &Change) -> bool {
    change.before.is_covered() && change.after.is_covered()
}

impl Restore {
    pub(crate) fn plan(
        home: &Arc<Home>,
        root: &Path,
        ids: &[String],
        leave_out: &[String],
        env: &Environment,
    ) -> Result<Self> {
        let root = baseline::real(root);
        let head = home.heads.of(&root, env, NEVER_STOPPED)?;
        let mut uncovered = BTreeSet::from_iter(baseline::uncovered(home, &root, env)?);
        let (steps, blocked, preview, contents) = Default::default();
        let mut restore = Self { home: Arc::clone(home), root, head, steps, blocked, preview, contents };
        if home.has_store() {
            uncovered.extend(restore.work_out(&*home.store()?, ids, leave_out)?);
        } else {
            restore.preview.expired = ids.len() as u32;
        }
        let shown = uncovered.iter().take(LISTED_UNCOVERED).map(|path| display(&restore.root, path));
        restore.preview.uncovered = shown.collect();
        Ok(restore)
    }

    /// Gives the paths that changed and cannot be restored.
    fn work_out(&mut self, store: &Store, ids: &[String], leave_out: &[String]) -> Result<Vec<PathBuf>> {
        let (mut histories, mut commands) = (BTreeMap::<PathBuf, History>::new(), Vec::new());
        let mut first_head = None;
        for id in ids {
            let Some(record) = store.record(id)?.filter(|record| record.closed_at.is_some()) else {
                self.preview.expired += 1;
                continue;
            };
            first_head = first_head.or(record.head);
            for (path, change) in store.changes(record.number)? {
                let history = histories.entry(path).or_default();
                history.commands.extend(matches!(record.kind, Kind::Command(_)).then_some(commands.len()));
                history.add(change);
            }
            if let Kind::Command(command) = record.kind {
                commands.push(command);
            }
        }
        let moved = first_head.zip(self.head.clone()).filter(|(from, to)| from != to);
        self.preview.head_moved = moved.map(|(from, to)| HeadMove { from, to });

        let root = self.root.clone();
        let leave_out: HashSet<_> = leave_out.iter().map(|path| display(&root, &root.join(path))).collect();
        let in_play: HashSet<_> = histories.keys().flat_map(|path| path.ancestors()).collect();
        if let Some(stray) = leave_out.iter().find(|given| !in_play.contains(&*root.join(given))) {
            // Passing over a mistyped name would restore the very file that the user meant to keep.
            let message = format!("{} is none of the files of this rewind.", process::plain(stray));
            return Err(Error::new(ErrorCode::InvalidInput, message, "Name it as the preview does.").into());
        }
        let is_left_out = |path: &Path| path.ancestors().any(|above| leave_out.contains(&display(&root, above)));
        let wanted = histories.iter().filter(|(path, _)| leave_out.is_empty() || !is_left_out(path));
        self.steps = wanted.filter_map(|(path, it)| Some((path.clone(), it.step(look(path).0)?))).collect();
        self.make_way();
        self.spare_folders_in_use();
        self.blocked.extend(self.steps.iter().filter(|(_, step)| !is_covered(step)).map(|(path, _)| path.clone()));

        let commands_of = |path: &Path| {
            let places = histories.get(path).into_iter().flat_map(|history| &history.commands);
            let mut seen = HashSet::new();
            places.map(|&place| &commands[place]).filter(|&command| seen.insert(command)).cloned().collect()
        };
        self.preview = RestorePreview { files: self.files(store, commands_of)?, ..self.preview.clone() };
        Ok(histories.into_iter().filter(|(_, history)| !history.is_covered()).map(|(path, _)| path).collect())
    }

    /// Sees to it that only real folders lead to each path that is to exist.
    pub(super) fn make_way(&mut self) {
        let wanted: Vec<_> =
            self.steps.iter().filter(|(_, it)| it.after != State::Absent).map(|it| it.0.clone()).collect();
        let mut seen = HashSet::new();
        for path in &wanted {
            for folder in path.ancestors().skip(1).take_while(|folder| seen.insert(*folder)) {
                let planned = self.steps.get(folder);
                let now = planned.map_or_else(|| look(folder).0, |step| step.before.clone());
                let mut step = Change::new(now, State::Folder { mode: FOLDER_MODE });
                match (planned.map(|step| &step.after), &step.before) {
                    (Some(State::Folder { .. }), _) | (None, State::Folder { .. }) => continue,
                    (Some(State::Absent), State::Folder { .. }) => {
                        self.steps.remove(folder);
                        continue;
                    }
                    (None, State::Absent) => {}
                    (Some(State::Absent), _) => step.contested = planned.is_some_and(|step| step.contested),
                    (None, _) if folder != self.root && folder.starts_with(&self.root) => step.contested = true,
                    _ => {
                        self.blocked.insert(path.clone());
                        continue;
                    }
                }
                self.steps.insert(folder.into(), step);
            }
        }
    }

    /// A folder goes only if all that is in it does.
    pub(super) fn spare_folders_in_use(&mut self) {
        let goes = |step: &Change| step.before.is_folder() && !step.after.is_folder();
        let folders: Vec<_> = self.steps.iter().filter(|(_, step)| goes(step)).map(|it| it.0.clone()).collect();
        for folder in folders.into_iter().rev() {
            if is_emptied(&folder, &self.steps) {
                continue;
            }
            if self.steps[&folder].after == State::Absent {
                self.steps.remove(&folder);
            } else {
                self.blocked.insert(folder);
            }
        }
    }

    fn files(&self, store: &Store, commands_of: impl Fn(&Path) -> Vec<String>) -> Result<Vec<RestoredFile>> {
        let file = |(place, (path, step)): (usize, (&PathBuf, &Change))| {
            Ok(RestoredFile {
                path: display(&self.root, path),
                change: step.before.change_to(&step.after),
                commands: commands_of(path),
                conflict: step.contested || self.blocked.contains(path),
                diff: if place < DIFFS { self.diff(store, path, step)? } else { None },
            })
        };
        Change::named(&self.steps).enumerate().map(file).collect()
    }

    fn diff(&self, store: &Store, path: &Path, step: &Change) -> Result<Option<FileDiff>> {
        if step.is_of_folder() || !is_covered(step) {
            return Ok(None);
        }
        let shown = |state: &State, bytes| match state {
            State::Link { target, .. } => target.as_encoded_bytes().to_vec(),
            _ => bytes,
        };
        let (old, new) = (shown(&step.before, look(path).1), shown(&step.after, store.bytes(&step.after)?));
        Ok(workspace::difference(display(&self.root, path), step.before.change_to(&step.after), &old, &new))
    }
}

fn is_emptied(folder: &Path, steps: &Steps) -> bool {
    let goes = |path: PathBuf| steps.get(&path).is_some_and(|step| step.after == State::Absent);
    is_real_folder(folder) && folder.read_dir().is_ok_and(|mut all| all.all(|it| it.is_ok_and(|it| goes(it.path()))))
}
