//! For a review of changes: what was at each path before some checkpoints, what is there now, and a restore to any
//! other content.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use process::Environment;
use workspace::{COMPARED_BYTES, LOADED_BYTES, Version};

use super::{Restore, refused, shown};
use crate::fault::Result;
use crate::home::Home;
use crate::state::{State, look, look_within};
use crate::store::Change;
use crate::{NEVER_STOPPED, baseline};

/// What was at the paths that some checkpoints changed.
#[derive(Default)]
pub struct Originals {
    pub files: BTreeMap<PathBuf, Version>,
    /// Files past the limits.
    pub omitted: usize,
    pub expired: usize,
}

/// What is to be at a path, provided that it still holds what [`version_at`] found.
pub struct Replacement {
    pub path: PathBuf,
    pub found: Version,
    pub wanted: Version,
}

/// Nothing is read through a link, and no file that is too large to compare.
pub fn version_at(path: &Path) -> Version {
    match look_within(path, COMPARED_BYTES) {
        (State::Unkept { stamp }, _) => {
            Version::Unread { size: path.symlink_metadata().map_or(0, |it| it.len()), stamp }
        }
        (state, bytes) => version(state, bytes),
    }
}

fn version(state: State, bytes: Vec<u8>) -> Version {
    match state {
        State::Absent | State::Folder { .. } => Version::Absent,
        State::File { mode, .. } => Version::File { bytes, mode },
        State::Link { target, to_folder } => Version::Link { target, to_folder },
        State::Lent { .. } | State::Unkept { .. } | State::Skipped => Version::Unkept,
    }
}

pub(crate) fn originals(
    home: &Home,
    ids: &[String],
    only: Option<&[PathBuf]>,
    (most, limit): (usize, u64),
) -> Result<Originals> {
    let mut found = Originals::default();
    if ids.is_empty() || !home.has_store() {
        return Ok(Originals { expired: ids.len(), ..found });
    }
    let (store, only) = (home.store()?, only.map(HashSet::<&PathBuf>::from_iter));
    let mut states = BTreeMap::new();
    for id in ids {
        let Some(record) = store.record(id)?.filter(|record| record.closed_at.is_some()) else {
            found.expired += 1;
            continue;
        };
        for (path, change) in store.changes(record.number)? {
            let is_folder = change.is_of_folder() || [&change.before, &change.after].contains(&&State::Skipped);
            if !is_folder && only.as_ref().is_none_or(|only| only.contains(&path)) {
                states.entry(path).or_insert(change.before);
            }
        }
    }
    let mut loaded = 0;
    for (path, state) in states {
        let size = if let State::File { size, .. } = state { size } else { 0 };
        let present = path.symlink_metadata().map(|metadata| metadata.len()).ok();
        if present.is_none_or(|present| present == size) && look(&path).0 == state {
            continue;
        }
        if found.files.len() == most || loaded > LOADED_BYTES {
            found.omitted += 1;
        } else if size > limit {
            found.files.insert(path, Version::Unread { size, stamp: 0 });
        } else {
            loaded += size;
            let bytes = store.bytes(&state)?;
            found.files.insert(path, version(state, bytes));
        }
    }
    Ok(found)
}

impl Restore {
    pub(crate) fn replacing(home: &Arc<Home>, root: &Path, files: Vec<Replacement>, env: &Environment) -> Result<Self> {
        let root = baseline::real(root);
        let head = home.heads.of(&root, env, NEVER_STOPPED)?;
        let (steps, blocked, preview, contents) = Default::default();
        let mut restore = Self { home: Arc::clone(home), root, head, steps, blocked, preview, contents };
        for Replacement { path, found, wanted } in files {
            let now = look(&path).0;
            if version_at(&path) != found {
                return Err(refused(&format!("{} has just changed.", shown(&restore.root, &path)), "Try again."));
            }
            let after = match wanted {
                Version::Absent => State::Absent,
                Version::Link { target, to_folder } => State::Link { target, to_folder },
                Version::Unread { .. } | Version::Unkept => State::Unkept { stamp: 0 },
                Version::File { bytes, mode } => {
                    let state = State::file(&bytes, mode);
                    restore.contents.insert(path.clone(), bytes);
                    state
                }
            };
            if !now.is_covered() || !after.is_covered() {
                let cause = format!("No copy of {} can be kept or found.", shown(&restore.root, &path));
                return Err(refused(&cause, "Restore it with git or by hand."));
            }
            if now != after {
                restore.steps.insert(path, Change::new(now, after));
            }
        }
        restore.make_way();
        restore.spare_folders_in_use();
        Ok(restore)
    }
}
