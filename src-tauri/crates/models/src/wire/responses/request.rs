//! Writes a Responses request. Items go without their ids, which would name things that the server never stored.

use protocol::ToolSpec;
use serde::Serialize;
use serde_json::{Value, json};

use crate::draft::replay;
use crate::family::Family;
use crate::request::Image;
use crate::turns::{Arguments, Outcome, Said, Shown, Turn};
use crate::wire::{Conversation, Prompt, openai};

#[derive(Serialize)]
struct Content<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    spec: &'a ToolSpec,
    /// Left out it means true, and the model then fills every optional parameter with a blank.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
        content: Vec<Part<'a>>,
    },
    Reasoning {
        summary: Vec<Part<'a>>,
        encrypted_content: &'a str,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        #[serde(serialize_with = "openai::as_string")]
        arguments: Arguments<'a>,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: Output<'a>,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    InputText {
        text: &'a str,
    },
    InputImage {
        #[serde(serialize_with = "openai::data_url")]
        image_url: &'a Image,
        detail: &'static str,
    },
    OutputText {
        text: &'a str,
    },
    SummaryText {
        text: &'a str,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Output<'a> {
    Text(&'a str),
    Parts([Part<'a>; 2]),
}

pub(in crate::wire) fn body(prompt: &Prompt, conversation: &Conversation) -> Vec<u8> {
    let mut input = Vec::new();
    for turn in conversation.turns {
        match turn {
            Turn::User(shown) => {
                input.push(Item::Message { role: "user", phase: None, content: shown.iter().map(user).collect() });
            }
            Turn::Assistant(said) => input.extend(said.iter().filter_map(assistant)),
            Turn::Results(outcomes) => input.extend(outcomes.iter().map(result)),
        }
    }
    let tools = conversation.tools.iter().map(|spec| Tool { spec, strict: false }).collect();
    prompt.write(settings(prompt), Content { instructions: conversation.system, tools, input })
}

fn settings(prompt: &Prompt) -> Value {
    let effort = openai::effort(prompt);
    let may_reason = !matches!(prompt.family, Family::Gpt((..5, _))) && !prompt.allow.no_thinking_settings;
    let reasons = may_reason && (effort.is_some() || prompt.family.is_openai_reasoner());
    json!({
        "model": prompt.profile.model,
        "stream": true,
        "store": false,
        "max_output_tokens": prompt.request.max_output.max(16),
        "temperature": prompt.profile.temperature,
        "reasoning": reasons.then(|| json!({ "effort": effort, "summary": "auto" })),
        "include": may_reason.then_some(["reasoning.encrypted_content"]),
        "prompt_cache_key": openai::cache_key(prompt),
    })
}

fn picture(image_url: &Image) -> Part<'_> {
    Part::InputImage { image_url, detail: "auto" }
}

fn user<'a>(shown: &'a Shown) -> Part<'a> {
    match shown {
        Shown::Text(text) => Part::InputText { text },
        Shown::Image(image) => picture(image),
    }
}

fn assistant<'a>(said: &'a Said) -> Option<Item<'a>> {
    Some(match said {
        Said::Text(text, kept) => Item::Message {
            role: "assistant",
            phase: kept.text(replay::PHASE),
            content: vec![Part::OutputText { text }],
        },
        Said::Thinking(text, kept) => Item::Reasoning {
            summary: Vec::from_iter((!text.is_empty()).then_some(Part::SummaryText { text })),
            encrypted_content: kept.text(replay::SIGNATURE)?,
        },
        Said::Call(call) => Item::FunctionCall { call_id: call.id, name: &call.tool, arguments: call.arguments },
    })
}

fn result<'a>(outcome: &'a Outcome) -> Item<'a> {
    let text = &outcome.text;
    let output =
        outcome.image.map_or(Output::Text(text), |image| Output::Parts([Part::InputText { text }, picture(image)]));
    Item::FunctionCallOutput { call_id: outcome.call.id, output }
}
