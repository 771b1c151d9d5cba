//! What a command line runs and touches.
//!
//! A line is read twice. The lexer finds words and commands in any text, which is what deny rules need. tree-sitter
//! finds its grammar. The line is understood, so that allow rules can cover it, only if both find the same commands
//! and it is no more than chains, pipes, subshells and `$(…)` over words without variables. Neither is trusted alone:
//! the grammar takes `ls⏎\rm x` for one command, and the lexer knows little of compound statements.

mod deletions;
mod dialect;
mod files;
mod grammar;
mod lexer;
mod readers;
mod script;
mod words;
mod wrappers;

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

pub(crate) use deletions::lost_for_good;
pub(crate) use dialect::Dialect;
pub(crate) use files::{Files, Touch};
use protocol::Access;
pub(crate) use readers::is_reader;
pub(crate) use script::{Call, Script, plain_words};
pub(crate) use words::{Form, Word};
pub(crate) use wrappers::{is_wrapper, runner_words};

/// A command line. It is parsed, and its files are looked up, when a verdict first depends on that.
#[derive(Debug)]
pub struct Command {
    pub(crate) text: String,
    pub(crate) access: Option<Access>,
    dialect: Dialect,
    root: PathBuf,
    script: OnceLock<Box<Script>>,
    files: OnceLock<Box<Files>>,
}

impl Command {
    /// `shell` is the name of the shell that will run it, in `root`.
    pub fn read(text: &str, access: Option<Access>, shell: &str, root: &Path) -> Self {
        let (script, files) = Default::default();
        Self { text: text.into(), access, dialect: Dialect::of(shell), root: root.into(), script, files }
    }

    pub(crate) fn script(&self) -> &Script {
        self.script.get_or_init(|| Script::read(&self.text, self.dialect).into())
    }

    pub(crate) fn files(&self) -> &Files {
        self.files.get_or_init(|| Files::find(self.script(), &self.root).into())
    }
}

/// Whether `name` is one of the words of `list`.
pub(crate) fn among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}
