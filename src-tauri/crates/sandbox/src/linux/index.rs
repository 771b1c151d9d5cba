//! The secret files, protected paths and sockets of a tree, kept current without walking it again.
//!
//! The kernel queues an inotify event before the call that caused it returns, so reading the queue dry gives the tree as
//! it is now. A watcher on another thread could not promise that. Where watching fails, the tree is walked each time.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs::FileType;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::entries;

const MAX_FOLDERS: usize = 500_000;
/// NFS, SMB, CIFS, SMB2, 9P, Ceph and FUSE, where another machine's changes raise no event.
const REMOTE_SYSTEMS: &[u32] = &[0x6969, 0x517B, 0xFF53_4D42, 0xFE53_4D42, 0x0102_1997, 0x00C3_6400, 0x6573_5546];

pub(super) struct Index {
    root: PathBuf,
    /// Folders that commands do not see.
    skipped: Vec<PathBuf>,
    /// Which folder the root was when it was walked.
    identity: Option<(u64, u64)>,
    events: Option<OwnedFd>,
    watched: HashMap<i32, Box<Path>>,
    /// By name alone.
    pub secrets: BTreeSet<PathBuf>,
    /// Only the outermost.
    pub protected: BTreeSet<PathBuf>,
    pub sockets: BTreeSet<PathBuf>,
    /// Folders that could not be looked into.
    pub locked: BTreeSet<PathBuf>,
}

impl Index {
    pub(super) fn new(root: PathBuf, mut skipped: Vec<PathBuf>) -> Self {
        skipped.retain(|folder| folder.starts_with(&root) && *folder != root);
        let (secrets, protected, sockets, locked) = Default::default();
        Self {
            root,
            skipped,
            identity: None,
            events: None,
            watched: HashMap::new(),
            secrets,
            protected,
            sockets,
            locked,
        }
    }

    pub(super) fn refresh(&mut self) -> io::Result<()> {
        let root = self.root.metadata().ok();
        let identity = root.as_ref().map(|root| (root.dev(), root.ino()));
        let changes = self.changes().filter(|_| identity == self.identity && !self.watched.is_empty());
        let changed = changes.unwrap_or_else(|| {
            let is_local = rustix::fs::statfs(&self.root).is_ok_and(|fs| !REMOTE_SYSTEMS.contains(&(fs.f_type as u32)));
            self.events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)
                .ok()
                .filter(|_| is_local && self.root.is_dir());
            self.watched.clear();
            [self.root.clone()].into()
        });
        self.identity = None;
        let mut walked: Option<&PathBuf> = None;
        for path in &changed {
            if walked.is_none_or(|folder| !path.starts_with(folder)) {
                self.walk(path)?;
                walked = Some(path);
            }
        }
        self.identity = identity;
        Ok(())
    }

    /// The paths that have come or gone, unless some were missed.
    fn changes(&mut self) -> Option<BTreeSet<PathBuf>> {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut queue = inotify::Reader::new(self.events.as_ref()?, &mut buffer);
        let mut changed = BTreeSet::new();
        loop {
            let event = match queue.next() {
                Ok(event) if !event.events().intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT) => event,
                Err(Errno::AGAIN) => return Some(changed),
                _ => return None,
            };
            let is_touched_file = event.events() == ReadFlags::ATTRIB;
            if event.events().contains(ReadFlags::IGNORED) {
                self.watched.remove(&event.wd());
            } else if let (Some(folder), Some(name), false) =
                (self.watched.get(&event.wd()), event.file_name(), is_touched_file)
            {
                changed.insert(folder.join(OsStr::from_bytes(name.to_bytes())));
            }
        }
    }

    /// Replaces what is known of a path and of all below it. A folder that has moved keeps its watch, under its new path.
    fn walk(&mut self, start: &Path) -> io::Result<()> {
        for known in [&mut self.secrets, &mut self.protected, &mut self.sockets, &mut self.locked] {
            let gone = known.range(start.to_owned()..).take_while(|path| path.starts_with(start));
            for path in gone.cloned().collect::<Vec<_>>() {
                known.remove(&path);
            }
        }
        let mut pending = Vec::new();
        if let Ok(found) = start.symlink_metadata() {
            self.note(start.to_owned(), found.file_type(), &mut pending);
        }
        let mut folders = 0;
        while let Some(folder) = pending.pop() {
            folders += 1;
            if folders > MAX_FOLDERS {
                let root = self.root.display();
                let limit =
                    format!("The sandbox takes {MAX_FOLDERS} folders, and {root} has more. Open a narrower one.");
                return Err(io::Error::other(limit));
            }
            self.watch(&folder);
            // A command could lock a folder, open it again in its next run and read what was not found meanwhile.
            if rustix::fs::access(&folder, Access::READ_OK | Access::EXEC_OK) == Err(Errno::ACCESS) {
                self.locked.insert(folder);
                continue;
            }
            for entry in entries(&folder) {
                if let Ok(kind) = entry.file_type() {
                    self.note(entry.path(), kind, &mut pending);
                }
            }
        }
        Ok(())
    }

    fn note(&mut self, path: PathBuf, kind: FileType, pending: &mut Vec<PathBuf>) {
        if self.skipped.contains(&path) {
            return;
        }
        let name = Path::new(path.file_name().unwrap_or_default());
        let is_protected = |path: &Path| workspace::is_protected(Path::new("/"), path);
        if name.as_os_str().as_bytes().starts_with(b".") && is_protected(name) && path != self.root {
            let above = path.parent().and_then(|folder| folder.strip_prefix(&self.root).ok());
            if !above.is_some_and(is_protected) {
                self.protected.insert(path.clone());
            }
        }
        if kind.is_dir() {
            if name != ".git" {
                pending.push(path);
            }
        } else if kind.is_socket() {
            self.sockets.insert(path);
        } else if workspace::is_secret(&path) {
            self.secrets.insert(path);
        }
    }

    fn watch(&mut self, folder: &Path) {
        let Some(events) = &self.events else { return };
        let changes = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ATTRIB;
        match inotify::add_watch(events, folder, changes | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW) {
            Ok(watch) => drop(self.watched.insert(watch, folder.into())),
            // Its parent's watch tells when that changes.
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => {}
            Err(_) => self.events = None,
        }
    }
}
