//! Two versions of a file, compared line by line on their bytes, so that any of the hunks can be taken back exactly.

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use git2::{DiffOptions, Patch};
use protocol::{Hunk, TitledHunk};

use crate::text::encoding_of;

/// Larger files are listed, and not compared.
pub const COMPARED_BYTES: u64 = 4_000_000;
/// How much of each side one comparison of many files loads.
pub const LOADED_BYTES: u64 = 128_000_000;
const CONTEXT: usize = 3;

/// What is, or was, at a path. A folder counts as nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Version {
    #[default]
    Absent,
    File {
        bytes: Vec<u8>,
        mode: u32,
    },
    Link {
        target: OsString,
        to_folder: bool,
    },
    /// A file that was not loaded. The stamp tells whether it has changed.
    Unread {
        size: u64,
        stamp: u64,
    },
    /// Something of which there is no copy.
    Unkept,
}

impl Version {
    /// A file's content, or where a link leads.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::File { bytes, .. } => bytes,
            Self::Link { target, .. } => target.as_encoded_bytes(),
            _ => &[],
        }
    }

    pub fn size(&self) -> u64 {
        if let Self::Unread { size, .. } = self { *size } else { self.bytes().len() as u64 }
    }

    pub fn is_image(&self) -> bool {
        crate::text::is_binary(self.bytes()) && crate::picture::format_of(self.bytes()).is_some()
    }

    /// Names the pair. It is the same whether or not a large old side was loaded.
    pub fn fingerprint(old: &Self, new: &Self) -> String {
        let of = |version: &Self| match version {
            Self::File { bytes, mode } => format!("{mode} {}", blake3::hash(bytes)),
            other => format!("{other:?}"),
        };
        let old = if old.size() > COMPARED_BYTES { old.size().to_string() } else { of(old) };
        blake3::hash(format!("{old} {}", of(new)).as_bytes()).to_hex()[..32].into()
    }
}

/// A text as lines that keep their endings.
struct Lines<'a> {
    encoding: &'static Encoding,
    lines: Vec<&'a [u8]>,
}

impl<'a> Lines<'a> {
    fn of(bytes: &'a [u8], skipped: usize) -> Option<Self> {
        let (encoding, bytes) = (encoding_of(bytes, true)?, &bytes[skipped..]);
        let unit = |character: u8| match encoding {
            _ if encoding == UTF_16LE => vec![character, 0],
            _ if encoding == UTF_16BE => vec![0, character],
            _ => vec![character],
        };
        let ends = |unit: Vec<u8>| -> Vec<usize> {
            let nonzero = usize::from(unit[0] == 0);
            let starts = memchr::memchr_iter(unit[nonzero], bytes).filter_map(|at| at.checked_sub(nonzero));
            starts
                .filter(|&at| at % unit.len() == 0 && bytes[at..].starts_with(&unit))
                .map(|at| at + unit.len())
                .collect()
        };
        let ends = Some(ends(unit(b'\n'))).filter(|ends| !ends.is_empty()).unwrap_or_else(|| ends(unit(b'\r')));
        let mut start = 0;
        let lines = ends.into_iter().chain([bytes.len()]).map(|end| &bytes[std::mem::replace(&mut start, end)..end]);
        Some(Self { encoding, lines: lines.filter(|line| !line.is_empty()).collect() })
    }

    /// The line's text, and its ending.
    fn text(&self, index: usize) -> (String, String) {
        let mut text = self.encoding.decode_without_bom_handling(self.lines[index]).0.into_owned();
        let bare = text.strip_suffix('\n').unwrap_or(&text);
        let ending = text.split_off(bare.strip_suffix('\r').unwrap_or(bare).len());
        (text, ending)
    }
}

/// Lines that differ, as indexes into the old ones and the new.
struct Run {
    old: Range<usize>,
    new: Range<usize>,
}

pub struct Comparison<'a> {
    /// The byte order mark that both have.
    mark: &'a [u8],
    old: Lines<'a>,
    new: Lines<'a>,
    runs: Vec<Run>,
}

impl<'a> Comparison<'a> {
    /// `None` unless both are text.
    pub fn of(old: &'a [u8], new: &'a [u8]) -> Option<Self> {
        let shared = Encoding::for_bom(old).filter(|mark| Encoding::for_bom(new) == Some(*mark));
        let mark = &old[..shared.map_or(0, |(_, length)| length)];
        let (old, new) = (Lines::of(old, mark.len())?, Lines::of(new, mark.len())?);
        let runs = runs(&old, &new).ok()?;
        Some(Self { mark, old, new, runs })
    }

