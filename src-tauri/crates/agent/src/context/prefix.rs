//! The system prompt and tools, which an epoch freezes, and the request built on them.

use models::{Model, Request};
use protocol::{Epoch, Result, Session, ToolSpec};
use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use super::room::{Window, tokens_in_bytes};
use crate::Workbench;
use crate::tools::Toolbox;

/// The same for every project and day, so that a provider's cache serves it across sessions.
const SYSTEM_PROMPT: &str = include_str!("system_prompt.txt");

#[derive(Serialize, Deserialize)]
pub(crate) struct Prefix {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    #[serde(skip)]
    pub tokens: u64,
}

impl Prefix {
    /// The prefix, and the epoch in which this model is sent it.
    pub(crate) fn freeze(bench: &Workbench, name: &str, model: &Model, toolbox: &Toolbox) -> Result<(Self, Epoch)> {
        let mut prefix = Self { system: SYSTEM_PROMPT.trim_end().into(), tools: toolbox.specs(), tokens: 0 };
        let json = serde_json::to_vec(&prefix).expect("a prefix is JSON");
        prefix.tokens = tokens_in_bytes(json.len() as u64);
        let profile = model.profile();
        let sight = if profile.vision { "vision" } else { "no vision" };
        let epoch = Epoch {
            // Everything that changes how earlier messages are written, or who can verify their signatures.
            model: format!(
                "{name}: {} at {} ({}, {} tool calls, {sight})",
                profile.model, profile.base_url, profile.protocol, profile.tool_calls
            ),
            context_window: model.limits().context_window,
            prefix: bench.store.put_blob(&json)?,
        };
        Ok((prefix, epoch))
    }

    pub(crate) fn thaw(bench: &Workbench, epoch: &Epoch) -> Result<Self> {
        let json = bench.store.blob(&epoch.prefix)?;
        Ok(Self {
            tokens: tokens_in_bytes(json.len() as u64),
            ..serde_json::from_slice(&json).map_err(crate::internal)?
        })
    }

    pub(crate) fn request<'a>(
        &'a self,
        model: &Model,
        session: &'a Session,
        conversation: &'a Conversation,
    ) -> Request<'a> {
        let limits = model.limits();
        let prompt = conversation.prompt_tokens(self.tokens);
        Request {
            system: &self.system,
            tools: &self.tools,
            messages: conversation.messages(),
            effort: session.setup.effort,
            max_output: Window::new(limits.context_window).reply_tokens(prompt, limits.max_output),
            purpose: None,
            cache_key: &session.id,
        }
    }
}
