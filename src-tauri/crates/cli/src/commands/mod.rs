//! The commands other than `run`, and what all commands share.

pub(crate) mod approvals;
pub(crate) mod config;
pub(crate) mod doctor;
mod key;
pub(crate) mod models;
mod profile;
pub(crate) mod reviewer;
pub(crate) mod rules;
pub(crate) mod serve;
pub(crate) mod sessions;
pub(crate) mod workspaces;

use std::io::IsTerminal;

use host::Host;
use protocol::{Error, ErrorCode, ListSessions, Nothing, Result, SessionId};
use serde::Serialize;

use crate::print::{self, ATTENTION, FAINT, Styled};

pub(crate) struct Invocation {
    pub host: Host,
    pub workspace: Option<String>,
    pub json: bool,
}

impl Invocation {
    pub(crate) fn folder(&self) -> Result<String> {
        host::resolve_folder(self.workspace.as_deref().unwrap_or("."))
    }

    /// Turns `latest` into the id of the workspace's most recently active session.
    pub(crate) async fn session_id(&self, given: String) -> Result<SessionId> {
        if given != "latest" {
            return Ok(given);
        }
        let folder = self.folder()?;
        let mut sessions = self
            .host
            .list_sessions(ListSessions { workspace: Some(folder.clone()), limit: Some(1), archived: None })
            .await?;
        sessions.pop().map(|session| session.id).ok_or_else(|| {
            let hint = "Start one with `tiller run PROMPT`, or name another folder with --workspace.";
            Error::new(ErrorCode::UnknownSession, format!("There is no latest session in {folder}."), hint)
        })
    }

    /// A person is at the terminal.
    pub(crate) fn can_ask(&self) -> bool {
        !self.json && std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    /// Yes, where there is nobody to ask.
    fn agrees(&self, question: &str) -> bool {
        if !self.can_ask() {
            return true;
        }
        Styled::default().add(ATTENTION, format!("{question} [y/N] ")).to_stderr();
        let answer = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    }

    /// Prints the value for a script, or the sentence for a person.
    fn confirm(&self, value: &impl Serialize, sentence: impl AsRef<str>) {
        if self.json { print::json(value) } else { print::line(sentence) }
    }

    fn list<T: Serialize, const N: usize>(
        &self,
        items: &[T],
        heading: [&str; N],
        row: impl Fn(&T) -> [String; N],
        none: &str,
    ) {
        match items {
            _ if self.json => print::json(&items),
            [] => print::aside(FAINT, none),
            _ => print::table(heading, items.iter().map(row)).to_stdout(),
        }
    }

    async fn warn_of_setting_problems(&self) -> Result<()> {
        for problem in self.host.list_setting_problems(Nothing {}).await? {
            print::aside(ATTENTION, format!("warning: {}", problem.message));
        }
        Ok(())
    }
}
