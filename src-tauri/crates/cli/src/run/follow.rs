//! Follows a run's events to its end, and passes them to whoever is watching.

use host::Host;
use protocol::{
    AnswerApproval, Approval, Call, CallResult, Compaction, Entry, Envelope, Error, Event, ListRecords, Outcome,
};
use protocol::{Progress, Record, Reply, RunSummary, Session, SessionRef};
use tokio::sync::mpsc::UnboundedReceiver;

use super::account::Account;
use super::questions::Questions;
use super::signals::Signals;
use super::stats::Stats;
use crate::print;

/// One output format.
pub(super) trait Audience {
    /// No run began. The error has gone to standard error.
    fn refused(&mut self, error: &Error);
    fn started(&mut self, session: &Session, resumed: bool);
    fn progress(&mut self, progress: &Progress);
    fn replied(&mut self, reply: &Reply);
    fn call_started(&mut self, call: &Call);
    fn call_finished(&mut self, call: &Call, result: &CallResult);
    fn asked(&mut self, approval: &Approval);
    fn compacted(&mut self, compaction: &Compaction);
    /// No more events wait. False if nobody is reading any longer.
    fn flush(&mut self) -> bool;
    fn ended(&mut self, ending: &Ending, with_stats: bool);
}

pub(super) struct Ending {
    pub session: String,
    pub summary: RunSummary,
    pub answer: String,
    pub stats: Stats,
    /// What a paused run waits for.
    pub approval: Option<Approval>,
}

struct Follower<'a> {
    host: &'a Host,
    audience: &'a mut dyn Audience,
    account: Account,
    stats: Stats,
    last_seq: Option<u64>,
    approval: Option<Approval>,
    questions: Option<Questions>,
}

pub(super) async fn follow(
    host: &Host,
    session: Session,
    mut events: UnboundedReceiver<Envelope>,
    mut signals: Signals,
    audience: &mut dyn Audience,
    asks: bool,
) -> Ending {
    let (account, stats, questions) = (Account::default(), Stats::start(), asks.then(Questions::default));
    let mut follower = Follower { host, audience, account, stats, last_seq: None, approval: None, questions };
    // A stop cannot fail here: the run is this process's own, and its ending tells the rest.
    let stop = async || drop(host.stop_session(SessionRef { session: session.id.clone() }).await);
    let summary = loop {
        if events.is_empty() && !follower.audience.flush() {
            stop().await;
        }
        tokio::select! {
            biased;
            () = signals.next() => stop().await,
            Some(envelope) = events.recv() => {
                if let Some(summary) = follower.take(envelope.event).await {
                    break summary;
                }
            }
            Some(answer) = async { Some(follower.questions.as_mut()?.answer(follower.approval.as_ref()?).await) } => {
                follower.send(answer).await;
            }
        }
    };
    let Follower { account, stats, approval, .. } = follower;
    Ending { session: session.id, summary, answer: account.answer, stats, approval }
}

impl Follower<'_> {
    /// Gives the run's summary once it has ended.
    async fn take(&mut self, event: Event) -> Option<RunSummary> {
        match event {
            Event::Logged { session, records } => {
                for record in records {
                    if self.is_new(&session, &record).await {
                        self.show(&record);
                        if let Entry::RunEnded(summary) = record.entry {
                            return Some(summary);
                        }
                    }
                }
            }
            Event::Progress { progress: Progress::Lost { error }, .. } => {
                return Some(self.stats.summary(Outcome::Failed, error));
            }
            Event::Progress { progress: Progress::Awaiting { approval }, .. } => {
                if self.approval.as_ref() != Some(&approval) {
                    self.audience.asked(&approval);
                    self.questions.iter_mut().for_each(|questions| questions.put(&approval));
                    self.approval = Some(*approval);
                }
            }
            Event::Progress { progress, .. } => self.audience.progress(&progress),
            Event::Jobs { .. } | Event::WorkspacesChanged | Event::SettingsChanged => {}
        }
        None
    }

    /// At its first record, a resumed run looks back for the calls and the answer that it may have to finish.
    async fn is_new(&mut self, session: &Session, record: &Record) -> bool {
        if self.last_seq.is_none() && record.seq > 1 {
            let earlier = self.host.list_records(ListRecords { session: session.id.clone(), before: record.seq }).await;
            earlier.iter().flatten().for_each(|record| self.account.fold(record));
        }
        let new = self.last_seq.is_none_or(|last| record.seq > last);
        self.last_seq = self.last_seq.max(Some(record.seq));
        new
    }

    fn show(&mut self, record: &Record) {
        self.stats.fold(record, &self.account);
        match &record.entry {
            Entry::Reply(reply) => self.audience.replied(reply),
            Entry::CallStarted { call } => {
                self.account.calls.get(call).into_iter().for_each(|call| self.audience.call_started(call))
            }
            Entry::CallFinished(result) => {
                self.account
                    .calls
                    .get(&result.call)
                    .into_iter()
                    .for_each(|call| self.audience.call_finished(call, result));
            }
            Entry::ApprovalAnswered { approval, .. } => drop(self.approval.take_if(|open| open.id == *approval)),
            Entry::Compacted(compaction) => self.audience.compacted(compaction),
            _ => {}
        }
        self.account.fold(record);
    }

    /// Without an answer, because input has ended, the run stops and the question stays.
    async fn send(&mut self, answer: Option<protocol::Answer>) {
        let Some(approval) = self.approval.take() else { return };
        let sent = match answer {
            Some(answer) => self.host.answer_approval(AnswerApproval { approval: approval.id, answer }).await.map(drop),
            None => self.host.stop_session(SessionRef { session: approval.session }).await.map(drop),
        };
        if let Err(error) = sent {
            print::error(&error, false);
        }
    }
}
