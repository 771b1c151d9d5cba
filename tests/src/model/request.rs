//! A request as a test reads it: the same shape whichever protocol carried it.

use std::collections::BTreeMap;

use protocol::{Protocol, ToolSpec};
use serde_json::Value;

const TOKENS_PER_IMAGE: usize = 1_000;

#[derive(Clone, Debug)]
pub struct Request {
    pub protocol: Protocol,
    pub model: String,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    /// One message for each turn: a reply's items are joined, and so are its results.
    pub messages: Vec<Message>,
    pub max_output: Option<u64>,
    /// The path and query.
    pub target: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    /// Counts the server's connections from 0.
    pub connection: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Role {
    #[default]
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub role: Role,
    /// Several blocks are joined by a blank line.
    pub text: String,
    pub thinking: String,
    pub signatures: Vec<String>,
    pub calls: Vec<ToolCall>,
    pub results: Vec<ToolResult>,
    /// Those of its results too.
    pub images: Vec<Image>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct ToolCall {
    pub id: String,
    pub tool: String,
    pub input: Value,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct ToolResult {
    pub call: String,
    pub text: String,
    /// Only Anthropic and Gemini have this flag.
    pub is_error: bool,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Image {
    /// Empty on Ollama.
    pub media_type: String,
    pub base64: String,
}

impl Request {
    pub fn purpose(&self) -> Option<&str> {
        self.headers.get("x-tiller-purpose").map(String::as_str)
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The results that follow the latest reply.
    pub fn results(&self) -> &[ToolResult] {
        let mut since_reply = self.messages.iter().rev().take_while(|message| message.role != Role::Assistant);
        since_reply.find(|message| message.role == Role::Tool).map_or(&[], |message| &message.results)
    }

    pub fn last_user_text(&self) -> &str {
        self.messages.iter().rfind(|message| message.role == Role::User).map_or("", |message| &message.text)
    }

    pub fn images(&self) -> Vec<&Image> {
        self.messages.iter().flat_map(|message| &message.images).collect()
    }

    /// The system prompt, and every message's thinking, text, arguments and results.
    pub fn all_text(&self) -> String {
        let mut texts = vec![self.system.clone()];
        for message in &self.messages {
            texts.extend([message.thinking.clone(), message.text.clone()]);
            texts.extend(message.calls.iter().map(|call| call.input.to_string()));
            texts.extend(message.results.iter().map(|result| result.text.clone()));
        }
        texts.retain(|text| !text.is_empty());
        texts.join("\n")
    }

    /// The size of the prompt, as the server reports it.
    pub fn tokens(&self) -> u64 {
        let tools = self.tools.iter().map(|tool| tool.description.len() + tool.parameters.to_string().len());
        ((tools.sum::<usize>() + self.all_text().len()).div_ceil(4) + self.images().len() * TOKENS_PER_IMAGE) as u64
    }

    /// The model reads all that it read in the earlier request, unchanged, before anything new.
    pub fn extends(&self, earlier: &Self) -> bool {
        let Some((last, before)) = earlier.messages.split_last() else { return false };
        let continues = |now: &Message| {
            (now.role, &now.results) == (last.role, &last.results)
                && now.text.starts_with(&last.text)
                && now.images.starts_with(&last.images)
        };
        (self.protocol, &self.model, &self.system, &self.tools)
            == (earlier.protocol, &earlier.model, &earlier.system, &earlier.tools)
            && self.messages.starts_with(before)
            && self.messages.get(before.len()).is_some_and(continues)
    }
}
