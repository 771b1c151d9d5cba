//! The entries of a session's append-only log. They are stored as JSON, so changing one changes the store's format.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "LogRecord")]
pub struct Record {
    /// Counts from 1 in each session. The conversation skips the records that a rewind left behind.
    pub seq: u64,
    pub at: Timestamp,
    pub entry: Entry,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    /// The first entry, and each later change. It takes effect at the next step.
    Configured(Setup),
    RunStarted,
    Epoch(Epoch),
    User(UserMessage),
    Note(Note),
    Reply(Reply),
    ApprovalRequested(Approval),
    ApprovalAnswered {
        approval: String,
        answer: Answer,
    },
    /// Committed before the call runs.
    CallStarted {
        call: String,
    },
    CallFinished(CallResult),
    /// The reviewer's verdict on a call.
    Reviewed {
        call: String,
        review: Review,
    },
    /// What a call changed on disk; it comes just before that call's result.
    Checkpoint(Checkpoint),
    Compacted(Compaction),
    /// A message joins the queue, or replaces the one with its id.
    Queued(QueuedMessage),
    /// It was deleted, or is the next entry.
    Unqueued {
        id: String,
    },
    /// From another process.
    StopRequested,
    /// Records before it may have left the conversation or come back, so a client reads the session again.
    Rewound(Rewind),
    Renamed {
        title: String,
    },
    Archived {
        archived: bool,
    },
    RunEnded(RunSummary),
}

impl Entry {
    pub fn withdrawal(approval: String) -> Self {
        Self::ApprovalAnswered { approval, answer: Answer::Withdrawn }
    }

    /// The stored content that it refers to.
    pub fn blobs(&self) -> Vec<&BlobId> {
        match self {
            Self::Epoch(epoch) => vec![&epoch.prefix],
            Self::User(message) | Self::Queued(QueuedMessage { message, .. }) => {
                message.attachments.iter().map(|attachment| &attachment.blob).collect()
            }
            Self::CallFinished(result) => result.image.iter().map(|image| &image.blob).collect(),
            _ => Vec::new(),
        }
    }
}

/// What a user chooses per session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Setup {
    /// A profile's name.
    pub model: String,
    pub trust: Trust,
    /// Null follows the profile.
    pub effort: Option<Effort>,
    pub mode: Mode,
    /// Further folders that count as the workspace.
    pub folders: Vec<String>,
    /// They hold beside the saved rules.
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct QueuedMessage {
    pub id: String,
    pub message: UserMessage,
    /// It is sent at the model's next step, not when the model is done.
    pub now: bool,
}

/// Freezes the system prompt and tools. Until the next epoch, each request only extends the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Epoch {
    /// Names the endpoint and model whose reasoning may be replayed.
    pub model: String,
    pub context_window: u32,
    /// The system prompt and tools, as JSON.
    pub prefix: BlobId,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct UserMessage {
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
}

/// Something that Tiller, not the user, tells the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
}

words! {
    NoteKind {
        Snapshot = "snapshot",
        Instructions = "instructions",
        /// The last reply was cut short, or empty.
        Continue = "continue",
        /// Code changed and nothing has run since.
        Verify = "verify",
        /// The same call keeps failing.
        Repetition = "repetition",
        /// The mode or the folders changed.
        Setup = "setup",
        /// Files and conversation were not rewound together.
        Rewind = "rewind",
    }
}

/// One step: a model's whole reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Reply {
    pub parts: Vec<Part>,
    pub stop: StopReason,
    pub usage: Usage,
    /// In US dollars; null when the price is unknown.
    pub cost: Option<f64>,
    pub first_output_ms: u64,
    pub duration_ms: u64,
}

impl Reply {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.parts.iter().filter_map(|part| match &part.content {
            PartContent::Call(call) => Some(call),
            _ => None,
        })
    }

    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match &part.content {
            PartContent::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CallResult {
    pub call: String,
    pub status: CallStatus,
    /// What the model is told.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub image: Option<Attachment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub detail: Option<Detail>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub sightings: Vec<Sighting>,
    pub duration_ms: u64,
}

/// Makes room in the prompt. The log keeps everything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Compaction {
    /// It covers the entries before this one.
    pub before: u64,
    /// What stands in their place; null when only their tool output is hidden.
    pub summary: Option<String>,
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub usage: Usage,
    pub cost: Option<f64>,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunSummary {
    pub outcome: Outcome,
    pub error: Option<Error>,
    pub steps: u32,
    pub usage: Usage,
    pub cost: Option<f64>,
    pub duration_ms: u64,
}

words! {
    Outcome {
        Completed = "completed",
        Failed = "failed",
        Paused = "paused",
        Stopped = "stopped",
    }
}
