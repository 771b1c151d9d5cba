//! What calls changed on disk, and taking it back.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{FileChange, FileDiff, UserMessage, words};

/// What one call or one rewind changed. The bytes are kept apart from the log, and may expire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Checkpoint {
    /// The call's id, or one made for a rewind.
    pub id: String,
    /// The first 200.
    pub files: Vec<ChangedFile>,
    pub file_count: u64,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangedFile {
    /// Relative to the workspace, with `/`; absolute when outside it.
    pub path: String,
    pub change: FileChange,
}

/// Moves the conversation, the files or both back. What it leaves behind stays in the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Rewind {
    /// The conversation goes on from this entry; null when only files were restored.
    pub head: Option<u64>,
    /// Null when no file was restored.
    pub files: Option<Checkpoint>,
    /// It took back an earlier rewind.
    pub undo: bool,
}

words! {
    RewindScope {
        Both = "both",
        Files = "files",
        Conversation = "conversation",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RewindPreview {
    /// The message that is gone back before, for the composer; null for an undo.
    pub message: Option<UserMessage>,
    /// How many of the user's messages leave the conversation.
    pub turns: u32,
    #[serde(flatten)]
    pub restore: RestorePreview,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RestorePreview {
    pub files: Vec<RestoredFile>,
    /// Ignored folders, large files and the like that commands may have changed. They stay as they are.
    pub uncovered: Vec<String>,
    /// Set when git's HEAD is not where it was. Files are then restored only by force.
    pub head_moved: Option<HeadMove>,
    /// How many of the checkpoints are no longer stored. Files are then restored only by force.
    pub expired: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RestoredFile {
    pub path: String,
    /// What restoring does to the file.
    pub change: FileChange,
    /// The commands during which it changed, by them or by the user; empty when only file tools changed it.
    pub commands: Vec<String>,
    /// Someone else has changed it too. Unless it is left out, or by force, the whole rewind is refused.
    pub conflict: bool,
    /// From what is there now to what is restored; null for binary files, and past the first 100.
    pub diff: Option<FileDiff>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HeadMove {
    /// A branch with a short commit id, as `main (1a2b3c4)`.
    pub from: String,
    pub to: String,
}
