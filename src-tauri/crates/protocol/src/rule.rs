//! Standing answers to the gate's questions, and who else may answer them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, KeySource, Usage, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Rule {
    pub kind: RuleKind,
    /// Such as `shell(git status)`, `shell(uv sync):network`, `read(GLOB)`, `edit(GLOB)`, `web_fetch(HOST)`, or a tool's
    /// name.
    pub pattern: String,
}

words! {
    RuleKind {
        Allow = "allow",
        Deny = "deny",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SavedRule {
    pub id: u64,
    /// Null for a rule that holds in every workspace.
    pub workspace: Option<String>,
    #[serde(flatten)]
    pub rule: Rule,
}

words! {
    /// What a command asks for beyond the sandbox.
    Access {
        Network = "network",
        /// Writing to git's folder.
        Git = "git",
        /// No sandbox.
        Full = "full",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SandboxStatus {
    /// Why commands cannot be sandboxed here, and so ask; null when they can.
    pub unavailable: Option<Error>,
}

/// Who is asked first under the `reviewed` trust level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reviewer {
    /// A saved profile's name.
    Model(String),
    Jev {
        url: String,
        key: KeySource,
    },
}

words! {
    Ruling {
        Allow = "allow",
        /// Left to the user, as is any doubt or failure.
        Ask = "ask",
        Deny = "deny",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Review {
    pub ruling: Ruling,
    pub reason: String,
    pub usage: Usage,
    pub cost: Option<f64>,
    pub duration_ms: u64,
}
