//! What a session works with, and what it needs from the program around it.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use checkpoints::Checkpoints;
use futures_util::future::BoxFuture;
use models::Model;
use process::Environment;
use protocol::{Event, KeySource, Progress, Result, SessionId, WebSearch};
use secrecy::SecretString;
use store::Store;

use crate::{Arbiter, Processes, Secrets, internal};

const OUTPUT_FOLDER: &str = "output";
const SAVED_OUTPUT_CAP: u64 = 100 << 20;

pub trait Surroundings: Send + Sync {
    fn emit(&self, event: Event);
    /// The saved profile of this name, with its key.
    fn model<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Arc<Model>>>;
    fn key<'a>(&'a self, source: &'a KeySource) -> BoxFuture<'a, Result<Option<SecretString>>>;
    /// For child processes, so without any key.
    fn environment(&self) -> BoxFuture<'_, Environment>;
    /// Says why, if commands cannot be sandboxed here.
    fn check_sandbox(&self) -> BoxFuture<'_, Result<()>>;
    fn reviewer(&self) -> BoxFuture<'_, Result<Arbiter>>;
    /// Every key that is known so far.
    fn secrets(&self) -> Secrets;
}

pub struct Workbench {
    pub session: SessionId,
    /// The workspace, with links resolved.
    pub root: PathBuf,
    /// Tiller's home, with links resolved.
    pub home: PathBuf,
    pub web_search: Option<WebSearch>,
    pub store: Arc<Store>,
    pub checkpoints: Arc<Checkpoints>,
    pub processes: Arc<Processes>,
    pub surroundings: Arc<dyn Surroundings>,
}

impl Workbench {
    pub(crate) fn show(&self, progress: Progress) {
        self.surroundings.emit(Event::Progress { session: self.session.clone(), progress });
    }

    /// Checkpoints read and write whole trees, so they work off the runtime's threads.
    pub(crate) async fn with_checkpoints<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Checkpoints, &Environment) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (checkpoints, environment) = (Arc::clone(&self.checkpoints), self.surroundings.environment().await);
        tokio::task::spawn_blocking(move || work(&checkpoints, &environment)).await.map_err(internal)?
    }

    /// Where commands' output goes when it is too long for a result.
    pub fn saved_output(&self) -> PathBuf {
        self.home.join(OUTPUT_FOLDER).join(&self.session)
    }

    /// Deletes the oldest saved output, of any session, beyond the cap. What cannot be deleted waits for the next time.
    pub(crate) fn prune_saved_output(&self) {
        let children = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = children(self.home.join(OUTPUT_FOLDER))
            .flat_map(|session| children(session.path()))
            .filter_map(|file| {
                let metadata = file.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), file.path()))
            })
            .collect();
        files.sort();
        let mut total = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            total += bytes;
            if total > SAVED_OUTPUT_CAP {
                let _ = fs::remove_file(path);
            }
        }
    }
}
