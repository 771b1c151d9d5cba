//! A conversation that a test can carry on line by line.

use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use protocol::{Part, PartContent, Profile, Progress, Protocol, Reply, Result, ToolSpec};
use serde_json::{Value, json};
use tiller_models::{Content, Image, Message, Model, Request, ToolResult};
use tiller_tests::model::{ScriptedModel, Step};
use tokio::runtime::Runtime;

pub(crate) const KEY: &str = "test-key-1357924680";
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Talk {
    pub(crate) server: ScriptedModel,
    pub(crate) model: Model,
    pub(crate) tools: Vec<ToolSpec>,
    pub(crate) messages: Vec<Message>,
    /// Of the latest reply.
    pub(crate) progress: Vec<Progress>,
    pub(crate) runtime: Runtime,
}

impl Talk {
    pub(crate) fn new(protocol: Protocol) -> Self {
        Self::with(protocol, |_| {})
    }

    pub(crate) fn with(protocol: Protocol, change: impl FnOnce(&mut Profile)) -> Self {
        let server = ScriptedModel::start();
        let mut profile = server.profile(protocol);
        change(&mut profile);
        let parameters = json!({ "type": "object", "properties": { "path": { "type": "string" } } });
        Self {
            server,
            model: model(profile),
            tools: vec![ToolSpec { name: "read".into(), description: "Reads a file.".into(), parameters }],
            messages: vec![user("Go.")],
            progress: Vec::new(),
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(),
        }
    }

    pub(crate) fn body(&self) -> Vec<u8> {
        self.model.body(&request(&self.model, &self.tools, &self.messages))
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body()).unwrap()
    }

    /// Gets one reply, logs it as the agent would, and answers its calls.
    pub(crate) fn ask(&mut self, steps: impl IntoIterator<Item = Step>) -> Result<Reply> {
        self.server.script(steps);
        self.progress.clear();
        let request = request(&self.model, &self.tools, &self.messages);
        let reply = self.runtime.block_on(self.model.reply(&request, &mut |news| self.progress.push(news)))?;
        let parts: Vec<Part> = serde_json::from_str(&serde_json::to_string(&reply.parts).unwrap()).unwrap();
        let next = results(&parts, "contents", None).unwrap_or_else(|| user("Go on."));
        self.messages.extend([Message::Assistant(parts), next]);
        Ok(reply)
    }

    pub(crate) fn end_epoch(&mut self) {
        for message in &mut self.messages {
            if let Message::Assistant(parts) = message {
                parts.retain(|part| !matches!(part.content, PartContent::Thinking { .. }));
                parts.iter_mut().for_each(|part| part.replay = None);
            }
        }
    }

    /// The thinking and the text that the user saw since the last retry.
    pub(crate) fn shown(&self) -> (String, String) {
        self.progress.iter().fold(Default::default(), |(thinking, answer), news| match news {
            Progress::Thinking { text } => (thinking + text, answer),
            Progress::Text { text } => (thinking, answer + text),
            Progress::Retrying(_) => Default::default(),
            _ => (thinking, answer),
        })
    }

    pub(crate) fn retries(&self) -> Vec<&protocol::Retry> {
        self.progress
            .iter()
            .filter_map(|news| if let Progress::Retrying(retry) = news { Some(retry) } else { None })
            .collect()
    }
}

pub(crate) fn model(profile: Profile) -> Model {
    Model::new(profile, Some(KEY.into()), IDLE_TIMEOUT).unwrap()
}

pub(crate) fn request<'a>(model: &Model, tools: &'a [ToolSpec], messages: &'a [Message]) -> Request<'a> {
    let max_output = model.limits().max_output;
    Request { system: "Be useful.", tools, messages, effort: None, max_output, purpose: None, cache_key: "session" }
}

pub(crate) fn user(text: &str) -> Message {
    Message::User(vec![Content::Text(text.into())])
}

pub(crate) fn image() -> Image {
    Image { media_type: "image/png".into(), base64: "cGl4ZWxz".into() }
}

/// A result for each call, if there is any.
pub(crate) fn results(parts: &[Part], text: &str, image: Option<Image>) -> Option<Message> {
    let result = |part: &Part| match &part.content {
        PartContent::Call(call) => Some(ToolResult {
            call: call.id.clone(),
            text: text.into(),
            is_error: !call.input.is_object(),
            image: image.clone(),
        }),
        _ => None,
    };
    Some(parts.iter().filter_map(result).collect::<Vec<_>>())
        .filter(|results| !results.is_empty())
        .map(Message::Results)
}

pub(crate) fn read(path: &str) -> Step {
    Step::call("read", json!({ "path": path }))
}

/// A stream of these server-sent events.
pub(crate) fn events(events: impl IntoIterator<Item = Value>) -> Step {
    Step::raw(200, events.into_iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

/// A reply without its ids: text as a string, thinking as `{"thinking": …}`, a call as `[tool, input]`.
pub(crate) fn gist(reply: &Reply) -> Value {
    let gist = |part: &Part| match &part.content {
        PartContent::Text { text } => json!(text),
        PartContent::Thinking { text } => json!({ "thinking": text }),
        PartContent::Call(call) => json!([call.tool, call.input]),
    };
    reply.parts.iter().map(gist).collect()
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
