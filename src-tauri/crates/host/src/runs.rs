//! Starting and stopping runs.

use std::collections::HashMap;
use std::sync::Mutex;

use agent::{Controls, Options, Run, Surroundings};
use protocol::{CompactSession, Error, ErrorCode, Event, OnApproval, Progress, Result, RunSession, RunTarget, Session};
use protocol::{SessionId, SessionRef, SessionStatus, Setup, UserMessage};
use tokio_util::sync::CancellationToken;

use crate::workspaces::resolve_folder;
use crate::{Host, internal, lock};

/// The runs of this process.
#[derive(Default)]
pub(crate) struct Runs(Mutex<HashMap<SessionId, Active>>);

#[derive(Clone, Default)]
struct Active {
    controls: Controls,
    ended: CancellationToken,
}

impl Runs {
    pub(crate) fn has(&self, session: &str) -> bool {
        lock(&self.0).contains_key(session)
    }

    pub(crate) fn wake(&self, session: &str) {
        if let Some(active) = lock(&self.0).get(session) {
            active.controls.wake();
        }
    }

    /// Returns once the run has ended.
    async fn stop(&self, session: &str) {
        let Some(active) = lock(&self.0).get(session).cloned() else { return };
        active.controls.stop();
        active.ended.cancelled().await;
    }

    pub(crate) async fn stop_all(&self) {
        let sessions: Vec<SessionId> = lock(&self.0).keys().cloned().collect();
        futures_util::future::join_all(sessions.iter().map(|session| self.stop(session))).await;
    }
}

/// A session's place among the runs, given up when dropped.
struct Seat {
    host: Host,
    session: SessionId,
    active: Active,
}

impl Seat {
    fn take(host: &Host, session: &str) -> Result<Self> {
        let mut runs = lock(&host.0.runs.0);
        if runs.contains_key(session) {
            return Err(Error::new(
                ErrorCode::SessionBusy,
                "This session is running.",
                "Wait for it to end, or stop it.",
            ));
        }
        let active = runs.entry(session.into()).or_default().clone();
        Ok(Self { host: host.clone(), session: session.into(), active })
    }

    /// Leaves and announces the end as one step: whoever hears of it can start the next run, and nothing of that run can
    /// come first.
    fn leave(self, ending: Event) {
        let host = self.host.clone();
        let _ = host.0.events.emit_change(|| {
            drop(self);
            Ok((ending, ()))
        });
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&self.host.0.runs.0).remove(&self.session);
        self.active.ended.cancel();
    }
}

impl Host {
    pub async fn run_session(&self, request: RunSession) -> Result<Session> {
        let config = self.config()?;
        let change = request.setup.unwrap_or_default();
        let session = match &request.target {
            RunTarget::Session(id) => self.store()?.session(id)?,
            RunTarget::Workspace(_) if request.message.is_none() => {
                return Err(Error::new(
                    ErrorCode::InvalidInput,
                    "A new session needs a prompt.",
                    "Say what you want done.",
                ));
            }
            RunTarget::Workspace(folder) => {
                let workspace = resolve_folder(folder)?;
                let model = change.model.as_deref().map_or_else(|| config.default_model(), Ok)?.to_owned();
                store::blank_session(
                    agent::new_id(),
                    workspace,
                    Setup { model, trust: config.settings.default_trust, effort: None },
                )
            }
        };
        if self.0.runs.has(&session.id) && request.message.is_none() {
            return Ok(session);
        }
        resolve_folder(&session.workspace)?;
        let setup = change.applied_to(&session.setup);
        let options = Options {
            on_approval: request.on_approval.unwrap_or(OnApproval::Wait),
            max_steps: request.max_steps.unwrap_or(config.settings.max_steps),
            max_cost: request.max_cost,
        };
        let (run, seat) = self.begin(session, setup, request.message, options).await?;

        let session = run.session().clone();
        self.emit(Event::WorkspacesChanged);
        for problem in config.problems() {
            self.emit(Event::Progress {
                session: session.id.clone(),
                progress: Progress::Warning { message: problem.message },
            });
        }
        tokio::spawn(async move {
            let ending = tokio::spawn(run.work()).await.unwrap_or_else(|panic| Event::Progress {
                session: seat.session.clone(),
                progress: Progress::Lost { error: internal(panic) },
            });
            seat.leave(ending);
        });
        Ok(session)
    }

    pub async fn stop_session(&self, SessionRef { session }: SessionRef) -> Result<Session> {
        self.0.runs.stop(&session).await;
        let session = self.store()?.session(&session)?;
        if session.status.is_live() {
            return Err(Error::new(
                ErrorCode::SessionBusy,
                "Another Tiller process is running this session.",
                "Stop it there.",
            ));
        }
        Ok(session)
    }

    pub async fn compact_session(&self, CompactSession { session, focus }: CompactSession) -> Result<Session> {
        let session = self.store()?.session(&session)?;
        let (id, setup) = (session.id.clone(), session.setup.clone());
        let options = Options { on_approval: OnApproval::Wait, max_steps: 0, max_cost: None };
        let (run, seat) = self.begin(session, setup, None, options).await?;
        let (ending, outcome) = run.compact(focus.as_deref().filter(|focus| !focus.trim().is_empty())).await;
        seat.leave(ending);
        outcome?;
        self.store()?.session(&id)
    }

    async fn begin(
        &self,
        session: Session,
        setup: Setup,
        message: Option<UserMessage>,
        options: Options,
    ) -> Result<(Run, Seat)> {
        let model = self.model(&setup.model).await?;
        if message.is_some() && session.status == SessionStatus::Waiting {
            self.0.runs.stop(&session.id).await;
        }
        let seat = Seat::take(self, &session.id)?;
        let (bench, controls) = (self.workbench(&session)?, seat.active.controls.clone());
        Ok((Run::begin(bench, session, setup, model, message, options, controls).await?, seat))
    }
}
