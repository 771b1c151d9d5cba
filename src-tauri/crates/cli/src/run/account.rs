//! What a run has done so far, gathered from its records.

use std::collections::HashMap;

use protocol::{Call, Entry, NoteKind, Record};

#[derive(Default)]
pub(super) struct Account {
    /// The model's last words, joined across replies that were cut short.
    pub answer: String,
    continuing: bool,
    /// Those that have no result yet.
    pub calls: HashMap<String, Call>,
}

impl Account {
    pub(super) fn fold(&mut self, record: &Record) {
        match &record.entry {
            Entry::User(_) => (self.answer, self.continuing) = (String::new(), false),
            Entry::Note(note) if note.kind == NoteKind::Continue => self.continuing = true,
            Entry::Reply(reply) => {
                if !std::mem::take(&mut self.continuing) {
                    self.answer.clear();
                }
                self.answer += &reply.text();
                self.calls.extend(reply.calls().map(|call| (call.id.clone(), call.clone())));
            }
            Entry::CallFinished(result) => drop(self.calls.remove(&result.call)),
            _ => {}
        }
    }
}
