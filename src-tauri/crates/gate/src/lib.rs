//! Whether a call runs, asks or is denied.
//!
//! A tool declares its [`Effect`]s, and [`judge`] weighs them under a [`Policy`], in this order:
//!
//! 1. Deny rules, which hold at every trust level.
//! 2. Plan mode and `read_only`, which no rule lifts.
//! 3. The trust level. `reviewed` is judged as `workspace_auto`; who answers is the caller's business.
//! 4. Allow rules, which answer what the trust level would ask.
//!
//! The gate looks at the disk, to follow links and wildcards, and changes nothing. What it sees in a command line is a
//! guard against mistakes. Only the sandbox holds a program to it.

mod commands;
mod judge;
mod policy;
mod rules;
mod shell;
mod suggestions;
mod verdict;

pub use judge::{Effect, judge};
pub use policy::Policy;
pub use rules::{Rules, check_rule};
pub use shell::Command;
pub use verdict::{Confinement, Permit, Referral, Verdict};
