//! Tiller's own package caches, each a writable layer over what the user has already downloaded.
//!
//! A workspace has its own, so one project cannot poison another's. An overlay cannot be mounted twice, so sessions that
//! run at once take a numbered set each.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use process::Environment;

use super::home::Home;
use super::mounts::{Mount, Mounts};
use super::namespaces::{Namespaces, Overlay};
use super::{entries, resolved, scratch};

const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 3600);

/// Each one's name below `~/.cache`, and its place as [`Home::expand`] reads it.
const DOWNLOADS: &[(&str, &str)] = &[
    ("bun", "~/.bun/install/cache"),
    ("cargo-git", "$CARGO_HOME/git"),
    ("cargo-registry", "$CARGO_HOME/registry"),
    ("deno", "$XDG_CACHE_HOME/deno"),
    ("go-modules", "$GOMODCACHE"),
    ("go-sums", "$GOPATH/pkg/sumdb"),
    ("maven", "~/.m2/repository"),
    ("ms-playwright", "$XDG_CACHE_HOME/ms-playwright"),
    ("node", "$XDG_CACHE_HOME/node"),
    ("node-gyp", "$XDG_CACHE_HOME/node-gyp"),
    ("npm", "$npm_config_cache/_cacache"),
    ("nuget", "~/.nuget/packages"),
    ("pip", "$PIP_CACHE_DIR"),
    ("pnpm-store", "~/.local/share/pnpm/store"),
    ("pypoetry", "$XDG_CACHE_HOME/pypoetry"),
    ("uv", "$UV_CACHE_DIR"),
    ("yarn", "$XDG_CACHE_HOME/yarn"),
    ("yarn-berry", "~/.yarn/berry"),
];
/// These start empty, since the user's hold traces of other projects.
const WORKINGS: &[(&str, &str)] = &[
    ("go-build", "$GOCACHE"),
    ("gradle", "$GRADLE_USER_HOME"),
    ("npm-logs", "$npm_config_cache/_logs"),
    ("npx", "$npm_config_cache/_npx"),
];

pub(super) struct Caches {
    folder: PathBuf,
    each: Vec<Cache>,
    _lock: File,
}

struct Cache {
    name: &'static str,
    place: PathBuf,
    has_downloads: bool,
    is_layered: bool,
}

impl Caches {
    pub(super) fn claim(parent: &Path, root: &Path, home: &Home, env: &Environment) -> io::Result<Self> {
        let turn = scratch::take_turn(parent)?;
        let workspace = blake3::hash(root.as_os_str().as_bytes()).to_hex();
        let mut number = 0;
        let (folder, lock) = loop {
            let folder = parent.canonicalize()?.join(format!("{}-{number}", &workspace[..16]));
            scratch::create_private(&folder)?;
            match scratch::claim(&folder) {
                Some(lock) => break (folder, lock),
                None if number < 1000 => number += 1,
                None => return Err(io::ErrorKind::ResourceBusy.into()),
            }
        };
        lock.set_modified(SystemTime::now())?;
        let unused_for = |folder: &Path| folder.metadata().ok()?.modified().ok()?.elapsed().ok();
        scratch::sweep(parent, turn, |folder| unused_for(folder) > Some(KEPT_UNUSED));

        let mut caches = Self { folder, each: Vec::new(), _lock: lock };
        for entry @ (name, place) in DOWNLOADS.iter().chain(WORKINGS) {
            let own = caches.own().join(name);
            // An earlier command may have put anything there.
            if own.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                fs::remove_file(&own)?;
            }
            scratch::create_private(&own)?;
            let place = home.expand(place, env);
            let has_downloads = DOWNLOADS.contains(entry) && place.is_dir();
            caches.each.push(Cache { name, place, has_downloads, is_layered: false });
        }
        Ok(caches)
    }

    /// What commands know as `~/.cache`.
    fn own(&self) -> PathBuf {
        self.folder.join("cache")
    }

    pub(super) async fn layer(&mut self, namespaces: &Arc<Namespaces>, env: &Environment) -> io::Result<()> {
        let mut overlays = Vec::new();
        for cache in self.each.iter().filter(|cache| cache.has_downloads) {
            // Without the user's cache, downloads went to the folder that is now the upper layer.
            let (own, work) = (self.own().join(cache.name), self.folder.join("work").join(cache.name));
            scratch::create_private(&work)?;
            let mut options = b"userxattr".to_vec();
            for (option, folder) in
                [(",lowerdir=", &resolved(&cache.place)), (",upperdir=", &own), (",workdir=", &work)]
            {
                options.extend(option.bytes());
                for &byte in folder.as_os_str().as_bytes() {
                    options.extend(b",:\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
                }
            }
            overlays
                .push(Overlay { place: CString::new(own.as_os_str().as_bytes())?, options: CString::new(options)? });
        }
        if !overlays.is_empty() {
            let table = namespaces.mount(overlays, env).await?;
            let set = self.folder.file_name().unwrap_or_default().display();
            for cache in &mut self.each {
                cache.is_layered = table.contains(&format!("/{set}/cache/{} overlay ", cache.name));
            }
        }
        Ok(())
    }

    pub(super) fn mount(&self, mounts: &mut Mounts, home: &Home, network: bool) -> io::Result<()> {
        let inside = home.path.join(".cache");
        mounts.set(&inside, Mount::Own(self.own()));
        for cache in &self.each {
            let (own, place) = (self.own().join(cache.name), &cache.place);
            if place.starts_with(&inside) || (mounts.is_writable(place) && !place.is_dir()) {
                continue;
            }
            if cache.is_layered {
                // By its real path, which build tools record.
                mounts.set(if mounts.shows(place) { resolved(place) } else { place.clone() }, Mount::Own(own));
            } else if cache.has_downloads && !network && entries(&own).next().is_none() {
                // The system has no overlays, so it is one cache or the other.
                home.unlink(place);
                mounts.show(place);
            } else if !mounts.shows(place) {
                home.link(mounts, place, &inside.join(cache.name))?;
            } else if place.is_dir() && !own.is_symlink() {
                mounts.set(resolved(place), Mount::Own(own));
            }
        }
        Ok(())
    }
}
