//! The `changes.*` methods.

mod editor;
mod watch;

use agent::{Workbench, internal};
use protocol::{ChangeDetail, ChangeList, CommitChanges, ListChanges, ReadChanges, Result, RevertChanges, UndoRevert};

pub(crate) use self::watch::Watches;
use crate::Host;

impl Host {
    pub async fn list_changes(&self, ListChanges { session, scope }: ListChanges) -> Result<ChangeList> {
        agent::list_changes(self.bench_of(&session)?, scope).await
    }

    pub async fn read_changes(&self, ReadChanges { session, scope, files }: ReadChanges) -> Result<Vec<ChangeDetail>> {
        agent::read_changes(self.bench_of(&session)?, scope, files).await
    }

    pub async fn revert_changes(&self, request: RevertChanges) -> Result<String> {
        let _turn = self.0.rewinding.lock().await;
        let session = self.store()?.session(&request.session)?;
        to_the_end(agent::revert_changes(self.workbench(&session)?, session, request)).await
    }

    pub async fn undo_revert(&self, UndoRevert { session, revert }: UndoRevert) -> Result<()> {
        let _turn = self.0.rewinding.lock().await;
        let session = self.store()?.session(&session)?;
        to_the_end(agent::undo_revert(self.workbench(&session)?, session, revert)).await
    }

    pub async fn commit_changes(&self, request: CommitChanges) -> Result<String> {
        to_the_end(agent::commit_changes(self.bench_of(&request.session)?, request)).await
    }

    /// A client keeps its unsent comments, which quote the session's files, as this draft.
    pub(crate) fn forget_review(&self, session: &str) -> Result<()> {
        self.store()?.save_draft(&format!("review:{session}"), &Default::default())
    }

    fn bench_of(&self, session: &str) -> Result<Workbench> {
        self.workbench(&self.store()?.session(session)?)
    }
}

/// On a task of its own, so that a client which goes away cannot cut it short.
async fn to_the_end<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    tokio::spawn(work).await.map_err(internal)?
}
