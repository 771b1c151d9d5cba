//! Large content, compressed and held once under its hash.

use protocol::{BlobId, Error, ErrorCode, Result};
use rusqlite::{Connection, OptionalExtension};

use crate::{Fault, Store};

impl Store {
    pub fn put_blob(&self, content: &[u8]) -> Result<BlobId> {
        self.with(|connection| put(connection, content))
    }

    pub fn blob(&self, id: &str) -> Result<Vec<u8>> {
        self.with(|connection| get(connection, id))
    }
}

pub(crate) fn put(connection: &Connection, content: &[u8]) -> Result<BlobId, Fault> {
    let id = blake3::hash(content).to_hex().to_string();
    if !connection.prepare_cached("SELECT 1 FROM blobs WHERE id = ?")?.exists([&id])? {
        let packed = zstd::bulk::compress(content, 1)?;
        connection.prepare_cached("INSERT OR IGNORE INTO blobs VALUES (?, ?)")?.execute((&id, packed))?;
    }
    Ok(id)
}

pub(crate) fn get(connection: &Connection, id: &str) -> Result<Vec<u8>, Fault> {
    let mut query = connection.prepare_cached("SELECT zstd FROM blobs WHERE id = ?")?;
    let packed: Vec<u8> = query.query_row([id], |row| row.get(0)).optional()?.ok_or_else(|| {
        Error::new(ErrorCode::InvalidAttachment, format!("The store has no content {id}."), "Attach the file again.")
    })?;
    Ok(zstd::decode_all(&packed[..])?)
}
