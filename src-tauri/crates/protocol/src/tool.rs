//! What tool calls produce, in the form that people are shown.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BlobId, words};

words! {
    CallStatus {
        Ok = "ok",
        Error = "error",
        Denied = "denied",
        Interrupted = "interrupted",
    }
}

/// Facts for a call's row in the timeline, beyond its input and the text that the model got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Detail {
    /// `read` of text. Lines count from 1; an empty file has `last` 0.
    Lines { first: u64, last: u64 },
    /// `read` of an image by a model without vision.
    Ocr,
    /// `search`, `list`, `symbols` and `web_search`.
    Found { count: u64, cut: bool },
    /// `edit`, `write` and `apply_patch`.
    Changes { files: Vec<FileDiff> },
    /// `shell` in the foreground.
    Command {
        exit: Exit,
        sandboxed: bool,
        /// Protected paths that the command created, which the user should look at.
        new_protected: Vec<String>,
    },
    /// `shell` in the background, and `job`.
    Job { id: u32 },
    /// `todo`.
    Plan { items: Vec<PlanItem> },
    /// `web_fetch`.
    Page { url: String, title: Option<String> },
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Exit {
    Code { code: i32 },
    Signal { signal: i32 },
    TimedOut,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FileDiff {
    /// Relative to the workspace, with `/`; absolute when outside it.
    pub path: String,
    pub change: FileChange,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    pub added: u32,
    pub removed: u32,
    pub hunks: Vec<Hunk>,
    /// The hunks leave part of the change out, because it is huge or binary.
    pub cut: bool,
    /// Syntax errors that the change introduced; absent when the language is not checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub syntax_errors: Option<Vec<SyntaxError>>,
}

words! {
    FileChange {
        Added = "added",
        Modified = "modified",
        Deleted = "deleted",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Hunk {
    pub old_start: u32,
    pub new_start: u32,
    /// Each starts with ` `, `-` or `+`, and has no line ending.
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SyntaxError {
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanItem {
    pub text: String,
    pub status: PlanStatus,
}

words! {
    PlanStatus {
        Pending = "pending",
        Active = "active",
        Done = "done",
    }
}

/// A validated image or text file, held in the store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Attachment {
    pub name: String,
    /// `image/png`, `image/jpeg`, `image/gif`, `image/webp`, or `text/plain` in UTF-8.
    pub media_type: String,
    pub blob: BlobId,
    pub bytes: u64,
}

impl Attachment {
    pub fn is_image(&self) -> bool {
        self.media_type.starts_with("image/")
    }
}

/// The part of a file's content that a model has been shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Sighting {
    /// Absolute, with links resolved.
    pub path: String,
    /// Of the whole file at the time.
    pub hash: String,
    /// Absent when all of it was shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineSpan>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LineSpan {
    pub first: u64,
    pub last: u64,
    pub total: u64,
}

/// A command running, or once run, in the background.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Job {
    pub id: u32,
    pub command: String,
    /// Null while it runs.
    pub exit: Option<Exit>,
}
