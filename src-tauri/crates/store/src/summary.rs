//! A session's summary, as a fold of its log.

use protocol::{
    Detail, Entry, Outcome, Record, Session, SessionId, SessionStatus, Setup, StopReason, Usage, UserMessage,
};

use crate::now;

const TITLE_CHARS: usize = 80;

/// A session that is stored with its first entries.
pub fn blank_session(id: SessionId, workspace: String, setup: Setup) -> Session {
    Session {
        id,
        workspace,
        title: String::new(),
        status: SessionStatus::Completed,
        created_at: now(),
        updated_at: now(),
        setup,
        archived: false,
        queue: Vec::new(),
        undoable_rewind: None,
        plan: Vec::new(),
        steps: 0,
        usage: Usage::default(),
        cost: None,
        context_tokens: 0,
        context_window: 0,
    }
}

/// A total stays unknown until one of its parts is known.
pub fn add_cost(total: &mut Option<f64>, cost: Option<f64>) {
    if let Some(cost) = cost {
        *total.get_or_insert(0.0) += cost;
    }
}

pub(crate) fn fold(session: &mut Session, record: &Record) {
    fold_conversation(session, record);
    let mut spend = |usage, cost| {
        session.usage += usage;
        add_cost(&mut session.cost, cost);
    };
    match &record.entry {
        Entry::Reply(reply) if reply.stop != StopReason::Interrupted => {
            spend(reply.usage, reply.cost);
            session.steps += 1;
        }
        Entry::Compacted(compaction) => spend(compaction.usage, compaction.cost),
        Entry::Reviewed { review, .. } => spend(review.usage, review.cost),
        Entry::Configured(setup) => session.setup = setup.clone(),
        Entry::RunStarted => (session.status, session.archived) = (SessionStatus::Running, false),
        Entry::RunEnded(run) => {
            session.status = match run.outcome {
                Outcome::Completed => SessionStatus::Completed,
                Outcome::Failed => SessionStatus::Failed,
                Outcome::Paused => SessionStatus::Paused,
                Outcome::Stopped => SessionStatus::Stopped,
            };
        }
        Entry::User(message) => {
            session.undoable_rewind = None;
            if session.title.is_empty() {
                session.title = title(message);
            }
        }
        Entry::Queued(queued) => match session.queue.iter_mut().find(|other| other.id == queued.id) {
            Some(slot) => *slot = queued.clone(),
            None => session.queue.push(queued.clone()),
        },
        Entry::Unqueued { id } => session.queue.retain(|queued| queued.id != *id),
        Entry::Rewound(rewind) => {
            session.undoable_rewind = (!rewind.undo).then_some(record.seq);
            if rewind.head.is_some() {
                session.status = SessionStatus::Completed;
            }
        }
        Entry::Renamed { title } => session.title = title.clone(),
        Entry::Archived { archived } => session.archived = *archived,
        _ => {}
    }
    // Only talking in a session makes it the latest; looking after it does not.
    if matches!(record.entry, Entry::User(_) | Entry::Reply(_)) {
        session.updated_at = session.updated_at.max(record.at);
    }
}

/// After a rewind. What was spent stays spent, and what the user chose stays chosen.
pub(crate) fn refold_conversation(session: &mut Session, conversation: &[Record]) {
    (session.plan, session.context_tokens) = (Vec::new(), 0);
    conversation.iter().for_each(|record| fold_conversation(session, record));
}

fn fold_conversation(session: &mut Session, record: &Record) {
    match &record.entry {
        Entry::Epoch(epoch) => session.context_window = epoch.context_window,
        Entry::Reply(reply) if reply.stop != StopReason::Interrupted => {
            session.context_tokens = reply.usage.input + reply.usage.output;
        }
        Entry::Compacted(compaction) => session.context_tokens = compaction.tokens_after,
        Entry::CallFinished(result) => {
            if let Some(Detail::Plan { items }) = &result.detail {
                session.plan = items.clone();
            }
        }
        _ => {}
    }
}

fn title(message: &UserMessage) -> String {
    let first_line = message.text.lines().map(str::trim).find(|line| !line.is_empty());
    let source = first_line.or(message.attachments.first().map(|file| file.name.as_str())).unwrap_or_default();
    match source.char_indices().nth(TITLE_CHARS) {
        Some((end, _)) => format!("{}…", source[..end].trim_end()),
        None => source.to_owned(),
    }
}
