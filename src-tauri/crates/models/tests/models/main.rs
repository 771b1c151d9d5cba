//! Drives `Model` over real sockets against the scripted model.

mod actions;
mod failures;
mod histories;
mod profiles;
mod quirks;
mod settings;
mod streams;
mod support;
mod trials;
