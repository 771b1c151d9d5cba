//! Placing the hunks of a patch in a file: by whole lines, in order, and never by a guess between two places.

use std::ops::Range;

use super::{
    document::{Document, Rewrite, Splice, line_ranges},
    edit::trim_end,
    nearest::{line_numbers, nearest},
};
use crate::{Refusal, page::clip, refusal::refuse};

#[derive(Debug, Clone, Default)]
pub(super) struct Hunk {
    /// The `@@` lines that it comes after, outermost first.
    pub(super) anchors: Vec<String>,
    pub(super) old: Vec<String>,
    pub(super) new: Vec<String>,
    pub(super) at_end: bool,
}

impl Hunk {
    pub(super) fn is_empty(&self) -> bool {
        self.old.is_empty() && self.new.is_empty()
    }

    /// `cursor` is the line after the previous hunk, and is moved past this one.
    pub(super) fn apply(&self, document: &mut Document, cursor: &mut usize) -> Result<(), Refusal> {
        if self.is_empty() {
            return Ok(());
        }
        let text = document.text();
        let mut lines = line_ranges(text, 0..text.len());
        let unended = lines.pop_if(|last| last.start == last.end).is_none();
        let first = self.place(text, &lines, (*cursor).min(lines.len()))?;
        let after = first + self.old.len();
        *cursor = first + self.new.len();

        let start_of = |line: usize| lines.get(line).map_or(text.len(), |line| line.start);
        let range = start_of(first)..start_of(after);
        let splices = if !unended || after < lines.len() {
            let ended = |lines: &[String]| lines.iter().flat_map(|line| [line, "\n"]).collect::<String>();
            document.rewrite(range, &Rewrite::new(&ended(&self.old), &ended(&self.new))?)
        } else if self.old.is_empty() {
            // A last line without an ending stays without one, here and below.
            let ending = document.ending_at(range.end).unwrap_or("\n");
            vec![Splice { range, text: self.new.iter().flat_map(|line| [ending, line]).collect() }]
        } else if self.new.is_empty() {
            let start = first.checked_sub(1).map_or(0, |previous| lines[previous].end);
            vec![Splice { range: start..range.end, text: String::new() }]
        } else {
            document.rewrite(range, &Rewrite::new(&self.old.join("\n"), &self.new.join("\n"))?)
        };
        document.splice(&splices)
    }

    fn place(&self, text: &str, ranges: &[Range<usize>], cursor: usize) -> Result<usize, Refusal> {
        let lines: Vec<_> = ranges.iter().map(|line| &text[line.clone()]).collect();
        let ambiguous = |places: &[usize]| {
            let numbers = line_numbers(text, places.iter().map(|&line| ranges[line].start));
            let advice = "Add context lines, or an @@ line naming the enclosing function or class.";
            Refusal(format!("it fits {} places ({numbers}). {advice}", places.len()))
        };
        let mut anchors = Vec::new();
        for anchor in &self.anchors {
            let from = anchors.first().map_or(cursor, |outer| outer + 1);
            let among = |from: usize, fits: &dyn Fn(&str) -> bool| {
                Some((from..lines.len()).filter(|&line| fits(lines[line])).collect::<Vec<_>>())
                    .filter(|all| !all.is_empty())
            };
            let starting = |from| {
                among(from, &|line| line.trim() == anchor).or_else(|| among(from, &|line| line.contains(anchor)))
            };
            // A second hunk in one function names it again.
            let Some(found) = starting(from).or_else(|| starting(0).filter(|_| anchors.is_empty())) else {
                refuse!("its @@ line {:?} was not found. {}", clip(anchor, 60), nearest(text, anchor));
            };
            // Within an outer anchor, the first is the one that belongs to it.
            anchors = if anchors.len() == 1 { found[..1].into() } else { found };
        }
        if self.old.is_empty() {
            return match anchors[..] {
                [anchor] if !self.at_end => Ok(anchor + 1),
                [_, _, ..] if !self.at_end => Err(ambiguous(&anchors)),
                _ => Ok(lines.len()),
            };
        }

        let last_start = lines.len().checked_sub(self.old.len());
        let matches = |from: usize, trim: fn(&str) -> &str| -> Vec<usize> {
            let starts = last_start.into_iter().flat_map(|last| if self.at_end { last } else { from }..=last);
            starts.filter(|&start| self.old.iter().zip(&lines[start..]).all(|(a, b)| trim(a) == trim(b))).collect()
        };
        let places = match anchors[..] {
            // The nearest place after the anchor is meant, even if a later one has the same trailing space.
            [anchor] => [anchor.max(cursor), anchor]
                .iter()
                .find_map(|&from| matches(from, trim_end).first().copied())
                .into_iter()
                .collect(),
            _ => {
                let starts = anchors.first().map_or([cursor, 0], |&anchor| [anchor; 2]);
                let trims: [fn(&str) -> &str; 2] = [|line| line, trim_end];
                let mut attempts = starts.into_iter().flat_map(|from| trims.map(|trim| (from, trim)));
                attempts
                    .find_map(|(from, trim)| Some(matches(from, trim)).filter(|all| !all.is_empty()))
                    .unwrap_or_default()
            }
        };
        match places[..] {
            [place] => Ok(place),
            [] => {
                let within = if self.at_end {
                    " at the end of the file"
                } else if anchors.is_empty() {
                    ""
                } else {
                    " after its @@ line"
                };
                refuse!("its lines were not found{within}. {}", nearest(text, &self.old.join("\n")))
            }
            _ => Err(ambiguous(&places)),
        }
    }
}
