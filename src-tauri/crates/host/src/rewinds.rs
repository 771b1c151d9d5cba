//! Going back in a session, and putting right what a crash left behind.

use protocol::{Result, RewindPreview, RewindSession, Session, SessionStatus};

use crate::{Host, blocking};

impl Host {
    pub async fn preview_rewind(&self, request: RewindSession) -> Result<RewindPreview> {
        let _turn = self.0.rewinding.lock().await;
        let session = self.store()?.session(&request.session)?;
        agent::preview_rewind(self.workbench(&session)?, session, request).await
    }

    pub async fn rewind_session(&self, request: RewindSession) -> Result<RewindPreview> {
        let _turn = self.0.rewinding.lock().await;
        let (session, host) = (self.store()?.session(&request.session)?, self.clone());
        // On a task of its own, so that a client which goes away cannot cut it short.
        let rewind = tokio::spawn(async move { agent::rewind(host.workbench(&session)?, session, request).await });
        rewind.await.map_err(agent::internal)?
    }

    /// The sooner this is done, the fewer of the user's later edits are taken for the interrupted call's.
    pub(crate) async fn recover_if_interrupted(&self, session: &Session) {
        self.finish_rewinds().await;
        if session.status == SessionStatus::Interrupted {
            self.unpublish(&session.id);
            self.recover(session.clone()).await;
        }
    }

    /// No tree may stay half restored, whichever session is used next.
    pub(crate) async fn finish_rewinds(&self) {
        let (Ok(checkpoints), Ok(store)) = (self.checkpoints(), self.store()) else { return };
        for id in blocking(move || checkpoints.unfinished()).await.unwrap_or_default() {
            if let Ok(session) = store.session(&id) {
                self.recover(session).await;
            }
        }
    }

    /// A failure must not keep the session from being read. Its next run or rewind recovers first, and reports it.
    async fn recover(&self, session: Session) {
        if let Ok(bench) = self.workbench(&session) {
            let _ = agent::recover(bench, session).await;
        }
    }
}
