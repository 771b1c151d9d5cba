//! The parameters of the methods that find, run and tend sessions.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::*;

/// Newest first.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ListSessions {
    pub workspace: Option<String>,
    pub limit: Option<u32>,
    /// The archived sessions instead of the others.
    pub archived: Option<bool>,
}

/// Finds the sessions, archived ones too, with a message or a title that holds all of the words. Newest first.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SearchSessions {
    pub text: String,
    pub workspace: Option<String>,
    /// 50 unless given.
    pub limit: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct RenameSession {
    pub session: SessionId,
    pub title: String,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ArchiveSession {
    pub session: SessionId,
    pub archived: bool,
}

/// One of the user's messages in the conversation.
#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MessageRef {
    /// Counting from 1.
    Turn(u32),
    /// Its record's number.
    Seq(u64),
}

/// Copies the conversation into a new session. No file is touched.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ForkSession {
    pub session: SessionId,
    /// The copy ends just before this message, which becomes its draft; absent for all of it.
    pub before: Option<MessageRef>,
}

/// The reply is the export, or empty when it was written to `path`.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ExportSession {
    pub session: SessionId,
    pub format: ExportFormat,
    pub path: Option<String>,
}

words! {
    ExportFormat {
        Json = "json",
        Markdown = "markdown",
    }
}

/// Makes a new session of a JSON export. It brings no trust, rule or permission with it.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ImportSession {
    pub path: String,
    pub workspace: String,
}

/// Refused while the session runs.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct RewindSession {
    pub session: SessionId,
    /// Goes back to just before this message; null undoes the last rewind, whatever `scope` says.
    pub before: Option<MessageRef>,
    pub scope: RewindScope,
    /// Paths from the preview that stay as they are.
    pub leave_out: Vec<String>,
    /// Despite conflicts, a moved HEAD or expired checkpoints. That too can be undone.
    pub force: bool,
}

/// A live run, in any process, takes the message; otherwise it waits for the next `sessions.run`.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct AddToQueue {
    pub session: SessionId,
    pub message: UserMessage,
    /// Send it at the next step. That also withdraws what the run is asking.
    pub now: bool,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ChangeQueued {
    pub session: SessionId,
    pub id: String,
    pub change: QueueChange,
}

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum QueueChange {
    Edit(UserMessage),
    SendNow,
    Delete,
}

#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ReportContext {
    pub session: SessionId,
    /// A reply's record, for the request that brought it; absent for the next request.
    pub reply: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SessionRef {
    pub session: SessionId,
}

/// The page of records just before `before`, oldest first. A page never parts a call from the reply that made it.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ListRecords {
    pub session: SessionId,
    /// Absent for the newest page.
    pub before: Option<u64>,
    /// With the records that rewinds left behind, as the trace shows them.
    pub all: Option<bool>,
}

/// Starts a run and returns once its message is stored; events tell the rest. A message withdraws the session's
/// questions. Without one the run carries on from where the last ended. A live session takes messages by `queue.add`.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RunSession {
    pub target: RunTarget,
    pub message: Option<UserMessage>,
    pub setup: Option<SetupChange>,
    /// `wait` unless given.
    pub on_approval: Option<OnApproval>,
    pub max_steps: Option<u32>,
    /// In US dollars.
    pub max_cost: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunTarget {
    /// A new session in this folder.
    Workspace(String),
    Session(SessionId),
}

/// Absent fields stay as they are, or take the defaults in a new session.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SetupChange {
    pub model: Option<String>,
    pub trust: Option<Trust>,
    pub effort: Option<EffortChoice>,
    pub mode: Option<Mode>,
    /// All of them, in place of those before.
    pub folders: Option<Vec<String>>,
    /// All of them, in place of those before.
    pub rules: Option<Vec<Rule>>,
}

impl SetupChange {
    pub fn applied_to(self, setup: &Setup) -> Setup {
        let effort = match self.effort {
            None => setup.effort,
            Some(EffortChoice::Default) => None,
            Some(EffortChoice::Level(effort)) => Some(effort),
        };
        Setup {
            model: self.model.unwrap_or_else(|| setup.model.clone()),
            trust: self.trust.unwrap_or(setup.trust),
            effort,
            mode: self.mode.unwrap_or(setup.mode),
            folders: self.folders.unwrap_or_else(|| setup.folders.clone()),
            rules: self.rules.unwrap_or_else(|| setup.rules.clone()),
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EffortChoice {
    /// Follow the profile.
    Default,
    #[serde(untagged)]
    Level(Effort),
}

words! {
    /// What a run does with a call that needs its user.
    OnApproval {
        /// A person is there to answer.
        Wait = "wait",
        Pause = "pause",
        Deny = "deny",
    }
}

/// Works during a run too, from its next step.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ConfigureSession {
    pub session: SessionId,
    pub setup: SetupChange,
}

/// Summarises an idle session's history. It returns when that is done, and `sessions.stop` cancels it.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CompactSession {
    pub session: SessionId,
    /// What the summary should keep above all.
    pub focus: Option<String>,
}

/// A live run takes the answer at once; any other needs `sessions.run` to go on.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct AnswerApproval {
    pub approval: String,
    pub answer: Answer,
    /// With `allow`: allow rules to save for the session's workspace. If one is not valid, nothing is answered.
    pub always: Option<Vec<String>>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct JobRef {
    pub session: SessionId,
    pub job: u32,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct FeedJob {
    pub session: SessionId,
    pub job: u32,
    pub text: String,
}

/// An image or a text file of at most 32 MB.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AddAttachment {
    Path(String),
    Content { name: String, base64: String },
}

/// `attachments.read` answers in base64.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct BlobRef {
    pub blob: BlobId,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct DraftRef {
    /// A session's id, or a workspace's path for a session not yet started.
    pub owner: String,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SaveDraft {
    pub owner: String,
    pub draft: UserMessage,
}
