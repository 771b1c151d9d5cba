//! `tiller run`: starts a run, follows it to its end, and turns the ending into an exit status.

mod account;
mod follow;
mod json;
mod prompt;
mod questions;
pub(crate) mod signals;
mod stats;
mod text;

use std::process::ExitCode;
use std::time::Duration;

use host::Host;
use protocol::{
    AddAttachment, Effort, EffortChoice, Error, ErrorCode, OnApproval, Outcome, Result, RunSession, RunTarget,
};
use protocol::{Mode, Rule, RuleKind, Session, SessionRef, SessionView, Setup, SetupChange, Trust, UserMessage};

use self::follow::{Audience, Ending, Follower};
use self::signals::Signals;
use crate::arguments::word;
use crate::commands::Invocation;
use crate::{EXIT_FAILED, exit_status, print};

const EXIT_PAUSED: u8 = 3;
const EXIT_STOPPED: u8 = 130;
const PRINTING_TIME: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 done, 1 failed, 2 wrong usage or configuration, 3 paused for you, 130 stopped.")]
pub(crate) struct Flags {
    /// What to do, or `-` to read that from standard input
    #[arg(required_unless_present_any = ["resume", "attach"], allow_hyphen_values = true, value_parser = words)]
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
    /// Investigate and print a plan, changing nothing; resume with a prompt to have it carried out
    #[arg(long)]
    plan: bool,
    /// A further folder that counts as the workspace; may be repeated
    #[arg(long, value_name = "DIR")]
    add_dir: Vec<String>,
    /// Let matching calls run without asking, such as 'shell(npm test)'; may be repeated
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
    /// Deny matching calls at every trust level, such as 'edit(vendor/**)'; may be repeated
    #[arg(long, value_name = "RULE")]
    deny: Vec<String>,
    /// What to do with a call that needs approval [default: wait in a terminal; else pause, or deny under --plan]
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

/// A prompt may open with a list's dash, but a mistyped flag is no prompt.
fn words(given: &str) -> Result<String, &'static str> {
    let flag = given.len() > 1
        && given.starts_with('-')
        && !given.split('=').next().unwrap_or(given).contains(char::is_whitespace);
    if flag { Err("there is no such option") } else { Ok(given.into()) }
}

fn dollars(given: &str) -> Result<f64, &'static str> {
    let amount = given.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount > 0.0).ok_or("a cost is a number above zero, such as 0.50")
}

pub(crate) async fn run(cli: &Invocation, flags: Flags) -> Result<ExitCode> {
    let format = if cli.json && flags.output_format == Format::Text { Format::Json } else { flags.output_format };
    let piped = flags.prompt.as_deref() == Some("-");
    let attended = format == Format::Text && !piped && cli.can_ask();
    let mut audience = audience(format);
    let prompt = if piped { prompt::read_standard_input().map(Some) } else { Ok(flags.prompt.clone()) };

    let mut signals = Signals::listen();
    let events = cli.host.subscribe();
    // A plan can be made without what was denied, and a script that asks for one expects it.
    let unattended = if flags.plan { OnApproval::Deny } else { OnApproval::Pause };
    let on_approval = flags.on_approval.unwrap_or(if attended { OnApproval::Wait } else { unattended });
    let started = tokio::select! {
        started = async { start(cli, &flags, prompt.clone()?, on_approval).await } => started,
        _ = signals.next() => {
            if let (true, Ok(Some(text))) = (piped, &prompt) {
                print::aside(print::FAINT, prompt::rescue(text, &cli.host).trim());
            }
            return Ok(ExitCode::from(EXIT_STOPPED));
        }
    };
    let session = match started {
        Ok(session) => session,
        Err(mut error) => {
            if let (true, Ok(Some(text))) = (piped, &prompt) {
                error.hint += &prompt::rescue(text, &cli.host);
            }
            print::error(&error, false);
            audience.refused(&error);
            return Ok(exit_status(&error));
        }
    };

    tokio::spawn(stop_on_signal(signals, cli.host.clone(), session.id.clone()));
    audience.started(&session, flags.resume.is_some());
    let asks = attended && on_approval == OnApproval::Wait;
    let ending = Follower::new(&cli.host, session.id, audience.as_mut(), asks).follow(events, true).await;
    Ok(conclude(audience.as_mut(), ending, flags.stats))
}

