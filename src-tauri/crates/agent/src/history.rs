//! All that a run needs to know of a session, as a fold of its log. A resumed run and an unbroken one see the same.

use std::sync::Arc;

use protocol::{Answer, Approval, Call, CallResult, CallStatus, Detail, Entry, Epoch, NoteKind};
use protocol::{Preview, Record, Reply, Result, Rewind, Sighting, StopReason};
use store::Store;
use workspace::Seen;

use crate::context::conversation::Conversation;

#[derive(Default)]
pub(crate) struct History {
    pub last_seq: u64,
    pub epoch: Option<Epoch>,
    pub conversation: Conversation,
    /// The calls of the last reply that have no result yet, in order.
    pub open_calls: Vec<OpenCall>,
    pub seen: Arc<Seen>,
    pub last_job: u32,
    pub last_rewind: Option<Rewind>,
    pub turn: Turn,
    /// What results hold that the model has not been sent yet.
    unread: Vec<Sighting>,
    verification: Verification,
    remembered: Vec<Approval>,
}

/// Whose move it is, once no call is open.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Turn {
    #[default]
    User,
    Model,
    /// The model's last reply was cut short.
    Unfinished,
    /// The model's last reply said nothing.
    Blank,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Verification {
    #[default]
    Current,
    Due,
    /// Only once for each message of the user.
    Reminded,
}

#[derive(Clone)]
pub(crate) struct OpenCall {
    pub call: Call,
    /// How many calls its reply made.
    pub among: usize,
    /// Its reply hit the output limit.
    pub cut_short: bool,
    pub started: bool,
    /// The user has written since it was made.
    pub superseded: bool,
    /// It was planned on an earlier call that did not finish.
    pub follows_interruption: bool,
    pub approval: Option<Approval>,
    pub answer: Option<Answer>,
}

impl OpenCall {
    pub(crate) fn pending_approval(&self) -> Option<&Approval> {
        self.approval.as_ref().filter(|_| self.answer.is_none())
    }
}

impl History {
    /// As it stood just before an entry, or as it stands.
    pub(crate) fn load(store: &Store, session: &str, before: Option<u64>) -> Result<Self> {
        let mut history = Self::default();
        for record in store.conversation(session, before)? {
            history.fold(&record, store)?;
        }
        Ok(history)
    }

    pub(crate) fn fold(&mut self, record: &Record, store: &Store) -> Result<()> {
        self.conversation.fold(record, store)?;
        self.last_seq = record.seq;
        match &record.entry {
            Entry::Epoch(epoch) => self.epoch = Some(epoch.clone()),
            Entry::User(_) => {
                self.turn = Turn::Model;
                self.verification = Verification::Current;
                self.open_calls.iter_mut().for_each(|open| open.superseded = true);
            }
            Entry::Note(note) => match note.kind {
                NoteKind::Snapshot | NoteKind::Instructions | NoteKind::Setup | NoteKind::Rewind => {}
                NoteKind::Continue | NoteKind::Repetition => self.turn = Turn::Model,
                NoteKind::Verify => (self.turn, self.verification) = (Turn::Model, Verification::Reminded),
            },
            Entry::Reply(reply) => self.fold_reply(reply),
            Entry::ApprovalRequested(approval) => {
                if let Some(open) = self.open_call(&approval.call) {
                    (open.approval, open.answer) = (Some(approval.clone()), None);
                }
            }
            Entry::ApprovalAnswered { approval, answer } => self.fold_answer(approval, answer),
            Entry::CallStarted { call } => {
                if let Some(open) = self.open_call(call) {
                    open.started = true;
                }
            }
            Entry::CallFinished(result) => self.fold_result(result),
            Entry::Rewound(rewind) => self.last_rewind = Some(rewind.clone()),
            _ => {}
        }
        Ok(())
    }

