//! What calls changed on disk, and taking it back.
//!
//! A file tool's checkpoint is the state of its paths before and after. A command's comes from the `baseline`, a record
//! of the workspace that all processes share: whoever finds that the disk differs from it credits the difference to the
//! commands then running. A `rewind` folds checkpoints into one change, journals it and carries it out.
//!
//! Everything here blocks. Nothing here knows of conversations.

mod baseline;
mod bracket;
mod fault;
mod git;
mod home;
mod limits;
mod pulse;
mod rewind;
mod state;
mod store;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use bracket::{Bracket, Subject};
use home::Home;
use process::Environment;
use protocol::{Checkpoint, Result};
pub use rewind::{Originals, Replacement, Restore, Restored, version_at};

/// Says whether the user has stopped the run.
type Stopped<'a> = &'a (dyn Fn() -> bool + Sync);
const NEVER_STOPPED: Stopped = &|| false;

/// One per process. Wherever `folders` are given, the first is the workspace.
pub struct Checkpoints(Arc<Home>);

impl Checkpoints {
    /// Touches nothing yet.
    pub fn new(home: PathBuf, cap_bytes: u64) -> Self {
        Self(Arc::new(Home::new(home, cap_bytes)))
    }

    /// Returns at once, and builds the folders' baselines in the background.
    pub fn prepare(&self, folders: &[PathBuf], env: &Environment) {
        baseline::prepare(&self.0, folders, env);
    }

    /// Whether commands go unrecorded in one of the folders. Waits for the baselines.
    pub fn too_large(&self, folders: &[PathBuf], env: &Environment) -> bool {
        let ready = |root: &PathBuf| baseline::bring_up(&self.0, root, env, NEVER_STOPPED);
        !baseline::roots(folders).iter().all(|root| matches!(ready(root), Ok(Some(_))))
    }

    /// Whether all that is at this resolved path could be restored after a command.
    pub fn covers(&self, folders: &[PathBuf], path: &Path, env: &Environment) -> bool {
        baseline::roots(folders).iter().any(|root| baseline::covers(&self.0, root, path, env).unwrap_or(false))
    }

    /// Starts the checkpoint of a call, which must not run if this fails. `id` is unique in the home.
    pub fn open(
        &self,
        session: &str,
        id: &str,
        folders: &[PathBuf],
        subject: Subject,
        env: &Environment,
        stopped: &(dyn Fn() -> bool + Sync),
    ) -> Result<Bracket> {
        Ok(Bracket::open(&self.0, session, id, folders, subject, env, stopped)?)
    }

    /// What a call that a crash cut off had changed. Asking again gives the same answer.
    pub fn close_interrupted(&self, id: &str, env: &Environment) -> Result<Option<Checkpoint>> {
        Ok(bracket::close(&self.0, id, env, true)?)
    }

    /// Works out how to take back these checkpoints, given oldest first. Touches nothing.
    /// `leave_out` holds paths as the preview shows them; a folder stands for all that is in it.
    pub fn plan(&self, root: &Path, ids: &[String], leave_out: &[String], env: &Environment) -> Result<Restore> {
        Ok(Restore::plan(&self.0, root, ids, leave_out, env)?)
    }

    /// Works out how to put other content at these paths. Touches nothing.
    pub fn plan_replacing(&self, root: &Path, files: Vec<Replacement>, env: &Environment) -> Result<Restore> {
        Ok(Restore::replacing(&self.0, root, files, env)?)
    }

    /// What was there before these checkpoints, given oldest first, at the paths that they changed or those among `only`.
    /// `limits` are the most files, and the largest one to load.
    pub fn originals(&self, ids: &[String], only: Option<&[PathBuf]>, limits: (usize, u64)) -> Result<Originals> {
        Ok(rewind::originals(&self.0, ids, only, limits)?)
    }

    /// The sessions with a restore that was begun and not finished.
    pub fn unfinished(&self) -> Result<Vec<String>> {
        Ok(rewind::unfinished(&self.0)?)
    }

    /// Completes the session's unfinished restore, except for files edited since. The caller holds its lease.
    pub fn recover(&self, session: &str, _env: &Environment) -> Result<Option<Restored>> {
        Ok(rewind::recover(&self.0, session)?)
    }

    /// Erases the session's checkpoints, and all bytes that no other checkpoint needs.
    pub fn forget(&self, session: &str) -> Result<()> {
        Ok(self.0.forget(session)?)
    }
}
