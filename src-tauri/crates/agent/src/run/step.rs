//! One step: make the prompt fit, ask the model, store its reply.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use models::Model;
use protocol::{
    Entry, Epoch, Error, ErrorCode, OnApproval, Part, PartContent, Progress, Reply, Result, StopReason, Usage,
};

use super::{Options, Run, elapsed_ms};
use crate::Workbench;
use crate::context::notes;
use crate::context::prefix::Prefix;
use crate::context::room::Window;
use crate::tools::Toolbox;

/// How often one step answers an overflow by compacting further.
const MOST_OVERFLOWS: u32 = 4;

/// The model in use, and all that follows from the choice.
pub(super) struct Engine {
    pub name: String,
    pub model: Arc<Model>,
    pub toolbox: Toolbox,
    pub prefix: Prefix,
    pub epoch: Epoch,
    /// The profile's, until the server shows that it has less.
    pub window: Window,
}

impl Engine {
    pub(super) fn new(bench: &Workbench, name: &str, model: Arc<Model>, options: &Options) -> Result<Self> {
        if options.max_cost.is_some() && model.price().is_none() {
            return Err(Error::new(
                ErrorCode::InvalidInput,
                format!("--max-cost cannot be kept, because the price of \"{name}\" is unknown."),
                format!("Give it one with `tiller models edit {name} --price INPUT,OUTPUT`, or use --max-steps."),
            ));
        }
        let toolbox = Toolbox::new(bench, &model, options.on_approval == OnApproval::Wait);
        let (prefix, epoch) = Prefix::freeze(bench, name, &model, &toolbox)?;
        Ok(Self { name: name.into(), window: Window::new(epoch.context_window), model, toolbox, prefix, epoch })
    }
}

impl Run {
    /// Breaks if the user stopped it.
    pub(super) async fn step(&mut self) -> Result<ControlFlow<()>> {
        let (stop, started) = (self.controls.stop.clone(), Instant::now());
        let mut text_so_far = String::new();
        let Some(reply) = stop.run_until_cancelled(self.obtain_reply(&mut text_so_far)).await else {
            if !text_so_far.trim().is_empty() {
                self.journal.record(Entry::Reply(interrupted(text_so_far, started)))?;
            }
            return Ok(ControlFlow::Break(()));
        };
        drop(text_so_far);
        let reply = reply?;
        self.steps += 1;
        self.spend(reply.usage, reply.cost);
        self.journal.record(Entry::Reply(reply))?;
        Ok(ControlFlow::Continue(()))
    }

    async fn obtain_reply(&mut self, text_so_far: &mut String) -> Result<Reply> {
        self.follow_setup().await?;
        self.compact_if_crowded().await?;
        let mut overflows = 0;
        loop {
            let error = match self.ask_model(text_so_far).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            text_so_far.clear();
            overflows += 1;
            let crowded = error.code == ErrorCode::ContextOverflow && overflows <= MOST_OVERFLOWS;
            if !crowded || !self.compact_after_overflow(overflows).await? {
                return Err(error);
            }
        }
    }

    /// Takes up a change of model or mode, and starts an epoch if the log's is not the one for this model and these tools.
    async fn follow_setup(&mut self) -> Result<()> {
        self.journal.catch_up()?;
        let name = &self.journal.session.setup.model;
        if *name != self.engine.name {
            let model = self.bench.surroundings.model(name).await?;
            self.engine = Engine::new(&self.bench, name, model, &self.options)?;
            if let Some(entry) =
                notes::instructions(&self.bench, &self.journal.history.conversation, self.engine.window)
            {
                self.journal.record(entry)?;
            }
        }
        if let Some(entry) = notes::setup(&self.journal.session.setup, &self.journal.history.conversation) {
            self.journal.record(entry)?;
        }
        if self.journal.history.epoch.as_ref() != Some(&self.engine.epoch) {
            self.journal.record(Entry::Epoch(self.engine.epoch.clone()))?;
        }
        Ok(())
    }

    async fn ask_model(&self, text_so_far: &mut String) -> Result<Reply> {
        let Engine { model, prefix, .. } = &self.engine;
        let request = prefix.request(model, &self.journal.session, &self.journal.history.conversation);
        let mut relay = |progress: Progress| {
            match &progress {
                Progress::Text { text } => text_so_far.push_str(text),
                Progress::Retrying(_) => text_so_far.clear(),
                _ => {}
            }
            self.bench.show(progress);
        };
        model.reply(&request, &mut relay).await
    }
}

fn interrupted(text: String, started: Instant) -> Reply {
    Reply {
        parts: vec![Part { content: PartContent::Text { text }, replay: None }],
        stop: StopReason::Interrupted,
        usage: Usage::default(),
        cost: None,
        first_output_ms: 0,
        duration_ms: elapsed_ms(started),
    }
}
