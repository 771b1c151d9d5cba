//! The messages of the next request, as a fold of the log. Within an epoch they are only added to.

use base64::prelude::{BASE64_STANDARD, Engine};
use models::{Content, Image, Message, ToolResult};
use protocol::{Attachment, CallResult, CallStatus, Compaction, Entry, NoteKind, PartContent, Record, Reply, Result};
use protocol::{StopReason, Timestamp, UserMessage};
use store::Store;

use super::room::{IMAGE_TOKENS, tokens_in, tokens_of};

const STANDING: [NoteKind; 3] = [NoteKind::Snapshot, NoteKind::Instructions, NoteKind::Setup];
const NO_RESULT_YET: &str = "[No result yet.]";
const HIDDEN: &str = "[Old output, hidden to save room.]";
/// Shorter output costs little, and is often an error worth remembering.
const SHORTEST_HIDDEN: usize = 300;

#[derive(Default)]
pub(crate) struct Conversation {
    messages: Vec<Message>,
    /// One for each message.
    origins: Vec<Origin>,
    /// All that the user has said, with each entry's number. It outlives summaries.
    words: Vec<(u64, String)>,
    /// The provider's own count after the last reply, and how many messages that covered.
    measured: Option<(u64, usize)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// Results have the number of the reply that asked for them, so that nothing can come between the two.
    pub seq: u64,
    pub at: Timestamp,
    pub source: Source,
    pub tokens: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    User,
    Note(NoteKind),
    Summary,
    Reply,
    Results,
}

impl Source {
    /// The newest note of such a kind replaces the earlier ones, and outlives every summary.
    pub(crate) fn is_standing(self) -> bool {
        matches!(self, Self::Note(kind) if STANDING.contains(&kind))
    }
}

impl Conversation {
    pub(crate) fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (&Origin, &Message)> {
        self.origins.iter().zip(&self.messages)
    }

    pub(crate) fn words_before(&self, seq: u64) -> Vec<&str> {
        self.words.iter().take_while(|(said, _)| *said < seq).map(|(_, text)| text.as_str()).collect()
    }

    /// The newest note of this kind: when it was made, and its text.
    pub(crate) fn note(&self, kind: NoteKind) -> Option<(Timestamp, &str)> {
        self.iter().rev().find_map(|(origin, message)| match message {
            Message::User(contents) if origin.source == Source::Note(kind) => match contents.first() {
                Some(Content::Text(text)) => Some((origin.at, text.as_str())),
                _ => None,
            },
            _ => None,
        })
    }

    pub(crate) fn estimate(&self) -> u64 {
        self.origins.iter().map(|origin| origin.tokens).sum()
    }

    /// The size of the whole prompt. The provider's count is used where it is the larger, since some count only what
    /// was not cached.
    pub(crate) fn prompt_tokens(&self, prefix: u64) -> u64 {
        let since = |covered: usize| self.origins[covered..].iter().map(|origin| origin.tokens).sum::<u64>();
        let measured = self.measured.map_or(0, |(tokens, covered)| tokens + since(covered));
        measured.max(prefix + self.estimate())
    }

    /// The tokens that hiding the tool output before this entry would free.
    pub(crate) fn hideable(&self, before: u64) -> u64 {
        let results =
            self.iter().filter(|(origin, _)| origin.seq < before).flat_map(|(_, message)| results_in(message));
        let freed = |result: &ToolResult| {
            (tokens_in(&result.text) + result.image.as_ref().map_or(0, |_| IMAGE_TOKENS))
                .saturating_sub(tokens_in(HIDDEN))
        };
        results.filter(|result| is_bulky(result)).map(freed).sum()
    }

    pub(crate) fn fold(&mut self, record: &Record, store: &Store) -> Result<()> {
        match &record.entry {
            Entry::User(message) => {
                self.push(record, Source::User, Message::User(contents_of(message, store)?));
                self.words.push((record.seq, message.text.clone()));
            }
            Entry::Note(note) => self.push(record, Source::Note(note.kind), text_message(&note.text)),
            Entry::Reply(reply) => self.push_reply(record, reply),
            Entry::CallFinished(result) => self.fill_in(result, store)?,
            Entry::Epoch(_) => self.start_epoch(),
            Entry::Compacted(compaction) => self.compact(record.at, compaction),
            _ => {}
        }
        Ok(())
    }

