//! Telling a client that a workspace's files have changed. A workspace is watched only while someone waits for that.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use agent::internal;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use protocol::{AwaitChanges, Result};
use tokio::sync::{oneshot, watch};
use workspace::IgnoreRules;
use workspace::git::Checkout;

use crate::{Host, blocking, lock};

/// Frees the watch of a client that vanished.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// A save or a checkout is many events.
const SETTLE: Duration = Duration::from_millis(120);
/// Keeps the watch from one wait to the next.
const LINGER: Duration = Duration::from_secs(5);
const MAX_FOLDERS: usize = 20_000;

/// Shared by all watches, so that a new one never starts at a revision that a client has seen.
static REVISIONS: AtomicU64 = AtomicU64::new(1);

#[derive(Default)]
pub(crate) struct Watches {
    by_workspace: Mutex<HashMap<PathBuf, Weak<Watch>>>,
    /// Dropping a viewer's sender ends its wait.
    viewers: Mutex<HashMap<String, oneshot::Sender<()>>>,
}

struct Watch {
    root: PathBuf,
    home: PathBuf,
    watcher: Mutex<RecommendedWatcher>,
    /// Folders that have yet to be watched, with all that is in them.
    unwatched: Arc<Mutex<Vec<PathBuf>>>,
    revision: watch::Receiver<u64>,
}

impl Host {
    pub async fn await_changes(&self, AwaitChanges { viewer, session, seen }: AwaitChanges) -> Result<u64> {
        let (sender, superseded) = oneshot::channel();
        {
            let mut viewers = lock(&self.0.watches.viewers);
            viewers.retain(|_, sender| !sender.is_closed());
            viewers.insert(viewer, sender);
        }
        let Some(session) = session else { return Ok(0) };
        let watch = self.0.watches.of(self.store()?.session(&session)?.workspace.into(), self.0.home.create()?)?;
        let mut revision = watch.revision.clone();
        let changed = async {
            let _ = revision.wait_for(|now| Some(*now) != seen).await.map(drop);
            if seen.is_some() {
                tokio::time::sleep(SETTLE).await;
            }
        };
        tokio::select! {
            () = changed => {}
            _ = tokio::time::timeout(LONGEST_WAIT, superseded) => return Ok(seen.unwrap_or(0)),
        }
        let now = *watch.revision.borrow();
        let watch = blocking(move || {
            watch.extend();
            Ok(watch)
        });
        let watch = watch.await?;
        tokio::spawn(async move {
            tokio::time::sleep(LINGER).await;
            drop(watch);
        });
        Ok(now)
    }
}

impl Watches {
    fn of(&self, root: PathBuf, home: PathBuf) -> Result<Arc<Watch>> {
        let mut watches = lock(&self.by_workspace);
        watches.retain(|_, watch| watch.strong_count() > 0);
        if let Some(watch) = watches.get(&root).and_then(Weak::upgrade) {
            return Ok(watch);
        }
        let watch = Arc::new(Watch::start(root.clone(), home).map_err(internal)?);
        watches.insert(root, Arc::downgrade(&watch));
        Ok(watch)
    }
}

impl Watch {
    fn start(root: PathBuf, home: PathBuf) -> notify::Result<Self> {
        let next = || REVISIONS.fetch_add(1, Ordering::Relaxed);
        let (sender, revision) = watch::channel(next());
        let index = Checkout::around(&root).map(|checkout| checkout.index_file());
        let git_folder = index.as_deref().and_then(Path::parent).map(Path::to_owned);
        let unwatched = Arc::new(Mutex::new(vec![root.clone()]));

        let (top, own, pending, mut rules) =
            (root.clone(), home.clone(), Arc::clone(&unwatched), IgnoreRules::under(&root));
        let mut matters = move |path: &Path, appeared: bool| {
            if index.as_deref().is_some_and(|index| path == index || path == index.with_file_name("HEAD")) {
                return true;
            }
            let is_folder = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
            if path.ends_with(".gitignore") {
                rules = IgnoreRules::under(&top);
                lock(&pending).extend(path.parent().map(Path::to_owned));
            }
            let matters = is_of_interest(&top, &own, &mut rules, path, is_folder);
            lock(&pending).extend((matters && is_folder && appeared).then(|| path.to_owned()));
            matters
        };
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            if event.kind.is_access() {
                return;
            }
            let count = event.paths.iter().filter(|path| matters(path, !event.kind.is_remove())).count();
            if count > 0 || event.need_rescan() {
                sender.send_replace(next());
            }
        })?;
        // What cannot be watched is still seen when the window is next brought forward.
        let _ = git_folder.map(|folder| watcher.watch(&folder, RecursiveMode::NonRecursive));
        if cfg!(windows) {
            let _ = watcher.watch(&root, RecursiveMode::Recursive);
        }
        Ok(Self { root, home, watcher: Mutex::new(watcher), unwatched, revision })
    }

    /// Linux watches folder by folder, which leaves out the ignored ones.
    fn extend(&self) {
        let mut watcher = lock(&self.watcher);
        let mut folders = std::mem::take(&mut *lock(&self.unwatched));
        if cfg!(windows) || folders.is_empty() {
            return;
        }
        let (mut rules, mut seen) = (IgnoreRules::under(&self.root), std::collections::HashSet::new());
        while let Some(folder) = folders.pop().filter(|_| seen.len() < MAX_FOLDERS) {
            if !seen.insert(folder.clone()) || watcher.watch(&folder, RecursiveMode::NonRecursive).is_err() {
                continue;
            }
            let inner = folder.read_dir().into_iter().flatten().flatten();
            let inner =
                inner.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path());
            folders.extend(inner.filter(|path| is_of_interest(&self.root, &self.home, &mut rules, path, true)));
        }
    }
}

fn is_of_interest(root: &Path, home: &Path, rules: &mut IgnoreRules, path: &Path, is_folder: bool) -> bool {
    let is_tillers = path.starts_with(home) && !root.starts_with(home);
    let inside = path.strip_prefix(root).is_ok_and(|rest| !rest.iter().any(|name| name == ".git"));
    inside && !is_tillers && !rules.ignores(path, is_folder)
}
