//! The `*** Begin Patch` format.

use std::path::{Path, PathBuf};

use super::hunk::Hunk;
use crate::{Refusal, page::clip, paths::resolve_entry, refusal::refuse, resolve};

const MAX_FILES: usize = 1_000;
const FORMAT: &str = "A patch is `*** Begin Patch`, then sections headed `*** Add File: PATH`, `*** Delete File: PATH` \
    or `*** Update File: PATH`, then `*** End Patch`.";

#[derive(Debug, Clone)]
pub struct Patch {
    pub(super) sections: Vec<Section>,
}

#[derive(Debug, Clone)]
pub(super) struct Section {
    pub(super) path: String,
    pub(super) action: Action,
}

#[derive(Debug, Clone)]
pub(super) enum Action {
    Add(String),
    Delete,
    Update { move_to: Option<String>, hunks: Vec<Hunk> },
}

impl Patch {
    pub fn parse(input: &str) -> Result<Self, Refusal> {
        let lines: Vec<_> = input.trim_start_matches('\u{feff}').trim_start().lines().collect();
        // A code fence or a here-document may be wrapped round it.
        let Some(begin) = lines.iter().position(|line| line.trim() == "*** Begin Patch") else {
            refuse!("`*** Begin Patch` is missing. {FORMAT}");
        };
        let Some(end) = lines.iter().rposition(|line| line.trim() == "*** End Patch").filter(|&end| end > begin) else {
            refuse!("`*** End Patch` is missing, so the patch may have been cut short. Nothing was changed.");
        };
        if lines[..begin].iter().chain(&lines[end + 1..]).any(|line| line.starts_with("*** ")) {
            refuse!("A section lies outside the patch. {FORMAT}");
        }
        let mut sections = Vec::new();
        // Empty lines count as content only when more content follows.
        let mut blanks = 0;
        for (index, line) in lines.iter().enumerate().take(end).skip(begin + 1) {
            if line.is_empty() {
                blanks += 1;
            } else if let Err(problem) = take_line(&mut sections, line, std::mem::take(&mut blanks)) {
                refuse!("Line {} of the patch, {:?}: {problem}", index + 1, clip(line, 80));
            }
        }
        if sections.is_empty() || sections.len() > MAX_FILES {
            refuse!("A patch must change 1 to {MAX_FILES} files. {FORMAT}");
        }
        for Section { path, action } in &sections {
            if let Action::Update { move_to: None, hunks } = action
                && hunks.iter().all(|hunk| hunk.old == hunk.new)
            {
                refuse!("The section for {path} changes nothing. Start removed lines with - and added lines with +.");
            }
        }
        Ok(Self { sections })
    }

    /// Every resolved path that the patch would touch.
    pub fn paths(&self, root: &Path) -> Result<Vec<PathBuf>, Refusal> {
        let mut paths = Vec::new();
        for Section { path, action } in &self.sections {
            match action {
                Action::Add(_) => paths.push(resolve(root, path)?),
                Action::Delete => paths.push(resolve_entry(root, path)?),
                Action::Update { move_to, hunks } => {
                    if !hunks.is_empty() {
                        paths.push(resolve(root, path)?);
                    }
                    if let Some(target) = move_to {
                        paths.extend([resolve_entry(root, path)?, resolve_entry(root, target)?]);
                    }
                }
            }
        }
        let mut listed = std::collections::HashSet::new();
        paths.retain(|path| listed.insert(path.clone()));
        Ok(paths)
    }
}

fn take_line(sections: &mut Vec<Section>, line: &str, blanks: usize) -> Result<(), &'static str> {
    let path_after = |label| match line.strip_prefix(label).map(str::trim) {
        Some("") => Err("the path is missing."),
        path => Ok(path.map(String::from)),
    };
    let headings = [
        ("*** Add File:", Action::Add(String::new())),
        ("*** Delete File:", Action::Delete),
        ("*** Update File:", Action::Update { move_to: None, hunks: Vec::new() }),
    ];
    for (label, action) in headings {
        if let Some(path) = path_after(label)? {
            sections.push(Section { path, action });
            return Ok(());
        }
    }
    match sections.last_mut().map(|section| &mut section.action) {
        None => return Err(FORMAT),
        Some(Action::Delete) => return Err("a deleted file takes no lines."),
        Some(Action::Add(_)) if line.trim_end() == "*** End of File" => {}
        Some(Action::Add(content)) => {
            let text = line.strip_prefix('+').ok_or("each line of an added file starts with +.")?;
            content.extend([&"\n".repeat(blanks), text, "\n"]);
        }
        Some(Action::Update { move_to, hunks }) => match path_after("*** Move to:")? {
            Some(_) if move_to.is_some() => return Err("a file can move only once."),
            Some(target) => *move_to = Some(target),
            None => take_hunk_line(hunks, line, blanks)?,
        },
    }
    Ok(())
}

fn take_hunk_line(hunks: &mut Vec<Hunk>, line: &str, blanks: usize) -> Result<(), &'static str> {
    let heading = line.strip_prefix("@@");
    let is_over = |hunk: &Hunk| hunk.at_end || heading.is_some() && !hunk.is_empty();
    if hunks.last().is_none_or(is_over) {
        hunks.push(Hunk::default());
    }
    let last = hunks.len() - 1;
    let hunk = &mut hunks[last];
    if let Some(heading) = heading.map(str::trim) {
        // The line numbers of a unified diff are too often wrong to go by.
        let numbered = heading.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if !numbered {
            hunk.anchors
                .extend(Some(heading.trim_end_matches("@@").trim_end().into()).filter(|a: &String| !a.is_empty()));
        }
        return Ok(());
    }
    if line.trim_end() == "*** End of File" {
        hunk.at_end = true;
        return Ok(());
    }
    if line.starts_with("\\ No newline") {
        return Ok(());
    }
    let (mark, text) = line.split_at_checked(1).filter(|(mark, _)| " -+".contains(mark)).ok_or(
        "each line of a hunk starts with a space (kept), - (removed) or + (added), and @@ starts the next hunk.",
    )?;
    let blanks = if hunk.is_empty() { 0 } else { blanks };
    for (side, absent) in [(&mut hunk.old, "+"), (&mut hunk.new, "-")] {
        side.extend(std::iter::repeat_n(String::new(), blanks));
        side.extend((mark != absent).then(|| text.into()));
    }
    Ok(())
}
