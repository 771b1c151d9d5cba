//! The JSON action mode, for models without tool calls: tools are described in the prompt, and each reply is one
//! JSON object. The agent sees the same parts as from any other model.

use std::fmt::Write;

use protocol::{Progress, ToolSpec};
use serde::Serialize;
use serde_json::Value;

use crate::draft::{Draft, Sort};
use crate::turns::{Arguments, Outcome, Replay, Said};

const INSTRUCTIONS: &str = r#"Your whole reply must be one JSON object and nothing else. To use a tool:
{"type":"tool_call","tool":"NAME","arguments":{...}}
Its result comes in the next message. To give your answer:
{"type":"final","message":"TEXT"}

Tools:"#;
/// How far into a reply the start of a final action is looked for.
const MAX_OPENING_BYTES: usize = 120;
/// How many braces are tried as the start of an action, which keeps the search linear.
const MAX_CANDIDATES: usize = 32;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Action<'a> {
    ToolCall { tool: &'a str, arguments: Arguments<'a> },
    Final { message: &'a str },
}

pub(crate) fn system_prompt(system: &str, tools: &[ToolSpec]) -> String {
    let mut prompt = format!("{system}\n\n{INSTRUCTIONS}");
    for ToolSpec { name, description, parameters } in tools {
        let _ = write!(prompt, "\n- {name}: {description} Arguments: {parameters}");
    }
    prompt
}

