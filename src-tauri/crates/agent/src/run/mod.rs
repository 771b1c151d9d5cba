//! A run: from a message, or from where the last run ended, until the model is done or something stops it.

mod calls;
mod compaction;
mod decision;
mod repetition;
mod step;

use std::sync::Arc;
use std::time::Instant;

use models::{Message, Model};
use protocol::{Entry, Error, ErrorCode, Event, NoteKind, OnApproval, Outcome, Progress, Result, RunSummary, Session};
use protocol::{Setup, Usage, UserMessage};
use store::Durability;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use self::repetition::Repetition;
use self::step::Engine;
use crate::Workbench;
use crate::context::room::tokens_of;
use crate::context::{conversation, notes};
use crate::history::Turn;
use crate::journal::Journal;

/// How many replies in a row may be cut short or blank.
const MOST_CONTINUATIONS: u32 = 4;
/// The share of the window that one message may take, in percent.
const LARGEST_MESSAGE: u64 = 70;

pub struct Options {
    pub on_approval: OnApproval,
    pub max_steps: u32,
    pub max_cost: Option<f64>,
}

/// How others reach a run.
#[derive(Clone, Default)]
pub struct Controls {
    stop: CancellationToken,
    news: Arc<Notify>,
}

impl Controls {
    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// Something was appended to its log.
    pub fn wake(&self) {
        self.news.notify_one();
    }
}

pub struct Run {
    bench: Arc<Workbench>,
    journal: Journal,
    engine: Engine,
    options: Options,
    controls: Controls,
    started: Instant,
    steps: u32,
    usage: Usage,
    cost: Option<f64>,
    continuations: u32,
    repetition: Repetition,
}

impl Run {
    /// Takes the session and stores the message. If this fails, nothing was stored. `model` is the one `setup` names.
    pub async fn begin(
        bench: Workbench,
        session: Session,
        setup: Setup,
        model: Arc<Model>,
        message: Option<UserMessage>,
        options: Options,
        controls: Controls,
    ) -> Result<Self> {
        let started = Instant::now();
        let bench = Arc::new(bench);
        let engine = Engine::new(&bench, &setup.model, model, &options)?;
        if let Some(message) = &message {
            admit(&bench, &engine, message)?;
        }
        let mut journal = Journal::open(Arc::clone(&bench), session)?;

        let mut entries = Vec::new();
        if journal.history.last_seq == 0 || journal.session.setup != setup {
            entries.push(Entry::Configured(setup));
        }
        entries.push(Entry::RunStarted);
        let conversation = &journal.history.conversation;
        if message.is_some() {
            entries.extend(notes::snapshot(&bench, conversation).await);
        }
        entries.extend(notes::instructions(&bench, conversation, engine.window));
        entries.extend(message.map(Entry::User));
        journal.record_all(entries, Durability::Power)?;

        Ok(Self {
            bench,
            journal,
            engine,
            options,
            controls,
            started,
            steps: 0,
            usage: Usage::default(),
            cost: None,
            continuations: 0,
            repetition: Repetition::default(),
        })
    }

    pub fn session(&self) -> &Session {
        &self.journal.session
    }

    /// Works until the run ends. The event that says so is returned for the caller to announce.
    pub async fn work(mut self) -> Event {
        let ending = self.take_steps().await;
        self.end(ending)
    }

    /// Summarises the history instead of working on. It returns the closing event, like [`Self::work`].
    pub async fn compact(mut self, focus: Option<&str>) -> (Event, Result<()>) {
        let stop = self.controls.stop.clone();
        let compacted = stop.run_until_cancelled(self.compact_on_request(focus)).await;
        let unfinished = self.journal.history.turn != Turn::User;
        let ending = match compacted.clone() {
            None => Ok(Outcome::Stopped),
            Some(Err(error)) if error.code != ErrorCode::NothingToDo => Err(error),
            Some(_) => Ok(if unfinished { Outcome::Paused } else { Outcome::Completed }),
        };
        (self.end(ending), compacted.unwrap_or(Ok(())))
    }

