//! Reads Chat Completions chunks, however a server bends them.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::draft::{Draft, Sort, Stage, replay};
use crate::failure::{Failure, Kind};
use crate::think_tags::ThinkTags;
use crate::wire::openai::{Counts, DONE};
use crate::wire::{Reader, Text, parse};

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Chunk<'a> {
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Choice<'a> {
    delta: Option<Delta<'a>>,
    /// In place of `delta`, from a server that does not stream.
    message: Option<Delta<'a>>,
    finish_reason: Text<'a>,
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Delta<'a> {
    content: Text<'a>,
    refusal: Text<'a>,
    reasoning_content: Text<'a>,
    reasoning: Text<'a>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
    tool_calls: Option<Vec<CallDelta<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CallDelta<'a> {
    index: Option<i64>,
    id: Text<'a>,
    function: Option<FunctionDelta<'a>>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct FunctionDelta<'a> {
    name: Text<'a>,
    /// A string, or from some servers the object itself.
    arguments: Option<&'a RawValue>,
}

struct OpenCall {
    index: Option<i64>,
    id: String,
    piece: usize,
}

#[derive(Default)]
pub(in crate::wire) struct Chunks {
    calls: Vec<OpenCall>,
    tags: ThinkTags,
    details: Vec<Map<String, Value>>,
    refusal: String,
}

impl Reader for Chunks {
    fn read(&mut self, event: &str, draft: &mut Draft) -> Result<bool, Failure> {
        if event == DONE {
            draft.stage = Stage::Ended;
            return Ok(true);
        }
        let chunk: Chunk = parse(event)?;
        if chunk.error.is_some() {
            return Err(Failure::in_stream(event));
        }
        if let Some(counts) = chunk.usage {
            draft.usage = counts.into();
        }
        let Some(choices) = chunk.choices else { return Ok(false) };
        let Some(choice) = choices.into_iter().next() else { return Ok(true) };
        if let Some(error) = choice.error {
            return Err(Failure::in_stream(error.get()));
        }
        if let Some(delta) = choice.delta.or(choice.message) {
            self.delta(delta, draft)?;
        }
        match &*choice.finish_reason {
            "" => return Ok(true),
            "length" | "model_length" => draft.hit_limit = true,
            reason @ "content_filter" if self.refusal.is_empty() => self.refusal = reason.into(),
            reason @ ("error" | "abort" | "insufficient_system_resource" | "network_error") => {
                return Err(Failure::new(Kind::Cut, reason));
            }
            _ => {}
        }
        draft.stage = Stage::Whole;
        Ok(true)
    }

    fn finish(&mut self, draft: &mut Draft) -> Result<(), Failure> {
        if !self.refusal.is_empty() {
            return Err(Failure::new(Kind::Declined, &self.refusal));
        }
        self.tags.flush(draft);
        if !self.details.is_empty() {
            draft.latest(Sort::Thinking).replay.insert(replay::EXTRA.into(), std::mem::take(&mut self.details).into());
        }
        Ok(())
    }
}

impl Chunks {
    fn delta(&mut self, delta: Delta, draft: &mut Draft) -> Result<(), Failure> {
        // A server that fills both fields says the same in each.
        let fields = [("reasoning_content", &delta.reasoning_content), ("reasoning", &delta.reasoning)];
        if let Some((field, thought)) = fields.into_iter().find(|(_, thought)| !thought.is_empty()) {
            let piece = draft.latest(Sort::Thinking);
            if piece.replay.is_empty() {
                piece.keep(replay::FIELD, field);
            }
            draft.thinking(thought);
        }
        for detail in delta.reasoning_details.into_iter().flatten() {
            // The details are filled in at the end, but their place is before the calls.
            draft.latest(Sort::Thinking);
            self.detail(detail);
        }
        self.tags.push(&delta.content, draft);
        self.refusal.push_str(&delta.refusal);
        delta.tool_calls.into_iter().flatten().try_for_each(|call| self.call(call, draft))
    }

    /// OpenRouter streams a signed block in fragments and wants it back whole.
    fn detail(&mut self, fragment: Map<String, Value>) {
        let continues = |last: &&mut Map<String, Value>| {
            !fragment.contains_key("data") && ["type", "index"].iter().all(|&key| last.get(key) == fragment.get(key))
        };
        let Some(last) = self.details.last_mut().filter(continues) else { return self.details.push(fragment) };
        for (key, value) in fragment {
            match (last.get_mut(&key), value) {
                (Some(Value::String(text)), Value::String(more)) if key == "text" || key == "summary" => *text += &more,
                (_, value) if value.is_null() || value == "" => {}
                (_, value) => drop(last.insert(key, value)),
            }
        }
    }

    fn call(&mut self, delta: CallDelta, draft: &mut Draft) -> Result<(), Failure> {
        let function = delta.function.unwrap_or_default();
        let arguments = match function.arguments.map_or("", RawValue::get) {
            quoted if quoted.starts_with('"') => parse::<Text>(quoted)?.0,
            object => object.into(),
        };
        let same_index = |call: &OpenCall| delta.index.is_none() || call.index.is_none() || call.index == delta.index;
        let same_id = |call: &OpenCall| delta.id.is_empty() || call.id.is_empty() || call.id == *delta.id;
        let known = self.calls.iter().rev().find(|call| same_index(call) && same_id(call));
        // Without a name, a delta can only continue a call, even if its id or index is new.
        let by_index = || self.calls.iter().rev().find(|call| same_index(call)).or(self.calls.last());
        let known = known.or_else(|| by_index().filter(|_| function.name.is_empty() && !arguments.is_empty()));
        // Where ids and indexes repeat, only another name or a second object shows that another call has begun.
        let is_over = |&piece: &usize| {
            let earlier = &draft.pieces[piece];
            let is_renamed = !earlier.tool.is_empty() && earlier.tool != *function.name;
            let may_restart = arguments.starts_with('{') && earlier.text.trim_end().ends_with('}');
            (is_renamed && !function.name.is_empty())
                || (may_restart && serde_json::from_str::<IgnoredAny>(&earlier.text).is_ok())
        };
        // Some servers end a call by sending all of it again, and it must not run twice.
        let is_echo = |call: &OpenCall| {
            let is_same_call = function.name.is_empty() || (!call.id.is_empty() && call.id == *delta.id);
            is_same_call && arguments.ends_with('}') && draft.pieces[call.piece].text == arguments
        };
        if known.is_some_and(is_echo) {
            return Ok(());
        }
        let known = known.map(|call| call.piece);
        let index = known.filter(|piece| !is_over(piece)).unwrap_or_else(|| {
            let earlier_tool = known.filter(|_| function.name.is_empty()).map(|piece| draft.pieces[piece].tool.clone());
            let piece = draft.call(&delta.id, &earlier_tool.unwrap_or_default(), "");
            self.calls.push(OpenCall { index: delta.index, id: delta.id.to_string(), piece });
            piece
        });
        let piece = &mut draft.pieces[index];
        if piece.tool.is_empty() {
            piece.tool.push_str(&function.name);
        }
        piece.text.push_str(&arguments);
        piece.replay.extend(delta.extra_content.map(|extra| (replay::EXTRA.into(), extra)));
        Ok(())
    }
}
