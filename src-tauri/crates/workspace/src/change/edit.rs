//! Finding the text that an edit names: exactly, then whatever the line endings, then whatever the trailing space.

use std::ops::Range;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::{
    document::{Document, Rewrite, line_ranges, split_lines},
    nearest::{line_numbers, nearest},
};
use crate::{Refusal, refusal::refuse};

/// Past this many, matches of an edit that needs just one are no longer counted.
const MAX_COUNTED: usize = 1_000;
const MAX_REPLACED: usize = 100_000;

#[derive(Debug, Clone, Deserialize)]
pub struct Edit {
    pub old: String,
    pub new: String,
    #[serde(default)]
    pub all: bool,
}

impl Edit {
    /// Gives the number of places changed.
    pub(super) fn apply(&self, document: &mut Document) -> Result<usize, Refusal> {
        let text = document.text();
        if self.old.is_empty() && !text.is_empty() {
            refuse!("`old` is empty. To insert, put a neighbouring line in both `old` and `new`.");
        }
        let places = if self.old == text { std::iter::once(0..text.len()).collect() } else { self.places(text) };
        if places.is_empty() {
            let done = self.new.trim().len() > 20 && text.contains(&self.new);
            let hint = if done { " The `new` text is already there." } else { "" };
            refuse!("`old` was not found.{hint} {}", nearest(text, &self.old));
        }
        if places.len() > 1 && !self.all {
            let count =
                if places.len() > MAX_COUNTED { format!("over {MAX_COUNTED}") } else { places.len().to_string() };
            let lines = line_numbers(text, places.iter().map(|place| place.start));
            refuse!("`old` matches {count} times ({lines}). Add surrounding text to pick one, or set `all`.");
        }
        if places.len() > MAX_REPLACED || places.len() * self.new.len() > super::MAX_CHANGED as usize {
            refuse!("`old` matches too often for one edit. Use a shell command.");
        }
        let rewrite = Rewrite::new(&self.old, &self.new)?;
        let splices: Vec<_> = places.iter().flat_map(|place| document.rewrite(place.clone(), &rewrite)).collect();
        document.splice(&splices)?;
        Ok(places.len())
    }

    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let old = split_lines(&self.old);
        // With `all`, an exact match must not hide those that differ only in their line endings.
        let by_lines = old.len() > 1 && self.all && text.contains('\r');
        let mut places = if by_lines { Vec::new() } else { self.occurrences(text, &self.old, |_| true) };
        for place in &mut places {
            place.start -= usize::from(self.old.starts_with('\n') && text[..place.start].ends_with('\r'));
        }
        if places.is_empty() {
            places = self.forgiving(text, &old.join("\n"), |line| line, false);
        }
        let mut trimmed: Vec<_> = old.iter().map(|line| trim_end(line)).collect();
        if places.is_empty() {
            // Space at the very end of `old` may lead up to more text on that line.
            trimmed[old.len() - 1] = old[old.len() - 1];
            places = self.forgiving(text, &trimmed.join("\n"), trim_end, false);
        }
        if places.is_empty() {
            places = self.forgiving(text, trim_end(&trimmed.join("\n")), trim_end, true);
        }
        places
    }

    /// Searches a copy of `text` whose lines went through `trim` and end in `\n`.
    fn forgiving(&self, text: &str, old: &str, trim: fn(&str) -> &str, to_line_end: bool) -> Vec<Range<usize>> {
        let mut copy = String::with_capacity(text.len() + 1);
        let mut starts = Vec::new();
        for line in line_ranges(text, 0..text.len()) {
            starts.push((copy.len(), line.start));
            copy.extend([trim(&text[line]), "\n"]);
        }
        copy.pop();
        let original = |offset: usize| {
            let (in_copy, in_text) = starts[starts.partition_point(|&(start, _)| start <= offset) - 1];
            in_text + offset - in_copy
        };
        let ends_well = |end: usize| !to_line_end || end == copy.len() || copy[end..].starts_with('\n');
        self.occurrences(&copy, old, ends_well).into_iter().map(|at| original(at.start)..original(at.end)).collect()
    }

    /// Matches that overlap count as several when one is needed; `all` takes the first of them.
    fn occurrences(&self, text: &str, old: &str, ends_well: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let finder = Finder::new(old);
        let most = if self.all { MAX_REPLACED } else { MAX_COUNTED };
        let (mut places, mut from) = (Vec::new(), 0);
        while !old.is_empty()
            && places.len() <= most
            && let Some(at) = finder.find(&text.as_bytes()[from..])
        {
            let place = from + at..from + at + old.len();
            from = if self.all && ends_well(place.end) { place.end } else { place.start + 1 };
            places.extend(ends_well(place.end).then_some(place));
        }
        places
    }
}

pub(super) fn trim_end(line: &str) -> &str {
    line.trim_end_matches([' ', '\t'])
}
