//! The sandbox on Linux: what a session's commands share, and how one of them starts.

mod bwrap;
mod caches;
mod credentials;
mod folders;
mod home;
mod index;
mod mounts;
mod namespaces;
mod overlook;
mod repository;
mod scratch;
mod sockets;
mod toolchains;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use process::{Environment, Launch};
use tokio::task::spawn_blocking;

pub use self::bwrap::check;
use self::caches::Caches;
use self::folders::{Folders, Protected, Scope};
use self::home::Home;
use self::mounts::Mounts;
use self::namespaces::Namespaces;
use self::overlook::Overlooked;
use self::scratch::Scratch;
use self::toolchains::Toolchains;
use crate::Grant;

/// One session's sandbox. It costs nothing until its first command.
pub struct Sandbox {
    root: PathBuf,
    tiller_home: PathBuf,
    /// As the first command's environment gives it.
    user_home: OnceLock<PathBuf>,
    folders: Arc<Mutex<Folders>>,
    shared: tokio::sync::Mutex<Option<Shared>>,
}

/// What lasts from the first command until the sandbox is closed.
struct Shared {
    bwrap: PathBuf,
    namespaces: Arc<Namespaces>,
    home: Home,
    toolchains: Toolchains,
    overlooked: Overlooked,
    caches: Caches,
    scratch: Scratch,
}

/// The protected paths that a workspace had before a command.
pub struct ProtectedPaths {
    folders: Arc<Mutex<Folders>>,
    root: PathBuf,
    scope: Scope,
    git: bool,
    before: BTreeSet<Protected>,
}

impl Sandbox {
    pub fn new(root: PathBuf, home: PathBuf) -> Self {
        let (user_home, folders, shared) = Default::default();
        Self { root, tiller_home: home, user_home, folders, shared }
    }

    /// The command, ready to start in the workspace's root. Start it at once: it hides the files that are there now.
    pub async fn shell(&self, command: &str, env: &Environment, grant: &Grant<'_>) -> io::Result<Launch> {
        let root = self.root.canonicalize().map_err(|error| {
            io::Error::new(error.kind(), format!("The folder {} cannot be opened: {error}.", self.root.display()))
        })?;
        let scope = self.scope(grant, self.user_home.get_or_init(|| home::locate(env)).clone());
        let mut shared = self.shared.lock().await;
        let shared = match &mut *shared {
            Some(shared) => shared,
            unopened => unopened.insert(Shared::open(&root, &scope, env).await?),
        };
        let (folders, followed) = (self.folders.clone(), scope.clone());
        spawn_blocking(move || lock(&folders).follow(&followed)).await??;

        let mut mounts = Mounts::system(&shared.scratch.temporary(), grant.network);
        shared.home.mount(&mut mounts, env);
        lock(&self.folders).mount(&mut mounts, &scope, grant, &shared.home)?;
        for checkout in lock(&self.folders).checkouts(&scope) {
            shared.overlooked.mount(&mut mounts, checkout, &shared.home)?;
        }
        shared.toolchains.mount(&mut mounts);
        let shown = grant.shown.iter().flat_map(|path| folders::parts(path, &shared.home.path));
        mounts.show_all(shown.collect(), &scope.tiller_home);
        shared.caches.mount(&mut mounts, &shared.home, grant.network)?;
        shared.home.mount_settings(&mut mounts, env)?;

        let inside = credentials::withheld_from(env, grant.network).with("TMPDIR", "/tmp");
        let inside = inside.with("HOME", &shared.home.path).with("XDG_CACHE_HOME", shared.home.path.join(".cache"));
        // npm cannot note in a read-only home that it has given its notice, and would repeat it.
        let inside = inside.with("npm_config_update_notifier", "false");
        let launch = bwrap::shell(&shared.bwrap, mounts.into_arguments()?, command, &root, inside);
        Ok(shared.namespaces.join(launch, grant.network))
    }

    /// Call it before a command, and [`ProtectedPaths::created`] after it. The first call walks the workspace.
    pub fn protected_paths(&self, grant: &Grant) -> ProtectedPaths {
        let user_home = self.user_home.get().cloned().unwrap_or_else(|| home::locate(&Environment::inherited()));
        let scope = self.scope(grant, user_home);
        let before = protected(&self.folders, &scope, grant.git);
        ProtectedPaths { folders: self.folders.clone(), root: resolved(&self.root), scope, git: grant.git, before }
    }

    /// Lets go of the loopback and removes the temporary folder. End the session's commands first.
    pub async fn close(&self) {
        let Some(shared) = self.shared.lock().await.take() else { return };
        let folders = std::mem::take(&mut *lock(&self.folders));
        // Closing a watch can take the kernel some tens of milliseconds, which nobody has to wait for.
        std::thread::spawn(move || drop(folders));
        let _ = spawn_blocking(move || drop(shared)).await;
    }

    fn scope(&self, grant: &Grant, user_home: PathBuf) -> Scope {
        let granted = std::iter::once(&self.root).chain(grant.folders).filter_map(|folder| folder.canonicalize().ok());
        let tiller_home = self.tiller_home.to_str().and_then(|path| workspace::resolve(&self.root, path).ok());
        let tiller_home = tiller_home.unwrap_or_else(|| resolved(&self.tiller_home));
        Scope { granted: granted.collect(), user_home, tiller_home }
    }
}

impl Shared {
    async fn open(root: &Path, scope: &Scope, env: &Environment) -> io::Result<Self> {
        let bwrap = bwrap::find(env, &scope.granted).map_err(io::Error::other)?;
        let (root, Scope { granted, user_home, tiller_home }, variables) =
            (root.to_owned(), scope.clone(), env.clone());
        let on_disk = spawn_blocking(move || {
            let scratch = Scratch::create(&tiller_home.join("sandbox/sessions"))?;
            let home = Home::new(user_home, &scratch)?;
            let caches = Caches::claim(&tiller_home.join("sandbox/caches"), &root, &home, &variables)?;
            io::Result::Ok((Toolchains::find(&home, &granted, &variables), scratch, home, caches))
        });
        let (namespaces, on_disk) = tokio::join!(Namespaces::create(&bwrap, env), on_disk);
        let (toolchains, scratch, home, mut caches) = on_disk?.map_err(|error| {
            let place = scope.tiller_home.display();
            io::Error::new(error.kind(), format!("The sandbox cannot keep its files in {place}: {error}."))
        })?;
        let namespaces = namespaces.map_err(io::Error::other)?;
        caches.layer(&namespaces, env).await?;
        Ok(Self { bwrap, namespaces, home, toolchains, overlooked: Overlooked::default(), caches, scratch })
    }
}

impl ProtectedPaths {
    /// The protected paths that have appeared since, as the user is shown them.
    pub fn created(&self) -> Vec<String> {
        let now = protected(&self.folders, &self.scope, self.git);
        let mut new: Vec<_> = now.difference(&self.before).map(|protected| &protected.path).collect();
        new.dedup_by(|inner, outer| inner.starts_with(outer));
        new.into_iter().map(|path| workspace::display(&self.root, path)).collect()
    }
}

fn protected(folders: &Mutex<Folders>, scope: &Scope, git: bool) -> BTreeSet<Protected> {
    let mut folders = lock(folders);
    // A workspace that cannot be followed starts no command either, and `shell` says why.
    let _ = folders.follow(scope);
    folders.protected(scope, git)
}

fn lock(folders: &Mutex<Folders>) -> MutexGuard<'_, Folders> {
    folders.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where the path leads, or the path itself if it leads nowhere.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// What a folder holds, or nothing if it cannot be read.
fn entries(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}
