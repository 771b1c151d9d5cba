//! OpenAI Chat Completions, and the many servers that imitate it.

mod reader;
mod request;

pub(super) use reader::Chunks;
pub(super) use request::body;
