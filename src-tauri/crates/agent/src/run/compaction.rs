//! Making room in the prompt. It is done rarely and deeply, because each time costs the provider's cache: first by
//! hiding old tool output and, where that frees too little, by summarising.

use std::time::Instant;

use models::Request;
use protocol::{Compaction, Effort, Entry, Error, ErrorCode, Progress, Reply, Result, Usage};

use super::{Run, elapsed_ms};
use crate::context::conversation::{Conversation, Source, text_message};
use crate::context::room::{clip, tokens_in};
use crate::context::summary;
use crate::history::Turn;

// Shares of the context window, in percent.
const CROWDED: u64 = 75;
const ROOMY: u64 = 50;
const RECENT_STEPS: u64 = 15;
const TRANSCRIPT_PAGE: u64 = 70;
const LEAST_USER_WORDS: u64 = 10;
const MOST_USER_WORDS: u64 = 35;
const NOTES: u64 = 10;

const LONGEST_NOTES_TOKENS: u64 = 4_000;
/// Models that think spend output tokens before the first word of the notes.
const THINKING_ALLOWANCE: u64 = 3;
const MOST_PAGES: usize = 4;
const MOST_ATTEMPTS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Purpose<'a> {
    /// The run cannot go on without it.
    Needed,
    Requested {
        focus: Option<&'a str>,
    },
}

impl<'a> Purpose<'a> {
    fn focus(self) -> Option<&'a str> {
        match self {
            Self::Needed => None,
            Self::Requested { focus } => focus,
        }
    }
}

impl Run {
    pub(super) async fn compact_if_crowded(&mut self) -> Result<()> {
        let (window, tokens) = (self.engine.window, self.prompt_tokens());
        if tokens <= window.percent(CROWDED) {
            return Ok(());
        }
        let before = self.boundary(window.percent(RECENT_STEPS));
        if !self.hide_output(before)? {
            self.summarise(before, Purpose::Needed).await?;
        }
        Ok(())
    }

    /// Says whether the prompt got smaller. Each further overflow keeps less.
    pub(super) async fn compact_after_overflow(&mut self, overflows: u32) -> Result<bool> {
        self.engine.window = self.engine.window.below(self.prompt_tokens());
        let recent = if overflows == 1 { self.engine.window.percent(RECENT_STEPS) } else { 0 };
        let before = self.boundary(recent);
        Ok(self.hide_output(before)?
            || self.summarise(before, Purpose::Needed).await?
            || self.summarise(self.boundary(0), Purpose::Needed).await?)
    }

    pub(super) async fn compact_on_request(&mut self, focus: Option<&str>) -> Result<()> {
        if self.summarise(self.boundary(0), Purpose::Requested { focus }).await? {
            return Ok(());
        }
        Err(Error::new(ErrorCode::NothingToDo, "There is nothing new to compact.", "The session is as it was."))
    }

    fn conversation(&self) -> &Conversation {
        &self.journal.history.conversation
    }

    fn prompt_tokens(&self) -> u64 {
        self.conversation().prompt_tokens(self.engine.prefix.tokens)
    }

    /// The entry from which messages are kept: the newest that fit `recent` tokens, and always calls that are still
    /// open and a message that is still unanswered.
    fn boundary(&self, recent: u64) -> u64 {
        let history = &self.journal.history;
        let newest = |sources: &[Source]| {
            self.conversation().iter().map(|(origin, _)| origin).rfind(|origin| sources.contains(&origin.source))
        };
        let owed = match history.open_calls.is_empty() {
            false => newest(&[Source::Reply]),
            true if history.turn == Turn::User => None,
            true => newest(&[Source::User, Source::Reply]).filter(|origin| origin.source == Source::User),
        };
        let mut before = owed.map_or(history.last_seq + 1, |origin| origin.seq);
        let mut kept = 0;
        for (origin, _) in self.conversation().iter().rev() {
            kept += origin.tokens;
            if kept > recent || origin.source == Source::Summary {
                break;
            }
            if origin.source != Source::Results {
                before = before.min(origin.seq);
            }
        }
        before
    }

    /// Hides the tool output before an entry, if that alone makes room. What the model has not yet seen stays.
    fn hide_output(&mut self, before: u64) -> Result<bool> {
        let last_reply = self.conversation().iter().rfind(|(origin, _)| origin.source == Source::Reply);
        let before = last_reply.map_or(before, |(origin, _)| origin.seq.min(before));
        let (tokens_before, freed) = (self.prompt_tokens(), self.conversation().hideable(before));
        let tokens_after = tokens_before.saturating_sub(freed);
        if freed == 0 || tokens_after > self.engine.window.percent(ROOMY) {
            return Ok(false);
        }
        let usage = Usage::default();
        let hiding =
            Compaction { before, summary: None, tokens_before, tokens_after, usage, cost: None, duration_ms: 0 };
        self.journal.record(Entry::Compacted(hiding))?;
        Ok(true)
    }

