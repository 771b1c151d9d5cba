//! Anthropic Messages.

mod reader;
mod request;

pub(super) use reader::Events;
pub(super) use request::body;
