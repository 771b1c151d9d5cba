//! What a run has done so far, gathered from its records.

use protocol::{Call, Entry, NoteKind, Record};

#[derive(Default)]
pub(super) struct Account {
    /// The model's last words, joined across replies that were cut short.
    pub answer: String,
    continuing: bool,
    /// Those that have no result yet, in the order in which they run.
    pub calls: Vec<Call>,
}

impl Account {
    pub(super) fn call(&self, id: &str) -> Option<&Call> {
        self.calls.iter().find(|call| call.id == id)
    }

    pub(super) fn fold(&mut self, record: &Record) {
        match &record.entry {
            Entry::User(_) => (self.answer, self.continuing) = (String::new(), false),
            Entry::Note(note) if note.kind == NoteKind::Continue => self.continuing = true,
            Entry::Reply(reply) => {
                if !std::mem::take(&mut self.continuing) {
                    self.answer.clear();
                }
                self.answer += &reply.text();
                self.calls = reply.calls().cloned().collect();
            }
            Entry::CallFinished(result) => self.calls.retain(|call| call.id != result.call),
            _ => {}
        }
    }
}
