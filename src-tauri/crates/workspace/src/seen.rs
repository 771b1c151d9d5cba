//! Which contents of which files the model has been shown in full.

use std::{collections::HashMap, path::Path};

use protocol::{LineSpan, Sighting};

#[derive(Default, Clone, Debug)]
pub struct Seen {
    by_path_and_hash: HashMap<(String, String), Coverage>,
}

#[derive(Clone, Debug)]
enum Coverage {
    Whole,
    Parts(Vec<LineSpan>),
}

impl Seen {
    pub fn add(&mut self, sighting: &Sighting) {
        let key = (sighting.path.clone(), sighting.hash.clone());
        let coverage = self.by_path_and_hash.entry(key).or_insert(Coverage::Parts(Vec::new()));
        let Coverage::Parts(spans) = coverage else { return };
        if let Some(span) = sighting.lines {
            spans.insert(spans.partition_point(|earlier| earlier.first <= span.first), span);
            if first_gap(spans) <= span.total {
                return;
            }
        }
        *coverage = Coverage::Whole;
    }

    /// The first line of this content that the model has not been shown.
    pub(crate) fn first_unseen_line(&self, path: &Path, bytes: &[u8]) -> Option<u64> {
        let Sighting { path, hash, .. } = sighting(path, bytes, None);
        match self.by_path_and_hash.get(&(path, hash)) {
            Some(Coverage::Whole) => None,
            Some(Coverage::Parts(spans)) => Some(first_gap(spans)),
            None => (!bytes.is_empty()).then_some(1),
        }
    }

    pub(crate) fn knows_other_content(&self, path: &Path, bytes: &[u8]) -> bool {
        let now = sighting(path, bytes, None);
        self.by_path_and_hash.keys().any(|(path, hash)| *path == now.path && *hash != now.hash)
    }
}

fn first_gap(sorted: &[LineSpan]) -> u64 {
    sorted.iter().fold(1, |next, span| if span.first <= next { next.max(span.last + 1) } else { next })
}

pub(crate) fn sighting(path: &Path, bytes: &[u8], lines: Option<LineSpan>) -> Sighting {
    Sighting { path: path.to_string_lossy().into_owned(), hash: blake3::hash(bytes).to_string(), lines }
}