    pub fn added(&self) -> usize {
        self.runs.iter().map(|run| run.new.len()).sum()
    }

    pub fn removed(&self) -> usize {
        self.runs.iter().map(|run| run.old.len()).sum()
    }

    /// How many lines each hunk has.
    pub fn lengths(&self) -> Vec<u32> {
        let length = |runs: &[Run]| self.old_span(runs).len() + runs.iter().map(|run| run.new.len()).sum::<usize>();
        self.groups().map(|runs| length(runs) as u32).collect()
    }

    pub fn hunks(&self) -> Vec<TitledHunk> {
        let (mut title, mut searched) = (String::new(), 0);
        let hunk = |runs: &[Run]| {
            let first = &runs[0];
            let mut above = (searched..first.new.start).rev().map(|index| self.new.text(index).0);
            if let Some(line) = above.find(|line| line.starts_with(|c: char| c.is_alphabetic() || c == '_')) {
                title = line;
            }
            searched = first.new.start;

            let span = self.old_span(runs);
            let (mut lines, mut at, mut endings_differ) = (Vec::new(), span.start, false);
            let mut show = |sign: char, side: &Lines, range: Range<usize>| {
                lines.extend(range.map(|index| format!("{sign}{}", side.text(index).0)));
            };
            for Run { old, new } in runs {
                show(' ', &self.old, at..old.start);
                show('-', &self.old, old.clone());
                show('+', &self.new, new.clone());
                at = old.end;
                let mut pairs = old.clone().zip(new.clone());
                endings_differ |= pairs.any(|(old, new)| self.old.text(old).1 != self.new.text(new).1);
            }
            show(' ', &self.old, at..span.end);
            let new_start = first.new.start - (first.old.start - span.start);
            let hunk = Hunk { old_start: span.start as u32 + 1, new_start: new_start as u32 + 1, lines };
            TitledHunk { title: title.clone(), endings_differ, hunk }
        };
        self.groups().map(hunk).collect()
    }

    /// The new bytes with these hunks as they were. `None` if there is no such hunk.
    pub fn without(&self, hunks: &[u32]) -> Option<Vec<u8>> {
        let groups: Vec<_> = self.groups().collect();
        let (mut bytes, mut at) = (self.mark.to_vec(), 0);
        for &index in std::collections::BTreeSet::from_iter(hunks) {
            for run in *groups.get(index as usize)? {
                bytes.extend(self.new.lines[at..run.new.start].concat());
                bytes.extend(self.old.lines[run.old.clone()].concat());
                at = run.new.end;
            }
        }
        bytes.extend(self.new.lines[at..].concat());
        Some(bytes)
    }

    /// The runs of each hunk: those whose context would touch.
    fn groups(&self) -> impl Iterator<Item = &[Run]> {
        self.runs.chunk_by(|run, next| next.old.start - run.old.end <= 2 * CONTEXT)
    }

    fn old_span(&self, runs: &[Run]) -> Range<usize> {
        runs[0].old.start.saturating_sub(CONTEXT)..(runs[runs.len() - 1].old.end + CONTEXT).min(self.old.lines.len())
    }
}

/// libgit2 knows only `\n`, so it gets a stand-in for each line, with the indent by which it places a hunk's edges.
fn runs<'a>(old: &Lines<'a>, new: &Lines<'a>) -> Result<Vec<Run>, git2::Error> {
    let mut numbers = HashMap::new();
    let mut stand_ins = |side: &Lines<'a>| {
        let mut text = Vec::new();
        for &line in &side.lines {
            if line == b"\n" {
                text.push(b'\n');
                continue;
            }
            let next = numbers.len();
            text.extend(line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')));
            text.extend(format!("{}\n", numbers.entry(line).or_insert(next)).bytes());
        }
        text
    };
    let (old, new) = (stand_ins(old), stand_ins(new));
    let mut options = DiffOptions::new();
    options.context_lines(0).interhunk_lines(0).force_text(true).indent_heuristic(true);
    let patch = Patch::from_buffers(&old, None, &new, None, Some(&mut options))?;
    // An empty run is numbered by the line before it.
    let range = |start: u32, count: u32| {
        let first = (start - u32::from(count > 0)) as usize;
        first..first + count as usize
    };
    let run = |index| {
        let (hunk, _) = patch.hunk(index)?;
        Ok(Run { old: range(hunk.old_start(), hunk.old_lines()), new: range(hunk.new_start(), hunk.new_lines()) })
    };
    (0..patch.num_hunks()).map(run).collect()
}
