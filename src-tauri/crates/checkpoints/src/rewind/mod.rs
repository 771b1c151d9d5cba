//! Taking checkpoints back: planned against what is on disk now, refused whole on a conflict, journaled, carried out.

mod journal;
mod plan;
mod versions;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use journal::Restored;
pub(crate) use journal::{clear_marker, recover, unfinished};
use protocol::{Error, ErrorCode, RestorePreview};
pub(crate) use versions::originals;
pub use versions::{Originals, Replacement, version_at};

use crate::fault::Fault;
use crate::home::Home;
use crate::store::Change;

const NAMED_FILES: usize = 10;

/// For each path, what is there and what is to be there. A folder comes before what is in it.
type Steps = BTreeMap<PathBuf, Change>;

pub struct Restore {
    home: Arc<Home>,
    root: PathBuf,
    head: Option<String>,
    steps: Steps,
    /// Paths that not even force can restore, since that would destroy something of which no copy is kept.
    blocked: BTreeSet<PathBuf>,
    preview: RestorePreview,
    /// What is to be written that the store does not hold yet.
    contents: BTreeMap<PathBuf, Vec<u8>>,
}

impl Restore {
    pub fn preview(&self) -> RestorePreview {
        self.preview.clone()
    }

    /// Lets it be applied after a commit. A file that has changed since is still a conflict.
    pub fn wherever_head_is(mut self) -> Self {
        self.preview.head_moved = None;
        self
    }

    /// Restores all of the files or none. This is itself a checkpoint under `id`, so planning that undoes it.
    pub fn apply(self, session: &str, id: &str, note: &str, force: bool) -> protocol::Result<Restored> {
        self.check(force)?;
        Ok(journal::apply(self, session, id, note)?)
    }

    fn check(&self, force: bool) -> Result<(), Fault> {
        let RestorePreview { head_moved, expired, .. } = &self.preview;
        let mut causes = Vec::new();
        if let Some(moved) = head_moved.as_ref().filter(|_| !self.steps.is_empty()) {
            causes.push(format!("Git's HEAD has moved from {} to {}.", moved.from, moved.to));
        }
        if *expired > 0 {
            causes.push(format!("{expired} of the checkpoints have expired, so not every change can be taken back."));
        }
        let conflicts: Vec<_> = self.steps.iter().filter(|(_, step)| step.contested).map(|(path, _)| path).collect();
        if !conflicts.is_empty() {
            causes.push(format!("Someone else has also changed {}.", listed(&self.root, &conflicts)));
        }
        if !force && !causes.is_empty() {
            let hint = match conflicts.is_empty() {
                true => "Rewind only the conversation, or force the rewind, which can be undone.",
                false => "Leave those files out, or force the rewind, which can be undone.",
            };
            return Err(refused(&causes.join(" "), hint));
        }
        if !self.blocked.is_empty() {
            let blocked = listed(&self.root, &Vec::from_iter(&self.blocked));
            let cause = format!("Something that a rewind may not delete is in the way of {blocked}.");
            return Err(refused(&cause, "Move it away, or leave those files out."));
        }
        Ok(())
    }
}

fn refused(cause: &str, hint: &str) -> Fault {
    Error::new(ErrorCode::RewindRefused, format!("{cause} Nothing was rewound."), hint).into()
}

fn listed(root: &Path, paths: &[&PathBuf]) -> String {
    let names: Vec<_> = paths.iter().take(NAMED_FILES).map(|path| shown(root, path)).collect();
    match paths.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// A path for a message, without what could drive a terminal.
fn shown(root: &Path, path: &Path) -> String {
    process::plain(&workspace::display(root, path)).into_owned()
}
