//! What a session keeps running between its runs: its background jobs and their sandbox. All of it ends with Tiller.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gate::Confinement;
use process::Child;
use protocol::{Event, Job};
use sandbox::Sandbox;

use crate::Workbench;

pub struct Processes {
    pub(crate) sandbox: Sandbox,
    jobs: Mutex<Vec<Started>>,
}

#[derive(Clone)]
pub(crate) struct Started {
    pub id: u32,
    pub command: String,
    pub confinement: Confinement,
    pub child: Child,
}

impl Processes {
    pub fn new(root: PathBuf, home: PathBuf) -> Self {
        Self { sandbox: Sandbox::new(root, home), jobs: Mutex::default() }
    }

    pub fn jobs(&self) -> Vec<Job> {
        let describe = |job: &Started| Job { id: job.id, command: job.command.clone(), exit: job.child.exit() };
        self.started().iter().map(describe).collect()
    }

    pub fn child(&self, id: u32) -> Option<Child> {
        self.job(id).map(|job| job.child)
    }

    pub async fn end_all(&self) {
        let jobs = self.started().clone();
        jobs.iter().for_each(|job| job.child.stop());
        for job in jobs {
            job.child.wait().await;
        }
        self.sandbox.close().await;
    }

    pub(crate) fn job(&self, id: u32) -> Option<Started> {
        self.started().iter().find(|job| job.id == id).cloned()
    }

    fn started(&self) -> MutexGuard<'_, Vec<Started>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes a job in, and tells clients of its start and its end.
pub(crate) fn adopt(bench: &Workbench, job: Started) {
    let child = job.child.clone();
    bench.processes.started().push(job);
    let (session, processes, surroundings) =
        (bench.session.clone(), Arc::clone(&bench.processes), Arc::clone(&bench.surroundings));
    let announce = move || surroundings.emit(Event::Jobs { session: session.clone(), jobs: processes.jobs() });
    announce();
    tokio::spawn(async move {
        child.wait().await;
        announce();
    });
}
