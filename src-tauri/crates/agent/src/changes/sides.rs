//! Loading both sides of the changed files: the old from checkpoints or from git, the new from the disk.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use checkpoints::version_at;
use protocol::{ChangeScope, Entry, Error, ErrorCode, Result, ShownFile};
use store::{Reach, Store};
use workspace::git::Checkout;
use workspace::{LOADED_BYTES, Refusal, Version, display};

use super::{Pair, blocking};
use crate::Workbench;

const MAX_FILES: usize = 5_000;

#[derive(Default)]
pub(super) struct Sides {
    pub pairs: Vec<Pair>,
    pub omitted: usize,
    pub expired: usize,
    loaded: u64,
}

impl Sides {
    fn add(&mut self, path: PathBuf, old: impl FnOnce(&Version) -> Version) {
        if self.loaded > LOADED_BYTES || path.to_str().is_none() {
            self.omitted += 1;
            return;
        }
        let new = version_at(&path);
        let old = old(&new);
        if old != new {
            self.loaded += new.bytes().len() as u64;
            self.pairs.push(Pair { path, moved_from: None, old, new });
        }
    }
}

/// All files that differ, or those among `only`. An old side of more than `limit` bytes is not loaded.
pub(super) async fn load(
    bench: &Workbench,
    scope: ChangeScope,
    only: Option<Vec<PathBuf>>,
    limit: u64,
) -> Result<Sides> {
    if scope == ChangeScope::Tree {
        let (checkout, environment) = (checkout(bench)?, bench.surroundings.environment().await);
        let found = checkout.uncommitted(&bench.root, only.as_deref(), (MAX_FILES, limit), &environment).await;
        let (files, omitted) = found.map_err(git_failed)?;
        return blocking(move || {
            let mut sides = Sides { omitted, ..Sides::default() };
            files.into_iter().for_each(|(path, committed)| sides.add(path, |now| committed.like(now)));
            Ok(sides)
        })
        .await;
    }
    let (store, checkpoints, session) =
        (Arc::clone(&bench.store), Arc::clone(&bench.checkpoints), bench.session.clone());
    blocking(move || {
        let found =
            checkpoints.originals(&checkpoint_ids(&store, &session, scope)?, only.as_deref(), (MAX_FILES, limit))?;
        let mut sides = Sides { omitted: found.omitted, expired: found.expired, ..Sides::default() };
        found.files.into_iter().for_each(|(path, old)| sides.add(path, |_| old));
        Ok(sides)
    })
    .await
}

/// Each of the files, or `None` where it is no longer as it was shown. A path that the scope lacks is never read.
pub(super) async fn find(
    bench: &Workbench,
    scope: ChangeScope,
    files: &[ShownFile],
    limit: u64,
) -> Result<Vec<Option<Pair>>> {
    let names = files.iter().flat_map(|file| file.moved_from.iter().chain([&file.path]));
    let pairs = load(bench, scope, Some(names.map(|name| bench.root.join(name)).collect()), limit).await?.pairs;
    let mut by_name: HashMap<_, _> = pairs.into_iter().map(|pair| (display(&bench.root, &pair.path), pair)).collect();
    let pair = |file: &ShownFile| {
        let mut pair = by_name.remove(&file.path)?;
        if let Some(source) = &file.moved_from {
            let source = by_name.remove(source).filter(|source| source.is_deleted() && pair.is_added())?;
            pair.move_from(source);
        }
        (pair.shown(&bench.root) == *file).then_some(pair)
    };
    Ok(files.iter().map(pair).collect())
}

/// Those of the model's calls, oldest first.
fn checkpoint_ids(store: &Store, session: &str, scope: ChangeScope) -> Result<Vec<String>> {
    let (mut ids, mut before) = (Vec::new(), None);
    'pages: loop {
        // Files have one history, whatever the conversation skips.
        let reach = if scope == ChangeScope::Turn { Reach::Conversation } else { Reach::WholeLog };
        let page = store.page(session, before, reach)?;
        let Some(first) = page.first() else { break };
        before = Some(first.seq);
        for record in page.into_iter().rev() {
            match record.entry {
                Entry::Checkpoint(checkpoint) => ids.push(checkpoint.id),
                Entry::User(_) if scope == ChangeScope::Turn && !ids.is_empty() => break 'pages,
                _ => {}
            }
        }
    }
    ids.reverse();
    Ok(ids)
}

pub(super) fn checkout(bench: &Workbench) -> Result<Checkout> {
    Checkout::around(&bench.root).ok_or_else(|| {
        let hint = "The changes of the last turn and of the session need none.";
        Error::new(ErrorCode::NoRepository, "The workspace is not in a git repository.", hint)
    })
}

pub(super) fn git_failed(refusal: Refusal) -> Error {
    Error::new(ErrorCode::GitFailed, refusal.0, "Fix what git names, and try again.")
}
