//! Five model protocols behind one call: requests, streams, retries, model lists and prices.
//! This crate knows nothing of sessions, tools' effects or where keys are kept.

mod actions;
mod address;
mod allowance;
mod catalog;
mod discover;
mod draft;
mod endpoint;
mod failure;
mod family;
mod frames;
mod model;
mod profile;
mod request;
mod retry;
mod stream;
mod think_tags;
mod trial;
mod turns;
mod usage;
mod wire;

pub use catalog::Limits;
pub use model::Model;
pub use profile::{check_profile, presets};
pub use request::{Content, Image, Message, Request, ToolResult};
