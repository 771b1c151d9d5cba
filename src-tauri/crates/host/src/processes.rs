//! Each session's background commands and sandbox, and the `jobs.*` methods, which are the user's own way to them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use agent::Processes;
use process::Child;
use protocol::{Error, ErrorCode, FeedJob, Job, JobRef, Result, SessionId};

use crate::{Host, lock};

const SHOWN_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub(crate) struct ProcessesBySession(Mutex<HashMap<SessionId, Arc<Processes>>>);

impl ProcessesBySession {
    pub(crate) fn of(&self, session: &str, first: impl FnOnce() -> Processes) -> Arc<Processes> {
        Arc::clone(lock(&self.0).entry(session.into()).or_insert_with(|| Arc::new(first())))
    }

    pub(crate) fn jobs(&self, session: &str) -> Vec<Job> {
        lock(&self.0).get(session).map(|processes| processes.jobs()).unwrap_or_default()
    }

    pub(crate) async fn end(&self, session: &str) {
        let Some(processes) = lock(&self.0).remove(session) else { return };
        processes.end_all().await;
    }

    pub(crate) async fn end_all(&self) {
        let sessions: Vec<SessionId> = lock(&self.0).keys().cloned().collect();
        futures_util::future::join_all(sessions.iter().map(|session| self.end(session))).await;
    }

    fn child(&self, session: &str, job: u32) -> Result<Child> {
        lock(&self.0).get(session).and_then(|processes| processes.child(job)).ok_or_else(|| {
            Error::new(
                ErrorCode::UnknownJob,
                format!("There is no job {job} here."),
                "Jobs end when their Tiller does.",
            )
        })
    }
}

impl Host {
    pub async fn read_job(&self, JobRef { session, job }: JobRef) -> Result<String> {
        let mut output = self.0.processes.child(&session, job)?.tail(SHOWN_BYTES);
        self.0.keys.secrets().mask(&mut output);
        Ok(output)
    }

    pub async fn feed_job(&self, FeedJob { session, job, text }: FeedJob) -> Result<()> {
        self.0.processes.child(&session, job)?.feed(&text).await.map_err(|error| {
            Error::new(
                ErrorCode::InvalidInput,
                format!("Job {job} took no input: {error}."),
                "Check that it still runs.",
            )
        })
    }

    pub async fn stop_job(&self, JobRef { session, job }: JobRef) -> Result<()> {
        let child = self.0.processes.child(&session, job)?;
        child.stop();
        child.wait().await;
        Ok(())
    }
}
