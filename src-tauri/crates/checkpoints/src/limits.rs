//! How much is covered. `docs/checkpoints.md` states the same figures.

use std::time::Duration;

/// The largest file that a file tool or a rewind keeps, which is the largest that a file tool changes.
pub(crate) const NAMED_FILE_BYTES: u64 = 64_000_000;
/// The largest file that is covered against commands.
pub(crate) const FILE_BYTES: u64 = 20_000_000;
pub(crate) const IGNORED_FILE_BYTES: u64 = 1_000_000;

/// Files and folders in one baseline.
pub(crate) const TREE_ENTRIES: u64 = 200_000;
/// What is read to build one baseline.
pub(crate) const TREE_BYTES: u64 = 2_000_000_000;
/// What one baseline may copy, because git does not hold it.
pub(crate) const COPIED_BYTES: u64 = 256_000_000;
pub(crate) const SURVEY_TIME: Duration = Duration::from_secs(10);

/// Up to both of these, a tree is copied whole: that is quicker than asking git, and outlasts the repository.
pub(crate) const SMALL_TREE_ENTRIES: u64 = 1_000;
pub(crate) const SMALL_TREE_BYTES: u64 = 2_000_000;
