//! Files, search, syntax and git. The file tools block, take resolved paths, and word their own results and refusals
//! for the model. Whether a call may run is not decided here.

mod change;
mod compare;
pub mod git;
mod ignore_rules;
mod ignores;
mod list;
pub mod ocr;
mod page;
mod paths;
mod picture;
mod project;
mod read;
mod refusal;
mod search;
mod seen;
mod symbols;
mod syntax;
mod text;
mod walk;

#[cfg(unix)]
pub use change::copy_attributes;
pub use change::{Applied, Change, Edit, Patch, STAGED_PREFIX, difference, is_staged};
pub use compare::{COMPARED_BYTES, Comparison, LOADED_BYTES, Version};
pub use ignore_rules::IgnoreRules;
pub use list::list;
pub use paths::{display, is_protected, is_secret, is_within, resolve};
pub use picture::{Picture, picture};
pub use project::analyze;
pub use read::{Reading, read};
pub use refusal::Refusal;
pub use search::search;
pub use seen::Seen;
pub use symbols::symbols;
pub use text::decode;
pub use walk::{Found, Scope};
