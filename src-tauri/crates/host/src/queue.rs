//! The `queue.*` methods: messages that wait in the log for a run to take them.

use protocol::{AddToQueue, ChangeQueued, Entry, Error, ErrorCode, QueueChange, QueuedMessage, Result, Session};
use protocol::{SessionStatus, UserMessage};

use crate::Host;

/// The whole queue is in the session's summary, which is written with every entry.
const LONGEST_QUEUE: usize = 100;

impl Host {
    pub async fn add_to_queue(&self, AddToQueue { session, message, now }: AddToQueue) -> Result<Session> {
        let session = self.store()?.session(&session)?;
        self.admit(&session, &message)?;
        // A paused run has nothing to finish first.
        let now = now || session.status == SessionStatus::Paused;
        self.enqueue(&session, |session| {
            if session.queue.len() >= LONGEST_QUEUE {
                let message = format!("{LONGEST_QUEUE} messages wait in this session already.");
                return Err(Error::new(ErrorCode::InvalidInput, message, "Let it work, or delete some."));
            }
            Ok(Entry::Queued(QueuedMessage { id: agent::new_id(), message, now }))
        })
    }

    pub async fn change_queued(&self, ChangeQueued { session, id, change }: ChangeQueued) -> Result<Session> {
        let session = self.store()?.session(&session)?;
        if let QueueChange::Edit(message) = &change {
            self.admit(&session, message)?;
        }
        self.enqueue(&session, |session| {
            let queued = session.queue.iter().find(|queued| queued.id == id).cloned().ok_or_else(|| {
                Error::new(
                    ErrorCode::AlreadySent,
                    format!("Message {id} is not in the queue."),
                    "It was sent or deleted.",
                )
            })?;
            Ok(match change {
                QueueChange::Edit(message) => Entry::Queued(QueuedMessage { message, ..queued }),
                QueueChange::SendNow => Entry::Queued(QueuedMessage { now: true, ..queued }),
                QueueChange::Delete => Entry::Unqueued { id },
            })
        })
    }

    /// A message that is sent now withdraws the session's questions, whether or not a run is there to see it.
    fn enqueue(&self, session: &Session, compose: impl FnOnce(&Session) -> Result<Entry>) -> Result<Session> {
        let pending = self.store()?.pending_approvals(Some(&session.id))?;
        self.append_all(session, |session| {
            let entry = compose(session)?;
            let urgent = matches!(entry, Entry::Queued(QueuedMessage { now: true, .. }));
            let withdrawals = pending.into_iter().filter(|_| urgent).map(|approval| Entry::withdrawal(approval.id));
            Ok(withdrawals.chain([entry]).collect())
        })
    }

    fn admit(&self, session: &Session, message: &UserMessage) -> Result<()> {
        let window = self.keyless_model(&session.setup.model).map_or(u32::MAX, |model| model.limits().context_window);
        agent::admit(&*self.store()?, window, message)
    }
}
