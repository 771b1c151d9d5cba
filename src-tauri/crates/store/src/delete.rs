//! Deleting a session, so that its text is really gone from the files.

use protocol::Result;

use crate::read::{self, END};
use crate::{Durability, Lease, Store, search};

impl Store {
    pub fn delete(&self, session: &str, lease: Lease) -> Result<()> {
        self.write(Durability::Power, |connection| {
            let number = connection.query_row("DELETE FROM sessions WHERE id = ? RETURNING number", [session], |row| row.get(0))?;
            for record in read::records(connection, session, 1..END)? {
                search::unindex(connection, number, &record)?;
            }
            for sql in [
                "DELETE FROM blobs WHERE id IN (SELECT blob FROM blob_uses WHERE session = ?1
                                                UNION SELECT value ->> 'blob' FROM drafts, json_each(draft, '$.attachments') WHERE owner = ?1)
                    AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob = blobs.id AND session != ?1)
                    AND NOT EXISTS (SELECT 1 FROM drafts WHERE owner != ?1 AND instr(draft, blobs.id))",
                "DELETE FROM blob_uses WHERE session = ?",
                "DELETE FROM entries WHERE session = ?",
                "DELETE FROM approvals WHERE session = ?",
                "DELETE FROM rewinds WHERE session = ?",
                "DELETE FROM drafts WHERE owner = ?",
            ] {
                connection.execute(sql, [session])?;
            }
            Ok(())
        })?;
        self.discard(session, lease);
        // The write-ahead log still holds the old pages.
        self.with(|connection| Ok(connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?))
    }
}
