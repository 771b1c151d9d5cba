//! Ollama's native chat: its request, and the reader of its JSON lines.

use std::borrow::Cow;

use protocol::{Effort, Words};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::openai::Function;
use super::{Conversation, Prompt, Reader, Text, join, parse};
use crate::draft::{Draft, Stage};
use crate::failure::Failure;
use crate::think_tags::ThinkTags;
use crate::turns::{Arguments, Said, Shown, Turn};

#[derive(Serialize)]
struct Content<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Default, Serialize)]
struct Message<'a> {
    role: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    tool_name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    tool_call_id: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    thinking: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<&'a str>,
    content: Cow<'a, str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<ToolCall<&'a str, Arguments<'a>>>,
}

/// The same shape goes out and comes in.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "Word: Deserialize<'de> + Default, Object: Deserialize<'de> + Default"))]
struct ToolCall<Word, Object> {
    #[serde(default)]
    id: Word,
    function: Invoked<Word, Object>,
}

#[derive(Serialize, Deserialize)]
struct Invoked<Word, Object> {
    name: Word,
    #[serde(default)]
    arguments: Object,
}

pub(super) fn body(prompt: &Prompt, conversation: &Conversation) -> Vec<u8> {
    let system = conversation.system.map(|text| Message { role: "system", content: text.into(), ..Message::default() });
    let mut messages = Vec::from_iter(system);
    for turn in conversation.turns {
        match turn {
            Turn::User(shown) => messages.push(Message {
                role: "user",
                content: join(shown.iter().filter_map(Shown::text)),
                images: shown.iter().filter_map(Shown::image).map(|image| &*image.base64).collect(),
                ..Message::default()
            }),
            Turn::Assistant(said) => messages.push(assistant(said)),
            Turn::Results(outcomes) => messages.extend(outcomes.iter().map(|outcome| Message {
                role: "tool",
                tool_name: &outcome.call.tool,
                tool_call_id: outcome.call.id,
                content: Cow::Borrowed(&outcome.text),
                images: Vec::from_iter(outcome.image.map(|image| &*image.base64)),
                ..Message::default()
            })),
        }
    }
    let think = prompt.effort().map(|effort| match (effort, prompt.name.contains("gpt-oss")) {
        // Only this family has levels, and it cannot stop thinking.
        (Effort::Off, true) => json!("low"),
        (effort, true) => json!(effort.word()),
        (effort, false) => json!(effort != Effort::Off),
    });
    let settings = json!({
        "model": prompt.profile.model,
        "stream": true,
        // By default a long prompt silently loses its oldest messages.
        "truncate": false,
        "think": think,
        "options": {
            "num_ctx": prompt.context_window,
            "num_predict": prompt.request.max_output,
            "temperature": prompt.profile.temperature,
        },
    });
    let tools = conversation.tools.iter().map(|function| Function { function }).collect();
    prompt.write(settings, Content { tools, messages })
}

fn assistant<'a>(said: &'a [Said]) -> Message<'a> {
    let content = join(said.iter().filter_map(Said::text));
    let mut message = Message { role: "assistant", content, ..Message::default() };
    for said in said {
        match said {
            Said::Text(..) => {}
            Said::Thinking(text, _) => message.thinking = text,
            Said::Call(call) => {
                let function = Invoked { name: &*call.tool, arguments: call.arguments };
                message.tool_calls.push(ToolCall { id: call.id, function });
            }
        }
    }
    message
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    message: Delta<'a>,
    done: Option<bool>,
    done_reason: Text<'a>,
    prompt_eval_count: u64,
    eval_count: u64,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Delta<'a> {
    content: Text<'a>,
    thinking: Text<'a>,
    tool_calls: Option<Vec<ToolCall<Text<'a>, Option<&'a RawValue>>>>,
}

#[derive(Default)]
pub(super) struct Lines {
    tags: ThinkTags,
}

impl Reader for Lines {
    fn read(&mut self, event: &str, draft: &mut Draft) -> Result<bool, Failure> {
        let line: Line = parse(event)?;
        if line.error.is_some() {
            return Err(Failure::in_stream(event));
        }
        draft.thinking(&line.message.thinking);
        self.tags.push(&line.message.content, draft);
        for ToolCall { id, function } in line.message.tool_calls.iter().flatten() {
            draft.call(id, &function.name, function.arguments.map_or("", RawValue::get));
        }
        if line.done == Some(true) {
            self.tags.flush(draft);
            (draft.usage.input, draft.usage.output) = (line.prompt_eval_count, line.eval_count);
            draft.hit_limit = &*line.done_reason == "length";
            draft.stage = Stage::Ended;
        }
        Ok(line.done.is_some())
    }
}
