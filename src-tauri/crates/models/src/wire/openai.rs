//! What Chat Completions and Responses share, some of which Ollama has adopted.

use protocol::{Effort, ToolSpec, Usage, Words};
use serde::{Deserialize, Serialize, Serializer};

use super::Prompt;
use crate::family::Family;
use crate::request::Image;
use crate::turns::Arguments;

pub(super) const DONE: &str = "[DONE]";
const MAX_CACHE_KEY_BYTES: usize = 64;

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(super) struct Function<'a> {
    pub(super) function: &'a ToolSpec,
}

pub(super) fn data_url<S: Serializer>(image: &&Image, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("data:{};base64,{}", image.media_type, image.base64))
}

pub(super) fn as_string<S: Serializer>(arguments: &Arguments, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&serde_json::to_string(arguments).map_err(serde::ser::Error::custom)?)
}

pub(super) fn cache_key<'a>(prompt: &Prompt<'a>) -> Option<&'a str> {
    let key = prompt.request.cache_key;
    Some(&key[..key.floor_char_boundary(MAX_CACHE_KEY_BYTES)]).filter(|key| !key.is_empty())
}

/// Where a model cannot stop thinking, `Off` is the least that it allows.
pub(super) fn effort(prompt: &Prompt) -> Option<&'static str> {
    match (prompt.effort()?, prompt.family) {
        (_, Family::Gpt((..5, _))) => None,
        (Effort::Off, Family::Gpt((5, 0))) => Some("minimal"),
        (Effort::Off, Family::OSeries) => Some("low"),
        (Effort::Off, _) => Some("none"),
        (effort, _) => Some(effort.word()),
    }
}

#[derive(Deserialize)]
pub(super) struct Counts {
    prompt_tokens: Option<u64>,
    input_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    output_tokens: Option<u64>,
    prompt_tokens_details: Option<CacheCounts>,
    input_tokens_details: Option<CacheCounts>,
    /// DeepSeek's name.
    prompt_cache_hit_tokens: Option<u64>,
}

#[derive(Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl From<Counts> for Usage {
    fn from(counts: Counts) -> Self {
        let cache = counts.prompt_tokens_details.or(counts.input_tokens_details).unwrap_or_default();
        Self {
            input: counts.prompt_tokens.max(counts.input_tokens).unwrap_or(0),
            cached: cache.cached_tokens.max(counts.prompt_cache_hit_tokens).unwrap_or(0),
            cache_write: cache.cache_write_tokens.unwrap_or(0),
            output: counts.completion_tokens.max(counts.output_tokens).unwrap_or(0),
        }
    }
}
