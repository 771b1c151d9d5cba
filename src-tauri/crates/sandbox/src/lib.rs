//! Confining a session's commands to its workspace, with bubblewrap on Linux. Whether a command may run, and with what
//! [`Grant`], is not decided here. Nothing in this crate runs a command without the sandbox.

mod explain;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unavailable.rs")]
mod system;

use std::path::{Path, PathBuf};

pub use explain::explain_failure;
pub use system::{ProtectedPaths, Sandbox, check};

/// What one command may do.
#[derive(Clone, Copy, Default)]
pub struct Grant<'a> {
    /// Further workspace folders.
    pub folders: &'a [PathBuf],
    /// The workspace cannot be changed, whatever `git` says.
    pub read_only: bool,
    /// The host's network, in place of the session's loopback.
    pub network: bool,
    /// Git's folders can be changed, less their hooks and configuration.
    pub git: bool,
    /// Further paths to read, which need not exist. A secret file of the workspace is shown only by its own path.
    pub shown: &'a [PathBuf],
    /// Which absolute paths of the workspace cannot be read. Giving it costs a walk of the workspace.
    pub hidden: Option<&'a (dyn Fn(&Path) -> bool + Sync)>,
    /// Which existing absolute paths of the workspace cannot be changed. Giving it costs the same walk.
    pub frozen: Option<&'a (dyn Fn(&Path) -> bool + Sync)>,
}
