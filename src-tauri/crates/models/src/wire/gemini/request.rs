//! Writes a generateContent request.

use protocol::{Effort, Words};
use serde::Serialize;
use serde_json::{Value, json};

use crate::draft::replay;
use crate::family::Family;
use crate::request::Image;
use crate::turns::{Arguments, Invocation, Outcome, Said, Shown, Turn};
use crate::wire::{Conversation, Prompt, thinking_budget};

/// What Google documents for a call that none of its models made.
pub(in crate::wire) const SKIP_SIGNATURE: &str = "skip_thought_signature_validator";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Content<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    contents: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    parameters_json_schema: &'a Value,
}

#[derive(Serialize)]
struct Message<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(flatten)]
    data: Payload<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    thought: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought_signature: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Payload<'a> {
    Text(&'a str),
    InlineData {
        mime_type: &'a str,
        data: &'a str,
    },
    FunctionCall {
        #[serde(flatten)]
        call: Named<'a>,
        args: Arguments<'a>,
    },
    FunctionResponse {
        #[serde(flatten)]
        call: Named<'a>,
        response: Response<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        parts: Option<Box<[Payload<'a>; 1]>>,
    },
}

#[derive(Serialize)]
struct Named<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    name: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Response<'a> {
    Output(&'a str),
    Error(&'a str),
}

/// Such a model takes neither a stand-in signature nor an image in a result.
pub(in crate::wire) fn predates_signatures(family: Family) -> bool {
    matches!(family, Family::Gemini((..3, _)))
}

pub(in crate::wire) fn body(prompt: &Prompt, conversation: &Conversation) -> Vec<u8> {
    let stand_in = (!predates_signatures(prompt.family)).then_some(SKIP_SIGNATURE);
    let contents = conversation.turns.iter().map(|turn| match turn {
        Turn::User(shown) => Message { role: Some("user"), parts: shown.iter().map(user).collect() },
        Turn::Assistant(said) => Message { role: Some("model"), parts: model(said, stand_in) },
        Turn::Results(outcomes) => Message { role: Some("user"), parts: outcomes.iter().map(result).collect() },
    });
    let declarations = conversation.tools.iter().map(|tool| Declaration {
        name: &tool.name,
        description: &tool.description,
        parameters_json_schema: &tool.parameters,
    });
    let content = Content {
        system_instruction: conversation
            .system
            .map(|text| Message { role: None, parts: vec![plain(Payload::Text(text))] }),
        tools: (!conversation.tools.is_empty()).then(|| [Tools { function_declarations: declarations.collect() }]),
        contents: contents.collect(),
    };
    let generation = json!({
        "maxOutputTokens": prompt.request.max_output,
        "temperature": prompt.profile.temperature,
        "thinkingConfig": thinking(prompt).filter(|_| !prompt.allow.no_thinking_settings),
    });
    prompt.write(json!({ "generationConfig": generation }), content)
}

fn thinking(prompt: &Prompt) -> Option<Value> {
    let is_pro = prompt.name.contains("-pro");
    match (prompt.family, prompt.effort()) {
        (Family::Gemini(version), _) if version < (2, 5) => None,
        (Family::Gemini(_), None) => Some(json!({ "includeThoughts": true })),
        (_, None) => None,
        (Family::Gemini(version @ (3.., _)), Some(effort)) => {
            let level = match effort {
                Effort::Off if is_pro => "low",
                Effort::Off => "minimal",
                Effort::Medium if is_pro && version == (3, 0) => "high",
                effort => effort.word(),
            };
            Some(json!({ "includeThoughts": true, "thinkingLevel": level }))
        }
        (_, Some(effort)) => {
            // Pro models cannot stop thinking.
            let budget = thinking_budget(effort).min(prompt.request.max_output / 2).max(if is_pro { 128 } else { 0 });
            Some(json!({ "includeThoughts": budget > 0, "thinkingBudget": budget }))
        }
    }
}

fn plain(data: Payload) -> Part {
    Part { data, thought: false, thought_signature: None }
}

fn picture(image: &Image) -> Payload<'_> {
    Payload::InlineData { mime_type: &image.media_type, data: &image.base64 }
}

/// A call is named by an id only if the server gave it one.
fn named<'a>(call: &'a Invocation) -> Named<'a> {
    Named { id: call.replay.text(replay::ID).map(|_| call.id), name: &call.tool }
}

fn user<'a>(shown: &'a Shown) -> Part<'a> {
    plain(match shown {
        Shown::Text(text) => Payload::Text(text),
        Shown::Image(image) => picture(image),
    })
}

fn model<'a>(said: &'a [Said], mut stand_in: Option<&'static str>) -> Vec<Part<'a>> {
    let part = |said: &'a Said| {
        let (data, thought_signature) = match said {
            Said::Text(text, kept) => (Payload::Text(text), kept.text(replay::SIGNATURE)),
            // An unsigned thought is only a summary for people.
            Said::Thinking(text, kept) => (Payload::Text(text), Some(kept.text(replay::SIGNATURE)?)),
            Said::Call(call) => (
                Payload::FunctionCall { call: named(call), args: call.arguments },
                call.replay.text(replay::SIGNATURE).or(stand_in.take()),
            ),
        };
        Some(Part { data, thought: matches!(said, Said::Thinking(..)), thought_signature })
    };
    said.iter().filter_map(part).collect()
}

fn result<'a>(outcome: &'a Outcome) -> Part<'a> {
    plain(Payload::FunctionResponse {
        call: named(&outcome.call),
        response: if outcome.is_error { Response::Error(&outcome.text) } else { Response::Output(&outcome.text) },
        parts: outcome.image.map(|image| Box::new([picture(image)])),
    })
}
