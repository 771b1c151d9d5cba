//! Reads generateContent chunks.

use protocol::{ToolSpec, Usage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::draft::{Draft, Sort, Stage, replay};
use crate::failure::{Failure, Kind};
use crate::wire::{Reader, Text, parse};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Chunk<'a> {
    candidates: Vec<Candidate<'a>>,
    prompt_feedback: Feedback<'a>,
    usage_metadata: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Feedback<'a> {
    block_reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Candidate<'a> {
    content: Content<'a>,
    finish_reason: Text<'a>,
    finish_message: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Content<'a> {
    parts: Option<Vec<Part<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    text: Text<'a>,
    thought: bool,
    thought_signature: Text<'a>,
    function_call: Option<FunctionCall<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct FunctionCall<'a> {
    id: Text<'a>,
    name: Text<'a>,
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    prompt_token_count: u64,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

pub(in crate::wire) struct Chunks<'a> {
    pub(in crate::wire) tools: &'a [ToolSpec],
}

impl Reader for Chunks<'_> {
    fn read(&mut self, event: &str, draft: &mut Draft) -> Result<bool, Failure> {
        // A proxy that drops `alt=sse` gets the chunks as one array.
        if event.starts_with('[') {
            let chunks: Vec<&RawValue> = parse(event)?;
            return chunks.iter().try_fold(false, |seen, chunk| Ok(self.chunk(chunk.get(), draft)? || seen));
        }
        self.chunk(event, draft)
    }
}

impl Chunks<'_> {
    fn chunk(&self, event: &str, draft: &mut Draft) -> Result<bool, Failure> {
        let chunk: Chunk = parse(event)?;
        if chunk.error.is_some() {
            return Err(Failure::in_stream(event));
        }
        if !chunk.prompt_feedback.block_reason.is_empty() {
            return Err(Failure::new(Kind::Declined, &*chunk.prompt_feedback.block_reason));
        }
        if let Some(counts) = chunk.usage_metadata.filter(|counts| counts.prompt_token_count > 0) {
            draft.usage = Usage {
                input: counts.prompt_token_count,
                cached: counts.cached_content_token_count,
                cache_write: 0,
                output: counts.candidates_token_count.saturating_add(counts.thoughts_token_count),
            };
        }
        let Some(candidate) = chunk.candidates.first() else { return Ok(false) };
        candidate.content.parts.iter().flatten().for_each(|part| add(part, draft));
        let words = || format!("{} {}", &*candidate.finish_reason, &*candidate.finish_message);
        match &*candidate.finish_reason {
            "" | "FINISH_REASON_UNSPECIFIED" => return Ok(true),
            "STOP" => {}
            "MAX_TOKENS" => draft.hit_limit = true,
            "MALFORMED_FUNCTION_CALL" if !self.tools.is_empty() => draft.garbled_call(words().trim_end(), self.tools),
            "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "IMAGE_SAFETY" => {
                return Err(Failure::new(Kind::Declined, words()));
            }
            // The model stumbled, and another sample may not.
            _ => return Err(Failure::new(Kind::Broken, words())),
        }
        draft.stage = Stage::Whole;
        Ok(true)
    }
}

fn add(part: &Part, draft: &mut Draft) {
    let sort = if let Some(call) = &part.function_call {
        draft.call(&call.id, &call.name, call.args.map_or("", RawValue::get));
        Sort::Call
    } else if part.thought {
        draft.thinking(&part.text);
        Sort::Thinking
    } else {
        draft.text(&part.text);
        Sort::Text
    };
    if !part.thought_signature.is_empty() {
        draft.latest(sort).keep(replay::SIGNATURE, &part.thought_signature);
    }
}
