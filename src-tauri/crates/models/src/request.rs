//! What the agent asks of a model, in no protocol's shape.

use std::sync::Arc;

use protocol::{Effort, Part, ToolSpec};

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    /// Starts with `User` and ends with `User` or `Results`. An `Assistant` that has calls is followed by one
    /// `Results`, with a result for each call in order.
    pub messages: &'a [Message],
    /// `None` follows the profile.
    pub effort: Option<Effort>,
    pub max_output: u32,
    /// Marks a side request, in the header `X-Tiller-Purpose`.
    pub purpose: Option<&'static str>,
    /// The same for all requests that share a prefix, so that the provider routes them to one cache.
    pub cache_key: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(Vec<Content>),
    Assistant(Vec<Part>),
    Results(Vec<ToolResult>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(String),
    Image(Image),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub media_type: String,
    pub base64: Arc<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub call: String,
    pub text: String,
    pub is_error: bool,
    pub image: Option<Image>,
}

impl Request<'_> {
    pub(crate) fn images(&self) -> impl Iterator<Item = &Image> {
        self.messages.iter().flat_map(|message| {
            let (contents, results): (&[Content], &[ToolResult]) = match message {
                Message::User(contents) => (contents, &[]),
                Message::Results(results) => (&[], results),
                Message::Assistant(_) => (&[], &[]),
            };
            let attached = contents.iter().filter_map(|content| match content {
                Content::Image(image) => Some(image),
                Content::Text(_) => None,
            });
            attached.chain(results.iter().filter_map(|result| result.image.as_ref()))
        })
    }
}
