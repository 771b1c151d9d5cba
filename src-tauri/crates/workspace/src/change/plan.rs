//! Working out what each file will hold, and refusing what would lose something.

use std::{io::ErrorKind, path::Path};

use super::{
    Content, Edit, MAX_CHANGED, Step,
    document::{Document, Rewrite},
    hunk::Hunk,
    patch::{Action, Section},
};
use crate::{
    Refusal, Seen,
    page::{shown, size},
    paths::resolve_entry,
    refusal::refuse,
    resolve,
};

pub(super) struct Plan<'a> {
    root: &'a Path,
    seen: &'a Seen,
    pub(super) steps: Vec<Step>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(root: &'a Path, seen: &'a Seen) -> Self {
        Self { root, seen, steps: Vec::new() }
    }

    pub(super) fn edit(&mut self, path: &Path, edits: &[Edit]) -> Result<(), Refusal> {
        let mut places = 0;
        let step = self.alter(path, |document| {
            for (index, edit) in edits.iter().enumerate() {
                places += edit.apply(document).map_err(|why| match edits.len() {
                    1 => why,
                    count => Refusal(format!("edit {} of {count}: {why}", index + 1)),
                })?;
            }
            Ok(())
        })?;
        step.places = places;
        Ok(())
    }

    pub(super) fn write(&mut self, path: &Path, content: &str) -> Result<(), Refusal> {
        let (name, seen) = (shown(self.root, path), self.seen);
        if content.len() as u64 > MAX_CHANGED {
            refuse!("The content is over {}.", size(MAX_CHANGED));
        }
        let step = self.step(path)?;
        // Deleting a file and adding it again is a way of rewriting it.
        match step.after.as_ref().or(step.before.as_ref()).cloned() {
            Some(Content::File(bytes)) => {
                if !step.known {
                    return Err(unseen(&name, path, &bytes, seen));
                }
                step.after = Some(Content::File(bytes));
                self.alter(path, |document| {
                    let content = content.strip_prefix('\u{feff}').unwrap_or(content);
                    let splices = document.rewrite(0..document.text().len(), &Rewrite::new(document.text(), content)?);
                    document.splice(&splices)
                })?;
            }
            Some(Content::Link(_)) => refuse!("{name} is a link. Delete it first, in a patch of its own."),
            None => (step.after, step.known) = (Some(Content::File(content.into())), true),
        }
        Ok(())
    }

    pub(super) fn section(&mut self, Section { path, action }: &Section) -> Result<(), Refusal> {
        match action {
            Action::Add(content) => {
                let (entry, target) = (resolve_entry(self.root, path)?, resolve(self.root, path)?);
                if entry != target && self.steps.iter().any(|step| step.origin() == entry) {
                    refuse!("{path} is a link that this patch removes. Add the file in a second patch.");
                }
                self.write(&target, content)
            }
            Action::Delete => {
                let path = resolve_entry(self.root, path)?;
                self.require_untouched(&path)?;
                self.require_writable(&path)?;
                self.existing(&path)?.after = None;
                Ok(())
            }
            Action::Update { move_to, hunks } => {
                if move_to.is_some() {
                    self.require_untouched(&resolve_entry(self.root, path)?)?;
                }
                if !hunks.is_empty() {
                    self.update(&resolve(self.root, path)?, hunks)?;
                }
                move_to.iter().filter(|target| *target != path).try_for_each(|target| self.relocate(path, target))
            }
        }
    }

    fn update(&mut self, path: &Path, hunks: &[Hunk]) -> Result<(), Refusal> {
        let mut cursor = 0;
        self.alter(path, |document| {
            hunks.iter().enumerate().try_for_each(|(index, hunk)| {
                hunk.apply(document, &mut cursor).map_err(|why| Refusal(format!("hunk {}: {why}", index + 1)))
            })
        })?;
        Ok(())
    }

    fn relocate(&mut self, from: &str, to: &str) -> Result<(), Refusal> {
        let (origin, target) = (resolve_entry(self.root, from)?, resolve_entry(self.root, to)?);
        if origin == target {
            refuse!("{from} and {to} are the same file. To change only letter case, move it by way of another name.");
        }
        let taken = match self.steps.iter().rfind(|step| step.path == target || step.origin() == target) {
            Some(step) => step.path == target && step.after.is_some(),
            None => target.symlink_metadata().is_ok(),
        };
        if taken {
            refuse!("Cannot move {from} to {to}, which exists. Delete that first, or choose another name.");
        }
        let step = self.existing(&origin)?;
        (step.path, step.moved_from) = (target, Some(origin));
        Ok(())
    }

    /// Changes the text of a file that exists.
    fn alter(
        &mut self,
        path: &Path,
        change: impl FnOnce(&mut Document) -> Result<(), Refusal>,
    ) -> Result<&mut Step, Refusal> {
        let name = shown(self.root, path);
        self.require_writable(path)?;
        let step = self.existing(path)?;
        let document = match step.after.take() {
            Some(Content::File(bytes)) => Document::new(bytes),
            _ => None,
        };
        let Some(mut document) = document else { refuse!("{name} is a binary file, and cannot be changed as text.") };
        change(&mut document).map_err(|why| Refusal(format!("Nothing was changed. In {name}, {why}")))?;
        step.after = Some(Content::File(document.into_bytes()));
        Ok(step)
    }

    fn existing(&mut self, path: &Path) -> Result<&mut Step, Refusal> {
        let root = self.root;
        let step = self.step(path)?;
        if step.after.is_none() {
            return Err(Refusal::unreadable(root, path, &ErrorKind::NotFound.into()));
        }
        Ok(step)
    }

    /// The step that leaves something at `path`; at first, one that leaves it as it is.
    fn step(&mut self, path: &Path) -> Result<&mut Step, Refusal> {
        if let Some(index) = self.steps.iter().rposition(|step| step.path == path) {
            return Ok(&mut self.steps[index]);
        }
        let vacated = self.steps.iter().any(|step| step.origin() == path);
        let before = if vacated { None } else { Content::at(self.root, path)? };
        let known = matches!(&before, Some(Content::File(bytes)) if self.seen.first_unseen_line(path, bytes).is_none());
        Ok(self.steps.push_mut(Step {
            path: path.into(),
            moved_from: None,
            after: before.clone(),
            before,
            known,
            places: 0,
        }))
    }

    fn require_untouched(&self, path: &Path) -> Result<(), Refusal> {
        if self.steps.iter().any(|step| step.path == path || step.origin() == path) {
            refuse!(
                "{} is moved or deleted after another section changes it. Use one section.",
                shown(self.root, path)
            );
        }
        Ok(())
    }

    /// Goes by the file's mode, since renaming over it or being root would get past the system's own check.
    fn require_writable(&self, path: &Path) -> Result<(), Refusal> {
        let origin = self.steps.iter().rfind(|step| step.path == path).map_or(path, Step::origin);
        if origin.symlink_metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly()) {
            refuse!("{} is read-only. Ask the user before changing that.", shown(self.root, path));
        }
        Ok(())
    }
}

fn unseen(name: &str, path: &Path, bytes: &[u8], seen: &Seen) -> Refusal {
    Refusal(match seen.first_unseen_line(path, bytes) {
        _ if crate::text::is_binary(bytes) => format!("{name} is a binary file. To replace it, delete it first."),
        Some(line @ 2..) => {
            format!("You have seen only part of {name}. Read on from offset={line}, or change just a part.")
        }
        _ if seen.knows_other_content(path, bytes) => {
            format!("{name} has changed since you read it. Read it again before replacing it, or change just a part.")
        }
        _ => format!(
            "{name} exists and you have not seen all of it. Read it before replacing it, or change just a part."
        ),
    })
}
