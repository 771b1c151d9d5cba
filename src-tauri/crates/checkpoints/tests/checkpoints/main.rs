//! Checkpoints against real folders, repositories and stores. A closure plays each command.

mod crashes;
mod limits;
mod properties;
#[cfg(unix)]
mod repositories;
mod rewinds;
mod sharing;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::slice::from_ref;
use std::sync::atomic::{AtomicU32, Ordering};

use process::Environment;
use protocol::{Checkpoint, ErrorCode, RestorePreview};
use tempfile::TempDir;
use tiller_checkpoints::{Bracket, Checkpoints, Restore, Subject};

const CAP: u64 = 1 << 30;
const SESSION: &str = "session";

struct Site {
    folder: TempDir,
    root: PathBuf,
    home: PathBuf,
    env: Environment,
    checkpoints: Checkpoints,
    /// The main session's checkpoints.
    ids: RefCell<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Node {
    File(Vec<u8>, fs::Permissions),
    Folder(fs::Permissions),
    Link(PathBuf),
}

type Tree = BTreeMap<PathBuf, Node>;

impl Site {
    fn new(files: &[(&str, &str)]) -> Self {
        Self::capped(files, CAP)
    }

    fn capped(files: &[(&str, &str)], cap: u64) -> Self {
        let folder = TempDir::new().unwrap();
        let [root, home] = ["workspace", "home"].map(|name| dunce::canonicalize(folder.path()).unwrap().join(name));
        fs::create_dir(&root).unwrap();
        let env = Environment::inherited().with("GIT_CONFIG_GLOBAL", home.join("none"));
        let checkpoints = Checkpoints::new(home.clone(), cap);
        let site = Self { folder, root, home, env, checkpoints, ids: RefCell::default() };
        files.iter().for_each(|(name, text)| site.put(name, text));
        site
    }

    /// Adds enough files that the tree is watched, and leaves to git what git holds.
    fn enlarged(self) -> Self {
        (0..1_010).for_each(|n| self.put(&format!("bulk/{}/{n}", n % 3), format!("{n}\n")));
        self
    }

    fn other_process(&self) -> Checkpoints {
        Checkpoints::new(self.home.clone(), CAP)
    }

    fn at(&self, name: &str) -> PathBuf {
        self.root.join(name).components().collect()
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), content).unwrap();
    }

    fn get(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.at(name)).or_else(|_| fs::remove_dir_all(self.at(name))).unwrap();
    }

    fn tree(&self) -> Tree {
        tree(&self.root)
    }

    fn open(&self, checkpoints: &Checkpoints, session: &str, subject: Subject) -> (String, Bracket) {
        let id = new_id();
        let bracket = checkpoints.open(session, &id, from_ref(&self.root), subject, &self.env, &|| false);
        (id, bracket.unwrap())
    }

    fn call(&self, subject: Subject, work: impl FnOnce()) -> Option<Checkpoint> {
        let (_, bracket) = self.open(&self.checkpoints, SESSION, subject);
        work();
        bracket.close().unwrap().inspect(|checkpoint| self.ids.borrow_mut().push(checkpoint.id.clone()))
    }

    fn command(&self, work: impl FnOnce()) -> Option<Checkpoint> {
        self.call(Subject::Command("make"), work)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Option<Checkpoint> {
        self.call(Subject::Files(&[self.at(name)]), || self.put(name, content))
    }

    fn covers(&self, name: &str) -> bool {
        self.checkpoints.covers(from_ref(&self.root), &self.at(name), &self.env)
    }

    fn plan(&self, ids: &[String], leave_out: &[&str]) -> Restore {
        let leave_out: Vec<_> = leave_out.iter().map(|&name| name.into()).collect();
        self.checkpoints.plan(&self.root, ids, &leave_out, &self.env).unwrap()
    }

    fn plan_all(&self) -> Restore {
        self.plan(&self.ids.borrow(), &[])
    }

    fn preview(&self) -> RestorePreview {
        self.plan_all().preview()
    }

    fn apply(&self, restore: Restore, force: bool) {
        let id = new_id();
        let restored = restore.apply(SESSION, &id, "", force).unwrap();
        self.ids.borrow_mut().extend(restored.checkpoint.is_some().then_some(id));
        restored.finish().unwrap();
    }

    fn rewind(&self) {
        self.apply(self.plan_all(), false);
    }

    fn undo(&self) {
        let last = self.ids.borrow().last().cloned();
        self.apply(self.plan(last.as_slice(), &[]), false);
    }

    /// Why rewinding everything is refused.
    fn refusal(&self, force: bool) -> String {
        let before = self.tree();
        let error = self.plan_all().apply(SESSION, &new_id(), "", force).err().expect("it should be refused");
        assert_eq!((error.code, self.tree()), (ErrorCode::RewindRefused, before));
        error.message
    }

    fn stored_bytes(&self) -> Vec<u8> {
        let files = tree(&self.home).into_values();
        files.flat_map(|node| if let Node::File(bytes, _) = node { bytes } else { Vec::new() }).collect()
    }

    #[cfg(unix)]
    fn sh(&self, script: &str) {
        let git =
            "git() { command git -c user.name=A -c user.email=a@example.com -c protocol.file.allow=always \"$@\"; }";
        let launch = process::Launch::shell(&format!("set -e; {git}; {script}"), &self.root, &self.env);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let ran = runtime.block_on(launch.capture(1 << 20)).unwrap();
        assert_eq!(ran.exit, protocol::Exit::Code { code: 0 }, "{script}: {}", String::from_utf8_lossy(&ran.stderr));
    }
}

fn new_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("call-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// Everything below the folder but `.git`.
fn tree(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git") {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let node = if metadata.is_dir() {
                folders.push(path.clone());
                Node::Folder(metadata.permissions())
            } else if metadata.is_symlink() {
                Node::Link(path.read_link().unwrap())
            } else {
                Node::File(fs::read(&path).unwrap_or_default(), metadata.permissions())
            };
            tree.insert(path.strip_prefix(root).unwrap().into(), node);
        }
    }
    tree
}

#[track_caller]
fn assert_tree(site: &Site, expected: &Tree) {
    let actual = site.tree();
    let differing: Vec<_> =
        actual.keys().chain(expected.keys()).filter(|&at| actual.get(at) != expected.get(at)).collect();
    assert!(differing.is_empty(), "these differ: {differing:?}");
}

fn paths(checkpoint: Option<Checkpoint>) -> Vec<String> {
    checkpoint.into_iter().flat_map(|checkpoint| checkpoint.files).map(|file| file.path).collect()
}

/// Bytes that do not compress.
fn noise(seed: u8, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(&[seed]).finalize_xof().fill(&mut bytes);
    bytes
}
