//! Carries out a reply's calls: those that only look run together, the others in order.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use protocol::{Answer, CallResult, CallStatus, Entry, OnApproval, Outcome, Progress, Result};
use store::Durability;

use super::decision::Decision;
use super::{Run, elapsed_ms};
use crate::context::room::clip;
use crate::gate::Permit;
use crate::history::OpenCall;
use crate::tools::{Action, Context, Output};

const MOST_AT_ONCE: usize = 16;
/// An answer given in this process wakes the run at once; one from another process is found by looking.
const ANSWER_POLL: Duration = Duration::from_millis(200);

type Permitted = (OpenCall, Box<dyn Action>, Permit);

impl Run {
    /// Gives every open call its result, unless the run has to end first.
    pub(super) async fn settle_calls(&mut self) -> Result<Option<Outcome>> {
        while let Some(open) = self.journal.history.open_calls.first().cloned() {
            if self.controls.stop.is_cancelled() {
                return Ok(Some(Outcome::Stopped));
            }
            match self.decide(&open).await {
                Decision::Run(action, permit) => {
                    let batch = self.batch_from((open, action, permit));
                    self.perform(batch).await?;
                }
                Decision::Close(output) => {
                    self.repetition.observe(&open.call, output.status, false);
                    let finished = finished(&self.context(&open), output, 0);
                    self.journal.record_all(withdrawal(&open).chain([finished]).collect(), Durability::Process)?;
                }
                Decision::Ask(approval) => {
                    let entries = withdrawal(&open).chain([Entry::ApprovalRequested(approval)]).collect();
                    self.journal.record_all(entries, Durability::Process)?;
                }
                Decision::Wait(approval) => {
                    self.bench.show(Progress::Awaiting { approval: Box::new(approval) });
                    if self.options.on_approval != OnApproval::Wait {
                        return Ok(Some(Outcome::Paused));
                    }
                    self.wait_for_news().await?;
                }
            }
        }
        Ok(None)
    }

    fn batch_from(&self, first: Permitted) -> Vec<Permitted> {
        let followers = if first.1.only_looks() { &self.journal.history.open_calls[1..] } else { &[] };
        let looks = followers
            .iter()
            .map_while(|open| self.free_look(open).map(|(action, permit)| (open.clone(), action, permit)));
        [first].into_iter().chain(looks).take(MOST_AT_ONCE).collect()
    }

    async fn perform(&mut self, batch: Vec<Permitted>) -> Result<()> {
        let changes_things = batch.iter().any(|(_, action, _)| !action.only_looks());
        let starts = batch
            .iter()
            .flat_map(|(open, ..)| withdrawal(open).chain([Entry::CallStarted { call: open.call.id.clone() }]));
        // Only a call that changes something must never be repeated, even after a loss of power.
        self.journal
            .record_all(starts.collect(), if changes_things { Durability::Power } else { Durability::Process })?;

        let results = join_all(batch.into_iter().map(|(open, action, permit)| {
            let context = self.context(&open);
            async move {
                let started = Instant::now();
                let output = carry_out(action, permit, &context).await;
                (open.call, output.status, finished(&context, output, elapsed_ms(started)))
            }
        }))
        .await;
        let mut entries = Vec::new();
        for (call, status, entry) in results {
            self.repetition.observe(&call, status, changes_things);
            entries.push(entry);
        }
        self.journal.record_all(entries, Durability::Process)
    }

    /// Returns when the log has grown or the run is stopped.
    async fn wait_for_news(&mut self) -> Result<()> {
        while !self.controls.stop.is_cancelled() && !self.journal.catch_up()? {
            tokio::select! {
                () = self.controls.stop.cancelled() => {}
                () = self.controls.news.notified() => {}
                () = tokio::time::sleep(ANSWER_POLL) => {}
            }
        }
        Ok(())
    }
}

/// A call that only looks can be dropped at any moment. The others watch for a stop themselves.
async fn carry_out(action: Box<dyn Action>, permit: Permit, context: &Context) -> Output {
    let droppable = action.only_looks();
    let work = action.perform(context, permit);
    let result = if droppable { context.stop.run_until_cancelled(work).await } else { Some(work.await) };
    result.map_or_else(
        || Output::with_status(CallStatus::Interrupted, "This call was interrupted by the user."),
        |result| result.unwrap_or_else(Output::from),
    )
}

/// A question that is still open when its call moves on must not be answerable.
fn withdrawal(open: &OpenCall) -> impl Iterator<Item = Entry> + use<> {
    let withdraw = |approval: &protocol::Approval| Entry::ApprovalAnswered {
        approval: approval.id.clone(),
        answer: Answer::Withdrawn,
    };
    open.pending_approval().map(withdraw).into_iter()
}

fn finished(context: &Context, output: Output, duration_ms: u64) -> Entry {
    let Output { status, mut text, image, detail, mut sightings } = output;
    if text.len() > context.limit {
        text = clip(&text, context.limit).into_owned();
        sightings.clear();
    }
    Entry::CallFinished(CallResult { call: context.call.clone(), status, text, image, detail, sightings, duration_ms })
}
