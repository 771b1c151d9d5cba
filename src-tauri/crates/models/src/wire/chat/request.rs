//! Writes a Chat Completions request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use crate::draft::replay;
use crate::family::Family;
use crate::request::Image;
use crate::think_tags::{CLOSE, OPEN};
use crate::turns::{Arguments, Said, Shown, Turn};
use crate::wire::gemini::SKIP_SIGNATURE;
use crate::wire::openai::{self, Function};
use crate::wire::{Conversation, Prompt, join};

#[derive(Serialize)]
struct Content<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Message<'a> {
    System { content: &'a str },
    User { content: UserContent<'a> },
    Assistant(Assistant<'a>),
    Tool { tool_call_id: &'a str, content: &'a str },
}

/// Not every server reads a list, so one is sent only where there is an image.
#[derive(Serialize)]
#[serde(untagged)]
enum UserContent<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<UserPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum UserPart<'a> {
    Text { text: &'a str },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    #[serde(serialize_with = "openai::data_url")]
    url: &'a Image,
}

#[derive(Default, Serialize)]
struct Assistant<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    content: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_details: Option<&'a Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<ToolCall<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolCall<'a> {
    id: &'a str,
    function: Invoked<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Invoked<'a> {
    name: &'a str,
    #[serde(serialize_with = "openai::as_string")]
    arguments: Arguments<'a>,
}

/// Stand-ins for reasoning that a server demands on calls which another model made.
struct Placeholders {
    reasoning: Option<&'static str>,
    signature: Option<Value>,
}

pub(in crate::wire) fn body(prompt: &Prompt, conversation: &Conversation) -> Vec<u8> {
    let is_routed = prompt.address.is_at("openrouter.ai");
    let demands_reasoning = ["api.deepseek.com", "api.moonshot.ai", "api.moonshot.cn"];
    let demands_reasoning = demands_reasoning.iter().any(|host| prompt.address.is_at(host));
    let placeholders = Placeholders {
        reasoning: (demands_reasoning || prompt.allow.reasoning_on_calls).then_some(" "),
        signature: (matches!(prompt.family, Family::Gemini((3.., _))) && !is_routed)
            .then(|| json!({ "google": { "thought_signature": SKIP_SIGNATURE } })),
    };
    let mut messages = Vec::from_iter(conversation.system.map(|content| Message::System { content }));
    for turn in conversation.turns {
        match turn {
            Turn::User(shown) => messages.push(Message::User { content: user(shown) }),
            Turn::Assistant(said) => messages.push(Message::Assistant(assistant(said, &placeholders))),
            Turn::Results(outcomes) => messages.extend(
                outcomes.iter().map(|outcome| Message::Tool { tool_call_id: outcome.call.id, content: &outcome.text }),
            ),
        }
    }
    let tools: Vec<_> = conversation.tools.iter().map(|function| Function { function }).collect();
    prompt.write(settings(prompt, !tools.is_empty(), is_routed), Content { tools, messages })
}

fn settings(prompt: &Prompt, has_tools: bool, is_routed: bool) -> Value {
    let is_openai = prompt.address.is_at("api.openai.com");
    let takes_new_name = is_openai || (prompt.family.is_openai_reasoner() && !is_routed);
    let limit = if takes_new_name == prompt.allow.other_limit_name { "max_tokens" } else { "max_completion_tokens" };
    let effort = match (openai::effort(prompt), prompt.family) {
        // These generations cannot both think and call tools on this protocol.
        (effort, Family::Gpt(version))
            if has_tools && !is_routed && version >= (5, if effort.is_some() { 4 } else { 6 }) =>
        {
            Some("none")
        }
        (effort, _) => effort,
    };
    let caches_on_request = is_routed && matches!(prompt.family, Family::Claude(_));
    json!({
        "model": prompt.profile.model,
        "stream": true,
        "stream_options": (!prompt.allow.no_stream_options).then(|| json!({ "include_usage": true })),
        limit: prompt.request.max_output,
        "temperature": prompt.profile.temperature,
        "reasoning_effort": effort,
        "prompt_cache_key": openai::cache_key(prompt).filter(|_| is_openai),
        "cache_control": caches_on_request.then(|| json!({ "type": "ephemeral" })),
    })
}

fn user<'a>(shown: &'a [Shown]) -> UserContent<'a> {
    let part = |shown: &'a Shown| match shown {
        Shown::Text(text) => UserPart::Text { text },
        Shown::Image(url) => UserPart::ImageUrl { image_url: ImageUrl { url } },
    };
    if shown.iter().any(|shown| shown.image().is_some()) {
        UserContent::Parts(shown.iter().map(part).collect())
    } else {
        UserContent::Text(join(shown.iter().filter_map(Shown::text)))
    }
}

fn assistant<'a>(said: &'a [Said], placeholders: &'a Placeholders) -> Assistant<'a> {
    let mut message = Assistant { content: join(said.iter().filter_map(Said::text)), ..Assistant::default() };
    for said in said {
        match said {
            Said::Text(..) => {}
            Said::Thinking(text, kept) => match (kept.value(replay::EXTRA), kept.text(replay::FIELD)) {
                (Some(details), _) => message.reasoning_details = Some(details),
                (_, Some(OPEN)) => message.content = format!("{OPEN}{text}{CLOSE}\n\n{}", message.content).into(),
                (_, Some("reasoning")) => message.reasoning = Some(text),
                (_, Some(_)) => message.reasoning_content = Some(text),
                (None, None) => {}
            },
            Said::Call(call) => {
                let stand_in = placeholders.signature.as_ref().filter(|_| message.tool_calls.is_empty());
                message.tool_calls.push(ToolCall {
                    id: call.id,
                    function: Invoked { name: &call.tool, arguments: call.arguments },
                    extra_content: call.replay.value(replay::EXTRA).or(stand_in),
                });
            }
        }
    }
    if !message.tool_calls.is_empty() {
        message.reasoning_content = message.reasoning_content.or(placeholders.reasoning);
    }
    message
}
