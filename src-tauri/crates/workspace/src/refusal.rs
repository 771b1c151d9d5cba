//! Why something was not done, worded for the model, with the step that would help.

use std::{fs, io, path::Path};

use crate::{page::shown, paths::display};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

macro_rules! refuse {
    ($($words:tt)*) => { return Err($crate::Refusal(format!($($words)*))) };
}
pub(crate) use refuse;

const MAX_ENTRIES_COMPARED: usize = 5_000;
const MAX_SUGGESTIONS: usize = 3;

impl Refusal {
    pub(crate) fn unreadable(root: &Path, path: &Path, error: &io::Error) -> Self {
        let name = shown(root, path);
        if error.kind() != io::ErrorKind::NotFound {
            return Self(format!("Cannot read {name}: {error}."));
        }
        match similar_names(root, path).as_slice() {
            [] => Self(format!("{name} does not exist. Use list with a glob to find it.")),
            similar => Self(format!("{name} does not exist. Similar: {}", similar.join(", "))),
        }
    }

    pub(crate) fn stopped() -> Self {
        Self("Stopped before it finished.".into())
    }
}

/// Misspellings of the first part that is missing, then the same name in another folder.
fn similar_names(root: &Path, path: &Path) -> Vec<String> {
    let Some(missing) = path.ancestors().find(|part| part.parent().is_some_and(Path::is_dir)) else {
        return Vec::new();
    };
    let folded = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = |name: &str| name.split('.').find(|part| !part.is_empty()).unwrap_or_default().to_owned();
    let wanted = folded(missing);
    let rest = path.strip_prefix(missing).unwrap_or(path);
    let siblings = missing.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut scored: Vec<_> = siblings
        .take(MAX_ENTRIES_COMPARED)
        .filter_map(|entry| {
            let name = folded(&entry.path());
            let distance = strsim::osa_distance(&name, &wanted);
            let close = distance <= (wanted.len() / 5).max(1) || stem(&name) == stem(&wanted);
            let repaired = entry.path().join(rest).components().collect::<std::path::PathBuf>();
            close.then(|| (distance, if repaired.exists() { repaired } else { entry.path() }))
        })
        .collect();
    if crate::is_within(root, path) {
        let wanted = folded(path);
        let tree = ignore::WalkBuilder::new(root).require_git(false).parents(false).ignore(false).build();
        let namesakes = tree.take(MAX_ENTRIES_COMPARED).flatten().filter(|entry| folded(entry.path()) == wanted);
        scored.extend(namesakes.map(|entry| (2, entry.into_path())));
    }
    scored.sort();
    let mut names = Vec::new();
    for name in scored.iter().map(|(_, path)| display(root, path)) {
        if names.len() < MAX_SUGGESTIONS && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
