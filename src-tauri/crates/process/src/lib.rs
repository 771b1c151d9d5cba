//! Starting, reading and ending child processes.
//!
//! Every process starts from a [`Launch`]: with a built environment, no terminal and bounded output, in a tree that
//! ends with the command, with its handle or with Tiller. Only [`detach`] lets one go.

mod child;
mod environment;
mod launch;
mod saved;
mod shell;
mod text;
mod transcript;
#[cfg_attr(unix, path = "tree/linux.rs")]
#[cfg_attr(windows, path = "tree/windows.rs")]
mod tree;

pub use child::Child;
pub use environment::Environment;
pub use launch::{Captured, Launch};
pub use shell::shell_name;
pub use text::plain;
pub use tree::detach;
