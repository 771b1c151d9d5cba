//! Git's ignore rules, asked about one path at a time.

use std::path::Path;

use ignore::IncrementalIgnore;

use crate::ignores::{Ignores, has_endless_rules};

/// A folder's rules are read when they are first needed, and not again.
pub struct IgnoreRules(Option<IncrementalIgnore>);

impl IgnoreRules {
    pub fn under(root: &Path) -> Self {
        Self(Ignores::under(root, root).and_then(|ignores| ignores.walker(root).build_matchers().pop()))
    }

    /// `path` is absolute. A folder whose own rules cannot safely be read counts as ignored.
    pub fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        let Some(rules) = &mut self.0 else { return false };
        let Ok(rest) = path.strip_prefix(rules.root()) else { return false };
        is_folder && has_endless_rules(path) || rules.matched(rest, is_folder).is_ignore()
    }
}