    /// Replaces the messages before an entry with a summary, unless none is new since the last.
    async fn summarise(&mut self, before: u64, purpose: Purpose<'_>) -> Result<bool> {
        let covered = || {
            let origins = self.conversation().iter().map(|(origin, _)| origin);
            origins.filter(|origin| origin.seq < before && !origin.source.is_standing())
        };
        if covered().all(|origin| origin.source == Source::Summary) {
            return Ok(false);
        }
        let covered_tokens: u64 = covered().map(|origin| origin.tokens).sum();
        self.bench.show(Progress::Compacting);
        let started = Instant::now();
        let mut compaction = Compaction {
            before,
            summary: None,
            tokens_before: self.prompt_tokens(),
            tokens_after: 0,
            usage: Usage::default(),
            cost: None,
            duration_ms: 0,
        };
        let notes = self.notes_within_window(purpose, &mut compaction).await;
        self.spend(compaction.usage, compaction.cost);

        let (window, notes) = (self.engine.window, notes?);
        let remaining = self.engine.prefix.tokens + self.conversation().estimate() - covered_tokens;
        let spare = window.percent(ROOMY).saturating_sub(remaining + tokens_in(&notes)) * 100 / window.percent(100);
        let words_bytes = window.percent_bytes(spare.clamp(LEAST_USER_WORDS, MOST_USER_WORDS));
        let words = self.conversation().words_before(before);
        let text = summary::stand_in(&notes, &words, words_bytes, &self.journal.session.plan);
        compaction.tokens_after = remaining + tokens_in(&text);
        compaction.summary = Some(text);
        compaction.duration_ms = elapsed_ms(started);
        self.journal.record(Entry::Compacted(compaction))?;
        Ok(true)
    }

    /// The server's window may be smaller than the profile's, so the request for notes can itself overflow.
    async fn notes_within_window(&mut self, purpose: Purpose<'_>, compaction: &mut Compaction) -> Result<String> {
        let mut page_bytes = self.engine.window.percent_bytes(TRANSCRIPT_PAGE);
        let mut attempts = 1;
        loop {
            let pages = summary::transcript(self.conversation(), compaction.before, page_bytes, MOST_PAGES);
            match self.notes_on(&pages, purpose, compaction).await {
                Err(error) if error.code == ErrorCode::ContextOverflow && attempts < MOST_ATTEMPTS => {
                    let refused = pages.iter().map(String::as_str).max_by_key(|page| page.len()).unwrap_or_default();
                    self.engine.window = self.engine.window.below(tokens_in(refused));
                    page_bytes = refused.len() / 3;
                    attempts += 1;
                }
                notes => return notes,
            }
        }
    }

    async fn notes_on(&self, pages: &[String], purpose: Purpose<'_>, compaction: &mut Compaction) -> Result<String> {
        let notes_tokens = self.engine.window.percent(NOTES).min(LONGEST_NOTES_TOKENS);
        let mut notes = String::new();
        for page in pages {
            notes = match self
                .ask_aside(&summary::request(&notes, page, purpose.focus(), notes_tokens / 2), notes_tokens)
                .await
            {
                Ok(reply) => {
                    compaction.usage += reply.usage;
                    store::add_cost(&mut compaction.cost, reply.cost);
                    clip(reply.text().trim(), self.engine.window.percent_bytes(NOTES * 3 / 2)).into_owned()
                }
                // A content filter would refuse the same transcript at every attempt.
                Err(error) if error.code == ErrorCode::ModelRefused && purpose == Purpose::Needed => {
                    let message = format!("The model would not summarise, so an excerpt stands in. {}", error.message);
                    self.bench.show(Progress::Warning { message });
                    String::new()
                }
                Err(error) => return Err(error),
            };
            if notes.is_empty() {
                // An excerpt is a poor summary, but the session must be able to go on.
                notes = clip(page, self.engine.window.percent_bytes(NOTES)).into_owned();
            }
        }
        Ok(notes)
    }

    async fn ask_aside(&self, text: &str, notes_tokens: u64) -> Result<Reply> {
        let model = &self.engine.model;
        let wanted = (notes_tokens * THINKING_ALLOWANCE).min(model.limits().max_output.into()) as u32;
        let thinks =
            self.journal.session.setup.effort.or(model.profile().effort).is_some_and(|level| level != Effort::Off);
        let request = Request {
            system: summary::SUMMARISER_PROMPT,
            tools: &[],
            messages: &[text_message(text)],
            effort: thinks.then_some(Effort::Low),
            max_output: self.engine.window.reply_tokens(tokens_in(text) * 5 / 4, wanted),
            purpose: Some("compaction"),
            cache_key: &self.journal.session.id,
        };
        let mut relay = |progress: Progress| {
            if matches!(progress, Progress::Retrying(_)) {
                self.bench.show(progress);
            }
        };
        model.reply(&request, &mut relay).await
    }
}