/// The run's ending then ends the program, unless nobody reads what that prints.
async fn stop_on_signal(mut signals: Signals, host: Host, session: String) {
    signals.next().await;
    follow::stop(&host, &session).await;
    tokio::time::sleep(PRINTING_TIME).await;
    host.shut_down().await;
    std::process::exit(EXIT_STOPPED.into());
}

/// `tiller sessions follow`: the same view of a run that another process has. Leaving it does not stop the run.
pub(crate) async fn watch(cli: &Invocation, session: SessionRef) -> Result<ExitCode> {
    let events = cli.host.subscribe();
    cli.host.watch().await?;
    let SessionView { session, approvals, .. } = cli.host.view_session(session).await?;
    if !session.status.is_live() {
        let message =
            format!("Session {} is not running ({}), so there is nothing to follow.", session.id, session.status);
        return Err(Error::new(ErrorCode::NothingToDo, message, "`tiller sessions show` shows how it ended."));
    }
    let mut audience = audience(if cli.json { Format::Jsonl } else { Format::Text });
    audience.joined(&session);
    let mut follower = Follower::new(&cli.host, session.id, audience.as_mut(), cli.can_ask());
    approvals.iter().for_each(|approval| follower.note_question(approval));
    let ending = follower.follow(events, false).await;
    Ok(conclude(audience.as_mut(), ending, false))
}

fn audience(format: Format) -> Box<dyn Audience> {
    match format {
        Format::Text => Box::new(text::Text::default()),
        Format::Json | Format::Jsonl => Box::new(json::Json::new(format == Format::Jsonl)),
    }
}

fn conclude(audience: &mut dyn Audience, ending: Option<Ending>, with_stats: bool) -> ExitCode {
    let Some(ending) = ending else { return ExitCode::SUCCESS };
    audience.ended(&ending, with_stats);
    ExitCode::from(match ending.summary.outcome {
        Outcome::Completed => 0,
        Outcome::Failed => EXIT_FAILED,
        Outcome::Paused => EXIT_PAUSED,
        Outcome::Stopped => EXIT_STOPPED,
    })
}

async fn start(cli: &Invocation, flags: &Flags, prompt: Option<String>, on_approval: OnApproval) -> Result<Session> {
    let resumed = match &flags.resume {
        Some(id) => Some(resumed_session(cli, id).await?),
        None => None,
    };
    let mut attachments = Vec::new();
    for path in &flags.attach {
        attachments.push(cli.host.add_attachment(AddAttachment::Path(path.clone())).await?);
    }
    let message = (prompt.is_some() || !attachments.is_empty())
        .then(|| UserMessage { text: prompt.unwrap_or_default(), attachments });
    let setup = setup_change(flags, resumed.as_ref().map(|session| &session.setup), message.is_some());
    let target = match resumed {
        Some(session) => RunTarget::Session(session.id),
        None => RunTarget::Workspace(cli.folder()?),
    };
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
async fn resumed_session(cli: &Invocation, id: &str) -> Result<Session> {
    let session = cli.host.get_session(SessionRef { session: cli.session_id(id.into()).await? }).await?;
    if cli.workspace.is_some() && session.workspace != cli.folder()? {
        let message = format!("Session {} works in {}, not in {}.", session.id, session.workspace, cli.folder()?);
        return Err(Error::new(
            ErrorCode::InvalidInput,
            message,
            "Leave out --workspace, or start a new session there.",
        ));
    }
    Ok(session)
}

/// Folders and rules are added to a session's own. The mode goes with each prompt, and stays without one.
fn setup_change(flags: &Flags, old: Option<&Setup>, has_message: bool) -> SetupChange {
    let of_kind =
        |kind, patterns: &[String]| patterns.iter().map(|pattern| Rule { kind, pattern: pattern.clone() }).collect();
    let (folders, rules) = old.map(|old| (old.folders.clone(), old.rules.clone())).unwrap_or_default();
    SetupChange {
        model: flags.model.clone(),
        trust: flags.trust,
        effort: flags.effort.map(EffortChoice::Level),
        mode: if flags.plan { Some(Mode::Plan) } else { has_message.then_some(Mode::Build) },
        folders: Some([folders, flags.add_dir.clone()].concat()),
        rules: Some([rules, of_kind(RuleKind::Allow, &flags.allow), of_kind(RuleKind::Deny, &flags.deny)].concat()),
    }
}
