//! The agent: the loop, the context that it shows a model, the gate and the tools. It knows nothing of settings files,
//! keychains or clients; what it needs from them it asks of its [`Surroundings`].

mod context;
mod gate;
mod history;
mod jobs;
mod journal;
mod run;
mod secrets;
mod tools;
mod workbench;

pub use context::report::report_context;
pub use jobs::Jobs;
pub use run::{Controls, Options, Run};
pub use secrets::Secrets;
pub use workbench::{Surroundings, Workbench};

/// An id for a session or an approval: short enough to type, and never mistaken for a flag.
pub fn new_id() -> String {
    const ALPHABET: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";
    (0..12).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect()
}
