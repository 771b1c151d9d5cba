//! Line differences, by libgit2.

use std::ops::Range;

use git2::{DiffOptions, Patch};
use protocol::{FileChange, FileDiff, Hunk};

use crate::{Refusal, page::clip, text::decode_lines};

const CONTEXT: usize = 3;
const MAX_LINES: usize = 2_000;
const MAX_LINE_BYTES: usize = 1_000;
/// With more than this between the first and the last difference, all of it counts as changed.
const MAX_COMPARED_BYTES: usize = 8_000_000;

fn compare<'a>(old: &'a str, new: &'a str, context: usize) -> Result<Patch<'a>, git2::Error> {
    let mut options = DiffOptions::new();
    options.context_lines(context as u32).interhunk_lines(0).force_text(true);
    Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))
}

/// Lines that differ, as indexes into the old ones and the new.
pub(super) type Run = (Range<usize>, Range<usize>);

pub(super) fn changed_lines(old: &[&str], new: &[&str]) -> Result<Vec<Run>, Refusal> {
    if old.len() == 1 && new.len() == 1 {
        return Ok(vec![(0..1, 0..1)]);
    }
    let (old, new) = (old.join("\n") + "\n", new.join("\n") + "\n");
    // An empty run is numbered by the line before it.
    let run = |start: u32, count: u32| {
        let first = (start - u32::from(count > 0)) as usize;
        first..first + count as usize
    };
    let runs = compare(&old, &new, 0).and_then(|patch| {
        let hunks = (0..patch.num_hunks()).map(|index| Ok(patch.hunk(index)?.0));
        hunks.map(|hunk| hunk.map(|h| (run(h.old_start(), h.old_lines()), run(h.new_start(), h.new_lines())))).collect()
    });
    runs.map_err(|error| Refusal(format!("the texts could not be compared: {}.", error.message())))
}

pub(super) fn blank(path: String, change: FileChange) -> FileDiff {
    FileDiff { path, change, moved_from: None, added: 0, removed: 0, hunks: vec![], cut: false, syntax_errors: None }
}

/// How two contents of a file differ, if both are text.
pub fn difference(path: String, change: FileChange, old: &[u8], new: &[u8]) -> Option<FileDiff> {
    let mut diff = blank(path, change);
    describe(&mut diff, &decode_lines(old)?, &decode_lines(new)?);
    Some(diff)
}

/// Fills in the counts and hunks.
pub(super) fn describe(diff: &mut FileDiff, old: &str, new: &str) {
    let (skipped, old, new) = without_shared_ends(old, new);
    if old.len().max(new.len()) > MAX_COMPARED_BYTES || add_hunks(diff, skipped, old, new).is_err() {
        (diff.removed, diff.added, diff.cut) = (old.lines().count() as u32, new.lines().count() as u32, true);
    }
}

/// Leaves out the lines that are too far from any difference to be context, and says how many came before.
fn without_shared_ends<'a>(old: &'a str, new: &'a str) -> (u32, &'a str, &'a str) {
    let head = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr_iter(b'\n', &old.as_bytes()[..head]).nth(CONTEXT).map_or(0, |feed| feed + 1);
    let (old_rest, new_rest) = (&old.as_bytes()[head..], &new.as_bytes()[head..]);
    let tail = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let shared_end = &old_rest[old_rest.len() - tail..];
    let spare = memchr::memchr_iter(b'\n', shared_end).nth(CONTEXT).map_or(0, |feed| tail - feed - 1);
    let skipped = memchr::memchr_iter(b'\n', &old.as_bytes()[..start]).count() as u32;
    (skipped, &old[start..old.len() - spare], &new[start..new.len() - spare])
}

fn add_hunks(diff: &mut FileDiff, skipped: u32, old: &str, new: &str) -> Result<(), git2::Error> {
    let patch = compare(old, new, CONTEXT)?;
    let (_, added, removed) = patch.line_stats()?;
    (diff.added, diff.removed) = (added as u32, removed as u32);
    let mut room = MAX_LINES;
    for index in 0..patch.num_hunks() {
        let (hunk, length) = patch.hunk(index)?;
        diff.cut |= length > room;
        if room == 0 {
            break;
        }
        let mut lines = Vec::new();
        for number in 0..length.min(room) {
            let line = patch.line_in_hunk(index, number)?;
            if let origin @ (' ' | '-' | '+') = line.origin() {
                let content = String::from_utf8_lossy(line.content());
                let content = content.lines().next().unwrap_or_default();
                diff.cut |= content.len() > MAX_LINE_BYTES;
                lines.push(format!("{origin}{}", clip(content, MAX_LINE_BYTES)));
            }
        }
        room -= length.min(room);
        diff.hunks.push(Hunk { old_start: hunk.old_start() + skipped, new_start: hunk.new_start() + skipped, lines });
    }
    Ok(())
}
