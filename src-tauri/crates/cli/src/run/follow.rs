//! Follows a run's events to its end, and passes them to whoever is watching.

use std::io::IsTerminal;

use host::Host;
use protocol::{
    AnswerApproval, Approval, Call, CallResult, Entry, Envelope, Error, ErrorCode, Event, ListRecords, Outcome,
};
use protocol::{Progress, Record, RunSummary, Session, SessionRef};
use tokio::sync::mpsc::UnboundedReceiver;

use super::account::Account;
use super::questions::Questions;
use super::stats::Stats;
use crate::print;

/// One output format.
pub(super) trait Audience {
    /// No run began. The error has gone to standard error.
    fn refused(&mut self, error: &Error);
    fn started(&mut self, session: &Session, resumed: bool);
    /// The run is another process's, and under way.
    fn joined(&mut self, session: &Session) {
        self.started(session, true);
    }
    fn progress(&mut self, progress: &Progress);
    fn call_started(&mut self, call: &Call);
    fn call_finished(&mut self, call: &Call, result: &CallResult);
    fn asked(&mut self, approval: &Approval);
    /// Any entry that none of the other methods is for.
    fn logged(&mut self, entry: &Entry);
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
    pub approvals: Vec<Approval>,
}

pub(super) struct Follower<'a> {
    host: &'a Host,
    session: String,
    audience: &'a mut dyn Audience,
    account: Account,
    stats: Stats,
    /// The run is this process's own.
    owns: bool,
    has_looked_back: bool,
    approvals: Vec<Approval>,
    /// Present when a person at the terminal answers.
    questions: Option<Questions>,
}

impl<'a> Follower<'a> {
    pub(super) fn new(host: &'a Host, session: String, audience: &'a mut dyn Audience, asks: bool) -> Self {
        let (account, stats, questions) = (Account::default(), Stats::start(), asks.then(Questions::default));
        Self {
            host,
            session,
            audience,
            account,
            stats,
            owns: false,
            has_looked_back: false,
            approvals: Vec::new(),
            questions,
        }
    }

    /// A reader that has gone stops a run that is this process's own, and only ends the following of another's.
    pub(super) async fn follow(mut self, mut events: UnboundedReceiver<Envelope>, owns: bool) -> Option<Ending> {
        self.owns = owns;
        let summary = loop {
            if events.is_empty() {
                if !self.audience.flush() {
                    if !owns {
                        return None;
                    }
                    stop(self.host, &self.session).await;
                }
                self.put_question();
            }
            tokio::select! {
                biased;
                Some(envelope) = events.recv() => {
                    if let Some(summary) = self.take(envelope.event).await {
                        break summary;
                    }
                }
                Some(answer) = async { Some(self.questions.as_mut()?.answer(due(&self.approvals, &self.account)?).await) } => {
                    self.send(answer).await;
                }
            }
        };
        let Self { session, account, stats, approvals, .. } = self;
        Some(Ending { session, summary, answer: account.answer, stats, approvals })
    }

    pub(super) fn note_question(&mut self, approval: &Approval) {
        if !self.approvals.iter().any(|known| known.id == approval.id) {
            self.approvals.push(approval.clone());
            if self.questions.is_none() {
                self.audience.asked(approval);
            }
        }
    }

    fn put_question(&mut self) {
        if let (Some(questions), Some(approval)) = (&mut self.questions, due(&self.approvals, &self.account))
            && !questions.has_put(approval)
        {
            self.audience.asked(approval);
            questions.put(approval);
        }
    }

    /// Gives the run's summary once it has ended.
    async fn take(&mut self, event: Event) -> Option<RunSummary> {
        match event {
            Event::Logged { session, records } if session.id == self.session => {
                if let Some(first) = records.first() {
                    self.look_back(first).await;
                }
                for record in records {
                    self.show(&record);
                    if let Entry::RunEnded(summary) = record.entry {
                        return Some(summary);
                    }
                }
                if !self.owns && !session.status.is_live() {
                    let error =
                        Error::new(ErrorCode::Internal, "The process that ran it has died.", "Nothing is lost.");
                    return Some(self.stats.summary(Outcome::Failed, error));
                }
            }
            Event::Progress { session, progress } if session == self.session => match progress {
                Progress::Lost { error } => return Some(self.stats.summary(Outcome::Failed, error)),
                Progress::Awaiting { approval } => self.note_question(&approval),
                progress => self.audience.progress(&progress),
            },
            _ => {}
        }
        None
    }

    /// A run that did not start the session may have earlier calls, or an earlier answer, to finish.
    async fn look_back(&mut self, first: &Record) {
        if !std::mem::replace(&mut self.has_looked_back, true) && first.seq > 1 {
            let earlier = self.host.list_records(ListRecords {
                session: self.session.clone(),
                before: Some(first.seq),
                all: None,
            });
            earlier.await.iter().flatten().for_each(|record| self.account.fold(record));
        }
    }

    fn show(&mut self, record: &Record) {
        self.stats.fold(record, &self.account);
        match &record.entry {
            Entry::CallStarted { call } => {
                self.account.call(call).into_iter().for_each(|call| self.audience.call_started(call))
            }
            Entry::CallFinished(result) => {
                self.account.call(&result.call).into_iter().for_each(|call| self.audience.call_finished(call, result));
            }
            Entry::ApprovalRequested(approval) => self.note_question(approval),
            Entry::ApprovalAnswered { approval, .. } => {
                self.approvals.retain(|open| open.id != *approval);
                self.questions.iter_mut().for_each(|questions| questions.close(approval));
            }
            entry => self.audience.logged(entry),
        }
        self.account.fold(record);
    }

    /// Without an answer, because input has ended, the question stays, and a run of this process's own stops.
    async fn send(&mut self, answer: Option<AnswerApproval>) {
        let Some(answer) = answer else {
            self.questions = None;
            return if self.owns { stop(self.host, &self.session).await } else { print::aside(print::PLAIN, "") };
        };
        if let Err(error) = self.host.answer_approval(answer).await {
            print::error(&error, false);
            self.questions.iter_mut().for_each(Questions::forget);
        }
    }
}

/// A person is asked only about the call whose turn it is, so that no other call's output runs through the question.
fn due<'a>(approvals: &'a [Approval], account: &Account) -> Option<&'a Approval> {
    approvals.iter().find(|approval| account.calls.first().is_none_or(|next| next.id == approval.call))
}

pub(super) async fn stop(host: &Host, session: &str) {
    if std::io::stderr().is_terminal() {
        // Ends the line that holds the prompt or "^C".
        print::aside(print::PLAIN, "");
    }
    if let Err(error) = host.stop_session(SessionRef { session: session.into() }).await {
        print::error(&error, false);
    }
}
