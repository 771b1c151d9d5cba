//! Gemini generateContent.

mod reader;
mod request;

pub(super) use reader::Chunks;
pub(super) use request::{SKIP_SIGNATURE, body, predates_signatures};
