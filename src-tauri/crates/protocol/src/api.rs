//! The one API: each method's name, parameters and reply.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::*;

/// Calls `$apply!` with every method, so that the host's dispatch and the UI's types cannot miss one.
#[macro_export]
macro_rules! for_each_method {
    ($apply:ident) => {
        $apply! {
            "settings.get" get_settings(Nothing) -> Settings;
            "settings.problems" list_setting_problems(Nothing) -> Vec<Error>;
            "settings.set" set_setting(SetSetting) -> Settings;
            "settings.set_web_search" set_web_search(SetWebSearch) -> Settings;

            "models.list" list_models(ListModels) -> Vec<SavedModel>;
            "models.show" show_model(ModelName) -> ModelDetails;
            "models.presets" list_presets(Nothing) -> Vec<Preset>;
            "models.discover" discover_models(ModelDraft) -> Vec<OfferedModel>;
            "models.test" test_model(ModelDraft) -> ModelTest;
            "models.save" save_model(SaveModel) -> SavedModel;
            "models.use" use_model(ModelName) -> SavedModel;
            "models.remove" remove_model(ModelName) -> SavedModel;

            "workspaces.list" list_workspaces(Nothing) -> Vec<Workspace>;
            "workspaces.add" add_workspace(Folder) -> Workspace;
            "workspaces.remove" remove_workspace(Folder) -> Workspace;
            "workspaces.analyze" analyze_workspace(Folder) -> Project;

            "sessions.list" list_sessions(ListSessions) -> Vec<Session>;
            "sessions.get" get_session(SessionRef) -> Session;
            "sessions.view" view_session(SessionRef) -> SessionView;
            "sessions.records" list_records(ListRecords) -> Vec<Record>;
            "sessions.run" run_session(RunSession) -> Session;
            "sessions.stop" stop_session(SessionRef) -> Session;
            "sessions.configure" configure_session(ConfigureSession) -> Session;
            "sessions.compact" compact_session(CompactSession) -> Session;
            "sessions.context" report_context(SessionRef) -> ContextReport;
            "sessions.export" export_session(SessionRef) -> SessionExport;

            "approvals.list" list_approvals(Nothing) -> Vec<Approval>;
            "approvals.answer" answer_approval(AnswerApproval) -> Approval;

            "jobs.output" read_job(JobRef) -> String;
            "jobs.input" feed_job(FeedJob) -> ();
            "jobs.stop" stop_job(JobRef) -> ();

            "attachments.add" add_attachment(AddAttachment) -> Attachment;
            "attachments.read" read_attachment(BlobRef) -> String;

            "drafts.get" get_draft(DraftRef) -> UserMessage;
            "drafts.save" save_draft(SaveDraft) -> ();
        }
    };
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, TS)]
pub struct Nothing {}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SetSetting {
    /// A field of `Settings`, other than `web_search`.
    pub key: String,
    /// As a person types it; null restores the default.
    pub value: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SetWebSearch {
    /// Null turns web search off.
    pub service: Option<SearchService>,
    pub url: Option<String>,
    pub key: KeyInput,
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ListModels {
    /// Keeps profiles whose name, model, protocol or address holds this text.
    pub filter: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ModelName {
    pub name: String,
}

/// A profile as a form holds it. `models.discover` ignores its `model`.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ModelDraft {
    pub profile: Profile,
    pub key: KeyInput,
    /// The saved profile that is being edited.
    pub editing: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SaveModel {
    pub name: String,
    pub draft: ModelDraft,
    pub make_default: bool,
    /// Test first, and save nothing if the test fails.
    pub verify: bool,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Folder {
    pub path: String,
}

/// Newest first.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ListSessions {
    pub workspace: Option<String>,
    pub limit: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SessionRef {
    pub session: SessionId,
}

/// The page of records just before `before`, oldest first. A page never parts a call from the reply that made it.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ListRecords {
    pub session: SessionId,
    pub before: u64,
}

/// Starts a run and returns once its message is stored; events tell the rest. A message to a session that waits for an
/// answer withdraws the question. Without a message the run carries on from where the last one ended.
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
pub struct AnswerApproval {
    pub approval: String,
    pub answer: Answer,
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
