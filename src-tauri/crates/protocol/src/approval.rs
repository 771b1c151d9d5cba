//! Trust levels, and the questions that a run puts to its user.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{FileDiff, SessionId, words};

words! {
    #[derive(Default)]
    Trust {
        ReadOnly = "read_only",
        Ask = "ask",
        #[default]
        WorkspaceAuto = "workspace_auto",
        /// `workspace_auto`, with each question put to the reviewer first.
        Reviewed = "reviewed" | "jev",
        Full = "full",
    }
}

words! {
    #[derive(Default)]
    Mode {
        #[default]
        Build = "build",
        /// Nothing can be changed, at any trust level, and the run's answer is a plan.
        Plan = "plan",
    }
}

words! {
    /// What about a call needs its user's word.
    Concern {
        ReadOutside = "read_outside",
        ReadSecret = "read_secret",
        Write = "write",
        WriteOutside = "write_outside",
        WriteProtected = "write_protected",
        /// A command in the sandbox.
        Command = "command",
        CommandNetwork = "command_network",
        CommandGit = "command_git",
        /// A command that asks to leave the sandbox, or any command where there is none.
        CommandUnconfined = "command_unconfined",
        /// A command whose work a rewind could not take back.
        Irreversible = "irreversible",
        /// `web_fetch`.
        Network = "network",
        /// The model asks a question with the `ask` tool.
        Question = "question",
    }
}

/// A call that waits for its user. It is bound to that one call, and outlives the process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Approval {
    pub id: String,
    pub session: SessionId,
    pub call: String,
    pub tool: String,
    pub input: Value,
    pub concern: Concern,
    /// The concern as an English sentence.
    pub reason: String,
    pub preview: Preview,
    /// Narrow allow rules that together would answer it from now on; empty when there are none to offer.
    pub suggested_rules: Vec<String>,
}

/// What will happen if the call is allowed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Preview {
    /// `marked` are the parts that need approval, as start and end in Unicode code points.
    Command {
        command: String,
        marked: Vec<(u32, u32)>,
    },
    Changes {
        files: Vec<FileDiff>,
    },
    /// Real destinations, with links resolved.
    Paths {
        paths: Vec<String>,
    },
    Url {
        url: String,
    },
    Question {
        question: String,
        options: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Answer {
    /// `remember` also allows the identical call, or a fetch's host, for the rest of the session.
    Allow {
        remember: bool,
    },
    Deny {
        reason: String,
    },
    /// The answer to a question.
    Reply {
        text: String,
    },
    /// A new message made the question moot.
    Withdrawn,
}
