//! One answer in a script: what the model says, and how the server delivers it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Request;

#[derive(Clone, Default)]
pub struct Step {
    pub(super) source: Source,
    pub(super) text: String,
    pub(super) thinking: String,
    /// Each a tool and its arguments.
    pub(super) calls: Vec<(String, String)>,
    pub(super) ending: Ending,
    pub(super) delivery: Delivery,
}

#[derive(Clone, Default)]
pub(super) enum Source {
    #[default]
    Model,
    Error(u16, String),
    Overflow,
    Raw(u16, String),
    Closure(Arc<dyn Fn(&Request) -> Step + Send + Sync>),
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Ending {
    #[default]
    Normal,
    Limit,
    Refusal,
    Error(String),
}

#[derive(Clone, Default)]
pub(super) struct Delivery {
    pub(super) headers: Vec<(String, String)>,
    pub(super) delay: Duration,
    pub(super) pace: Duration,
    pub(super) chunk_sizes: Vec<usize>,
    pub(super) cut_after: Option<usize>,
    pub(super) stalls: bool,
    pub(super) hangs_up: bool,
}

impl Step {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn call(tool: &str, input: Value) -> Self {
        Self::default().and_call(tool, input)
    }

    pub fn shell(command: &str) -> Self {
        Self::call("shell", json!({ "command": command }))
    }

    pub fn read(path: &str) -> Self {
        Self::call("read", json!({ "path": path }))
    }

    pub fn write(path: &str, content: &str) -> Self {
        Self::call("write", json!({ "path": path, "content": content }))
    }

    pub fn edit(path: &str, old: &str, new: &str) -> Self {
        Self::call("edit", json!({ "path": path, "edits": [{ "old": old, "new": new }] }))
    }

    /// A command that asks for more than the sandbox gives.
    pub fn shell_with(access: &str, command: &str) -> Self {
        Self::call("shell", json!({ "command": command, "access": access }))
    }

    /// What a model says to pass the test that it gets before it is saved.
    pub fn passing_trial() -> [Self; 2] {
        [Self::text("One, two, three, four, five, six."), Self::call("get_time", json!({ "city": "Oslo" }))]
    }

    /// A status with this message, in the vendor's shape.
    pub fn error(status: u16, message: impl Into<String>) -> Self {
        Self { source: Source::Error(status, message.into()), ..Self::default() }
    }

    /// The vendor's way of saying that the prompt is too long.
    pub fn overflow() -> Self {
        Self { source: Source::Overflow, ..Self::default() }
    }

    /// These very bytes, whatever the protocol.
    pub fn raw(status: u16, body: impl Into<String>) -> Self {
        Self { source: Source::Raw(status, body.into()), ..Self::default() }
    }

    /// Closes the connection without a response.
    pub fn hang_up() -> Self {
        Self { delivery: Delivery { hangs_up: true, ..Delivery::default() }, ..Self::default() }
    }

    /// Decides when the request comes. It may block, and other requests are served meanwhile.
    pub fn with(decide: impl Fn(&Request) -> Step + Send + Sync + 'static) -> Self {
        Self { source: Source::Closure(Arc::new(decide)), ..Self::default() }
    }

    #[must_use]
    pub fn and_call(self, tool: &str, input: Value) -> Self {
        self.and_raw_call(tool, input.to_string())
    }

    /// The other's calls too, in the same reply.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.calls.extend(other.calls);
        self
    }

    /// Arguments that need not be JSON. Gemini and Ollama cannot carry broken ones, and fail as they really do.
    #[must_use]
    pub fn and_raw_call(mut self, tool: &str, arguments: impl Into<String>) -> Self {
        self.calls.push((tool.into(), arguments.into()));
        self
    }

    /// It is signed, and checked when it comes back.
    #[must_use]
    pub fn thinking(self, thinking: impl Into<String>) -> Self {
        Self { thinking: thinking.into(), ..self }
    }

    /// Ends as if by the output limit.
    #[must_use]
    pub fn at_limit(self) -> Self {
        Self { ending: Ending::Limit, ..self }
    }

    /// Ends as if by a safety filter. Ollama has none.
    #[must_use]
    pub fn refused(self) -> Self {
        Self { ending: Ending::Refusal, ..self }
    }

    /// An error event that is worth a retry takes the place of the stream's end.
    #[must_use]
    pub fn failing_midway(self, message: impl Into<String>) -> Self {
        Self { ending: Ending::Error(message.into()), ..self }
    }

    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.delivery.headers.push((name.into(), value.into()));
        self
    }

    /// Waits before the response's head.
    #[must_use]
    pub fn delayed(mut self, delay: Duration) -> Self {
        self.delivery.delay = delay;
        self
    }

    /// Waits before each chunk.
    #[must_use]
    pub fn paced(mut self, pace: Duration) -> Self {
        self.delivery.pace = pace;
        self
    }

    /// Sends chunks of these sizes, over and over, in place of one chunk for each event.
    #[must_use]
    pub fn in_chunks(mut self, sizes: impl Into<Vec<usize>>) -> Self {
        self.delivery.chunk_sizes = sizes.into();
        self
    }

    /// Closes the connection after this much of the body.
    #[must_use]
    pub fn cut_after(mut self, bytes: usize) -> Self {
        self.delivery.cut_after = Some(bytes);
        self
    }

    /// Goes silent after this much of the body, until the client hangs up.
    #[must_use]
    pub fn stalled_after(mut self, bytes: usize) -> Self {
        self.delivery.stalls = true;
        self.cut_after(bytes)
    }
}

impl From<&str> for Step {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<String> for Step {
    fn from(text: String) -> Self {
        Self::text(text)
    }
}
