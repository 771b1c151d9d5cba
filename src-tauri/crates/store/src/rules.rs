//! Saved rules. They are kept here, and not in a workspace, so that nothing in a project can grant itself anything.

use protocol::{Result, Rule, SavedRule};
use rusqlite::OptionalExtension;

use crate::{Durability, Fault, Store};

impl Store {
    /// Those that hold in a workspace, or all.
    pub fn rules(&self, workspace: Option<&str>) -> Result<Vec<SavedRule>> {
        self.with(|connection| {
            let sql = "SELECT * FROM rules WHERE ?1 IS NULL OR workspace IS NULL OR workspace = ?1 ORDER BY id";
            let parse = |row: &rusqlite::Row| -> Result<SavedRule, Fault> {
                let (id, workspace, json): (u64, Option<String>, String) = row.try_into()?;
                Ok(SavedRule { id, workspace, rule: serde_json::from_str(&json)? })
            };
            connection.prepare_cached(sql)?.query_and_then([workspace], parse)?.collect()
        })
    }

    /// A rule that is there already is not added twice.
    pub fn add_rule(&self, workspace: Option<String>, rule: Rule) -> Result<SavedRule> {
        self.write(Durability::Power, |connection| {
            let row = (&workspace, serde_json::to_string(&rule)?);
            let id = |sql: &str| connection.query_row(sql, row.clone(), |found| found.get(0));
            let known = id("SELECT id FROM rules WHERE workspace IS ? AND rule = ?").optional()?;
            let id = known.map_or_else(|| id("INSERT INTO rules VALUES (NULL, ?, ?) RETURNING id"), Ok)?;
            Ok(SavedRule { id, workspace: workspace.clone(), rule: rule.clone() })
        })
    }

    pub fn remove_rule(&self, id: u64) -> Result<()> {
        self.write(Durability::Power, |connection| {
            Ok(connection.execute("DELETE FROM rules WHERE id = ?", [id]).map(drop)?)
        })
    }
}
