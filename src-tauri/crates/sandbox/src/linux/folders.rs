//! The workspace as a command sees it: writable, less its protected paths, and without its secret files.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::home::Home;
use super::index::Index;
use super::mounts::{Mount, Mounts};
use super::repository::{Checkout, controls};
use super::{credentials, entries, resolved};
use crate::Grant;

/// A package manager leaves one of these in `node_modules`.
const INSTALL_RECORDS: &[&str] = &[".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];
/// What a workspace at `/` leaves to the system.
const NEVER_GRANTED: &[&str] = &[
    "bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "libx32", "proc", "run", "sbin", "sys", "tmp", "usr", "var",
];

/// Each folder that the session has been granted.
#[derive(Default)]
pub(super) struct Folders {
    /// Found once, so that a command cannot point `.git` at another project for the next one to see.
    checkouts: BTreeMap<PathBuf, Option<Checkout>>,
    indexes: BTreeMap<PathBuf, Index>,
    /// Sockets that were there before any command, and so belong to the user's programs.
    users_sockets: BTreeSet<PathBuf>,
    /// Files that stay hidden even when moved among installed packages.
    once_hidden: BTreeSet<(u64, i64, i64)>,
}

/// Which of them one command gets.
#[derive(Clone)]
pub(super) struct Scope {
    pub granted: Vec<PathBuf>,
    pub user_home: PathBuf,
    pub tiller_home: PathBuf,
}

/// A link that has been pointed elsewhere counts as new.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Protected {
    pub path: PathBuf,
    target: Option<PathBuf>,
}

/// The folder itself, or for the home folder and `/`, which are never given whole, their ordinary entries.
pub(super) fn parts(folder: &Path, home: &Path) -> Vec<PathBuf> {
    let is_top = folder.parent().is_none();
    if !is_top && !home.starts_with(folder) {
        return vec![folder.to_owned()];
    }
    let is_ordinary = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let is_the_systems = is_top && NEVER_GRANTED.iter().any(|other| name == *other);
        let is_plain = entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_file());
        is_plain && !is_the_systems && !name.as_encoded_bytes().starts_with(b".") && name != "snap"
    };
    let inside = |folder: &Path| entries(folder).filter(is_ordinary).map(|entry| entry.path()).collect::<Vec<_>>();
    if folder == home {
        inside(home)
    } else if is_top {
        inside(folder).iter().flat_map(|part| parts(part, home)).collect()
    } else {
        // The stand-in goes over the home folder, and its entries over that.
        [vec![folder.to_owned()], inside(home)].concat()
    }
}

impl Folders {
    /// Brings up to date what is known of the scope's folders.
    pub(super) fn follow(&mut self, scope: &Scope) -> io::Result<()> {
        for folder in &scope.granted {
            let around = || Checkout::around(folder, &scope.user_home);
            let known = self.checkouts.entry(folder.clone()).or_insert_with(around);
            // A repository that is made or replaced within the folder shows nothing new.
            if known.as_ref().is_none_or(|checkout| checkout.git_folder.starts_with(folder)) {
                *known = around().filter(|checkout| checkout.top == *folder && checkout.git_folder.starts_with(folder));
            }
        }
        for tree in self.trees(scope) {
            let is_new = !self.indexes.contains_key(&tree);
            let skipped = vec![scope.user_home.clone(), scope.tiller_home.clone()];
            let index = self.indexes.entry(tree.clone()).or_insert_with(|| Index::new(tree, skipped));
            let refreshed = index.refresh();
            if is_new {
                self.users_sockets.extend(index.sockets.iter().cloned());
            }
            refreshed?;
        }
        Ok(())
    }

    pub(super) fn checkouts(&self, scope: &Scope) -> impl Iterator<Item = &Checkout> {
        scope.granted.iter().filter_map(|folder| self.checkouts.get(folder)?.as_ref())
    }

    /// All that is shown for the workspace's sake. Without the rest of a checkout, git would take it for deleted.
    fn trees(&self, scope: &Scope) -> BTreeSet<PathBuf> {
        let top = |folder| self.checkouts.get(folder).and_then(Option::as_ref).map_or(folder, |checkout| &checkout.top);
        scope.granted.iter().flat_map(|folder| parts(top(folder), &scope.user_home)).collect()
    }

    fn found(&self, scope: &Scope, kind: impl Fn(&Index) -> &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        self.trees(scope).iter().filter_map(|tree| self.indexes.get(tree)).flat_map(kind).cloned().collect()
    }

    fn git_folders(&self, scope: &Scope) -> BTreeSet<PathBuf> {
        let within = self.found(scope, |index| &index.protected).into_iter();
        let within =
            within.filter(|path| path.ends_with(".git") && path.symlink_metadata().is_ok_and(|it| it.is_dir()));
        within.chain(self.checkouts(scope).map(|checkout| checkout.git_folder.clone())).collect()
    }

