//! Numbers events and hands them to every client. It also keeps what runs have shown but not yet logged, so that a
//! client can join at any moment.

use std::collections::HashMap;
use std::sync::Mutex;

use protocol::{Entry, Envelope, Event, Live, Progress, Result, SessionId};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::lock;

#[derive(Default)]
pub(crate) struct Events(Mutex<Stream>);

#[derive(Default)]
struct Stream {
    seq: u64,
    clients: Vec<UnboundedSender<Envelope>>,
    live: HashMap<SessionId, Live>,
}

impl Events {
    pub(crate) fn subscribe(&self) -> UnboundedReceiver<Envelope> {
        let (sender, receiver) = unbounded_channel();
        lock(&self.0).clients.push(sender);
        receiver
    }

    pub(crate) fn emit(&self, event: Event) {
        lock(&self.0).send(event);
    }

    /// Makes a change and announces it, before a run that sees the change can announce what follows from it.
    pub(crate) fn emit_change<T>(&self, change: impl FnOnce() -> Result<(Event, T)>) -> Result<T> {
        let mut stream = lock(&self.0);
        let (event, outcome) = change()?;
        stream.send(event);
        Ok(outcome)
    }

    /// Reads while no event can pass, given the last event's number and the session's live state.
    pub(crate) fn snapshot<T>(&self, session: &str, read: impl FnOnce(u64, Live) -> T) -> T {
        let stream = lock(&self.0);
        read(stream.seq, stream.live.get(session).cloned().unwrap_or_default())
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
                    match &record.entry {
                        Entry::Reply(_) | Entry::Compacted(_) | Entry::RunEnded(_) => {
                            drop(self.live.remove(&session.id))
                        }
                        Entry::CallFinished(result) => {
                            self.live.get_mut(&session.id).and_then(|live| live.output.remove(&result.call));
                        }
                        _ => {}
                    }
                }
            }
            Event::Progress { session, progress: Progress::Lost { .. } } => drop(self.live.remove(session)),
            Event::Progress { session, progress } => advance(self.live.entry(session.clone()).or_default(), progress),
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
        Progress::Awaiting { .. } | Progress::Warning { .. } | Progress::Lost { .. } => {}
    }
}
