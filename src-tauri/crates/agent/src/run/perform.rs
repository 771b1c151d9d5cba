//! Runs permitted calls. Those that only look run together; one that changes things runs alone, inside a checkpoint.

use std::time::Instant;

use checkpoints::{Bracket, Subject};
use futures_util::future::join_all;
use gate::Confinement;
use protocol::{CallResult, CallStatus, Entry, Result};
use store::Durability;

use super::calls::withdrawal;
use super::decision::{Decision, Permitted};
use super::{Run, elapsed_ms};
use crate::context::room::clip;
use crate::history::OpenCall;
use crate::tools::{Context, Footprint, Output};

const MOST_AT_ONCE: usize = 16;

impl Run {
    pub(super) async fn perform(&mut self, open: OpenCall, context: Context, permitted: Permitted) -> Result<()> {
        match permitted.action.footprint() {
            Footprint::Nothing => self.look(vec![(open, context, permitted)]).await,
            footprint => self.change(open, context, permitted, footprint).await,
        }
    }

    async fn look(&mut self, mut batch: Vec<(OpenCall, Context, Permitted)>) -> Result<()> {
        for open in self.journal.history.open_calls.iter().take(MOST_AT_ONCE).skip(1) {
            let understood = self.engine.toolbox.understand(open, &self.bench.root);
            if !understood.is_ok_and(|action| action.footprint() == Footprint::Nothing) {
                break;
            }
            let context = self.context(open)?;
            let Decision::Run(permitted) = self.decide(open, &context).await? else { break };
            batch.push((open.clone(), context, permitted));
        }
        self.journal.record_all(batch.iter().flat_map(|(open, ..)| start(open)).collect(), Durability::Process)?;

        let looks = batch.into_iter().map(|(open, context, Permitted { action, permit })| async move {
            let started = Instant::now();
            let result = context.stop.run_until_cancelled(action.perform(&context, permit)).await;
            let stopped = || Output::with_status(CallStatus::Interrupted, "This call was interrupted by the user.");
            let output = result.map_or_else(stopped, |result| result.unwrap_or_else(Output::from));
            (open.call, output.status, finished(&context, output, elapsed_ms(started)))
        });
        let mut entries = Vec::new();
        for (call, status, entry) in join_all(looks).await {
            self.repetition.observe(&call, status, false);
            entries.push(entry);
        }
        self.journal.record_all(entries, Durability::Process)
    }

    /// Such a call watches for a stop itself, so that it is never dropped half-way.
    async fn change(
        &mut self,
        open: OpenCall,
        context: Context,
        permitted: Permitted,
        footprint: Footprint,
    ) -> Result<()> {
        let Permitted { action, permit } = permitted;
        let read_only = matches!(permit.confinement(), Confinement::Sandbox { read_only: true, .. });
        let bracket = if read_only { Ok(None) } else { open_bracket(&context, footprint).await };
        if context.stop.is_cancelled() {
            // The call has not begun. Its next attempt opens the checkpoint anew.
            return Ok(());
        }
        let bracket = bracket?;
        // It must never be repeated, even after a loss of power.
        self.journal.record_all(start(&open).collect(), Durability::Power)?;

        let started = Instant::now();
        let output = action.perform(&context, permit).await.unwrap_or_else(Output::from);
        self.repetition.observe(&open.call, output.status, true);
        let result = finished(&context, output, elapsed_ms(started));
        // If this fails the call stays open, and the next run recovers it as after a crash.
        let checkpoint = match bracket {
            Some(bracket) => self.bench.with_checkpoints(move |_, _| bracket.close()).await?,
            None => None,
        };
        self.journal
            .record_all(checkpoint.map(Entry::Checkpoint).into_iter().chain([result]).collect(), Durability::Process)
    }
}

async fn open_bracket(context: &Context, footprint: Footprint) -> Result<Option<Bracket>> {
    let own = context.clone();
    let open = context.bench.with_checkpoints(move |store, environment| {
        let subject = match &footprint {
            Footprint::Files(paths) => Subject::Files(paths),
            Footprint::Command(command) => Subject::Command(command),
            Footprint::Nothing => return Ok(None),
        };
        store
            .open(&own.bench.session, &own.call, &own.folders, subject, environment, &|| own.stop.is_cancelled())
            .map(Some)
    });
    open.await
}

fn start(open: &OpenCall) -> impl Iterator<Item = Entry> + use<> {
    withdrawal(open).chain([Entry::CallStarted { call: open.call.id.clone() }])
}

pub(super) fn finished(context: &Context, output: Output, duration_ms: u64) -> Entry {
    let Output { status, mut text, image, detail, mut sightings } = output;
    if text.len() > context.limit {
        text = clip(&text, context.limit).into_owned();
        sightings.clear();
    }
    Entry::CallFinished(CallResult { call: context.call.clone(), status, text, image, detail, sightings, duration_ms })
}
