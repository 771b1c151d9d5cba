//! What a model is shown, and how much room it takes.

pub(crate) mod conversation;
pub(crate) mod notes;
pub(crate) mod prefix;
pub(crate) mod report;
pub(crate) mod room;
pub(crate) mod summary;
