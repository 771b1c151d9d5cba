//! Writes a Messages request, with its cache marks and the thinking settings of the model's generation.

use protocol::{Effort, Words};
use serde::Serialize;
use serde_json::{Value, json};

use crate::draft::replay;
use crate::family::Family;
use crate::request::Image;
use crate::turns::{Arguments, Outcome, Said, Shown, Turn};
use crate::wire::{Conversation, Prompt};

const MIN_BUDGET: u32 = 1_024;

#[derive(Serialize)]
struct Content<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Marked<'a>; 1]>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Vec<Marked<'a>>,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: Block<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Ephemeral>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
struct Ephemeral {}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    RedactedThinking {
        data: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: Arguments<'a>,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: ResultContent<'a>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ResultContent<'a> {
    Text(&'a str),
    Blocks(Vec<Block<'a>>),
}

pub(in crate::wire) fn body(prompt: &Prompt, conversation: &Conversation) -> Vec<u8> {
    let unmarked = |block| Marked { block, cache_control: None };
    let mut messages: Vec<Message> = Vec::with_capacity(conversation.turns.len());
    for turn in conversation.turns {
        let (role, mut content): (_, Vec<_>) = match turn {
            Turn::User(shown) => ("user", shown.iter().map(user).map(unmarked).collect()),
            Turn::Assistant(said) => ("assistant", said.iter().filter_map(assistant).map(unmarked).collect()),
            Turn::Results(outcomes) => ("user", outcomes.iter().map(result).map(unmarked).collect()),
        };
        match messages.last_mut() {
            Some(last) if last.role == role => last.content.append(&mut content),
            _ => messages.push(Message { role, content }),
        }
    }
    // A mark finds an earlier entry only within 20 blocks, which one step with many calls can exceed. So the end of
    // the previous request is marked again, beside the end of this one.
    for message in messages.iter_mut().rev().filter(|message| message.role == "user").take(2) {
        if let Some(last) = message.content.last_mut() {
            last.cache_control = Some(Ephemeral {});
        }
    }
    let tools = conversation.tools.iter();
    let content = Content {
        tools: tools
            .map(|tool| Tool { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
            .collect(),
        system: conversation
            .system
            .map(|text| [Marked { block: Block::Text { text }, cache_control: Some(Ephemeral {}) }]),
        messages,
    };
    prompt.write(settings(prompt), content)
}

fn settings(prompt: &Prompt) -> Value {
    let (thinking, effort) = if prompt.allow.no_thinking_settings { (Value::Null, None) } else { thinking(prompt) };
    let is_thinking = !thinking.is_null() && thinking["type"] != "disabled";
    let takes_temperature = !is_thinking && !matches!(prompt.family, Family::Claude(version) if version >= (4, 7));
    json!({
        "model": prompt.profile.model,
        "stream": true,
        "max_tokens": prompt.request.max_output,
        "temperature": prompt.profile.temperature.filter(|_| takes_temperature),
        "thinking": thinking,
        "output_config": effort.map(|effort| json!({ "effort": effort.word() })),
    })
}

/// The `thinking` field, and the effort that goes beside it.
fn thinking(prompt: &Prompt) -> (Value, Option<Effort>) {
    let version = if let Family::Claude(version) = prompt.family { Some(version) } else { None };
    let since = |first| version.is_some_and(|version| version >= first);
    let is_small = prompt.name.contains("haiku");
    let always_thinks = prompt.name.contains("fable") || (since((5, 5)) && !is_small);
    // Without `display`, newer models keep their thinking to themselves.
    let adaptive = json!({ "type": "adaptive", "display": since((4, 7)).then_some("summarized") });
    match prompt.effort() {
        _ if version.is_some() && !since((3, 7)) => (Value::Null, None),
        None if since((5, 0)) && !is_small => (adaptive, None),
        None => (Value::Null, None),
        Some(Effort::Off) if always_thinks => (adaptive, Some(Effort::Low)),
        Some(Effort::Off) => (json!({ "type": "disabled" }), None),
        Some(effort) if since((4, 6)) => (adaptive, Some(effort)),
        Some(effort) => {
            // The budget comes out of the output limit, and the answer needs some of that.
            let budget = crate::wire::thinking_budget(effort).min(prompt.request.max_output / 2);
            (
                if budget < MIN_BUDGET { Value::Null } else { json!({ "type": "enabled", "budget_tokens": budget }) },
                None,
            )
        }
    }
}

fn picture(image: &Image) -> Block<'_> {
    Block::Image { source: Source { media_type: &image.media_type, data: &image.base64 } }
}

fn user<'a>(shown: &'a Shown) -> Block<'a> {
    match shown {
        Shown::Text(text) => Block::Text { text },
        Shown::Image(image) => picture(image),
    }
}

fn assistant<'a>(said: &'a Said) -> Option<Block<'a>> {
    Some(match said {
        Said::Text(text, _) => Block::Text { text },
        Said::Thinking(thinking, kept) => match kept.text(replay::REDACTED) {
            Some(data) => Block::RedactedThinking { data },
            None => Block::Thinking { thinking, signature: kept.text(replay::SIGNATURE)? },
        },
        Said::Call(call) => Block::ToolUse { id: call.id, name: &call.tool, input: call.arguments },
    })
}

fn result<'a>(outcome: &'a Outcome) -> Block<'a> {
    let text = &outcome.text;
    let content = match outcome.image {
        Some(image) => ResultContent::Blocks(vec![Block::Text { text }, picture(image)]),
        None => ResultContent::Text(text),
    };
    Block::ToolResult { tool_use_id: outcome.call.id, content, is_error: outcome.is_error }
}