    /// Code has changed, and no command has been tried since.
    pub(crate) fn needs_verifying(&self) -> bool {
        self.verification == Verification::Due
    }

    /// The user has allowed the identical call for the session, or a fetch from the same host.
    pub(crate) fn remembers(&self, asking: &Approval) -> bool {
        let host = |approval: &Approval| match &approval.preview {
            Preview::Url { url } => web::parse_url(url).ok().map(|url| url.authority().to_owned()),
            _ => None,
        };
        let identical = |past: &Approval| past.input == asking.input && destinations(past) == destinations(asking);
        let alike = |past: &&Approval| past.tool == asking.tool && past.concern == asking.concern;
        self.remembered
            .iter()
            .filter(alike)
            .any(|past| identical(past) || (host(past).is_some() && host(past) == host(asking)))
    }

    fn open_call(&mut self, id: &str) -> Option<&mut OpenCall> {
        self.open_calls.iter_mut().find(|open| open.call.id == id)
    }

    fn see_from(&mut self, first: usize) {
        for sighting in self.unread.drain(first..) {
            Arc::make_mut(&mut self.seen).add(&sighting);
        }
    }

    fn fold_reply(&mut self, reply: &Reply) {
        self.see_from(0);
        let calls: Vec<&Call> = reply.calls().collect();
        let open = |call: &&Call| OpenCall {
            call: (*call).clone(),
            among: calls.len(),
            cut_short: reply.stop == StopReason::Length,
            started: false,
            superseded: false,
            follows_interruption: false,
            approval: None,
            answer: None,
        };
        self.open_calls = calls.iter().map(open).collect();
        self.turn = if !calls.is_empty() {
            Turn::Model
        } else if reply.stop != StopReason::End {
            Turn::Unfinished
        } else if reply.text().trim().is_empty() {
            Turn::Blank
        } else {
            Turn::User
        };
    }

    fn fold_answer(&mut self, id: &str, answer: &Answer) {
        let asked = |open: &&mut OpenCall| open.approval.as_ref().is_some_and(|approval| approval.id == id);
        if let Some(open) = self.open_calls.iter_mut().find(asked) {
            open.answer = Some(answer.clone());
            if *answer == (Answer::Allow { remember: true }) {
                self.remembered.extend(open.approval.clone());
            }
        }
    }

    fn fold_result(&mut self, result: &CallResult) {
        self.open_calls.retain(|open| open.call.id != result.call);
        if result.status == CallStatus::Interrupted {
            self.open_calls.iter_mut().for_each(|open| open.follows_interruption = true);
        }
        self.unread.extend(result.sightings.iter().cloned());
        // The model knows what it wrote at once, but what it read only when it next replies.
        if matches!(result.detail, Some(Detail::Changes { .. })) {
            let written = self.unread.len() - result.sightings.len();
            self.see_from(written);
        }
        if let Some(Detail::Job { id }) = result.detail {
            self.last_job = self.last_job.max(id);
        }
        self.verification = match (self.verification, &result.detail) {
            (Verification::Reminded, _) => Verification::Reminded,
            // A file counts as code when Tiller knows its syntax.
            (_, Some(Detail::Changes { files })) if files.iter().any(|file| file.syntax_errors.is_some()) => {
                Verification::Due
            }
            (_, Some(Detail::Command { .. } | Detail::Job { .. })) => Verification::Current,
            // Urging the model on after a refusal would only ask the user again.
            _ if result.status == CallStatus::Denied => Verification::Current,
            (unchanged, _) => unchanged,
        };
    }
}

/// The same words can lead elsewhere once a link has changed.
fn destinations(approval: &Approval) -> Vec<&String> {
    match &approval.preview {
        Preview::Paths { paths } => paths.iter().collect(),
        Preview::Changes { files } => files.iter().map(|file| &file.path).collect(),
        Preview::Command { .. } | Preview::Url { .. } | Preview::Question { .. } => Vec::new(),
    }
}
