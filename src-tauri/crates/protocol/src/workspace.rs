use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Timestamp;

/// A folder that the user has worked in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Workspace {
    /// Absolute, with links resolved.
    pub path: String,
    pub name: String,
    pub branch: Option<String>,
    pub exists: bool,
    pub opened_at: Timestamp,
}

/// What a project is made of, and how it is built and tested.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Project {
    pub languages: Vec<String>,
    pub manifests: Vec<String>,
    pub entry_points: Vec<String>,
    pub build_commands: Vec<String>,
    pub test_commands: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FolderListing {
    /// Absolute, with links resolved.
    pub path: String,
    pub parent: Option<String>,
    /// Absolute paths, by name; the first 5,000.
    pub folders: Vec<String>,
}