/// An earlier reply as the model should have written it, whoever did write it.
pub(crate) fn as_text(said: Vec<Said<'_>>) -> Vec<Said<'_>> {
    let has_calls = said.iter().any(|said| matches!(said, Said::Call(_)));
    let text = |action: Action| {
        Said::Text(serde_json::to_string(&action).expect("an action is JSON").into(), Replay::default())
    };
    let convert = |said| match said {
        Said::Call(call) => text(Action::ToolCall { tool: &call.tool, arguments: call.arguments }),
        Said::Text(message, _) if !has_calls => text(Action::Final { message: &message }),
        other => other,
    };
    said.into_iter().map(convert).collect()
}

pub(crate) fn result_text(outcome: &Outcome) -> String {
    format!("Result of {}:\n{}", outcome.call.tool, outcome.text)
}

/// Keeps the JSON from the user: it shows a final action's message as it comes, and anything else once it is parsed.
#[derive(Default)]
pub(crate) struct ActionReader {
    raw: String,
    /// Where in `raw` the part of the message that is not yet shown starts.
    cursor: Option<usize>,
    shown: String,
}

impl ActionReader {
    pub(crate) fn filter(&mut self, news: &mut Vec<Progress>) {
        news.retain_mut(|progress| {
            let Progress::Text { text } = progress else { return true };
            self.raw.push_str(text);
            self.cursor = self.cursor.or_else(|| message_start(&self.raw));
            let Some(cursor) = &mut self.cursor else { return false };
            let (more, used) = decode(&self.raw[*cursor..]);
            *cursor += used;
            self.shown.push_str(&more);
            *text = more;
            !text.is_empty()
        });
    }

    /// Replaces the draft's text by what it means.
    pub(crate) fn finish(mut self, draft: &mut Draft, tools: &[ToolSpec]) {
        self.filter(&mut draft.news);
        let raw = self.raw.as_str();
        draft.pieces.retain(|piece| piece.sort != Sort::Text);
        let (message, call) = match self.cursor {
            Some(cursor) => (self.shown.clone() + &stray_ending(&raw[cursor..], draft.hit_limit), None),
            None => interpret(raw, !tools.is_empty()),
        };
        draft.latest(Sort::Text).text.push_str(&self.shown);
        draft.text(&message[self.shown.len()..]);
        match call {
            Some(Attempt::Parsed(action)) => {
                draft.call("", action["tool"].as_str().unwrap_or_default(), &action["arguments"].to_string());
            }
            Some(Attempt::Garbled(raw)) => draft.garbled_call(raw, tools),
            None => {}
        }
    }
}

/// A model's attempt to call a tool.
enum Attempt<'a> {
    Parsed(Value),
    Garbled(&'a str),
}

/// The text for the user, and the call if there is one. A reply that is no action at all is an answer.
fn interpret(raw: &str, has_tools: bool) -> (String, Option<Attempt<'_>>) {
    let (start, attempt) = match (find_action(raw), garbled_start(raw)) {
        (Some((_, action)), _) if action["type"] == "final" => {
            let message = &action["message"];
            return (message.as_str().map_or_else(|| message.to_string(), String::from), None);
        }
        (Some((start, action)), _) if has_tools => (start, Attempt::Parsed(action)),
        (None, Some(start)) if has_tools => (start, Attempt::Garbled(&raw[start..])),
        _ => return (raw.into(), None),
    };
    (prose(&raw[..start]).into(), Some(attempt))
}

/// Just inside the quote, when the reply opens as a final action.
fn message_start(raw: &str) -> Option<usize> {
    let opening = &raw[..raw.floor_char_boundary(MAX_OPENING_BYTES)];
    let (before, mut rest) = opening.split_at(opening.find('{')?);
    for token in ["{", "\"type\"", ":", "\"final\"", ",", "\"message\"", ":", "\""] {
        rest = rest.trim_start().strip_prefix(token)?;
    }
    prose(before).is_empty().then_some(opening.len() - rest.len())
}

/// Reads the inside of a JSON string up to its closing quote, or to an escape that is not all there yet. Gives the
/// text and the bytes used. Raw line breaks and unknown escapes, which small models write, are kept as they are.
fn decode(source: &str) -> (String, usize) {
    let (mut text, mut rest) = (String::new(), source);
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\']).unwrap_or(rest.len()));
        text.push_str(plain);
        let length = match special.as_bytes() {
            [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => usize::MAX,
        };
        if special.len() < length {
            return (text, source.len() - special.len());
        }
        let escape =
            special.get(..length).and_then(|escape| serde_json::from_str::<char>(&format!("\"{escape}\"")).ok());
        text.push(escape.unwrap_or('\\'));
        rest = &special[if escape.is_some() { length } else { 1 }..];
    }
}

/// What remains of a message after the first bare quote, when that quote did not in fact close it.
fn stray_ending(mut rest: &str, is_cut: bool) -> String {
    let closes = |after: &str| {
        let is_object = |text: String| serde_json::Deserializer::from_str(&text).into_iter::<Value>().next();
        after.trim().is_empty() || is_object(format!("{{\"\":0{after}")).is_some_and(|parsed| parsed.is_ok())
    };
    let mut text = String::new();
    while let Some(after) = rest.strip_prefix('"').filter(|after| !closes(&after[..after.floor_char_boundary(4_096)])) {
        let (more, used) = decode(after);
        text = text + "\"" + &more;
        rest = &after[used..];
    }
    if !is_cut && !rest.starts_with('"') { text + rest } else { text }
}

/// The first object that is an action, and where it starts. One in the middle of a sentence is only an example.
fn find_action(raw: &str) -> Option<(usize, Value)> {
    raw.match_indices('{').take(MAX_CANDIDATES).find_map(|(start, _)| {
        let mut values = serde_json::Deserializer::from_str(&raw[start..]).into_iter::<Value>();
        let value = values.next()?.ok()?;
        let is_call = value["tool"].is_string() && (value["type"] == "tool_call" || value["arguments"].is_object());
        let is_final = value["type"] == "final" && !value["message"].is_null();
        ((is_call || is_final) && opens_a_line(&raw[..start])).then_some((start, value))
    })
}

/// Where an attempt at a call starts, in a reply that holds no valid action.
fn garbled_start(raw: &str) -> Option<usize> {
    let mut starts = raw.match_indices('{').take(MAX_CANDIDATES).map(|(start, _)| start);
    let start = starts.find(|&start| opens_a_line(&raw[..start]))?;
    ["\"tool_call\"", "\"tool\"", "\"arguments\""].iter().any(|key| raw[start..].contains(key)).then_some(start)
}

/// What follows this text stands by itself, not in the middle of a sentence or of other JSON.
fn opens_a_line(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or(before).trim();
    matches!(line, "" | "```" | "```json" | "<tool_call>") || (line.ends_with([':', '.']) && !line.contains('{'))
}

/// The words before an action, without the fence that opens it.
fn prose(before: &str) -> &str {
    let before = before.trim_end();
    ["```json", "```", "<tool_call>"].iter().find_map(|fence| before.strip_suffix(fence)).unwrap_or(before).trim_end()
}
