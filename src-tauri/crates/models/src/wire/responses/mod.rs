//! OpenAI Responses, used without server-side state.

mod reader;
mod request;

pub(super) use reader::Events;
pub(super) use request::body;
