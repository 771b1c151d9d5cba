//! The command line's grammar. Each command's own flags are declared beside its code.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Parser, Subcommand};
use protocol::{Error, ErrorCode, Words};

use crate::commands::{approvals, config, models, reviewer, rules, serve, sessions, workspaces};
use crate::{EXIT_USAGE, print, run};

/// A coding agent for your own code and your own model. Without a command, it opens its window.
#[derive(Parser)]
#[command(name = "tiller", version, after_help = "`tiller -p PROMPT` is short for `tiller run PROMPT`.")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A folder to open in the window
    pub path: Option<String>,
    /// The folder to work in [default: the current one]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub workspace: Option<String>,
    /// Print JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a task without the window
    Run(Box<run::Flags>),
    /// Connect, test and choose models
    #[command(subcommand)]
    Models(models::Verb),
    /// Find, read, steer, rewind and export sessions
    #[command(subcommand)]
    Sessions(sessions::Verb),
    /// Answer the calls that wait for you
    #[command(subcommand)]
    Approvals(approvals::Verb),
    /// Allow or deny calls from now on
    #[command(subcommand)]
    Rules(rules::Verb),
    /// Have a model or a service answer approvals
    #[command(subcommand)]
    Reviewer(reviewer::Verb),
    /// Check the settings, the store and the sandbox
    Doctor,
    /// The folders that the window lists
    #[command(subcommand)]
    Workspaces(workspaces::Verb),
    /// Read and change settings
    #[command(subcommand)]
    Config(config::Verb),
    /// Serve the workbench to a browser, here or through SSH
    Serve(serve::Flags),
}

/// On help or wrong usage it has printed what is due, and gives the exit status.
pub(crate) fn parse() -> Result<Arguments, ExitCode> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let flags =
        |words: &[OsString], flag: &str| words.iter().take_while(|word| *word != "--").position(|word| word == flag);
    let names_command = words.get(1).and_then(|word| word.to_str()).is_some_and(Command::has_subcommand);
    if let Some(index) = flags(&words, "-p").filter(|_| !names_command) {
        words.remove(index);
        words.insert(1, "run".into());
    }
    Arguments::try_parse_from(&words).map_err(|error| {
        if error.use_stderr() && flags(&words, "--json").is_some() {
            let text = error.render().to_string();
            let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            print::error(&Error::new(ErrorCode::InvalidInput, message, "Add --help to see the usage."), true);
        } else {
            let _ = error.print();
        }
        ExitCode::from(if error.use_stderr() { EXIT_USAGE } else { 0 })
    })
}

/// Parses one of the protocol's words, and lists them in the help.
pub(crate) fn word<T: Words + std::str::FromStr<Err = String> + Send + Sync>() -> impl TypedValueParser<Value = T> {
    #[derive(Clone)]
    struct Word<T>(fn(&str) -> Result<T, String>);

    impl<T: Words + Send + Sync> TypedValueParser for Word<T> {
        type Value = T;

        fn parse_ref(
            &self,
            command: &clap::Command,
            arg: Option<&clap::Arg>,
            value: &std::ffi::OsStr,
        ) -> Result<T, clap::Error> {
            self.0.parse_ref(command, arg, value)
        }

        fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
            Some(Box::new(T::ALL.iter().map(|value| PossibleValue::new(value.word()))))
        }
    }
    Word(T::from_str)
}
