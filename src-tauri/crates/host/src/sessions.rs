//! Reading sessions, and tending them from outside a run.

use std::path::PathBuf;

use protocol::*;
use store::{Durability, Reach};

use crate::home::unwritable;
use crate::workspaces::resolve_folder;
use crate::{Host, blocking};

const SEARCH_LIMIT: u32 = 50;
const LONGEST_TITLE: usize = 200;

impl Host {
    pub async fn list_sessions(
        &self,
        ListSessions { workspace, limit, archived }: ListSessions,
    ) -> Result<Vec<Session>> {
        self.store()?.sessions(stored_name(workspace).as_deref(), archived.unwrap_or(false), limit)
    }

    pub async fn search_sessions(
        &self,
        SearchSessions { text, workspace, limit }: SearchSessions,
    ) -> Result<Vec<SessionMatch>> {
        let store = self.store()?;
        blocking(move || store.search(&text, stored_name(workspace).as_deref(), limit.unwrap_or(SEARCH_LIMIT))).await
    }

    pub async fn get_session(&self, SessionRef { session }: SessionRef) -> Result<Session> {
        self.store()?.session(&session)
    }

    pub async fn view_session(&self, SessionRef { session: id }: SessionRef) -> Result<SessionView> {
        let store = self.store()?;
        self.recover_if_interrupted(&store.session(&id)?).await;
        self.0.events.snapshot(&id, |event_seq, live| {
            let session = store.session(&id)?;
            Ok(SessionView {
                event_seq,
                held_elsewhere: session.status.is_live() && !self.0.runs.has(&id),
                session,
                records: self.page(&id, None, Reach::Conversation)?,
                approvals: store.pending_approvals(Some(&id))?,
                live,
                jobs: self.0.processes.jobs(&id),
            })
        })
    }

    pub async fn list_records(&self, ListRecords { session, before, all }: ListRecords) -> Result<Vec<Record>> {
        self.page(&session, before, if all == Some(true) { Reach::WholeLog } else { Reach::Conversation })
    }

    pub async fn report_context(&self, ReportContext { session, reply }: ReportContext) -> Result<ContextReport> {
        let store = self.store()?;
        let mut session = store.session(&session)?;
        if let Some(reply) = reply {
            let earlier = store.records_after(&session.id, 0)?.into_iter().take_while(|record| record.seq < reply);
            session.setup = earlier.fold(session.setup, |setup, record| match record.entry {
                Entry::Configured(chosen) => chosen,
                _ => setup,
            });
        }
        let (model, bench) = (self.keyless_model(&session.setup.model)?, self.workbench(&session)?);
        blocking(move || agent::report_context(&bench, &session, &model, reply)).await
    }

    pub async fn configure_session(&self, ConfigureSession { session, setup }: ConfigureSession) -> Result<Session> {
        let session = self.store()?.session(&session)?;
        match self.changed_setup(&session.setup, setup)? {
            setup if setup == session.setup => Ok(session),
            setup => self.append(&session, Entry::Configured(setup)),
        }
    }

    pub async fn rename_session(&self, RenameSession { session, title }: RenameSession) -> Result<Session> {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=LONGEST_TITLE).contains(&title.chars().count()) {
            let message = format!("A title has from 1 to {LONGEST_TITLE} characters.");
            return Err(Error::new(ErrorCode::InvalidInput, message, "The session keeps its title."));
        }
        self.append(&self.store()?.session(&session)?, Entry::Renamed { title })
    }

    pub async fn archive_session(&self, ArchiveSession { session, archived }: ArchiveSession) -> Result<Session> {
        self.append(&self.store()?.session(&session)?, Entry::Archived { archived })
    }

    pub async fn delete_session(&self, SessionRef { session }: SessionRef) -> Result<Session> {
        let store = self.store()?;
        let session = store.session(&session)?;
        self.finish_rewinds().await;
        let (lease, bench) = (store.lease(&session.id)?, self.workbench(&session)?);
        self.0.processes.end(&session.id).await;
        self.unpublish(&session.id);
        self.forget_review(&session.id)?;
        // The log goes last, so that a failure leaves a session that can be deleted again.
        blocking(move || {
            bench.checkpoints.forget(&bench.session)?;
            let output = bench.saved_output();
            if output.exists() {
                std::fs::remove_dir_all(&output).map_err(|error| unwritable(&output, &error))?;
            }
            store.delete(&bench.session, lease)
        })
        .await?;
        self.0.events.emit(Event::SessionDeleted { session: session.id.clone() });
        Ok(session)
    }

    pub async fn get_draft(&self, DraftRef { owner }: DraftRef) -> Result<UserMessage> {
        self.store()?.draft(&owner)
    }

    pub async fn save_draft(&self, SaveDraft { owner, draft }: SaveDraft) -> Result<()> {
        self.store()?.save_draft(&owner, &draft)
    }

    /// Writes a prompt that no session took to a file, for a client that has no composer to leave it in.
    pub fn keep_unsent(&self, prompt: &str) -> Result<PathBuf> {
        let path = self.0.home.create()?.join("unsent-prompt.txt");
        std::fs::write(&path, prompt).map_err(|error| unwritable(&path, &error))?;
        Ok(path)
    }

    fn page(&self, session: &str, before: Option<u64>, reach: Reach) -> Result<Vec<Record>> {
        let mut page = self.store()?.page(session, before, reach)?;
        self.known_secrets().mask(&mut page);
        Ok(page)
    }

    pub(crate) fn append(&self, session: &Session, entry: Entry) -> Result<Session> {
        self.append_all(session, |_| Ok(vec![entry]))
    }

    /// Appends the entries that `compose` makes of the session as it stands, and tells its run and all clients.
    pub(crate) fn append_all(
        &self,
        session: &Session,
        compose: impl FnOnce(&Session) -> Result<Vec<Entry>>,
    ) -> Result<Session> {
        let (store, secrets) = (self.store()?, self.known_secrets());
        let masked =
            |session: &Session| Ok(compose(session)?.into_iter().map(|entry| secrets.mask_entry(entry)).collect());
        let appended = store.append(session, None, Durability::Power, masked)?;
        self.0.runs.wake(&session.id);
        self.0.events.announce(&store, &session.id, appended.records.first().map_or(0, |record| record.seq - 1))
    }
}

/// A folder that is gone still has its sessions.
fn stored_name(workspace: Option<String>) -> Option<String> {
    workspace.map(|given| resolve_folder(&given).unwrap_or(given))
}
