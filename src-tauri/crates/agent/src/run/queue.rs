//! Moves the user's queued messages into the conversation. Each move is one transaction, so a message that is edited or
//! deleted at that moment is either changed or sent, and a crash cannot lose or double it.

use protocol::{Entry, QueuedMessage, Result};
use store::Durability;

use super::Run;

impl Run {
    /// Those that the user sent now.
    pub(super) fn deliver_urgent(&mut self) -> Result<()> {
        if !self.journal.session.queue.iter().any(|queued| queued.now) {
            return Ok(());
        }
        self.deliver(|queue| queue.iter().filter(|queued| queued.now).collect())
    }

    /// The oldest, which gets a turn of its own.
    pub(super) fn deliver_next(&mut self) -> Result<()> {
        self.deliver(|queue| Vec::from_iter(queue.first()))
    }

    fn deliver(&mut self, choose: fn(&[QueuedMessage]) -> Vec<&QueuedMessage>) -> Result<()> {
        self.repetition = Default::default();
        let send =
            |queued: &QueuedMessage| [Entry::Unqueued { id: queued.id.clone() }, Entry::User(queued.message.clone())];
        self.journal
            .record_from(Durability::Process, |session| choose(&session.queue).into_iter().flat_map(send).collect())
    }
}
