//! Visiting, in parallel, the files that `search`, `list` and `symbols` may look at.

use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, FileType},
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    sync::{Mutex, mpsc},
    thread,
};

use globset::{GlobBuilder, GlobMatcher};
use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::{
    Refusal,
    ignores::{Ignores, has_endless_rules},
    page::{clip, counted, shown},
    paths::{below, follow_folders},
};

#[derive(Debug)]
pub struct Found {
    pub text: String,
    /// How many there are, shown or not.
    pub count: u64,
    pub cut: bool,
}

pub struct Scope<'a> {
    pub root: &'a Path,
    /// A file or a folder, resolved.
    pub path: &'a Path,
    pub glob: Option<&'a str>,
    /// Files whose content must not be shown.
    pub withheld: &'a (dyn Fn(&Path) -> bool + Sync),
    pub budget: usize,
    pub stopped: &'a (dyn Fn() -> bool + Sync),
}

/// Why a visitor passed over a file that it should have looked into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Omission {
    Unreadable,
    TooLarge,
    Secret,
}

#[derive(Default)]
pub(crate) struct Omissions(BTreeSet<(Omission, PathBuf)>);

impl Omissions {
    pub(crate) fn notes(&self, root: &Path) -> Vec<String> {
        let reasons = [
            (Omission::Unreadable, "Could not read"),
            (Omission::TooLarge, "Too large to look into"),
            (Omission::Secret, "Skipped as secret"),
        ];
        let note = |(reason, words): (Omission, &str)| {
            let mut paths = self.0.iter().filter(|(other, _)| *other == reason).map(|(_, path)| path);
            let first = shown(root, paths.next()?);
            Some(match paths.count() as u64 {
                0 => format!("{words}: {}.", clip(&first, 80)),
                more => format!("{words}: {} and {}.", clip(&first, 80), counted(more, "other")),
            })
        };
        reasons.into_iter().filter_map(note).collect()
    }
}

