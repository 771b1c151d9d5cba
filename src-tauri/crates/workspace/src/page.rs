//! Fitting text for the model into a number of bytes.

use std::{borrow::Cow, path::Path};

use crate::paths::display;

/// Room kept for the notes that say what was left out.
const NOTES: usize = 400;

/// Whole lines while they fit, then notes.
pub(crate) struct Page {
    text: String,
    budget: usize,
}

impl Page {
    pub(crate) fn new(budget: usize) -> Self {
        Self { text: String::new(), budget }
    }

    /// The longest line that an empty page takes.
    pub(crate) fn width(&self) -> usize {
        self.budget.saturating_sub(NOTES + 1)
    }

    /// How many of these lines, from the first, an empty page takes.
    pub(crate) fn fitting<'a>(&self, lines: impl Iterator<Item = &'a String>) -> usize {
        lines.scan(self.width(), |room, line| room.checked_sub(line.len() + 1).map(|left| *room = left)).count()
    }

    /// Adds the line unless it does not fit.
    pub(crate) fn push(&mut self, line: &str) -> bool {
        let fits = self.text.len() + line.len() <= self.width();
        if fits {
            self.text.push_str(line);
            self.text.push('\n');
        }
        fits
    }

    pub(crate) fn finish(mut self, notes: &[String]) -> String {
        if notes.is_empty() {
            self.text.pop();
        } else {
            let room = self.budget.saturating_sub(self.text.len() + "[…]".len());
            self.text += &format!("[{}]", clip(&notes.join(" "), room));
        }
        self.text
    }
}

/// At most `bytes` of the start of `text`, and `…` if there was more.
pub(crate) fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    window(text, 0, bytes)
}

/// At most `bytes` of `text` from a little before `focus`, with `…` at each end that was cut.
pub(crate) fn window(text: &str, focus: usize, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let start = text.ceil_char_boundary(focus.saturating_sub(bytes / 3).min(text.len() - bytes));
    let end = text.floor_char_boundary(start + bytes);
    let mark = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len())).into()
}

/// A path on one line: a name with a line break or an escape code in it is quoted.
pub(crate) fn shown(root: &Path, path: &Path) -> String {
    let name = display(root, path);
    if name.contains(char::is_control) { format!("{name:?}") } else { name }
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..10_000 => counted(bytes, "byte"),
        10_000..10_000_000 => format!("{} KB", bytes / 1_000),
        _ => format!("{} MB", bytes / 1_000_000),
    }
}
