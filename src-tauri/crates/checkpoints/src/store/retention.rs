//! Letting go: of the oldest things past the cap, and of a deleted session's for good.

use super::{Store, Tree};
use crate::NEVER_STOPPED;
use crate::fault::{Fault, Result};
use crate::state::Time;

/// Up to this size the file is written anew after an erasure, which also clears the slack in pages that stay.
const REWRITTEN_BYTES: u64 = 64_000_000;

impl Store {
    /// Drops the oldest checkpoints and baselines until the rest fits. What was in use at or after `since` stays.
    pub(crate) fn trim(&self, cap_bytes: u64, since: Time) -> Result<()> {
        if self.used_bytes()? <= cap_bytes {
            return Ok(());
        }
        self.begin(NEVER_STOPPED)?;
        let mut trees = self.idle_trees()?;
        trees.sort_by_key(|tree| -tree.used_at);
        while self.used_bytes()? > cap_bytes {
            let sql = "SELECT number, closed_at FROM records WHERE closed_at < ? AND journal IS NULL
                ORDER BY closed_at LIMIT 1";
            let oldest: Option<(i64, Time)> = self.rows(sql, [since], |row| row.try_into())?.pop();
            match (trees.pop_if(|tree| tree.used_at < oldest.map_or(since, |(_, closed_at)| closed_at)), oldest) {
                (Some(tree), _) => self.remove_tree(tree.id)?,
                (None, Some((record, _))) => self.remove_record(record)?,
                (None, None) => break,
            }
        }
        self.shrink()?;
        self.commit()
    }

    /// Gives the ids of the checkpoints that went.
    pub(crate) fn erase(&self, session: &str) -> Result<Vec<String>> {
        self.begin(NEVER_STOPPED)?;
        let records = self.records("session = ?", [session])?;
        records.iter().try_for_each(|record| self.remove_record(record.number))?;
        // Any baseline may hold what the session wrote, and each can be built again.
        self.idle_trees()?.iter().try_for_each(|tree| self.remove_tree(tree.id))?;
        self.shrink()?;
        self.commit()?;
        if self.used_bytes()? <= REWRITTEN_BYTES {
            self.connection.execute_batch("VACUUM")?;
        }
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)", [])? == Some(true) {
            return Err(Fault::storage("another process kept their log from being cleared"));
        }
        Ok(records.into_iter().map(|record| record.id).collect())
    }

    fn idle_trees(&self) -> Result<Vec<Tree>> {
        Ok(self.trees("id NOT IN (SELECT tree FROM running)", [])?.into_iter().map(|(_, tree)| tree).collect())
    }

    fn shrink(&self) -> Result<()> {
        // It frees one page for each row that is read.
        self.rows("PRAGMA incremental_vacuum", [], |_| Ok(())).map(drop)
    }

    fn used_bytes(&self) -> Result<u64> {
        let figure = |pragma| self.value::<u64>(pragma, []).map(Option::unwrap_or_default);
        Ok(figure("PRAGMA page_count")?.saturating_sub(figure("PRAGMA freelist_count")?) * figure("PRAGMA page_size")?)
    }
}
