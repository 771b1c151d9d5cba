//! Baselines as they are stored: a tree for each folder that commands run in, and an entry for each name in it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Packed, Record, Store, unpack};
use crate::fault::Result;
use crate::state::{State, Time, digest};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tree {
    /// Never used again once the tree is dropped.
    #[serde(skip)]
    pub id: i64,
    /// A scan has been through all of it, within the limits.
    pub complete: bool,
    /// It was found too large, and is not tried again before this.
    pub refused_until: Time,
    pub used_at: Time,
    /// The stamp of the git index that lists all its lent files; `None` if it lends none.
    pub index: Option<u64>,
    pub entries: u64,
    pub copied_bytes: u64,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub state: State,
    /// `None` if it was read so soon after a change that another could leave the stamp as it is.
    pub stamp: Option<u64>,
    pub inode: u64,
    /// An ignored folder that is looked into only for the files that git tracks.
    pub ignored: bool,
}

impl Store {
    pub(crate) fn tree(&self, root: &Path) -> Result<Option<Tree>> {
        Ok(self.trees("root = ?", [Packed(root.as_os_str())])?.pop().map(|(_, tree)| tree))
    }

    pub(crate) fn add_tree(&self, root: &Path) -> Result<Tree> {
        let values = (Packed(root.as_os_str()), Packed(Tree::default()));
        self.run("INSERT INTO trees (root, tree) VALUES (?, ?)", values)?;
        Ok(Tree { id: self.connection.last_insert_rowid(), ..Tree::default() })
    }

    pub(crate) fn update_tree(&self, tree: &Tree) -> Result<()> {
        self.run("UPDATE trees SET tree = ? WHERE id = ?", (Packed(tree), tree.id)).map(drop)
    }

    pub(crate) fn remove_tree(&self, tree: i64) -> Result<()> {
        self.each_state(tree, |state| self.release(state))?;
        self.run("DELETE FROM entries WHERE tree = ?", [tree])?;
        self.run("DELETE FROM trees WHERE id = ?", [tree]).map(drop)
    }

    pub(super) fn trees(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<(PathBuf, Tree)>> {
        self.rows(&format!("SELECT * FROM trees WHERE {condition}"), values, |row| {
            Ok((unpack::<OsString>(row, 1)?.into(), Tree { id: row.get(0)?, ..unpack(row, 2)? }))
        })
    }

    pub(crate) fn each_state(&self, tree: i64, mut each: impl FnMut(&State) -> Result<()>) -> Result<()> {
        let mut statement = self.connection.prepare_cached("SELECT entry FROM entries WHERE tree = ?")?;
        statement.query_map([tree], |row| unpack::<Entry>(row, 0))?.try_for_each(|entry| each(&entry?.state))
    }

    pub(crate) fn entries(&self, tree: i64, folder: &Path) -> Result<HashMap<OsString, Entry>> {
        let sql = "SELECT name, entry FROM entries WHERE tree = ? AND folder = ?";
        Ok(self.rows(sql, (tree, key(folder)), |row| Ok((unpack(row, 0)?, unpack(row, 1)?)))?.into_iter().collect())
    }

    pub(crate) fn entry(&self, tree: i64, path: &Path) -> Result<Entry> {
        let sql = "SELECT entry FROM entries WHERE tree = ? AND folder = ? AND name = ?";
        Ok(self.value(sql, place(tree, path))?.map(|Packed(entry)| entry).unwrap_or_default())
    }

    /// `old` is what is stored now. An absent entry has no row.
    pub(crate) fn set_entry(&self, tree: i64, path: &Path, old: &Entry, new: &Entry) -> Result<()> {
        let (tree, folder, name) = place(tree, path);
        self.hold(&new.state)?;
        match new.state {
            State::Absent => {
                self.run("DELETE FROM entries WHERE (tree, folder, name) = (?, ?, ?)", (tree, folder, name))
            }
            _ => self.run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", (tree, folder, name, Packed(new))),
        }?;
        self.release(&old.state)
    }

    pub(crate) fn start_crediting(&self, record: i64, tree: i64) -> Result<()> {
        self.run("INSERT OR IGNORE INTO running VALUES (?, ?)", [tree, record]).map(drop)
    }

    pub(crate) fn stop_crediting(&self, record: i64) -> Result<()> {
        self.run("DELETE FROM running WHERE record = ?", [record]).map(drop)
    }

    pub(crate) fn stop_crediting_in(&self, record: i64, tree: i64) -> Result<()> {
        self.run("DELETE FROM running WHERE tree = ? AND record = ?", [tree, record]).map(drop)
    }

    /// The commands that the tree's changes are credited to, oldest first.
    pub(crate) fn credited(&self, tree: i64) -> Result<Vec<Record>> {
        self.records("number IN (SELECT record FROM running WHERE tree = ?)", [tree])
    }

    /// The folders whose changes are credited to the command.
    pub(crate) fn roots_of(&self, record: i64) -> Result<Vec<PathBuf>> {
        let trees = self.trees("id IN (SELECT tree FROM running WHERE record = ?)", [record])?;
        Ok(trees.into_iter().map(|(root, _)| root).collect())
    }
}

fn place(tree: i64, path: &Path) -> (i64, i64, Packed<&std::ffi::OsStr>) {
    (tree, key(path.parent().unwrap_or(path)), Packed(path.file_name().unwrap_or_default()))
}

fn key(folder: &Path) -> i64 {
    digest(folder.as_os_str().as_encoded_bytes()) as i64
}
