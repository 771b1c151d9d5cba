//! Model profiles, and what passes between the agent and a model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Error, words};

words! {
    Protocol {
        OpenAiChat = "openai_chat_completions",
        OpenAiResponses = "openai_responses",
        Anthropic = "anthropic_messages",
        Gemini = "gemini_generate_content",
        Ollama = "ollama_native_chat",
    }
}

words! {
    /// How hard a model thinks. Where none is set, the model's own default holds.
    Effort {
        Off = "off",
        Low = "low",
        Medium = "medium",
        High = "high",
    }
}

words! {
    #[derive(Default)]
    ToolCalls {
        #[default]
        Native = "native",
        /// For models without tool calls: each reply is one JSON action.
        Json = "json",
    }
}

words! {
    #[derive(Default)]
    EditFormat {
        /// The `edit` and `write` tools.
        #[default]
        Replace = "replace",
        /// The `apply_patch` tool.
        Patch = "patch",
    }
}

/// How to reach a model. Its key is kept apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Profile {
    pub protocol: Protocol,
    pub base_url: String,
    pub model: String,
    /// In tokens. When absent it is looked up by the model's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_output: Option<u32>,
    #[serde(default)]
    pub tool_calls: ToolCalls,
    #[serde(default)]
    pub edit_format: EditFormat,
    #[serde(default = "has_vision")]
    pub vision: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// Extra request headers. `{key}` in a value stands for the profile's key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headers: Option<BTreeMap<String, String>>,
    /// Extra fields, merged into each request's body.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<BTreeMap<String, Value>>,
    /// When absent it is looked up by the model's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
}

fn has_vision() -> bool {
    true
}

impl Profile {
    pub fn new(protocol: Protocol, base_url: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            protocol,
            base_url: base_url.into(),
            model: model.into(),
            context_window: None,
            max_output: None,
            tool_calls: ToolCalls::default(),
            edit_format: EditFormat::default(),
            vision: has_vision(),
            effort: None,
            temperature: None,
            headers: None,
            body: None,
            price: None,
        }
    }
}

/// US dollars per million tokens. A cache price that is absent equals `input`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
}

/// Where a key is kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    #[default]
    None,
    /// The account name of an entry in the OS keychain.
    Keychain(String),
    /// The name of an environment variable.
    Env(String),
}

/// A key as a person gives it. It has no `Debug`, so that it cannot be logged.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeyInput {
    None,
    /// The key itself, bound for the keychain.
    Secret(String),
    Env(String),
    /// The key that is already saved.
    Keep,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SavedModel {
    pub name: String,
    pub default: bool,
    /// Defined by `TILLER_*` variables, so it cannot be edited or removed.
    pub from_environment: bool,
    pub key: KeySource,
    #[serde(flatten)]
    pub profile: Profile,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ModelDetails {
    #[serde(flatten)]
    pub saved: SavedModel,
    /// Such as `••••4680`; null when there is no key or it cannot be read.
    pub masked_key: Option<String>,
    /// The profile's own values, else those known or assumed for its model. Null when the profile cannot be used.
    pub effective_context_window: Option<u32>,
    pub effective_max_output: Option<u32>,
    pub effective_price: Option<Price>,
}

/// Values that fill in the form for a well-known provider.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Preset {
    pub name: String,
    pub protocol: Protocol,
    pub base_url: String,
    pub needs_key: bool,
}

/// A model that an endpoint lists, with suggested limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct OfferedModel {
    pub id: String,
    pub context_window: Option<u32>,
    pub max_output: Option<u32>,
    pub vision: Option<bool>,
}

words! {
    Ability {
        Answers = "answers",
        Streams = "streams",
        CallsTools = "calls_tools",
    }
}

/// The result of trying a profile against its server.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ModelTest {
    pub proven: Vec<Ability>,
    /// Why the first ability that is not proven failed; null when all are.
    pub error: Option<Error>,
    pub first_output_ms: Option<u64>,
    pub tokens_per_second: Option<f64>,
}

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema whose root is an object.
    pub parameters: Value,
}

/// One piece of a model's reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Part {
    #[serde(flatten)]
    pub content: PartContent,
    /// What the provider needs back verbatim (signatures, its own ids). It is dropped when the epoch ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PartContent {
    Text { text: String },
    Thinking { text: String },
    Call(Call),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Call {
    /// Made by Tiller: unique in the session and valid on every protocol.
    pub id: String,
    pub tool: String,
    /// An object; or, when the model sent something else, its raw text as a string.
    pub input: Value,
}

words! {
    StopReason {
        End = "end",
        /// Cut short by the output limit.
        Length = "length",
        /// The user stopped the run; only the text so far is kept.
        Interrupted = "interrupted",
    }
}

/// Token counts. `input` is the whole prompt, of which `cached` were read from a cache and `cache_write` put in one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub input: u64,
    pub cached: u64,
    pub cache_write: u64,
    pub output: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cached += other.cached;
        self.cache_write += other.cache_write;
        self.output += other.output;
    }
}