    pub(super) fn protected(&self, scope: &Scope, git: bool) -> BTreeSet<Protected> {
        let mut paths = self.found(scope, |index| &index.protected);
        paths.retain(|path| !is_installed(path) && scope.granted.iter().any(|folder| path.starts_with(folder)));
        if git {
            paths.extend(self.git_folders(scope).iter().flat_map(|folder| controls(folder)));
        }
        paths.into_iter().map(|path| Protected { target: fs::read_link(&path).ok(), path }).collect()
    }

    pub(super) fn mount(&mut self, mounts: &mut Mounts, scope: &Scope, grant: &Grant, home: &Home) -> io::Result<()> {
        let granted: Vec<_> = scope.granted.iter().flat_map(|folder| parts(folder, &home.path)).collect();
        for folder in &granted {
            mounts.set(folder, if grant.read_only { Mount::ReadOnly } else { Mount::Writable });
        }
        self.checkouts(scope).for_each(|checkout| mounts.show(&checkout.top));
        mounts.pin(&home.path);
        mounts.conceal(&scope.tiller_home);
        mounts.pin(&scope.tiller_home);

        for path in self.found(scope, |index| &index.protected).iter().filter(|path| !is_installed(path)) {
            mounts.freeze(path);
        }
        for folder in self.git_folders(scope) {
            let is_ours = mounts.is_writable(folder.parent().unwrap_or(&folder))
                || self.checkouts(scope).any(|checkout| checkout.git_folder == folder);
            if grant.git && !grant.read_only && is_ours {
                mounts.set(&folder, Mount::Writable);
                for control in controls(&folder) {
                    mounts.freeze(&control);
                    mounts.pin(&control);
                }
            } else if is_ours {
                mounts.show(&folder);
                mounts.freeze(&folder);
            }
            // A link there would lead wherever a command had chosen.
            if let Some(config) = Some(folder.join("config")).filter(|config| !config.is_symlink()) {
                home.mount_scrubbed(mounts, &config)?;
            }
        }
        self.hide_secrets(mounts, scope, grant);
        if grant.hidden.is_some() || grant.frozen.is_some() {
            apply_rules(mounts, granted, grant);
        }
        Ok(())
    }

    fn hide_secrets(&mut self, mounts: &mut Mounts, scope: &Scope, grant: &Grant) {
        let shown: Vec<_> = grant.shown.iter().map(|path| resolved(path)).collect();
        for path in self.found(scope, |index| &index.secrets) {
            let Ok(file) = path.metadata() else { continue };
            let identity = (file.ino(), file.mtime(), file.mtime_nsec());
            if (is_installed(&path) && !self.once_hidden.contains(&identity)) || !credentials::is_secret_file(&path) {
                continue;
            }
            self.once_hidden.insert(identity);
            if !shown.is_empty() && shown.contains(&resolved(&path)) {
                mounts.freeze(&path);
                continue;
            }
            mounts.conceal(&path);
            // Such as `.aws/credentials`, which is secret by its folder's name.
            if !workspace::is_secret(Path::new(path.file_name().unwrap_or_default())) {
                mounts.pin(&path);
            }
        }
        let sockets = self.found(scope, |index| &index.sockets);
        sockets.intersection(&self.users_sockets).for_each(|socket| mounts.conceal(socket));
        self.found(scope, |index| &index.locked).iter().for_each(|folder| mounts.deny(folder));
    }
}

/// Whether the path came with a published package. A mount there would keep the package from being removed.
fn is_installed(path: &Path) -> bool {
    path.ancestors().any(|folder| {
        let has_record = || INSTALL_RECORDS.iter().any(|record| folder.join(record).exists());
        let is_in_environment = || folder.ancestors().nth(3).is_some_and(|top| top.join("pyvenv.cfg").exists());
        (folder.ends_with("node_modules") && has_record()) || (folder.ends_with("site-packages") && is_in_environment())
    })
}

/// Rules can change between commands and can match any name, so they are put to every path.
fn apply_rules(mounts: &mut Mounts, folders: Vec<PathBuf>, grant: &Grant) {
    let mut pending: Vec<_> = folders.into_iter().map(|path| (path.is_dir(), path)).collect();
    while let Some((is_folder, path)) = pending.pop() {
        // A rule that matches any name at any depth below a folder, as `gen/**` does, takes the folder whole.
        let takes = |rule: &(dyn Fn(&Path) -> bool + Sync)| {
            rule(&path) || (is_folder && rule(&path.join("\u{1}")) && rule(&path.join("\u{1}/\u{1}")))
        };
        if grant.hidden.is_some_and(takes) {
            mounts.deny(&path);
            mounts.pin(&path);
            continue;
        }
        if grant.frozen.is_some_and(takes) && mounts.is_writable(&path) {
            mounts.freeze(&path);
            mounts.freeze_below(&path);
            mounts.pin(&path);
        }
        if is_folder && mounts.shows(&path) && !path.ends_with(".git") {
            pending
                .extend(entries(&path).map(|entry| (entry.file_type().is_ok_and(|kind| kind.is_dir()), entry.path())));
        }
    }
}