    async fn take_steps(&mut self) -> Result<Outcome> {
        loop {
            if let Some(outcome) = self.settle_calls().await? {
                return Ok(outcome);
            }
            let history = &self.journal.history;
            let limit = self.check_limits();
            let nudge = match history.turn {
                Turn::User if history.needs_verifying() && limit.is_ok() => Some((NoteKind::Verify, notes::UNVERIFIED)),
                Turn::User => return Ok(Outcome::Completed),
                Turn::Unfinished => Some((NoteKind::Continue, notes::CUT_SHORT)),
                Turn::Blank => Some((NoteKind::Continue, notes::BLANK)),
                Turn::Model => self.repetition.review()?.then_some((NoteKind::Repetition, notes::REPEATING)),
            };
            if self.controls.stop.is_cancelled() {
                return Ok(Outcome::Stopped);
            }
            limit?;
            self.count_continuation()?;
            if let Some((kind, text)) = nudge {
                self.journal.record(notes::note(kind, text))?;
            }
            if self.step().await?.is_break() {
                return Ok(Outcome::Stopped);
            }
        }
    }

    fn check_limits(&self) -> Result<()> {
        let resume = "Resume the session to go on";
        if self.steps >= self.options.max_steps {
            let message = format!("The run reached its limit of {} steps.", self.options.max_steps);
            return Err(Error::new(ErrorCode::StepLimit, message, format!("{resume}, or raise --max-steps.")));
        }
        match (self.cost, self.options.max_cost) {
            (Some(cost), Some(limit)) if cost >= limit => {
                let message = format!("The run has cost ${cost:.4}, which reaches its limit of ${limit}.");
                Err(Error::new(ErrorCode::CostLimit, message, format!("{resume}, or raise --max-cost.")))
            }
            _ => Ok(()),
        }
    }

    fn count_continuation(&mut self) -> Result<()> {
        let (fault, hint) = match self.journal.history.turn {
            Turn::Unfinished => ("hit the output limit", "Resume to go on, or raise the profile's longest reply."),
            Turn::Blank => ("were empty", "Resume to try again, or choose another model."),
            Turn::User | Turn::Model => {
                self.continuations = 0;
                return Ok(());
            }
        };
        self.continuations += 1;
        if self.continuations > MOST_CONTINUATIONS {
            let message = format!("The model's last {} replies {fault}.", self.continuations);
            return Err(Error::new(ErrorCode::ModelRefused, message, hint));
        }
        Ok(())
    }

    fn spend(&mut self, usage: Usage, cost: Option<f64>) {
        self.usage += usage;
        store::add_cost(&mut self.cost, cost);
    }

    fn end(self, ending: Result<Outcome>) -> Event {
        let summary = RunSummary {
            outcome: *ending.as_ref().unwrap_or(&Outcome::Failed),
            error: ending.err(),
            steps: self.steps,
            usage: self.usage,
            cost: self.cost,
            duration_ms: elapsed_ms(self.started),
        };
        let session = self.bench.session.clone();
        (self.journal.close(Entry::RunEnded(summary)))
            .unwrap_or_else(|error| Event::Progress { session, progress: Progress::Lost { error } })
    }
}

/// A message that could never be sent is refused while the user still holds it.
fn admit(bench: &Workbench, engine: &Engine, message: &UserMessage) -> Result<()> {
    let contents = conversation::contents_of(message, &bench.store)?;
    if contents.is_empty() {
        return Err(Error::new(ErrorCode::InvalidInput, "The prompt is empty.", "Say what you want done."));
    }
    let (tokens, most) = (tokens_of(&Message::User(contents)), engine.window.percent(LARGEST_MESSAGE));
    if tokens > most {
        return Err(Error::new(
            ErrorCode::MessageTooLarge,
            format!("The message is about {tokens} tokens, and this model's context window has room for {most}."),
            "Put the long part in a file in the workspace and name it, or choose a model with a larger window.",
        ));
    }
    Ok(())
}

fn elapsed_ms(since: Instant) -> u64 {
    since.elapsed().as_millis() as u64
}
