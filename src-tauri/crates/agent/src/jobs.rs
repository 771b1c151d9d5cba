//! A session's background commands. They outlive its runs, and end with Tiller.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use process::Child;
use protocol::{Event, Job, SessionId};

use crate::Surroundings;

#[derive(Default)]
pub struct Jobs(Mutex<Vec<Started>>);

struct Started {
    id: u32,
    command: String,
    child: Child,
}

impl Jobs {
    pub fn list(&self) -> Vec<Job> {
        self.started()
            .iter()
            .map(|job| Job { id: job.id, command: job.command.clone(), exit: job.child.exit() })
            .collect()
    }

    pub fn child(&self, id: u32) -> Option<Child> {
        self.started().iter().find(|job| job.id == id).map(|job| job.child.clone())
    }

    pub async fn stop_all(&self) {
        let children: Vec<Child> = self.started().iter().map(|job| job.child.clone()).collect();
        children.iter().for_each(Child::stop);
        for child in children {
            child.wait().await;
        }
    }

    /// Takes the job in, and tells clients of its start and its end.
    pub(crate) fn adopt(
        self: &Arc<Self>,
        id: u32,
        command: String,
        child: Child,
        session: SessionId,
        surroundings: Arc<dyn Surroundings>,
    ) {
        self.started().push(Started { id, command, child: child.clone() });
        let jobs = Arc::clone(self);
        let announce = move || surroundings.emit(Event::Jobs { session: session.clone(), jobs: jobs.list() });
        announce();
        tokio::spawn(async move {
            child.wait().await;
            announce();
        });
    }

    fn started(&self) -> MutexGuard<'_, Vec<Started>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
