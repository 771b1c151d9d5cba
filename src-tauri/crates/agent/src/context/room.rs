//! Token estimates, and how a context window is shared out.

use std::borrow::Cow;

use models::{Content, Message};
use protocol::PartContent;

pub(crate) const IMAGE_TOKENS: u64 = 1600;
const BYTES_PER_TOKEN: u64 = 4;
/// Tool output is denser than prose, so budgets for it assume fewer bytes to a token.
const DENSE_BYTES_PER_TOKEN: u64 = 3;
const MESSAGE_FRAME_TOKENS: u64 = 4;

const LARGEST_RESULT: u64 = 40_000;
const SMALLEST_RESULT: u64 = 1_400;
const SMALLEST_WINDOW: u64 = 8_000;
const SHORTEST_REPLY: u64 = 512;

pub(crate) fn tokens_in_bytes(bytes: u64) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN)
}

pub(crate) fn tokens_in(text: &str) -> u64 {
    tokens_in_bytes(text.len() as u64)
}

pub(crate) fn tokens_of(message: &Message) -> u64 {
    let content: u64 = match message {
        Message::User(contents) => contents
            .iter()
            .map(|content| match content {
                Content::Text(text) => tokens_in(text),
                Content::Image(_) => IMAGE_TOKENS,
            })
            .sum(),
        Message::Assistant(parts) => parts
            .iter()
            .map(|part| match &part.content {
                PartContent::Text { text } | PartContent::Thinking { text } => tokens_in(text),
                PartContent::Call(call) => MESSAGE_FRAME_TOKENS + tokens_in(&call.input.to_string()),
            })
            .sum(),
        Message::Results(results) => results
            .iter()
            .map(|result| tokens_in(&result.text) + result.image.as_ref().map_or(0, |_| IMAGE_TOKENS))
            .sum(),
    };
    content + MESSAGE_FRAME_TOKENS
}

/// A context window, in tokens.
#[derive(Clone, Copy)]
pub(crate) struct Window(u64);

impl Window {
    pub(crate) fn new(tokens: u32) -> Self {
        Self(tokens.into())
    }

    pub(crate) fn percent(self, share: u64) -> u64 {
        self.0 * share / 100
    }

    /// The bytes of text that surely fit this share.
    pub(crate) fn percent_bytes(self, share: u64) -> usize {
        (self.percent(share) * DENSE_BYTES_PER_TOKEN) as usize
    }

    /// The most bytes for one result: a fifth of the window, and two fifths for all the results of a reply.
    pub(crate) fn result_bytes(self, calls: usize) -> usize {
        let share = self.percent_bytes(20).min(self.percent_bytes(40) / calls.max(1));
        share.clamp(SMALLEST_RESULT as usize, LARGEST_RESULT as usize)
    }

    /// Some servers refuse a request whose prompt and output limit together pass the window.
    pub(crate) fn reply_tokens(self, prompt: u64, max_output: u32) -> u32 {
        let left = self.percent(97).saturating_sub(prompt).max(SHORTEST_REPLY);
        left.min(max_output.into()) as u32
    }

    /// The server refused a prompt of this size, so its real window is smaller, whatever the profile says.
    pub(crate) fn below(self, refused: u64) -> Self {
        Self((refused.min(self.0) * 3 / 4).max(SMALLEST_WINDOW).min(self.0))
    }
}

/// Keeps the start and the end of a text that is longer than `bytes`.
pub(crate) fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    const MARK_BYTES: usize = 48;
    if text.len() <= bytes {
        return text.into();
    }
    let kept = bytes.saturating_sub(MARK_BYTES);
    let head = text.floor_char_boundary(kept * 2 / 3);
    let tail = text.ceil_char_boundary(text.len() - kept / 3);
    format!("{}\n[… {} bytes left out …]\n{}", &text[..head], tail - head, &text[tail..]).into()
}
