//! A reply while it arrives. Each protocol's reader adds to it, and it becomes the parts that the agent sees.

use protocol::{Call, Part, PartContent, Progress, StopReason, ToolSpec, Usage};
use serde_json::{Map, Value};

/// Mistral takes ids of exactly nine letters and digits, and everyone else accepts those.
const CALL_ID_LENGTH: usize = 9;

/// The keys of a part's `replay`.
pub(crate) mod replay {
    /// The server's own id for a call.
    pub(crate) const ID: &str = "id";
    /// A signature, or Responses' encrypted reasoning.
    pub(crate) const SIGNATURE: &str = "signature";
    pub(crate) const REDACTED: &str = "redacted";
    pub(crate) const PHASE: &str = "phase";
    /// Where a Chat server put its reasoning.
    pub(crate) const FIELD: &str = "field";
    /// A Chat call's `extra_content`, or its reasoning's `reasoning_details`.
    pub(crate) const EXTRA: &str = "extra";
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sort {
    Text,
    Thinking,
    Call,
}

#[derive(Debug)]
pub(crate) struct Piece {
    pub(crate) sort: Sort,
    /// For a call, its arguments.
    pub(crate) text: String,
    pub(crate) tool: String,
    pub(crate) replay: Map<String, Value>,
}

impl Piece {
    pub(crate) fn keep(&mut self, key: &str, value: &str) {
        if !value.is_empty() {
            self.replay.insert(key.into(), value.into());
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) enum Stage {
    #[default]
    Open,
    /// The content is all there, though usage may follow.
    Whole,
    Ended,
}

#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) usage: Usage,
    pub(crate) stage: Stage,
    pub(crate) hit_limit: bool,
    /// Not yet shown to the user.
    pub(crate) news: Vec<Progress>,
}

impl Draft {
    /// Starts a piece and gives its index.
    pub(crate) fn open(&mut self, sort: Sort) -> usize {
        self.pieces.push(Piece { sort, text: String::new(), tool: String::new(), replay: Map::new() });
        self.pieces.len() - 1
    }

    pub(crate) fn latest(&mut self, sort: Sort) -> &mut Piece {
        let index = self.pieces.iter().rposition(|piece| piece.sort == sort).unwrap_or_else(|| self.open(sort));
        &mut self.pieces[index]
    }

    pub(crate) fn text(&mut self, more: &str) {
        if more.is_empty() {
            return;
        }
        self.latest(Sort::Text).text.push_str(more);
        match self.news.last_mut() {
            Some(Progress::Text { text }) => text.push_str(more),
            _ => self.news.push(Progress::Text { text: more.into() }),
        }
    }

    pub(crate) fn thinking(&mut self, more: &str) {
        if more.is_empty() {
            return;
        }
        self.latest(Sort::Thinking).text.push_str(more);
        match self.news.last_mut() {
            Some(Progress::Thinking { text }) => text.push_str(more),
            _ => self.news.push(Progress::Thinking { text: more.into() }),
        }
    }

    /// Starts a call and gives its index.
    pub(crate) fn call(&mut self, id: &str, tool: &str, arguments: &str) -> usize {
        let index = self.open(Sort::Call);
        let piece = &mut self.pieces[index];
        piece.keep(replay::ID, id);
        (piece.tool, piece.text) = (tool.into(), arguments.into());
        index
    }

    /// A call that could not be parsed. The agent answers it with an error, from which the model can recover.
    pub(crate) fn garbled_call(&mut self, raw: &str, tools: &[ToolSpec]) {
        let mut words = raw.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
        let tool = words.find(|word| tools.iter().any(|tool| tool.name == *word)).unwrap_or("unreadable_call");
        // As a JSON string, it cannot be taken for arguments even if it happens to be an object.
        self.call("", tool, &Value::from(raw).to_string());
    }

    pub(crate) fn stop(&self) -> StopReason {
        if self.hit_limit { StopReason::Length } else { StopReason::End }
    }

    pub(crate) fn into_parts(mut self) -> Vec<Part> {
        self.pieces.retain(|piece| match piece.sort {
            Sort::Text => !piece.text.trim().is_empty(),
            Sort::Thinking => !piece.text.is_empty() || !piece.replay.is_empty(),
            Sort::Call => true,
        });
        // Some servers close the JSON of a call that they cut, so its parsing proves nothing.
        let cut = self.pieces.iter().rposition(|piece| piece.sort == Sort::Call).filter(|_| self.hit_limit);
        let part = |(index, Piece { sort, text, tool, replay })| Part {
            content: match sort {
                Sort::Text => PartContent::Text { text },
                Sort::Thinking => PartContent::Thinking { text },
                Sort::Call => PartContent::Call(Call {
                    id: std::iter::repeat_with(fastrand::alphanumeric).take(CALL_ID_LENGTH).collect(),
                    tool,
                    input: match input(&text) {
                        Some(input) if cut != Some(index) || input.is_string() => input,
                        _ => text.into(),
                    },
                }),
            },
            replay: (!replay.is_empty()).then_some(Value::Object(replay)),
        };
        self.pieces.into_iter().enumerate().map(part).collect()
    }
}

/// An object, or the text inside a JSON string.
fn input(arguments: &str) -> Option<Value> {
    /// The log nests a call several levels down, and JSON is read back only to a depth of 128.
    const MAX_DEPTH: usize = 64;
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    match serde_json::from_str(if arguments.trim().is_empty() { "null" } else { arguments }).ok()? {
        Value::Null => Some(Value::Object(Map::new())),
        value @ (Value::Object(_) | Value::String(_)) if depth(&value) <= MAX_DEPTH => Some(value),
        _ => None,
    }
}
