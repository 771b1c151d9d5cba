//! Changing files, for `edit`, `write` and `apply_patch`. A change is planned whole, touching nothing, and then
//! applied whole.

mod commit;
mod diff;
mod document;
mod edit;
mod hunk;
mod nearest;
mod patch;
mod plan;
mod replace;

use std::path::{Path, PathBuf};

pub use diff::difference;
pub use edit::Edit;
pub use patch::Patch;
use plan::Plan;
use protocol::{FileChange, FileDiff, Sighting};
#[cfg(unix)]
pub use replace::system::copy_attributes;
pub use replace::{STAGED_PREFIX, is_staged};

use crate::{
    Refusal, Seen, display,
    page::{Page, clip},
    refusal::refuse,
    seen::sighting,
    syntax, text,
};

/// The largest file that is changed, moved or deleted.
const MAX_CHANGED: u64 = 64_000_000;
/// The smallest budget that any result has.
const SUMMARY_BYTES: usize = 1_000;

#[derive(Debug)]
pub struct Change {
    root: PathBuf,
    steps: Vec<Step>,
    diffs: Vec<FileDiff>,
}

#[derive(Debug)]
pub struct Applied {
    pub text: String,
    pub files: Vec<FileDiff>,
    pub sightings: Vec<Sighting>,
}

/// What happens to one file.
#[derive(Debug)]
struct Step {
    path: PathBuf,
    moved_from: Option<PathBuf>,
    before: Option<Content>,
    after: Option<Content>,
    /// The model knows all that the file holds after this step.
    known: bool,
    /// How many places edits changed.
    places: usize,
}

#[derive(Debug, Clone, PartialEq)]
enum Content {
    File(Vec<u8>),
    Link(PathBuf),
}

impl Change {
    pub fn edit(root: &Path, path: &Path, edits: &[Edit], seen: &Seen) -> Result<Self, Refusal> {
        if edits.is_empty() {
            refuse!("`edits` is empty. Give at least one {{old, new}}.");
        }
        let mut plan = Plan::new(root, seen);
        plan.edit(path, edits)?;
        if plan.steps.iter().all(|step| step.before == step.after) {
            refuse!("The edits change nothing: `new` is the same as `old`, line endings aside.");
        }
        Ok(Self::new(root, plan.steps))
    }

    pub fn write(root: &Path, path: &Path, content: &str, seen: &Seen) -> Result<Self, Refusal> {
        let mut plan = Plan::new(root, seen);
        plan.write(path, content)?;
        Ok(Self::new(root, plan.steps))
    }

    pub fn patch(root: &Path, patch: &Patch, seen: &Seen) -> Result<Self, Refusal> {
        let mut plan = Plan::new(root, seen);
        patch.sections.iter().try_for_each(|section| plan.section(section))?;
        Ok(Self::new(root, plan.steps))
    }

    fn new(root: &Path, steps: Vec<Step>) -> Self {
        Self { root: root.into(), diffs: steps.iter().map(|step| step.diff(root)).collect(), steps }
    }

    pub fn diffs(&self) -> Vec<FileDiff> {
        self.diffs.clone()
    }

    /// Makes all of the change or none of it. Refuses if a file is no longer as it was when the change was planned.
    pub fn apply(self) -> Result<Applied, Refusal> {
        commit::commit(&self.root, &self.steps)?;
        let known = self.steps.iter().filter(|step| step.known);
        let sightings = known.filter_map(|step| match &step.after {
            Some(Content::File(bytes)) => Some(sighting(&step.path, bytes, None)),
            _ => None,
        });
        Ok(Applied { text: self.summary(), sightings: sightings.collect(), files: self.diffs })
    }

    fn summary(&self) -> String {
        let mut page = Page::new(SUMMARY_BYTES);
        let files = self.steps.iter().zip(&self.diffs);
        let listed = files.take_while(|(step, diff)| page.push(&step.summary(diff))).count();
        let mut notes = Vec::new();
        if listed < self.steps.len() {
            notes.push(format!("{} more files were changed as asked.", self.steps.len() - listed));
        }
        for diff in &self.diffs {
            let errors = diff.syntax_errors.iter().flatten();
            notes.extend(
                errors.map(|error| format!("New syntax error at {}:{}: {}.", diff.path, error.line, error.message)),
            );
        }
        page.finish(&notes)
    }
}

impl Step {
    fn origin(&self) -> &Path {
        self.moved_from.as_deref().unwrap_or(&self.path)
    }

    fn diff(&self, root: &Path) -> FileDiff {
        let change = match (&self.before, &self.after) {
            (None, _) => FileChange::Added,
            (_, None) => FileChange::Deleted,
            _ => FileChange::Modified,
        };
        let mut diff = diff::blank(display(root, &self.path), change);
        diff.moved_from = self.moved_from.as_ref().map(|origin| display(root, origin));
        let [before, after] = [&self.before, &self.after].map(|content| match content {
            Some(Content::File(bytes)) => text::decode_lines(bytes),
            Some(Content::Link(target)) => Some(target.to_string_lossy()),
            None => Some("".into()),
        });
        match before.zip(after) {
            _ if self.before == self.after => {}
            Some((before, after)) => {
                diff::describe(&mut diff, &before, &after);
                if self.after.is_some() {
                    diff.syntax_errors = syntax::new_errors(&self.path, &before, &after);
                }
            }
            None => diff.cut = true,
        }
        diff
    }

    fn summary(&self, diff: &FileDiff) -> String {
        let FileDiff { added, removed, .. } = diff;
        let path = clip(&diff.path, 200);
        match (diff.change, &diff.moved_from) {
            (FileChange::Added, _) => format!("Created {path} (+{added})."),
            (FileChange::Deleted, _) => format!("Deleted {path}."),
            (_, Some(origin)) => format!("Moved {} to {path} (+{added} -{removed}).", clip(origin, 200)),
            _ if self.before == self.after => format!("{path} already had this content."),
            _ if self.places > 1 => format!("Updated {path} in {} places (+{added} -{removed}).", self.places),
            _ => format!("Updated {path} (+{added} -{removed})."),
        }
    }
}

impl Content {
    /// What is at `path` now. A link is not followed.
    fn at(root: &Path, path: &Path) -> Result<Option<Self>, Refusal> {
        let unreadable = |error| Refusal::unreadable(root, path, &error);
        match path.symlink_metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => {
                refuse!("{} cannot exist, because part of its path is a file.", display(root, path))
            }
            Err(error) => Err(unreadable(error)),
            Ok(metadata) if metadata.is_symlink() => Ok(Some(Self::Link(path.read_link().map_err(unreadable)?))),
            Ok(metadata) if metadata.is_dir() => refuse!("{} is a folder, not a file.", display(root, path)),
            Ok(_) => match text::load(root, path, MAX_CHANGED)? {
                Some(bytes) => Ok(Some(Self::File(bytes))),
                None => {
                    refuse!("{} is over {}. Use a shell command.", display(root, path), crate::page::size(MAX_CHANGED))
                }
            },
        }
    }
}
