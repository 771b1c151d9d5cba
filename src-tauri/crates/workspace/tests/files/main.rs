//! The file tools, on real folders.

mod edit;
mod look;
mod patch;
mod paths;
mod properties;
mod read;
mod syntax;
mod write;

use std::{
    fs,
    path::{Path, PathBuf},
};

use tiller_workspace::{Applied, Change, Edit, Patch, Reading, Refusal, Scope, Seen, resolve};

const BUDGET: usize = 40_000;

/// A scratch workspace, and what a model has seen of it.
struct Folder {
    root: PathBuf,
    seen: Seen,
    _scratch: tempfile::TempDir,
}

impl Folder {
    fn with<Bytes: AsRef<[u8]>>(files: &[(&str, Bytes)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = resolve(scratch.path(), "workspace").unwrap();
        fs::create_dir(&root).unwrap();
        let folder = Self { root, seen: Seen::default(), _scratch: scratch };
        for (name, bytes) in files {
            folder.put(name, bytes);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        resolve(&self.root, name).unwrap()
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// Everything at the top, temporary files included.
    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.root).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(name)).unwrap();
    }

    fn read_part(&mut self, name: &str, offset: u64, limit: u64) -> Result<String, Refusal> {
        let reading = tiller_workspace::read(&self.root, &self.path(name), Some(offset), Some(limit), BUDGET)?;
        let Reading::Text { text, sighting, .. } = reading else { panic!("{name} is an image") };
        sighting.iter().for_each(|sighting| self.seen.add(sighting));
        Ok(text)
    }

    fn read(&mut self, name: &str) -> Result<String, Refusal> {
        self.read_part(name, 1, 2_000)
    }

    fn apply(&mut self, change: Result<Change, Refusal>) -> Result<Applied, Refusal> {
        let applied = change?.apply()?;
        applied.sightings.iter().for_each(|sighting| self.seen.add(sighting));
        Ok(applied)
    }

    fn edits(&mut self, name: &str, edits: &[Edit]) -> Result<Applied, Refusal> {
        self.apply(Change::edit(&self.root, &self.path(name), edits, &self.seen))
    }

    fn edit(&mut self, name: &str, old: &str, new: &str) -> Result<Applied, Refusal> {
        self.edits(name, &[once(old, new)])
    }

    fn write(&mut self, name: &str, content: &str) -> Result<Applied, Refusal> {
        self.apply(Change::write(&self.root, &self.path(name), content, &self.seen))
    }

    fn patch(&mut self, sections: &str) -> Result<Applied, Refusal> {
        self.apply(Change::patch(&self.root, &Patch::parse(&enveloped(sections))?, &self.seen))
    }

    fn scope<'a>(&'a self, path: &'a Path, glob: Option<&'a str>) -> Scope<'a> {
        Scope {
            root: &self.root,
            path,
            glob,
            withheld: &tiller_workspace::is_secret,
            budget: BUDGET,
            stopped: &|| false,
        }
    }
}

fn once(old: &str, new: &str) -> Edit {
    Edit { old: old.into(), new: new.into(), all: false }
}

fn enveloped(sections: &str) -> String {
    format!("*** Begin Patch\n{sections}\n*** End Patch\n")
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Refusal>, words: &str) {
    let refusal = outcome.unwrap_err().0;
    assert!(refusal.contains(words), "{words:?} is not in {refusal:?}");
}
