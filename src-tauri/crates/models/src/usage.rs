//! Sets a server's token counts beside the size of what was sent.

use protocol::Usage;

use crate::draft::Draft;
use crate::request::{Content, Message, Request};

const BYTES_PER_TOKEN: usize = 4;
/// Over a long prompt, no tokenizer packs prose or code this densely.
const MOST_BYTES_PER_TOKEN: u64 = 8;
const LONG_PROMPT_BYTES: u64 = 16 << 10;
const TOKENS_PER_IMAGE: usize = 1_500;

/// The server's counts, with an estimate for any that it left out.
pub(crate) fn complete(draft: &Draft, request: &Request, body_bytes: usize) -> Usage {
    let mut usage = draft.usage;
    if usage.input == 0 {
        let (images, bytes) =
            request.images().fold((0, 0), |(count, bytes), image| (count + 1, bytes + image.base64.len()));
        let tokens = match body_bytes.checked_sub(bytes) {
            Some(text) => text.div_ceil(BYTES_PER_TOKEN) + images * TOKENS_PER_IMAGE,
            // The images were left out.
            None => body_bytes.div_ceil(BYTES_PER_TOKEN),
        };
        usage.input = tokens as u64;
    }
    if usage.output == 0 {
        let bytes: usize = draft.pieces.iter().map(|piece| piece.tool.len() + piece.text.len()).sum();
        usage.output = bytes.div_ceil(BYTES_PER_TOKEN) as u64;
    }
    usage
}

/// The server counted too few tokens to have read the whole prompt.
pub(crate) fn suggests_truncation(usage: Usage, request: &Request) -> bool {
    let text = |content: &Content| if let Content::Text(text) = content { text.len() } else { 0 };
    let size = |message: &Message| match message {
        Message::User(contents) => contents.iter().map(text).sum(),
        Message::Results(results) => results.iter().map(|result| result.text.len()).sum(),
        Message::Assistant(_) => 0,
    };
    let bytes = (request.system.len() + request.messages.iter().map(size).sum::<usize>()) as u64;
    bytes > LONG_PROMPT_BYTES && usage.input < bytes / MOST_BYTES_PER_TOKEN
}
