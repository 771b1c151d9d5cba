//! Messages that were typed and not yet sent.

use protocol::{Result, UserMessage};
use rusqlite::OptionalExtension;

use crate::Store;

impl Store {
    pub fn draft(&self, owner: &str) -> Result<UserMessage> {
        self.with(|connection| {
            let mut query = connection.prepare_cached("SELECT draft FROM drafts WHERE owner = ?")?;
            let json: Option<String> = query.query_row([owner], |row| row.get(0)).optional()?;
            Ok(json.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
        })
    }

    pub fn save_draft(&self, owner: &str, draft: &UserMessage) -> Result<()> {
        self.with(|connection| {
            if *draft == UserMessage::default() {
                connection.execute("DELETE FROM drafts WHERE owner = ?", [owner])?;
            } else {
                connection.execute("REPLACE INTO drafts VALUES (?, ?)", (owner, serde_json::to_string(draft)?))?;
            }
            Ok(())
        })
    }
}
