//! Takes a reply's calls in order, and asks whoever has to be asked.

use protocol::{Answer, Approval, Entry, OnApproval, Outcome, Progress, Result, Ruling};
use store::Durability;

use super::Run;
use super::decision::{Decision, Permitted, denial};
use super::perform::finished;
use crate::history::OpenCall;
use crate::reviewer::{Case, undecided};
use crate::tools::{Action, Context, paths_of};

impl Run {
    /// Gives every open call its result, unless the run has to end first.
    pub(super) async fn settle_calls(&mut self) -> Result<Option<Outcome>> {
        while let Some(open) = self.next_call()? {
            if self.controls.stop.is_cancelled() {
                return Ok(Some(Outcome::Stopped));
            }
            let (stop, context) = (self.controls.stop.clone(), self.context(&open)?);
            let Some(decision) = stop.run_until_cancelled(self.decide_and_review(&open, &context)).await else {
                return Ok(Some(Outcome::Stopped));
            };
            match decision? {
                Decision::Run(permitted) => self.perform(open, context, permitted).await?,
                Decision::Close(output) => {
                    self.repetition.observe(&open.call, output.status, false);
                    let entries = withdrawal(&open).chain([finished(&context, output, 0)]).collect();
                    self.journal.record_all(entries, Durability::Process)?;
                }
                Decision::Ask(approval) | Decision::Review(.., approval) => {
                    self.ask_ahead(Some((&open, approval))).await?
                }
                Decision::Wait => {
                    if let Some(outcome) = self.await_answers().await? {
                        return Ok(Some(outcome));
                    }
                }
            }
        }
        Ok(None)
    }

    /// A change of trust level or mode must hold for the very next call.
    fn next_call(&mut self) -> Result<Option<OpenCall>> {
        self.journal.catch_up()?;
        if self.journal.history.open_calls.iter().any(|open| open.answer == Some(Answer::Withdrawn)) {
            self.deliver_urgent()?;
        }
        Ok(self.journal.history.open_calls.first().cloned())
    }

    async fn decide_and_review(&mut self, open: &OpenCall, context: &Context) -> Result<Decision> {
        let (action, referral, approval) = match self.decide(open, context).await? {
            Decision::Review(action, referral, approval) => (action, referral, approval),
            decision => return Ok(decision),
        };
        let review = self.review(&*action, &approval).await;
        self.spend(review.usage, review.cost);
        self.journal.record(Entry::Reviewed { call: approval.call.clone(), review: review.clone() })?;
        Ok(match review.ruling {
            Ruling::Allow => Decision::Run(Permitted { action, permit: referral.allowed() }),
            Ruling::Deny => Decision::Close(denial(&format!("the reviewer said: {}", review.reason))),
            Ruling::Ask => self.ask_user(approval),
        })
    }

    async fn review(&self, action: &dyn Action, approval: &Approval) -> protocol::Review {
        let case = Case {
            user_said: Case::words(&self.journal.history.conversation.words_before(u64::MAX)),
            workspace: &self.journal.session.workspace,
            plan: &self.journal.session.plan,
            tool: &approval.tool,
            input: &approval.input,
            real_paths: paths_of(&action.effects(&self.bench)),
            why_it_asks: &approval.reason,
        };
        match self.bench.surroundings.reviewer().await {
            Ok(arbiter) => arbiter.review(&case).await,
            Err(error) => undecided(error.message),
        }
    }

    /// Asks about the reply's later calls too, so that the user can answer them together. It also withdraws the
    /// questions that a new rule or trust level has answered.
    async fn ask_ahead(&mut self, first: Option<(&OpenCall, Approval)>) -> Result<()> {
        let request = |open: &OpenCall, approval| withdrawal(open).chain([Entry::ApprovalRequested(approval)]);
        let mut entries: Vec<Entry> = first.into_iter().flat_map(|(open, approval)| request(open, approval)).collect();
        for open in self.journal.history.open_calls.iter().skip(1).filter(|open| open.answer.is_none()) {
            match self.decide(open, &self.context(open)?).await? {
                Decision::Ask(approval) => entries.extend(request(open, approval)),
                Decision::Run(_) => entries.extend(withdrawal(open)),
                // An edit may fail now and apply after the calls before it, so it is judged in its turn.
                Decision::Close(_) | Decision::Review(..) | Decision::Wait => {}
            }
        }
        if entries.is_empty() { Ok(()) } else { self.journal.record_all(entries, Durability::Process) }
    }

    /// Returns when the log has grown, or with the outcome if the run has to end.
    async fn await_answers(&mut self) -> Result<Option<Outcome>> {
        let known = self.journal.history.last_seq;
        self.deliver_urgent()?;
        if self.journal.history.last_seq == known {
            self.ask_ahead(None).await?;
        }
        if self.journal.history.last_seq != known {
            return Ok(None);
        }
        for approval in self.journal.history.open_calls.iter().filter_map(OpenCall::pending_approval) {
            self.bench.show(Progress::Awaiting { approval: Box::new(approval.clone()) });
        }
        if self.options.on_approval != OnApproval::Wait {
            return Ok(Some(Outcome::Paused));
        }
        let stopped = self.controls.stop.run_until_cancelled(self.controls.news.notified()).await.is_none();
        Ok(stopped.then_some(Outcome::Stopped))
    }
}

/// A question that is still open when its call moves on must not be answerable.
pub(super) fn withdrawal(open: &OpenCall) -> impl Iterator<Item = Entry> + use<> {
    open.pending_approval().map(|approval| Entry::withdrawal(approval.id.clone())).into_iter()
}
