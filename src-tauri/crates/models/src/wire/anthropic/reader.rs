//! Reads Messages events.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::draft::{Draft, Sort, Stage, replay};
use crate::failure::{Failure, Kind};
use crate::wire::{Reader, Text, kind_of, parse};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    index: u64,
    message: Opening,
    content_block: Block<'a>,
    delta: Block<'a>,
    usage: Option<Counts>,
}

#[derive(Default, Deserialize)]
struct Opening {
    usage: Option<Counts>,
}

/// The start of a block or a delta; their fields do not clash.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Text<'a>,
    text: Text<'a>,
    thinking: Text<'a>,
    signature: Text<'a>,
    data: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
    input: Option<&'a RawValue>,
    partial_json: Text<'a>,
    stop_reason: Text<'a>,
    stop_details: Value,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

struct OpenCall {
    block: u64,
    piece: usize,
    has_deltas: bool,
}

#[derive(Default)]
pub(in crate::wire) struct Events {
    calls: Vec<OpenCall>,
    counts: Counts,
}

impl Reader for Events {
    fn read(&mut self, event: &str, draft: &mut Draft) -> Result<bool, Failure> {
        let fields = || parse::<Event>(event);
        match &*kind_of(event)? {
            "message_start" => self.count(fields()?.message.usage, draft),
            "content_block_start" => self.start(&fields()?, draft),
            "content_block_delta" => self.delta(&fields()?, draft),
            "message_delta" => {
                let Event { delta, usage, .. } = fields()?;
                self.count(usage, draft);
                match &*delta.stop_reason {
                    "" => return Ok(true),
                    "refusal" => {
                        let words = delta.stop_details["explanation"].as_str().unwrap_or("refusal");
                        return Err(Failure::new(Kind::Declined, words));
                    }
                    "max_tokens" | "model_context_window_exceeded" | "pause_turn" => draft.hit_limit = true,
                    _ => {}
                }
                draft.stage = Stage::Whole;
            }
            "message_stop" => draft.stage = Stage::Ended,
            "error" => return Err(Failure::in_stream(event)),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl Events {
    fn start(&mut self, Event { index, content_block: block, .. }: &Event, draft: &mut Draft) {
        match &*block.r#type {
            "text" => {
                draft.open(Sort::Text);
                draft.text(&block.text);
            }
            "thinking" | "redacted_thinking" => {
                let piece = draft.open(Sort::Thinking);
                draft.pieces[piece].keep(replay::SIGNATURE, &block.signature);
                draft.pieces[piece].keep(replay::REDACTED, &block.data);
                draft.thinking(&block.thinking);
            }
            "tool_use" => {
                let piece = draft.call(&block.id, &block.name, block.input.map_or("", RawValue::get));
                self.calls.push(OpenCall { block: *index, piece, has_deltas: false });
            }
            _ => {}
        }
    }

    fn delta(&mut self, Event { index, delta, .. }: &Event, draft: &mut Draft) {
        draft.text(&delta.text);
        draft.thinking(&delta.thinking);
        if !delta.signature.is_empty() {
            draft.latest(Sort::Thinking).keep(replay::SIGNATURE, &delta.signature);
        }
        if !delta.partial_json.is_empty()
            && let Some(call) = self.calls.iter_mut().rev().find(|call| call.block == *index)
        {
            let arguments = &mut draft.pieces[call.piece].text;
            // The block's opening `input` stands only if nothing follows it.
            if !std::mem::replace(&mut call.has_deltas, true) {
                arguments.clear();
            }
            arguments.push_str(&delta.partial_json);
        }
    }

    /// Counts are running totals, and the first may be an estimate, so later ones replace them.
    fn count(&mut self, new: Option<Counts>, draft: &mut Draft) {
        let (new, old) = (new.unwrap_or_default(), self.counts);
        self.counts = Counts {
            input_tokens: new.input_tokens.filter(|&tokens| tokens > 0).or(old.input_tokens),
            cache_read_input_tokens: new.cache_read_input_tokens.or(old.cache_read_input_tokens),
            cache_creation_input_tokens: new.cache_creation_input_tokens.or(old.cache_creation_input_tokens),
            output_tokens: new.output_tokens.or(old.output_tokens),
        };
        let usage = &mut draft.usage;
        usage.cached = self.counts.cache_read_input_tokens.unwrap_or(0);
        usage.cache_write = self.counts.cache_creation_input_tokens.unwrap_or(0);
        usage.input =
            self.counts.input_tokens.unwrap_or(0).saturating_add(usage.cached).saturating_add(usage.cache_write);
        usage.output = self.counts.output_tokens.unwrap_or(0);
    }
}
