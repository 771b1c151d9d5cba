//! What git would ignore under a folder, inside a repository or not.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use ignore::WalkBuilder;

use crate::{is_within, text};

/// Past this, about 150,000 files, tracked files that match an ignore rule are not looked for.
const MAX_INDEX: u64 = 16_000_000;

pub(crate) struct Ignores {
    /// The highest folder whose rules count.
    top: PathBuf,
    git_folder: Option<PathBuf>,
}

impl Ignores {
    /// `None` when `folder` is itself ignored: whoever names such a folder wants what is in it.
    pub(crate) fn under(root: &Path, folder: &Path) -> Option<Self> {
        if folder.ancestors().any(has_endless_rules) {
            return None;
        }
        let base = if is_within(root, folder) { root } else { folder };
        let repository =
            folder.ancestors().find_map(|top| Some(Self { top: top.into(), git_folder: Some(git_folder(top)?) }));
        // A repository that ignores the whole workspace, as one of dot-files in the home folder does, has no say.
        let repository = repository.filter(|repository| !repository.hides(base));
        let ignores = repository.unwrap_or(Self { top: base.into(), git_folder: None });
        (folder == base || !ignores.hides(folder)).then_some(ignores)
    }

    fn hides(&self, folder: &Path) -> bool {
        let Some(rest) = folder.strip_prefix(&self.top).ok().filter(|_| folder != self.top) else { return false };
        self.walker(&self.top).build_matchers().iter_mut().any(|rules| rules.matched(rest, true).is_ignore())
    }

    pub(crate) fn walker(&self, folder: &Path) -> WalkBuilder {
        let mut walker = WalkBuilder::new(folder);
        let in_repository = self.git_folder.is_some();
        walker.hidden(false).ignore(false).require_git(in_repository).parents(in_repository && folder != self.top);
        if let Some(config) = self.git_folder.as_deref().and_then(config) {
            walker.ignore_case_insensitive(config.get_bool("core.ignorecase").unwrap_or(false));
            if let Ok(excludes) = config.get_path("core.excludesfile") {
                add_rules(walker.git_global(false), &self.top, &self.top.join(excludes));
            }
        }
        if !in_repository {
            let above: Vec<_> = folder.ancestors().skip(1).take_while(|above| above.starts_with(&self.top)).collect();
            for above in above.into_iter().rev() {
                add_rules(&mut walker, above, &above.join(".gitignore"));
            }
        }
        walker.current_dir(&self.top);
        walker
    }

    /// The files under `folder` that git tracks, and so does not ignore whatever the rules say.
    /// Empty for the kinds of index that libgit2 cannot open.
    pub(crate) fn tracked(&self, folder: &Path) -> Vec<PathBuf> {
        let index = self.git_folder.as_ref().map(|git_folder| git_folder.join("index"));
        let index = index.filter(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_INDEX));
        let Some(index) = index.and_then(|path| git2::Index::open(&path).ok()) else { return Vec::new() };
        let names = index.iter().filter_map(|entry| String::from_utf8(entry.path).ok());
        let files = names.map(|name| self.top.join(name.replace('/', MAIN_SEPARATOR_STR)));
        files.filter(|file| folder == self.top || file.starts_with(folder)).collect()
    }
}

/// Whether the folder's `.gitignore` is, or links to, a pipe or a device. Reading it might never end.
pub(crate) fn has_endless_rules(folder: &Path) -> bool {
    folder.join(".gitignore").metadata().is_ok_and(|rules| !rules.is_file() && !rules.is_dir())
}

fn add_rules(walker: &mut WalkBuilder, relative_to: &Path, file: &Path) {
    if file.is_file() {
        // Like git, go on without the lines that make no sense.
        walker.current_dir(relative_to).add_ignore(file);
    }
}

fn git_folder(top: &Path) -> Option<PathBuf> {
    let entry = top.join(".git");
    if entry.metadata().ok()?.is_dir() { Some(entry) } else { pointed_at(&entry, "gitdir: ") }
}

fn config(git_folder: &Path) -> Option<git2::Config> {
    let shared = pointed_at(&git_folder.join("commondir"), "");
    let file = shared.as_deref().unwrap_or(git_folder).join("config");
    file.is_file().then(|| git2::Config::open(&file).ok())?
}

/// The folder named in one of the one-line files that tie a worktree or submodule to its repository.
fn pointed_at(file: &Path, label: &str) -> Option<PathBuf> {
    let folder = file.parent()?;
    let bytes = file.is_file().then(|| text::load(folder, file, 8_000).ok())???;
    Some(folder.join(str::from_utf8(&bytes).ok()?.strip_prefix(label)?.trim_end()))
}
