//! Learning from the system which paths of a large tree were touched, so that the rest need not be looked at.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::home::locked;
use crate::state::{has_other_names, inode};

/// Past this many paths, going through the whole tree is as quick.
const MAX_TOUCHED: usize = 10_000;
const DELIVERY_DEADLINE: Duration = Duration::from_secs(1);
/// NFS, SMB, CIFS, SMB2, 9P, FUSE and Ceph, by their numbers in `statfs`. Another machine's writes raise no event.
const REMOTE_SYSTEMS: [u32; 7] = [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x0102_1997, 0x6573_5546, 0x00c3_6400];

pub(super) struct Watch {
    watcher: RecommendedWatcher,
    news: Arc<(Mutex<News>, Condvar)>,
    root: PathBuf,
    root_inode: u64,
    /// Where a watched file of our own is made. Events keep their order, so once its event is in, all earlier ones are.
    markers: PathBuf,
    /// Files with several names. A write raises an event for one name only.
    linked: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct News {
    touched: BTreeSet<PathBuf>,
    lost: bool,
    /// The marker whose event is awaited.
    awaited: Option<PathBuf>,
}

impl Watch {
    pub(super) fn start(root: &Path, markers: &Path) -> Option<Self> {
        if REMOTE_SYSTEMS.contains(&(rustix::fs::statfs(root).ok()?.f_type as u32)) {
            return None;
        }
        let news = Arc::<(Mutex<News>, Condvar)>::default();
        let (arrived, markers) = (Arc::clone(&news), super::real(markers));
        let own = markers.clone();
        let handler = move |event| {
            if locked(&arrived.0).add(event, &own) {
                arrived.1.notify_all();
            }
        };
        // A write through a memory map shows only when the file is closed.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut watcher = RecommendedWatcher::new(handler, config).ok()?;
        watcher.watch(&markers, RecursiveMode::NonRecursive).ok()?;
        let root_inode = inode(&root.symlink_metadata().ok()?);
        Some(Self { watcher, news, root: root.into(), root_inode, markers, linked: BTreeSet::new() })
    }

    /// Call it before the folder is listed. False if the system has run out of watches.
    pub(super) fn add(&mut self, folder: &Path) -> bool {
        self.watcher.watch(folder, RecursiveMode::NonRecursive).is_ok() || folder.read_dir().is_err()
    }

    pub(super) fn remove(&mut self, folder: &Path) {
        self.watcher.unwatch(folder).ok();
    }

    pub(super) fn add_linked(&mut self, file: &Path) {
        self.linked.insert(file.into());
    }

    /// Every path touched since the last call, except those below another. `None` if that cannot be told.
    pub(super) fn touched(&mut self) -> Option<Vec<PathBuf>> {
        let marker = tempfile::NamedTempFile::new_in(&self.markers).ok()?;
        locked(&self.news.0).awaited = Some(marker.path().into());
        drop(marker);
        let pending = |news: &mut News| news.awaited.is_some() && !news.lost;
        let (mut news, _) = self.news.1.wait_timeout_while(locked(&self.news.0), DELIVERY_DEADLINE, pending).ok()?;
        let News { mut touched, lost, awaited } = std::mem::take(&mut *news);
        drop(news);
        let is_new_link = |path: &PathBuf| {
            !self.linked.contains(path) && path.symlink_metadata().is_ok_and(|file| has_other_names(&file))
        };
        let moved = touched.contains(&self.root) || inode(&self.root.symlink_metadata().ok()?) != self.root_inode;
        if lost || awaited.is_some() || moved || touched.iter().any(is_new_link) {
            return None;
        }
        touched.append(&mut self.linked);
        let mut paths = Vec::from_iter(touched);
        paths.dedup_by(|path, above| path.starts_with(above));
        Some(paths)
    }
}

impl News {
    /// Says whether the wait is over.
    fn add(&mut self, event: notify::Result<Event>, markers: &Path) -> bool {
        let Some(event) = event.ok().filter(|event| !event.need_rescan() && self.touched.len() < MAX_TOUCHED) else {
            self.lost = true;
            return true;
        };
        let delivered = self.awaited.take_if(|marker| event.paths.contains(marker)).is_some();
        self.touched.extend(event.paths.into_iter().filter(|path| !path.starts_with(markers)));
        delivered
    }
}
