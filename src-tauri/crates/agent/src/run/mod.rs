//! A run: from a message, or from where the last run ended, until the model is done or something stops it.

mod calls;
mod compaction;
mod decision;
mod perform;
mod queue;
mod repetition;
mod step;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use models::{Message, Model};
use protocol::{Entry, Error, ErrorCode, Event, NoteKind, OnApproval, Outcome, Progress, Result, RunSummary, Session};
use protocol::{Mode, Setup, Trust, Usage, UserMessage};
use store::{Durability, Store};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use self::repetition::Repetition;
use self::step::Engine;
use crate::Workbench;
use crate::context::room::{Window, tokens_of};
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
    /// Takes the session and stores the message. If this fails, the message was not stored. `model` is the one `setup` names.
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
            admit(&bench.store, engine.epoch.context_window, message)?;
        }
        let images = message.iter().flat_map(|message| &message.attachments).filter(|file| file.is_image());
        let unseen: Vec<String> =
            images.filter(|_| !engine.model.profile().vision).map(|file| file.name.clone()).collect();
        let mut journal = Journal::open(Arc::clone(&bench), session)?;
        journal.recover().await?;

        let conversation = &journal.history.conversation;
        let mut entries = vec![Entry::RunStarted];
        if message.is_some() {
            entries.extend(notes::snapshot(&bench, conversation).await);
        }
        entries.extend(notes::instructions(&bench, conversation, engine.window));
        entries.extend(notes::setup(&setup, conversation));
        entries.extend(message.map(Entry::User));
        if journal.history.last_seq == 0 || journal.session.setup != setup {
            entries.insert(0, Entry::Configured(setup));
        }
        journal.record_all(entries, Durability::Power)?;
        if !unseen.is_empty() {
            let message = format!(
                "This model cannot see {}. In the workspace, it could read the text by OCR.",
                unseen.join(", ")
            );
            bench.show(Progress::Warning { message });
        }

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

    /// The last entry of the log that it knows.
    pub fn last_seq(&self) -> u64 {
        self.journal.history.last_seq
    }

    /// Works until the run ends. The event that says so is returned for the caller to announce once the session is let
    /// go, so that whoever hears it can start the next run.
    pub async fn work(mut self) -> Event {
        self.prepare_checkpoints().await;
        loop {
            let ending = self.take_steps().await;
            let completed = ending == Ok(Outcome::Completed);
            // A message may join the queue up to the very moment at which the run ends.
            let event = self.end(ending, |session| !completed || session.queue.is_empty());
            match &event {
                Event::Logged { session, .. } if session.status.is_live() => self.bench.surroundings.emit(event),
                _ => return event,
            }
        }
    }

    /// The baseline is built while the model thinks.
    async fn prepare_checkpoints(&self) {
        let Setup { trust, mode, .. } = self.journal.session.setup;
        if trust != Trust::ReadOnly && mode == Mode::Build {
            self.bench.checkpoints.prepare(&self.folders(), &self.bench.surroundings.environment().await);
        }
    }

    fn folders(&self) -> Arc<[PathBuf]> {
        let further = self.journal.session.setup.folders.iter().map(PathBuf::from);
        [self.bench.root.clone()].into_iter().chain(further).collect()
    }

    /// Summarises the history instead of working on. It returns the closing event, like [`Self::work`].
    pub async fn compact(mut self, focus: Option<&str>) -> (Event, Result<()>) {
        let stop = self.controls.stop.clone();
        let compacted = stop.run_until_cancelled(self.compact_on_request(focus)).await;
        let unfinished = self.journal.history.turn != Turn::User || !self.journal.session.queue.is_empty();
        let ending = match compacted.clone() {
            None => Ok(Outcome::Stopped),
            Some(Err(error)) if error.code != ErrorCode::NothingToDo => Err(error),
            Some(_) => Ok(if unfinished { Outcome::Paused } else { Outcome::Completed }),
        };
        (self.end(ending, |_| true), compacted.unwrap_or(Ok(())))
    }

    async fn take_steps(&mut self) -> Result<Outcome> {
        loop {
            if let Some(outcome) = self.settle_calls().await? {
                return Ok(outcome);
            }
            if !self.controls.stop.is_cancelled() {
                self.deliver_urgent()?;
            }
            let history = &self.journal.history;
            let limit = self.check_limits();
            let nudge = match history.turn {
                Turn::User if history.needs_verifying() && limit.is_ok() => Some((NoteKind::Verify, notes::UNVERIFIED)),
                Turn::User if self.journal.session.queue.is_empty() => return Ok(Outcome::Completed),
                Turn::User => None,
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
            } else if self.journal.history.turn == Turn::User {
                self.deliver_next()?;
                continue;
            }
            if self.step().await?.is_break() {
                return Ok(Outcome::Stopped);
            }
        }
    }

    fn check_limits(&self) -> Result<()> {
        if self.steps >= self.options.max_steps {
            let message = format!("The run reached its step limit, {}.", self.options.max_steps);
            return Err(Error::new(
                ErrorCode::StepLimit,
                message,
                "Each run has its own limit, which --max-steps raises.",
            ));
        }
        match (self.cost, self.options.max_cost) {
            (Some(cost), Some(limit)) if cost >= limit => {
                let message = format!("The run has cost ${cost:.4}, which reaches its limit of ${limit}.");
                Err(Error::new(ErrorCode::CostLimit, message, "Each run has its own limit, which --max-cost raises."))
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

    fn end(&mut self, ending: Result<Outcome>, may_end: impl FnOnce(&Session) -> bool) -> Event {
        let summary = RunSummary {
            outcome: *ending.as_ref().unwrap_or(&Outcome::Failed),
            error: ending.err(),
            steps: self.steps,
            usage: self.usage,
            cost: self.cost,
            duration_ms: elapsed_ms(self.started),
        };
        let cause = summary.error.clone();
        let ended = self
            .journal
            .store(Durability::Process, |session| Vec::from_iter(may_end(session).then_some(Entry::RunEnded(summary))));
        ended.unwrap_or_else(|error| Event::Progress {
            session: self.bench.session.clone(),
            progress: Progress::Lost { error: cause.unwrap_or(error) },
        })
    }
}

/// A message that could never be sent is refused while the user still holds it.
pub fn admit(store: &Store, context_window: u32, message: &UserMessage) -> Result<()> {
    let contents = conversation::contents_of(message, store)?;
    if contents.is_empty() {
        return Err(Error::new(ErrorCode::InvalidInput, "The prompt is empty.", "Say what you want done."));
    }
    let (tokens, most) = (tokens_of(&Message::User(contents)), Window::new(context_window).percent(LARGEST_MESSAGE));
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
