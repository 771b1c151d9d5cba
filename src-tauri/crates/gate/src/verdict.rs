//! The gate's answers.

use std::path::PathBuf;

use protocol::Concern;

#[derive(Debug)]
pub enum Verdict {
    Run(Permit),
    Ask(Referral),
    /// Why, as a clause for the model.
    Deny(String),
}

/// What a command runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    None,
    Sandbox { read_only: bool, network: bool, git: bool },
}

/// Proof that the gate, or whoever it asked, let a call run.
#[derive(Debug)]
pub struct Permit {
    pub(crate) confinement: Confinement,
    pub(crate) secrets: Vec<PathBuf>,
}

impl Permit {
    /// [`Confinement::None`] for a call that runs no command.
    pub fn confinement(&self) -> Confinement {
        self.confinement
    }

    /// The secret files that the command names and was allowed, for the sandbox to show.
    pub fn secrets(&self) -> &[PathBuf] {
        &self.secrets
    }
}

/// A call that the gate leaves to the user or the reviewer.
#[derive(Debug)]
pub struct Referral {
    /// The gravest of the call's concerns.
    pub concern: Concern,
    /// A sentence that names all of them.
    pub reason: String,
    /// The parts of a command that need approval, as start and end in code points.
    pub marked: Vec<(u32, u32)>,
    /// Allow rules that together would have let this call run. Empty if no narrow ones would.
    pub suggested_rules: Vec<String>,
    /// False for protected paths, Tiller's home and questions, which only the user decides.
    pub reviewable: bool,
    pub(crate) permit: Permit,
}

impl Referral {
    pub fn allowed(self) -> Permit {
        self.permit
    }
}
