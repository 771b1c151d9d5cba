//! The agent: the loop, the context that it shows a model, the tools, and going back. It knows nothing of settings files,
//! keychains or clients; what it needs from them it asks of its [`Surroundings`].

mod changes;
mod context;
mod history;
mod journal;
mod processes;
mod recovery;
mod reviewer;
mod rewind;
mod run;
mod secrets;
mod tools;
mod workbench;

pub use changes::{commit_changes, list_changes, read_changes, revert_changes, undo_revert};
pub use context::report::report_context;
pub use processes::Processes;
pub use recovery::recover;
pub use reviewer::Arbiter;
pub use rewind::{close_calls, find_message, preview_rewind, rewind};
pub use run::{Controls, Options, Run, admit};
pub use secrets::Secrets;
pub use workbench::{Surroundings, Workbench};

/// An id for a session or an approval: short enough to type, and never mistaken for a flag.
pub fn new_id() -> String {
    const ALPHABET: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";
    (0..12).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect()
}

/// A fault in Tiller itself, such as a panic on another thread.
pub fn internal(fault: impl std::fmt::Display) -> protocol::Error {
    let message = format!("Tiller failed inside: {fault}.");
    protocol::Error::new(protocol::ErrorCode::Internal, message, "Try again, and please report this.")
}
