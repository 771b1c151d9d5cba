//! The commands that are running in a tree, in any process, and crediting a change to them.

use std::fs::Metadata;
use std::path::Path;

use crate::fault::Result;
use crate::home::Home;
use crate::pulse;
use crate::state::{self, State, Time, changed_at, tick};
use crate::store::{Change, Entry, Record, Store};

/// Oldest first, each with when it ended if it was cut off.
#[derive(Default)]
pub(super) struct Commands(Vec<(Record, Option<Time>)>);

impl Commands {
    pub(super) fn in_tree(home: &Home, store: &Store, tree: i64) -> Result<Self> {
        let with_end = |record: Record| {
            let ended_at = pulse::ended_at(home, &record.id, record.opened_at);
            (record, ended_at)
        };
        Ok(Self(store.credited(tree)?.into_iter().map(with_end).collect()))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The numbers of their records.
    pub(super) fn cut_off(&self) -> Vec<i64> {
        self.0.iter().filter_map(|(record, end)| end.map(|_| record.number)).collect()
    }

    pub(super) fn credit(
        &self,
        store: &Store,
        root: &Path,
        path: &Path,
        found: Option<&Metadata>,
        old: &Entry,
        after: &State,
    ) -> Result<()> {
        // When a file went cannot be told, and a folder's time moves with all that is put in it.
        let found = found.filter(|found| !found.is_dir());
        let in_time = |end: &Option<Time>| end.zip(found).is_none_or(|(end, found)| changed_at(found) <= end);
        let commands: Vec<_> = self.0.iter().filter(|(_, end)| in_time(end)).map(|(record, _)| record).collect();
        for command in &commands {
            let mut change = store.change(command.number, path)?.unwrap_or_else(|| Change {
                before: old.state.clone(),
                inode: old.inode,
                lender: matches!(old.state, State::Lent { .. }).then(|| root.into()),
                ..Change::default()
            });
            change.after = after.clone();
            change.contested |= commands.last().is_some_and(|newest| newest.session != command.session);
            let is_older = |file: &&Metadata| {
                let born_at = file.created().map_or(0, state::time);
                born_at > 0 && born_at < command.opened_at - tick(born_at) && !state::has_other_names(file)
            };
            change.moved_inode = found.filter(is_older).map_or(0, state::inode);
            store.set_change(command.number, path, Some(&change))?;
        }
        Ok(())
    }
}
