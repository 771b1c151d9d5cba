//! What the host tells its clients as it happens.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Approval, Error, Job, Record, Session, SessionId, Timestamp};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Envelope {
    /// Rises by one with each event of a host.
    pub seq: u64,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(rename = "HostEvent")]
pub enum Event {
    /// Records were added to a session's log, by any process, which left it in this state.
    /// There are none when a session was forked or imported, or its process died.
    Logged {
        session: Box<Session>,
        records: Vec<Record>,
    },
    Progress {
        session: SessionId,
        progress: Progress,
    },
    Jobs {
        session: SessionId,
        jobs: Vec<Job>,
    },
    SessionDeleted {
        session: SessionId,
    },
    WorkspacesChanged,
    /// Settings, model profiles or saved rules changed.
    SettingsChanged,
}

/// A run's passing state, which is never stored.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Progress {
    /// More of the reply's text. Like `thinking`, it ends a wait to retry.
    Text {
        text: String,
    },
    Thinking {
        text: String,
    },
    /// The last few kilobytes of a running call's output, in place of those sent before.
    Output {
        call: String,
        text: String,
    },
    /// The reply so far is void.
    Retrying(Retry),
    Compacting,
    /// The run has come to a question that is in the log, perhaps from an earlier run. It may be sent more than once.
    Awaiting {
        approval: Box<Approval>,
    },
    Warning {
        message: String,
    },
    /// The run failed and the store could not record that.
    Lost {
        error: Error,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Retry {
    /// The attempt that is about to be made, from 2.
    pub attempt: u32,
    pub max_attempts: u32,
    pub at: Timestamp,
    pub reason: String,
}