    /// The one moment at which earlier messages may change: what was bound to the old prompt goes.
    pub(crate) fn start_epoch(&mut self) {
        for kind in STANDING {
            let newest =
                self.origins.iter().rfind(|origin| origin.source == Source::Note(kind)).map(|origin| origin.seq);
            self.retain(|origin| origin.source != Source::Note(kind) || Some(origin.seq) == newest);
        }
        for (origin, message) in self.origins.iter_mut().zip(&mut self.messages) {
            if let Message::Assistant(parts) = message {
                parts.retain(|part| !matches!(part.content, PartContent::Thinking { .. }));
                parts.iter_mut().for_each(|part| part.replay = None);
            }
            origin.tokens = tokens_of(message);
        }
        self.measured = None;
    }

    fn push(&mut self, record: &Record, source: Source, message: Message) {
        self.origins.push(Origin { seq: record.seq, at: record.at, source, tokens: tokens_of(&message) });
        self.messages.push(message);
    }

    /// Room for the results is made at once, so that they follow their calls even if the user writes in between.
    fn push_reply(&mut self, record: &Record, reply: &Reply) {
        self.push(record, Source::Reply, Message::Assistant(reply.parts.clone()));
        if reply.stop != StopReason::Interrupted {
            self.measured = Some((reply.usage.input + reply.usage.output, self.messages.len()));
        }
        let awaited = |call: &protocol::Call| ToolResult {
            call: call.id.clone(),
            text: NO_RESULT_YET.into(),
            is_error: false,
            image: None,
        };
        let results: Vec<ToolResult> = reply.calls().map(awaited).collect();
        if !results.is_empty() {
            self.push(record, Source::Results, Message::Results(results));
        }
    }

    fn fill_in(&mut self, result: &CallResult, store: &Store) -> Result<()> {
        let Some(index) = self.origins.iter().rposition(|origin| origin.source == Source::Results) else {
            return Ok(());
        };
        if let Message::Results(results) = &mut self.messages[index]
            && let Some(slot) = results.iter_mut().find(|slot| slot.call == result.call)
        {
            slot.text.clone_from(&result.text);
            slot.is_error = result.status != CallStatus::Ok;
            slot.image = result.image.as_ref().map(|image| load_image(image, store)).transpose()?;
        }
        self.origins[index].tokens = tokens_of(&self.messages[index]);
        Ok(())
    }

    fn compact(&mut self, at: Timestamp, compaction: &Compaction) {
        let covered = |origin: &Origin| origin.seq < compaction.before;
        if let Some(summary) = &compaction.summary {
            self.retain(|origin| !covered(origin) || origin.source.is_standing());
            let index = self.origins.partition_point(covered);
            self.origins.insert(
                index,
                Origin { seq: compaction.before.saturating_sub(1), at, source: Source::Summary, tokens: 0 },
            );
            self.messages.insert(index, text_message(summary));
        } else {
            let count = self.origins.partition_point(covered);
            for message in &mut self.messages[..count] {
                let Message::Results(results) = message else { continue };
                for result in results.iter_mut().filter(|result| is_bulky(result)) {
                    (result.text, result.image) = (HIDDEN.into(), None);
                }
            }
        }
        self.start_epoch();
    }

    fn retain(&mut self, keep: impl Fn(&Origin) -> bool) {
        let mut verdicts = self.origins.iter().map(&keep);
        self.messages.retain(|_| verdicts.next() == Some(true));
        self.origins.retain(keep);
    }
}

fn results_in(message: &Message) -> &[ToolResult] {
    match message {
        Message::Results(results) => results,
        _ => &[],
    }
}

fn is_bulky(result: &ToolResult) -> bool {
    result.text.len() >= SHORTEST_HIDDEN || result.image.is_some()
}

pub(crate) fn text_message(text: &str) -> Message {
    Message::User(vec![Content::Text(text.to_owned())])
}

/// Attachments come first: models answer best when the request follows its material.
pub(crate) fn contents_of(message: &UserMessage, store: &Store) -> Result<Vec<Content>> {
    let mut contents = Vec::new();
    for attachment in &message.attachments {
        contents.push(if attachment.is_image() {
            Content::Image(load_image(attachment, store)?)
        } else {
            let text = store.blob(&attachment.blob)?;
            Content::Text(format!("<file name={:?}>\n{}\n</file>", attachment.name, String::from_utf8_lossy(&text)))
        });
    }
    if !message.text.trim().is_empty() {
        contents.push(Content::Text(message.text.clone()));
    }
    Ok(contents)
}

fn load_image(attachment: &Attachment, store: &Store) -> Result<Image> {
    let base64 = BASE64_STANDARD.encode(store.blob(&attachment.blob)?).into();
    Ok(Image { media_type: attachment.media_type.clone(), base64 })
}
