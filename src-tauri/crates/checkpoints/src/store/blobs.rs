//! File contents, stored once each, and for as long as a change or a baseline holds them.

use super::Store;
use crate::fault::{Fault, Result};
use crate::state::State;

impl Store {
    /// Stores the bytes of a file, if `state` is one. Something must hold it before the commit.
    pub(crate) fn keep(&self, state: &State, bytes: &[u8]) -> Result<()> {
        let State::File { hash, .. } = state else { return Ok(()) };
        if self.value::<i64>("SELECT 1 FROM blobs WHERE hash = ?", [hash])?.is_none() {
            self.run("INSERT INTO contents (zstd) VALUES (?)", [self.compressor.borrow_mut().compress(bytes)?])?;
            self.run("INSERT INTO blobs VALUES (?, 0, last_insert_rowid())", [hash])?;
            self.added.set(self.added.get() + 1);
        }
        Ok(())
    }

    /// Empty for anything but a file.
    pub(crate) fn bytes(&self, state: &State) -> Result<Vec<u8>> {
        let State::File { hash, size, mode } = state else { return Ok(Vec::new()) };
        let sql = "SELECT zstd FROM blobs JOIN contents ON id = content WHERE hash = ?";
        let packed: Vec<u8> = self.value(sql, [hash])?.ok_or_else(gone)?;
        let bytes = zstd::bulk::decompress(&packed, *size as usize)?;
        if State::file(&bytes, *mode) == *state { Ok(bytes) } else { Err(Fault::storage("a stored file is damaged")) }
    }

    pub(super) fn hold(&self, state: &State) -> Result<()> {
        let State::File { hash, .. } = state else { return Ok(()) };
        let found = self.run("UPDATE blobs SET holders = holders + 1 WHERE hash = ?", [hash])? > 0;
        if found { Ok(()) } else { Err(gone()) }
    }

    pub(super) fn release(&self, state: &State) -> Result<()> {
        let State::File { hash, .. } = state else { return Ok(()) };
        if self.run("UPDATE blobs SET holders = holders - 1 WHERE hash = ? AND holders > 1", [hash])? == 0 {
            self.run("DELETE FROM contents WHERE id = (SELECT content FROM blobs WHERE hash = ?)", [hash])?;
            self.run("DELETE FROM blobs WHERE hash = ?", [hash])?;
        }
        Ok(())
    }
}

fn gone() -> Fault {
    Fault::storage("a file that was needed has just expired")
}
