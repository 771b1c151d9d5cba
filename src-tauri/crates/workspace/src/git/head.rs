//! What can be told of a repository from its files alone: where it is, its branch and its size.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub struct Checkout {
    /// The folder that holds `.git`.
    pub top: PathBuf,
    git_folder: PathBuf,
}

impl Checkout {
    pub fn around(folder: &Path) -> Option<Self> {
        dunce::canonicalize(folder).ok()?.ancestors().find_map(|top| {
            let marker = top.join(".git");
            // In a linked worktree or a submodule, `.git` is a file that names the folder.
            let git_folder = match first_line(&marker) {
                Some(line) => top.join(line.strip_prefix("gitdir:")?.trim()),
                None => marker,
            };
            git_folder.join("HEAD").is_file().then(|| Self { top: top.to_owned(), git_folder })
        })
    }

    pub(super) fn branch(&self) -> Option<String> {
        let head = first_line(&self.git_folder.join("HEAD"))?;
        match head.strip_prefix("ref: refs/heads/") {
            // What a reftable repository keeps there for older tools.
            Some(".invalid") => None,
            Some(name) => Some(process::plain(name).into_owned()),
            None => head.get(..7).filter(|_| head.bytes().all(|byte| byte.is_ascii_hexdigit())).map(str::to_owned),
        }
    }

    /// The commit that the branch is at, if a file of its own says so.
    pub(super) fn loose_commit(&self) -> Option<String> {
        let head = first_line(&self.git_folder.join("HEAD"))?;
        let commit = match head.strip_prefix("ref: ") {
            Some(name) => first_line(&self.shared_folder().join(name))?,
            None => head,
        };
        Some(commit).filter(|commit| commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    /// Where HEAD and a branch without a file of its own are written down.
    pub fn reference_files(&self) -> [PathBuf; 4] {
        let (own, shared, tables) = (&self.git_folder, self.shared_folder(), "reftable/tables.list");
        [own.join("HEAD"), own.join(tables), shared.join(tables), shared.join("packed-refs")]
    }

    pub fn exclude_file(&self) -> PathBuf {
        self.shared_folder().join("info/exclude")
    }

    pub fn index_file(&self) -> PathBuf {
        self.git_folder.join("index")
    }

    /// What a linked worktree has in common with its repository.
    fn shared_folder(&self) -> PathBuf {
        self.git_folder.join(first_line(&self.git_folder.join("commondir")).unwrap_or_default())
    }

    pub(super) fn index_bytes(&self) -> u64 {
        self.index_file().metadata().map_or(0, |index| index.len())
    }
}

fn first_line(path: &Path) -> Option<String> {
    let mut text = String::new();
    // Opening a pipe would block.
    path.is_file().then(|| File::open(path).ok())??.take(4096).read_to_string(&mut text).ok()?;
    text.lines().next().map(|line| line.trim_end().to_owned())
}
