//! Numbers events and hands them to every client, each record once and in order, whoever wrote it. It also keeps what
//! runs have shown but not yet logged, so that a client can join at any moment.

use std::collections::HashMap;
use std::sync::Mutex;

use protocol::{Entry, Envelope, Event, Live, Progress, Result, Session, SessionId};
use serde::{Deserialize, Serialize};
use store::Store;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::lock;

#[derive(Default)]
pub(crate) struct Events(Mutex<Stream>);

#[derive(Default)]
struct Stream {
    seq: u64,
    clients: Vec<UnboundedSender<Envelope>>,
    shown: HashMap<SessionId, Shown>,
}

/// What clients have been told of a session.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shown {
    last_record: u64,
    live: Live,
}

impl Events {
    pub(crate) fn subscribe(&self) -> UnboundedReceiver<Envelope> {
        let (sender, receiver) = unbounded_channel();
        lock(&self.0).clients.push(sender);
        receiver
    }

    pub(crate) fn emit(&self, event: Event) {
        self.emit_after(|| event);
    }

    /// Makes a change and announces it as one step, which no other event can come between.
    pub(crate) fn emit_after(&self, change: impl FnOnce() -> Event) {
        let mut stream = lock(&self.0);
        let mut event = change();
        if let Event::Logged { session, records } = &mut event {
            let last = stream.shown.get(&session.id).map_or(0, |shown| shown.last_record);
            records.retain(|record| record.seq > last);
            if records.is_empty() {
                return;
            }
        }
        stream.send(event);
    }

    /// Tells of a session as the store has it now, with the records that clients have not had: those after `known`, if
    /// they have had none.
    pub(crate) fn announce(&self, store: &Store, id: &str, known: u64) -> Result<Session> {
        let mut stream = lock(&self.0);
        let known = stream.shown.get(id).map_or(known, |shown| shown.last_record);
        let (records, session) = (store.records_after(id, known)?, store.session(id)?);
        stream.send(Event::Logged { session: Box::new(session.clone()), records });
        if !session.status.is_live() {
            stream.shown.entry(id.into()).and_modify(|shown| shown.live = Live::default());
        }
        Ok(session)
    }

    /// Reads while no event can pass, given the last event's number and the session's live state.
    pub(crate) fn snapshot<T>(&self, session: &str, read: impl FnOnce(u64, Live) -> T) -> T {
        let stream = lock(&self.0);
        read(stream.seq, stream.shown.get(session).map(|shown| shown.live.clone()).unwrap_or_default())
    }

    pub(crate) fn shown(&self, session: &str) -> Shown {
        lock(&self.0).shown.get(session).cloned().unwrap_or_default()
    }

    /// Brings clients up to what another process has shown of its run, if both are at the same record.
    pub(crate) fn mirror(&self, session: &str, theirs: Shown) {
        let mut stream = lock(&self.0);
        let Some(ours) = stream.shown.get(session).filter(|ours| ours.last_record == theirs.last_record) else {
            return;
        };
        for progress in steps_between(&ours.live, theirs.live) {
            stream.send(Event::Progress { session: session.into(), progress });
        }
    }
}

impl Stream {
    fn send(&mut self, event: Event) {
        self.track(&event);
        self.seq += 1;
        let seq = self.seq;
        self.clients.retain(|client| client.send(Envelope { seq, event: event.clone() }).is_ok());
    }

    fn track(&mut self, event: &Event) {
        match event {
            Event::Logged { session, records } => {
                for record in records {
                    let shown = self.shown.entry(session.id.clone()).or_default();
                    shown.last_record = record.seq;
                    match &record.entry {
                        Entry::Reply(_) | Entry::Compacted(_) | Entry::RunEnded(_) => shown.live = Live::default(),
                        Entry::CallFinished(result) => drop(shown.live.output.remove(&result.call)),
                        _ => {}
                    }
                }
            }
            Event::Progress { session, progress } => {
                if let Some(shown) = self.shown.get_mut(session) {
                    advance(&mut shown.live, progress);
                }
            }
            Event::SessionDeleted { session } => drop(self.shown.remove(session)),
            Event::Jobs { .. } | Event::WorkspacesChanged | Event::SettingsChanged => {}
        }
    }
}

fn advance(live: &mut Live, progress: &Progress) {
    match progress {
        Progress::Text { text } => {
            live.text += text;
            live.retry = None;
        }
        Progress::Thinking { text } => {
            live.thinking += text;
            live.retry = None;
        }
        Progress::Output { call, text } => drop(live.output.insert(call.clone(), text.clone())),
        Progress::Retrying(retry) => {
            *live = Live { retry: Some(retry.clone()), compacting: live.compacting, ..Live::default() }
        }
        Progress::Compacting => live.compacting = true,
        Progress::Lost { .. } => *live = Live::default(),
        Progress::Awaiting { .. } | Progress::Warning { .. } => {}
    }
}

/// The progress that takes one live state to a later one.
fn steps_between(from: &Live, to: Live) -> Vec<Progress> {
    let added = |old: &str, new: &str| new.strip_prefix(old).filter(|added| !added.is_empty()).map(String::from);
    let mut steps = Vec::from_iter((to.compacting && !from.compacting).then_some(Progress::Compacting));
    steps.extend(to.retry.filter(|retry| from.retry.as_ref() != Some(retry)).map(Progress::Retrying));
    steps.extend(added(&from.thinking, &to.thinking).map(|text| Progress::Thinking { text }));
    steps.extend(added(&from.text, &to.text).map(|text| Progress::Text { text }));
    let changed = to.output.into_iter().filter(|(call, text)| from.output.get(call) != Some(text));
    steps.extend(changed.map(|(call, text)| Progress::Output { call, text }));
    steps
}
