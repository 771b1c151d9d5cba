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

            "sandbox.status" check_sandbox(Nothing) -> SandboxStatus;
            "reviewer.setup" set_reviewer(SetReviewer) -> Settings;
            "reviewer.test" test_reviewer(Nothing) -> Review;

            "rules.list" list_rules(Nothing) -> Vec<SavedRule>;
            "rules.add" add_rule(AddRule) -> SavedRule;
            "rules.remove" remove_rule(RuleRef) -> SavedRule;

            "models.list" list_models(ListModels) -> Vec<SavedModel>;
            "models.show" show_model(ModelName) -> ModelDetails;
            "models.presets" list_presets(Nothing) -> Vec<Preset>;
            "models.discover" discover_models(ModelDraft) -> Vec<OfferedModel>;
            "models.test" test_model(ModelDraft) -> ModelTest;
            "models.save" save_model(SaveModel) -> SavedModel;
            "models.use" use_model(ModelName) -> SavedModel;
            "models.remove" remove_model(ModelName) -> ModelName;

            "workspaces.list" list_workspaces(Nothing) -> Vec<Workspace>;
            "workspaces.add" add_workspace(Folder) -> Workspace;
            "workspaces.remove" remove_workspace(Folder) -> Workspace;
            "workspaces.browse" browse_folder(Browse) -> FolderListing;
            "workspaces.analyze" analyze_workspace(Folder) -> Project;

            "sessions.list" list_sessions(ListSessions) -> Vec<Session>;
            "sessions.search" search_sessions(SearchSessions) -> Vec<SessionMatch>;
            "sessions.get" get_session(SessionRef) -> Session;
            "sessions.view" view_session(SessionRef) -> SessionView;
            "sessions.records" list_records(ListRecords) -> Vec<Record>;
            "sessions.run" run_session(RunSession) -> Session;
            "sessions.stop" stop_session(SessionRef) -> Session;
            "sessions.configure" configure_session(ConfigureSession) -> Session;
            "sessions.compact" compact_session(CompactSession) -> Session;
            "sessions.context" report_context(ReportContext) -> ContextReport;
            "sessions.rename" rename_session(RenameSession) -> Session;
            "sessions.archive" archive_session(ArchiveSession) -> Session;
            "sessions.delete" delete_session(SessionRef) -> Session;
            "sessions.fork" fork_session(ForkSession) -> Session;
            "sessions.export" export_session(ExportSession) -> String;
            "sessions.import" import_session(ImportSession) -> Session;
            "sessions.preview_rewind" preview_rewind(RewindSession) -> RewindPreview;
            "sessions.rewind" rewind_session(RewindSession) -> RewindPreview;

            "changes.list" list_changes(ListChanges) -> ChangeList;
            "changes.read" read_changes(ReadChanges) -> Vec<ChangeDetail>;
            "changes.wait" await_changes(AwaitChanges) -> u64;
            "changes.revert" revert_changes(RevertChanges) -> String;
            "changes.undo" undo_revert(UndoRevert) -> ();
            "changes.commit" commit_changes(CommitChanges) -> String;
            "changes.open" open_in_editor(OpenInEditor) -> ();

            "queue.add" add_to_queue(AddToQueue) -> Session;
            "queue.change" change_queued(ChangeQueued) -> Session;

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
    /// A field of `Settings`, other than `web_search` and `reviewer`.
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

/// The reviewer is tested first, and kept only if it answers.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SetReviewer {
    None,
    Model(String),
    Jev { url: String, key: KeyInput },
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct AddRule {
    pub rule: Rule,
    /// Null for every workspace.
    pub workspace: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct RuleRef {
    pub id: u64,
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

/// For choosing a folder from a client that has no native picker on the host's machine.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Browse {
    /// Null for the user's home folder.
    pub path: Option<String>,
}
