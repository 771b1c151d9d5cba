//! `tiller run`: starts a run, follows it to its end, and turns the ending into an exit status.

mod account;
mod follow;
mod json;
mod prompt;
mod questions;
mod signals;
mod stats;
mod text;

use std::io::IsTerminal;
use std::process::ExitCode;

use protocol::{
    AddAttachment, Effort, EffortChoice, Error, ErrorCode, OnApproval, Outcome, Result, RunSession, RunTarget,
};
use protocol::{Session, SetupChange, Trust, UserMessage};

use self::follow::{Audience, follow};
use self::signals::Signals;
use crate::arguments::word;
use crate::commands::Invocation;
use crate::{EXIT_FAILED, exit_status, print};

const EXIT_PAUSED: u8 = 3;
const EXIT_STOPPED: u8 = 130;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 done, 1 failed, 2 wrong usage or configuration, 3 paused for you, 130 stopped.")]
pub(crate) struct Flags {
    /// What to do, or `-` to read that from standard input
    #[arg(required_unless_present_any = ["resume", "attach"])]
    prompt: Option<String>,
    /// Continue a session; without a prompt, from where it ended
    #[arg(long, value_name = "ID|latest")]
    resume: Option<String>,
    /// A profile from `tiller models list`
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How hard the model thinks
    #[arg(long, value_parser = word::<Effort>())]
    effort: Option<Effort>,
    /// An image or text file to send with the prompt; may be repeated
    #[arg(long, value_name = "FILE")]
    attach: Vec<String>,
    /// What runs without asking [default: the `default_trust` setting]
    #[arg(long, value_name = "LEVEL", value_parser = word::<Trust>())]
    trust: Option<Trust>,
    /// What to do with a call that needs approval [default: wait in a terminal, else pause]
    #[arg(long, value_parser = word::<OnApproval>())]
    on_approval: Option<OnApproval>,
    /// Fail after this many replies of the model [default: the `max_steps` setting]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_steps: Option<u32>,
    /// Fail once the run has cost this much
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: Format,
    /// Report where the time and the tokens went
    #[arg(long)]
    stats: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The answer on standard output, progress on standard error
    Text,
    /// One object, at the end
    Json,
    /// One object for each event
    Jsonl,
}

fn dollars(given: &str) -> Result<f64, &'static str> {
    let amount = given.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount > 0.0).ok_or("a cost is a number above zero, such as 0.50")
}

pub(crate) async fn run(cli: &Invocation, flags: Flags) -> Result<ExitCode> {
    let format = if cli.json && flags.output_format == Format::Text { Format::Json } else { flags.output_format };
    let piped = flags.prompt.as_deref() == Some("-");
    let attended =
        format == Format::Text && !piped && std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let mut audience: Box<dyn Audience> = match format {
        Format::Text => Box::new(text::Text::default()),
        Format::Json | Format::Jsonl => Box::new(json::Json::new(format == Format::Jsonl)),
    };
    let prompt = if piped { prompt::read_standard_input().map(Some) } else { Ok(flags.prompt.clone()) };

    let mut signals = Signals::listen();
    let events = cli.host.subscribe();
    let on_approval = flags.on_approval.unwrap_or(if attended { OnApproval::Wait } else { OnApproval::Pause });
    let started = tokio::select! {
        started = async { start(cli, &flags, prompt.clone()?, on_approval).await } => started,
        () = signals.next() => return Ok(ExitCode::from(EXIT_STOPPED)),
    };
    let session = match started {
        Ok(session) => session,
        Err(mut error) => {
            if let (true, Ok(Some(text))) = (piped, &prompt) {
                prompt::rescue(text, &cli.host, &mut error);
            }
            print::error(&error, false);
            audience.refused(&error);
            return Ok(exit_status(&error));
        }
    };

    audience.started(&session, flags.resume.is_some());
    let asks = attended && on_approval == OnApproval::Wait;
    let ending = follow(&cli.host, session, events, signals, audience.as_mut(), asks).await;
    audience.ended(&ending, flags.stats);
    Ok(ExitCode::from(match ending.summary.outcome {
        Outcome::Completed => 0,
        Outcome::Failed => EXIT_FAILED,
        Outcome::Paused => EXIT_PAUSED,
        Outcome::Stopped => EXIT_STOPPED,
    }))
}

async fn start(cli: &Invocation, flags: &Flags, prompt: Option<String>, on_approval: OnApproval) -> Result<Session> {
    let target = match &flags.resume {
        Some(id) => RunTarget::Session(cli.session_id(id.clone()).await?),
        None => RunTarget::Workspace(cli.folder()?),
    };
    if let (RunTarget::Session(id), Some(_)) = (&target, &cli.workspace) {
        check_workspace(cli, id).await?;
    }
    let mut attachments = Vec::new();
    for path in &flags.attach {
        attachments.push(cli.host.add_attachment(AddAttachment::Path(path.clone())).await?);
    }
    let message = (prompt.is_some() || !attachments.is_empty())
        .then(|| UserMessage { text: prompt.unwrap_or_default(), attachments });
    let setup =
        SetupChange { model: flags.model.clone(), trust: flags.trust, effort: flags.effort.map(EffortChoice::Level) };
    let (max_steps, max_cost) = (flags.max_steps, flags.max_cost);
    cli.host
        .run_session(RunSession {
            target,
            message,
            setup: Some(setup),
            on_approval: Some(on_approval),
            max_steps,
            max_cost,
        })
        .await
}

/// A session stays in its folder, so a flag that names another must not be passed over.
async fn check_workspace(cli: &Invocation, id: &str) -> Result<()> {
    let (named, session) = (cli.folder()?, cli.host.get_session(protocol::SessionRef { session: id.into() }).await?);
    if session.workspace == named {
        return Ok(());
    }
    let message = format!("Session {id} works in {}, not in {named}.", session.workspace);
    Err(Error::new(ErrorCode::InvalidInput, message, "Leave out --workspace, or start a new session there."))
}
