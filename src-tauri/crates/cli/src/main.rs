//! `tiller`: opens the window, or does the same work without one. It carries requests to the host and prints what
//! comes back; no decision about sessions, models or tools is made here.

mod arguments;
mod commands;
mod desktop;
mod print;
mod run;
mod timeline;

use std::process::ExitCode;

use host::{Host, Origin};
use protocol::{Error, ErrorCode, Result};

use crate::arguments::{Arguments, Command};
use crate::commands::Invocation;

const EXIT_FAILED: u8 = 1;
const EXIT_USAGE: u8 = 2;

fn main() -> ExitCode {
    let arguments = match arguments::parse() {
        Ok(arguments) => arguments,
        Err(status) => return status,
    };
    let json = arguments.json;
    // Runs work on a thread of their own, so that a reader who stalls this one's output holds nothing else up.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let runtime = runtime.expect("the system gives a runtime");
    let outcome = runtime.block_on(dispatch(arguments));
    // A search that was stopped, or a keychain that never answered, must not hold up the exit.
    runtime.shutdown_background();
    outcome.unwrap_or_else(|error| {
        print::error(&error, json);
        exit_status(&error)
    })
}

async fn dispatch(Arguments { command, path, workspace, json }: Arguments) -> Result<ExitCode> {
    let Some(command) = command else {
        return desktop::open(path.or(workspace)).map(|()| ExitCode::SUCCESS);
    };
    let invocation = Invocation { host: Host::new(Origin::Terminal)?, workspace, json };
    let succeeded = |()| ExitCode::SUCCESS;
    let outcome = match command {
        Command::Run(flags) => run::run(&invocation, *flags).await,
        Command::Models(verb) => commands::models::execute(&invocation, verb).await,
        Command::Sessions(verb) => commands::sessions::execute(&invocation, verb).await,
        Command::Rules(verb) => commands::rules::execute(&invocation, verb).await.map(succeeded),
        Command::Reviewer(verb) => commands::reviewer::execute(&invocation, verb).await.map(succeeded),
        Command::Doctor => Ok(commands::doctor::execute(&invocation).await),
        Command::Approvals(verb) => commands::approvals::execute(&invocation, verb).await.map(succeeded),
        Command::Workspaces(verb) => commands::workspaces::execute(&invocation, verb).await.map(succeeded),
        Command::Config(verb) => commands::config::execute(&invocation, verb).await.map(succeeded),
        Command::Serve(flags) => commands::serve::execute(&invocation, flags).await.map(succeeded),
    };
    invocation.host.shut_down().await;
    outcome
}

fn exit_status(error: &Error) -> ExitCode {
    use ErrorCode::*;
    let wrong_usage = matches!(
        error.code,
        InvalidInput
            | InvalidConfig
            | InvalidAttachment
            | InvalidImport
            | InvalidRule
            | NoReviewer
            | NoModel
            | UnknownModel
            | UnknownSession
            | UnknownApproval
            | FolderMissing
            | KeyMissing
            | NoDisplay
    );
    ExitCode::from(if wrong_usage { EXIT_USAGE } else { EXIT_FAILED })
}
