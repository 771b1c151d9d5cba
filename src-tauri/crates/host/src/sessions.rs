//! Reading sessions, and adding to their logs from outside a run: answers, changes of setup, drafts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use protocol::*;
use store::{Appended, Durability};

use crate::home::unwritable;
use crate::workspaces::resolve_folder;
use crate::{Host, blocking};

const EXPORT_FORMAT: &str = "tiller-session";
const EXPORT_VERSION: u32 = 1;

impl Host {
    pub async fn list_sessions(&self, ListSessions { workspace, limit }: ListSessions) -> Result<Vec<Session>> {
        // A folder that is gone still has its sessions.
        let workspace = workspace.map(|given| resolve_folder(&given).unwrap_or(given));
        self.store()?.sessions(workspace.as_deref(), limit)
    }

    pub async fn get_session(&self, SessionRef { session }: SessionRef) -> Result<Session> {
        self.store()?.session(&session)
    }

    pub async fn view_session(&self, SessionRef { session: id }: SessionRef) -> Result<SessionView> {
        let store = self.store()?;
        self.0.events.snapshot(&id, |event_seq, live| {
            let session = store.session(&id)?;
            let mut approvals = store.pending_approvals()?;
            approvals.retain(|approval| approval.session == id);
            Ok(SessionView {
                event_seq,
                held_elsewhere: session.status.is_live() && !self.0.runs.has(&id),
                session,
                records: store.page(&id, None)?,
                approvals,
                live,
                jobs: self.0.jobs.of(&id).list(),
            })
        })
    }

    pub async fn list_records(&self, ListRecords { session, before }: ListRecords) -> Result<Vec<Record>> {
        self.store()?.page(&session, Some(before))
    }

    pub async fn configure_session(&self, ConfigureSession { session, setup }: ConfigureSession) -> Result<Session> {
        let session = self.store()?.session(&session)?;
        if let Some(name) = &setup.model {
            self.config()?.model(name)?;
        }
        match setup.applied_to(&session.setup) {
            setup if setup == session.setup => Ok(session),
            setup => self.append(&session, Entry::Configured(setup)),
        }
    }

    pub async fn report_context(&self, SessionRef { session }: SessionRef) -> Result<ContextReport> {
        let session = self.store()?.session(&session)?;
        let model = self.build_model(self.config()?.model(&session.setup.model)?.profile.clone(), None)?;
        let bench = self.workbench(&session)?;
        blocking(move || agent::report_context(&bench, &session, &model)).await
    }

    pub async fn export_session(&self, SessionRef { session }: SessionRef) -> Result<SessionExport> {
        let store = self.store()?;
        let (session, records) = (store.session(&session)?, store.records_after(&session, 0)?);
        let mut blobs = BTreeMap::new();
        for id in records.iter().flat_map(|record| record.entry.blobs()) {
            if !blobs.contains_key(id) {
                blobs.insert(id.clone(), BASE64_STANDARD.encode(store.blob(id)?));
            }
        }
        Ok(SessionExport { format: EXPORT_FORMAT.into(), version: EXPORT_VERSION, session, records, blobs })
    }

    pub async fn list_approvals(&self, _: Nothing) -> Result<Vec<Approval>> {
        self.store()?.pending_approvals()
    }

    pub async fn answer_approval(&self, AnswerApproval { approval, answer }: AnswerApproval) -> Result<Approval> {
        let store = self.store()?;
        let approval = store.approval(&approval)?;
        if answer == Answer::Withdrawn
            || (matches!(answer, Answer::Reply { .. }) && approval.concern != Concern::Question)
        {
            let message = format!("Approval {} is for a call, not a question.", approval.id);
            return Err(Error::new(ErrorCode::InvalidInput, message, "Allow it or deny it."));
        }
        self.append(
            &store.session(&approval.session)?,
            Entry::ApprovalAnswered { approval: approval.id.clone(), answer },
        )?;
        Ok(approval)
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

    fn append(&self, session: &Session, entry: Entry) -> Result<Session> {
        let store = self.store()?;
        let session = self.0.events.emit_change(|| {
            let Appended { session, records } = store.append(session, None, vec![entry], Durability::Power)?;
            // Read again, since the summary alone does not show that a run has died.
            let session = store.session(&session.id)?;
            Ok((Event::Logged { session: Box::new(session.clone()), records }, session))
        })?;
        self.0.runs.wake(&session.id);
        Ok(session)
    }
}
