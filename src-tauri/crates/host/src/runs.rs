//! Starting and stopping runs.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use agent::{Controls, Options, Run, Surroundings, internal};
use protocol::{
    CompactSession, Entry, Error, ErrorCode, Event, OnApproval, Progress, Result, RunSession, RunTarget, Session,
};
use protocol::{SessionId, SessionRef, Setup, UserMessage};
use tokio_util::sync::CancellationToken;

use crate::workspaces::resolve_folder;
use crate::{Host, lock};

/// How long another process is given to stop, and how often it is looked at meanwhile.
const STOP_DEADLINE: Duration = Duration::from_secs(10);
const STOP_POLL: Duration = Duration::from_millis(10);
/// A run that has logged its end is about to give up its seat.
const LEAVING_TIME: Duration = Duration::from_secs(1);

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

    pub(crate) fn wake_all(&self) {
        lock(&self.0).values().for_each(|active| active.controls.wake());
    }

    async fn ended(&self, session: &str) {
        let Some(active) = lock(&self.0).get(session).cloned() else { return };
        active.ended.cancelled().await;
    }

    /// Returns once the run has ended.
    async fn stop(&self, session: &str) {
        if let Some(active) = lock(&self.0).get(session) {
            active.controls.stop();
        }
        self.ended(session).await;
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
                "Queue the message, or stop the run.",
            ));
        }
        let active = runs.entry(session.into()).or_default().clone();
        Ok(Self { host: host.clone(), session: session.into(), active })
    }

    /// Keeps in touch with other processes while the run does its work.
    async fn attend<T>(&self, known: u64, work: impl Future<Output = T>) -> T {
        let listen = async {
            match self.host.store() {
                Ok(store) => self.host.listen(&store, &self.session, known, &self.active.controls).await,
                Err(_) => std::future::pending().await,
            }
        };
        tokio::select! {
            outcome = work => outcome,
            never = listen => match never {},
        }
    }

    /// Leaves and announces the end as one step: whoever hears of it can start the next run, and nothing of that run can
    /// come first.
    fn leave(self, ending: Event) {
        let host = self.host.clone();
        host.unpublish(&self.session);
        host.0.events.emit_after(|| {
            drop(self);
            ending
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
                store::blank_session(agent::new_id(), workspace, config.new_setup(model))
            }
        };
        if session.status.is_live() && self.0.runs.has(&session.id) && request.message.is_none() {
            return Ok(session);
        }
        resolve_folder(&session.workspace)?;
        let setup = self.changed_setup(&session.setup, change)?;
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
            let ending = seat.attend(run.last_seq(), tokio::spawn(run.work())).await.unwrap_or_else(|panic| {
                Event::Progress { session: seat.session.clone(), progress: Progress::Lost { error: internal(panic) } }
            });
            seat.leave(ending);
        });
        Ok(session)
    }

    /// Returns once the run has ended, in whichever process it was.
    pub async fn stop_session(&self, SessionRef { session: id }: SessionRef) -> Result<Session> {
        let store = self.store()?;
        if self.0.runs.has(&id) {
            self.0.runs.stop(&id).await;
            return store.session(&id);
        }
        let mut session = store.session(&id)?;
        if session.status.is_live() {
            self.append(&session, Entry::StopRequested)?;
        }
        let deadline = tokio::time::Instant::now() + STOP_DEADLINE;
        while session.status.is_live() {
            if tokio::time::Instant::now() > deadline {
                let message = "The Tiller process that runs this session has not stopped.";
                return Err(Error::new(
                    ErrorCode::SessionBusy,
                    message,
                    "It may be suspended; it stops when it goes on.",
                ));
            }
            tokio::time::sleep(STOP_POLL).await;
            session = store.session(&id)?;
        }
        Ok(session)
    }

    pub async fn compact_session(&self, CompactSession { session, focus }: CompactSession) -> Result<Session> {
        let session = self.store()?.session(&session)?;
        let (id, setup) = (session.id.clone(), session.setup.clone());
        let options = Options { on_approval: OnApproval::Wait, max_steps: 0, max_cost: None };
        let (run, seat) = self.begin(session, setup, None, options).await?;
        let (ending, outcome) =
            seat.attend(run.last_seq(), run.compact(focus.as_deref().filter(|focus| !focus.trim().is_empty()))).await;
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
        self.finish_rewinds().await;
        if !session.status.is_live() {
            let _ = tokio::time::timeout(LEAVING_TIME, self.0.runs.ended(&session.id)).await;
        }
        let seat = Seat::take(self, &session.id)?;
        let (bench, controls) = (self.workbench(&session)?, seat.active.controls.clone());
        Ok((Run::begin(bench, session, setup, model, message, options, controls).await?, seat))
    }
}
