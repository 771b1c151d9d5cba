//! The five protocols. Each has a request, written straight from the borrowed history, and a reader of its events.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod openai;
mod responses;

use std::borrow::Cow;
use std::ops::Deref;

use protocol::{Effort, Profile, Protocol, ToolCalls, ToolSpec};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::actions;
use crate::address::Address;
use crate::allowance::Allowances;
use crate::draft::Draft;
use crate::failure::{Failure, Kind, title};
use crate::family::Family;
use crate::request::Request;
use crate::turns::{self, Rules, Turn};

/// Everything that decides a request's bytes.
pub(crate) struct Prompt<'a> {
    pub(crate) request: &'a Request<'a>,
    pub(crate) profile: &'a Profile,
    pub(crate) address: &'a Address,
    /// The model's id in lower case.
    pub(crate) name: &'a str,
    pub(crate) family: Family,
    pub(crate) context_window: u32,
    pub(crate) allow: Allowances,
}

/// What the model reads.
struct Conversation<'a> {
    system: Option<&'a str>,
    tools: &'a [ToolSpec],
    turns: &'a [Turn<'a>],
}

pub(crate) fn body(prompt: &Prompt) -> Vec<u8> {
    let Prompt { request, profile, allow, .. } = prompt;
    let as_actions = profile.tool_calls == ToolCalls::Json;
    let rules = Rules {
        vision: profile.vision && !allow.no_images,
        images_in_results: match profile.protocol {
            Protocol::OpenAiChat => false,
            Protocol::Gemini => !gemini::predates_signatures(prompt.family),
            _ => true,
        },
        flags_errors: matches!(profile.protocol, Protocol::Anthropic | Protocol::Gemini),
        replays: !allow.no_replay,
        as_actions,
    };
    let described =
        (as_actions && !request.tools.is_empty()).then(|| actions::system_prompt(request.system, request.tools));
    let conversation = Conversation {
        system: Some(described.as_deref().unwrap_or(request.system)).filter(|system| !system.trim().is_empty()),
        tools: if as_actions { &[] } else { request.tools },
        turns: &turns::tidy(request.messages, rules),
    };
    match profile.protocol {
        Protocol::OpenAiChat => chat::body(prompt, &conversation),
        Protocol::OpenAiResponses => responses::body(prompt, &conversation),
        Protocol::Anthropic => anthropic::body(prompt, &conversation),
        Protocol::Gemini => gemini::body(prompt, &conversation),
        Protocol::Ollama => ollama::body(prompt, &conversation),
    }
}

impl Prompt<'_> {
    fn effort(&self) -> Option<Effort> {
        self.request.effort.or(self.profile.effort).filter(|_| !self.allow.no_thinking_settings)
    }

    /// Writes the settings, less their nulls and with the profile's extra fields merged in, and then the content.
    /// The history comes last, so that a longer one only adds bytes at the end.
    fn write(&self, mut settings: Value, content: impl Serialize) -> Vec<u8> {
        #[derive(Serialize)]
        struct Body<Content> {
            #[serde(flatten)]
            settings: Value,
            #[serde(flatten)]
            content: Content,
        }
        for (name, extra) in self.profile.body.iter().flatten() {
            merge(&mut settings[name], extra);
        }
        drop_nulls(&mut settings);
        serde_json::to_vec(&Body { settings, content }).expect("a request has only string keys")
    }
}

fn merge(own: &mut Value, extra: &Value) {
    match (own, extra) {
        (Value::Object(own), Value::Object(extra)) => {
            extra.iter().for_each(|(name, extra)| merge(own.entry(name).or_insert(Value::Null), extra));
        }
        (own, extra) => *own = extra.clone(),
    }
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_nulls);
    }
}

/// For protocols whose message holds one string.
fn join<'a>(texts: impl IntoIterator<Item = &'a str>) -> Cow<'a, str> {
    let paragraphs = texts.into_iter().map(Cow::from);
    paragraphs.reduce(|all, text| (all.into_owned() + "\n\n" + &text).into()).unwrap_or_default()
}

pub(crate) trait Reader: Send {
    /// Adds one event to the draft, and tells whether it belongs to this protocol.
    fn read(&mut self, event: &str, draft: &mut Draft) -> Result<bool, Failure>;

    /// The stream has ended well.
    fn finish(&mut self, _draft: &mut Draft) -> Result<(), Failure> {
        Ok(())
    }
}

pub(crate) fn reader<'a>(protocol: Protocol, tools: &'a [ToolSpec], max_output: u32) -> Box<dyn Reader + 'a> {
    match protocol {
        Protocol::OpenAiChat => Box::new(chat::Chunks::default()),
        Protocol::OpenAiResponses => Box::new(responses::Events::new(max_output)),
        Protocol::Anthropic => Box::new(anthropic::Events::default()),
        Protocol::Gemini => Box::new(gemini::Chunks { tools }),
        Protocol::Ollama => Box::new(ollama::Lines::default()),
    }
}

/// Skipping an event that cannot be read might lose part of a file that is being written.
fn parse<'a, Event: Deserialize<'a>>(event: &'a str) -> Result<Event, Failure> {
    serde_json::from_str(event).map_err(|_| Failure::new(Kind::Unintelligible, title(event)))
}

/// An event's `type`, read by itself because an unknown type may give any other field any shape.
fn kind_of(event: &str) -> Result<Text<'_>, Failure> {
    #[derive(Deserialize)]
    struct Tagged<'a> {
        #[serde(default, borrow)]
        r#type: Text<'a>,
        error: Option<serde::de::IgnoredAny>,
    }
    if event == openai::DONE {
        return Ok(Text::default());
    }
    let Tagged { r#type, error } = parse(event)?;
    // llama.cpp and gateways send errors without a type.
    Ok(if r#type.is_empty() && error.is_some() { Text("error".into()) } else { r#type })
}

/// A string in an event: borrowed unless it has escapes, and empty if it is null or absent.
#[derive(Default)]
struct Text<'a>(Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);
        Ok(Self(Option::<Borrowed>::deserialize(deserializer)?.map(|text| text.0).unwrap_or_default()))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// In tokens, for models that take a budget in place of a level.
fn thinking_budget(effort: Effort) -> u32 {
    match effort {
        Effort::Off => 0,
        Effort::Low => 2_048,
        Effort::Medium => 8_192,
        Effort::High => 24_576,
    }
}
