//! The `jobs.*` methods: the user's own way to a session's background commands.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use agent::Jobs;
use process::Child;
use protocol::{Error, ErrorCode, FeedJob, JobRef, Result, SessionId};

use crate::{Host, lock};

const SHOWN_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub(crate) struct JobsBySession(Mutex<HashMap<SessionId, Arc<Jobs>>>);

impl JobsBySession {
    pub(crate) fn of(&self, session: &str) -> Arc<Jobs> {
        Arc::clone(lock(&self.0).entry(session.into()).or_default())
    }

    pub(crate) async fn stop_all(&self) {
        let all: Vec<Arc<Jobs>> = lock(&self.0).values().cloned().collect();
        futures_util::future::join_all(all.iter().map(|jobs| jobs.stop_all())).await;
    }

    fn child(&self, session: &str, job: u32) -> Result<Child> {
        self.of(session).child(job).ok_or_else(|| {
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
        let mut output = self.0.jobs.child(&session, job)?.tail(SHOWN_BYTES);
        self.0.keys.secrets().mask(&mut output);
        Ok(output)
    }

    pub async fn feed_job(&self, FeedJob { session, job, text }: FeedJob) -> Result<()> {
        self.0.jobs.child(&session, job)?.feed(&text).await.map_err(|error| {
            Error::new(
                ErrorCode::InvalidInput,
                format!("Job {job} took no input: {error}."),
                "Check that it still runs.",
            )
        })
    }

    pub async fn stop_job(&self, JobRef { session, job }: JobRef) -> Result<()> {
        let child = self.0.jobs.child(&session, job)?;
        child.stop();
        child.wait().await;
        Ok(())
    }
}
