//! Reviewing changes to files: what differs, and reverting, committing or opening it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{FileChange, Hunk, SessionId, words};

words! {
    /// What the files on disk are compared with.
    ChangeScope {
        /// How they were before the latest turn that changed any.
        Turn = "turn",
        /// How they were before the session first changed them.
        Session = "session",
        /// Git's HEAD.
        Tree = "tree",
    }
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ListChanges {
    pub session: SessionId,
    pub scope: ChangeScope,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct ChangeList {
    pub files: Vec<ChangeSummary>,
    /// Files past the limits, and those whose names are not Unicode.
    pub omitted: u32,
    /// Checkpoints that are no longer stored, whose changes are missing.
    pub expired: u32,
}

/// A changed file, as it was shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ShownFile {
    /// Relative to the workspace, with `/`; absolute when outside it.
    pub path: String,
    pub moved_from: Option<String>,
    /// Differs as soon as either side does.
    pub version: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ChangeSummary {
    pub file: ShownFile,
    pub change: FileChange,
    pub content: ContentKind,
    pub added: u32,
    pub removed: u32,
    /// How many lines each hunk has, with its context.
    pub hunks: Vec<u32>,
    pub old_bytes: u64,
    pub new_bytes: u64,
    pub mode_changed: bool,
}

words! {
    ContentKind {
        Text = "text",
        Link = "link",
        Image = "image",
        Binary = "binary",
        Large = "large",
        /// There is no copy of the old side, so it cannot be reverted.
        Unkept = "unkept",
    }
}

/// The reply leaves out files that have changed since they were listed.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ReadChanges {
    pub session: SessionId,
    pub scope: ChangeScope,
    pub files: Vec<ShownFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ChangeDetail {
    pub file: ShownFile,
    pub hunks: Vec<TitledHunk>,
    /// `data:` addresses.
    pub old_image: Option<String>,
    pub new_image: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TitledHunk {
    /// The nearest line above that starts a definition, or empty.
    pub title: String,
    /// Line endings differ too, which the lines do not show.
    pub endings_differ: bool,
    #[serde(flatten)]
    pub hunk: Hunk,
}

/// Refused whole if a file has changed since it was shown, and while the session runs.
/// The reply names the revert for `changes.undo`.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct RevertChanges {
    pub session: SessionId,
    pub scope: ChangeScope,
    pub files: Vec<RevertedFile>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct RevertedFile {
    pub file: ShownFile,
    /// Counting from 0; null for all of the file, with its name and mode.
    pub hunks: Option<Vec<u32>>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct UndoRevert {
    pub session: SessionId,
    pub revert: String,
}

/// Commits these files of the `tree` scope and nothing else. The reply says where HEAD is then.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct CommitChanges {
    pub session: SessionId,
    pub files: Vec<ShownFile>,
    pub message: String,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct OpenInEditor {
    pub session: SessionId,
    pub path: String,
    pub line: u32,
}

/// Answers with the workspace's revision once that is not `seen`, or after some minutes.
/// The workspace is watched only while someone waits.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct AwaitChanges {
    /// Any name for the client. Its earlier wait ends.
    pub viewer: String,
    /// Null only ends the earlier wait.
    pub session: Option<SessionId>,
    pub seen: Option<u64>,
}