impl Scope<'_> {
    pub(crate) fn glob(&self) -> Option<&str> {
        self.glob.filter(|glob| !glob.is_empty())
    }

    pub(crate) fn admit(&self, file: &Path) -> Result<(), Omission> {
        if (self.withheld)(file) { Err(Omission::Secret) } else { Ok(()) }
    }

    /// Calls a visitor, one of which is made for each thread, with every entry that the glob matches and git does
    /// not ignore. Links are entries like any other, and are not followed.
    pub(crate) fn walk<V>(&self, max_depth: Option<usize>, visitor: impl Fn() -> V) -> Result<Omissions, Refusal>
    where
        V: FnMut(&Path, FileType) -> Result<(), Omission> + Send,
    {
        let metadata = fs::metadata(self.path).map_err(|error| Refusal::unreadable(self.root, self.path, &error))?;
        let omissions = Mutex::new(Omissions::default());
        let record = |path: &Path, outcome: Result<(), Omission>| {
            if let Err(omission) = outcome {
                locked(&omissions).0.insert((omission, path.into()));
            }
        };
        if metadata.is_dir() {
            self.walk_folder(max_depth, &visitor, &record)?;
        } else {
            record(self.path, visitor()(self.path, metadata.file_type()));
        }
        if (self.stopped)() { Err(Refusal::stopped()) } else { Ok(std::mem::take(&mut locked(&omissions))) }
    }

    fn walk_folder<V>(
        &self,
        max_depth: Option<usize>,
        visitor: &impl Fn() -> V,
        record: &(impl Fn(&Path, Result<(), Omission>) + Sync),
    ) -> Result<(), Refusal>
    where
        V: FnMut(&Path, FileType) -> Result<(), Omission> + Send,
    {
        let glob = self.glob().map(Glob::new).transpose()?;
        let wanted = |path: &Path| glob.as_ref().is_none_or(|glob| glob.matches(self, path));
        let ignores = Ignores::under(self.root, self.path);
        let mut walker = match &ignores {
            Some(ignores) => ignores.walker(self.path),
            None => WalkBuilder::new(self.path).standard_filters(false).clone(),
        };
        let (avoid, avoided) = mpsc::channel();
        let reads_rules = ignores.is_some();
        walker.max_depth(max_depth).filter_entry(move |entry| {
            let endless =
                reads_rules && entry.file_type().is_some_and(|kind| kind.is_dir()) && has_endless_rules(entry.path());
            if endless {
                avoid.send(entry.path().to_owned()).ok();
            }
            !endless && entry.file_name() != ".git"
        });
        if max_depth == Some(1) {
            walker.threads(1);
        }
        // Hashes take a tenth of the memory that the paths would.
        let hasher = RandomState::new();
        let visited = Mutex::new(HashSet::new());
        let is_new = |path: &Path| {
            let hash = hasher.hash_one(path.as_os_str());
            locked(&visited).insert(hash)
        };
        let worker = || -> Box<dyn FnMut(Result<DirEntry, ignore::Error>) -> WalkState + Send> {
            let (mut visit, wanted, is_new) = (visitor(), &wanted, &is_new);
            Box::new(move |entry| {
                match entry {
                    Ok(entry) if entry.depth() > 0 && is_new(entry.path()) && wanted(entry.path()) => {
                        record(entry.path(), entry.file_type().map_or(Ok(()), |kind| visit(entry.path(), kind)));
                    }
                    Err(error) if error.is_io() => {
                        record(path_of(&error).unwrap_or(self.path), Err(Omission::Unreadable))
                    }
                    _ => {}
                }
                if (self.stopped)() { WalkState::Quit } else { WalkState::Continue }
            })
        };
        let tracked = thread::scope(|threads| {
            let tracked = threads.spawn(|| ignores.as_ref().map(|ignores| ignores.tracked(self.path)));
            walker.build_parallel().run(worker);
            tracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        avoided.try_iter().for_each(|folder| record(&folder, Err(Omission::Unreadable)));

        let mut visit = visitor();
        let deepest = max_depth.map(|depth| self.path.components().count() + depth);
        for file in tracked.iter().flatten() {
            let excess = deepest.map_or(0, |deepest| file.components().count().saturating_sub(deepest));
            let path = file.ancestors().nth(excess).unwrap_or(file);
            if is_new(path)
                && wanted(path)
                && !(self.stopped)()
                && let Ok(metadata) = fs::symlink_metadata(path)
                && follow_folders(self.root, path).is_ok_and(|real| real == path)
            {
                record(path, visit(path, metadata.file_type()));
            }
        }
        Ok(())
    }
}

/// A visitor that panics takes the whole walk with it, so a poisoned lock is never read as a result.
pub(crate) fn locked<T>(shared: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}

/// Without a `/` it matches a name at any depth; with one, a path from the scope or the workspace. `!` inverts it.
struct Glob {
    matcher: GlobMatcher,
    by_name: bool,
    inverted: bool,
}

impl Glob {
    fn new(given: &str) -> Result<Self, Refusal> {
        let pattern = given.strip_prefix('!').unwrap_or(given);
        let by_name = !pattern.contains('/');
        let pattern = pattern.trim_start_matches("./");
        let pattern = if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.into() };
        let glob = GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(cfg!(windows)).build();
        let glob =
            glob.map_err(|error| Refusal(format!("Invalid glob: {}. Example: src/**/*.{{ts,tsx}}", error.kind())))?;
        Ok(Self { matcher: glob.compile_matcher(), by_name, inverted: given.starts_with('!') })
    }

    fn matches(&self, scope: &Scope, path: &Path) -> bool {
        let from = |folder| below(folder, path).is_some_and(|rest| self.matcher.is_match(rest));
        let matched = if self.by_name {
            path.file_name().is_some_and(|name| self.matcher.is_match(name))
        } else {
            from(scope.path) || scope.path != scope.root && from(scope.root) || self.matcher.is_match(path)
        };
        matched != self.inverted
    }
}
