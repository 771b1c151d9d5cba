//! Folds of a session's log.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Session {
    pub id: SessionId,
    pub workspace: String,
    pub title: String,
    pub status: SessionStatus,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub setup: Setup,
    pub archived: bool,
    pub queue: Vec<QueuedMessage>,
    /// The entry of the last rewind, until the user writes again or undoes it.
    pub undoable_rewind: Option<u64>,
    pub plan: Vec<PlanItem>,
    pub steps: u32,
    pub usage: Usage,
    /// In US dollars, of the steps whose price is known; null when none is.
    pub cost: Option<f64>,
    /// The size of the prompt after the last step.
    pub context_tokens: u64,
    pub context_window: u32,
}

words! {
    SessionStatus {
        Running = "running",
        /// A live run waits for an answer.
        Waiting = "waiting",
        Completed = "completed",
        Failed = "failed",
        /// The run ended for want of an answer.
        Paused = "paused",
        Stopped = "stopped",
        /// Its process died during a run.
        Interrupted = "interrupted",
    }
}

impl SessionStatus {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }
}

/// All that a client needs to draw a session, and to follow its events from there on.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionView {
    /// Events up to this number are already reflected.
    pub event_seq: u64,
    pub session: Session,
    /// The newest page. Earlier ones exist if the first `seq` is above 1.
    pub records: Vec<Record>,
    pub approvals: Vec<Approval>,
    pub live: Live,
    pub jobs: Vec<Job>,
    /// Another process is running it. It can be followed, sent to, answered and stopped, but its jobs are out of reach.
    pub held_elsewhere: bool,
}

/// A session that a search found.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionMatch {
    #[serde(flatten)]
    pub session: Session,
    /// The text around the newest match.
    pub excerpt: String,
}

/// What a run has shown that is not in the log yet. A `reply`, `compacted` or `run_ended` entry clears it all, and a
/// `call_finished` entry clears that call's output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Live {
    pub thinking: String,
    pub text: String,
    /// The latest output of each running call.
    pub output: BTreeMap<String, String>,
    pub retry: Option<Retry>,
    pub compacting: bool,
}

/// What the model is sent at the next step.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ContextReport {
    pub context_window: u32,
    /// In the order sent. Tokens are estimates.
    pub sections: Vec<ContextSection>,
    /// The request's body, byte for byte.
    pub request: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ContextSection {
    pub kind: ContextKind,
    /// A tool's name, an attachment's name, `user`, `assistant`, `thinking`, `summary`, or a note's kind.
    pub label: String,
    pub text: String,
    pub tokens: u64,
}

words! {
    ContextKind {
        Prompt = "prompt",
        Tools = "tools",
        Instructions = "instructions",
        History = "history",
        ToolOutput = "tool_output",
    }
}

/// A session with everything that it refers to.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionExport {
    /// Always `tiller-session`.
    pub format: String,
    pub version: u32,
    pub session: Session,
    pub records: Vec<Record>,
    /// In base64.
    pub blobs: BTreeMap<BlobId, String>,
}
