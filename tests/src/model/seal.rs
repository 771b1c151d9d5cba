//! Binds reasoning to the prompt that came before it. A seal is a hash, so checking one needs no memory.

use std::hash::{DefaultHasher, Hash, Hasher};

use protocol::Protocol;

use super::{Message, Request};

/// A digest of a conversation up to some message.
#[derive(Clone)]
pub(super) struct Prefix {
    protocol: Protocol,
    digest: DefaultHasher,
}

impl Prefix {
    pub(super) fn before_messages(request: &Request) -> Self {
        let mut digest = DefaultHasher::new();
        (request.protocol, &request.system).hash(&mut digest);
        request.tools.iter().for_each(|tool| (&tool.name, &tool.description, &tool.parameters).hash(&mut digest));
        Self { protocol: request.protocol, digest }
    }

    pub(super) fn whole(request: &Request) -> Self {
        let mut prefix = Self::before_messages(request);
        request.messages.iter().for_each(|message| prefix.absorb(message));
        prefix
    }

    /// Thinking is left out, since removing it is allowed.
    pub(super) fn absorb(&mut self, message: &Message) {
        (message.role, &message.text, &message.calls, &message.results, &message.images).hash(&mut self.digest);
    }

    pub(super) fn signature(&self, thinking: &str) -> String {
        let mut digest = self.digest.clone();
        // Gemini's thoughts are not sent back, only their signature.
        if self.protocol != Protocol::Gemini {
            thinking.hash(&mut digest);
        }
        format!("{:016x}", digest.finish())
    }

    /// The id shows whether thinking came before the call, and so should come back with it.
    pub(super) fn call_id(&self, thinking: &str, position: usize) -> String {
        format!("{}_{}_{position}", if thinking.is_empty() { "call" } else { "thought" }, self.signature(thinking))
    }
}
