//! A command's output in bounded memory: its two ends as clean text, with the middle passed on to a file.

use std::path::PathBuf;

use crate::saved::{MAX_SAVED, Saved};
use crate::text::{render, whole};

/// How much of each end is kept, which is more than any report shows.
const KEPT: usize = 64 << 10;
/// Past this much output for one report only the end is worth cleaning, since the file takes no more.
const FLOOD: usize = MAX_SAVED + 8 * KEPT;
const MASK: &str = "[key hidden]";

#[derive(Default)]
pub(crate) struct Transcript {
    /// Output that has not been cleaned yet.
    raw: Vec<u8>,
    /// How much output has been cleaned since the last report.
    cleaned: usize,
    /// The latest clean text.
    text: String,
    /// How much of `text` has been reported.
    reported: usize,
    /// Set once the coming report has outgrown `text`.
    overflow: Option<Overflow>,
    saved: Option<Saved>,
    /// Masked before the text is cut or saved.
    secrets: Vec<String>,
}

/// What came between the last report and the start of `text`.
#[derive(Default)]
struct Overflow {
    head: String,
    bytes: usize,
    lines: usize,
}

impl Transcript {
    pub(crate) fn new(save_to: Option<PathBuf>, secrets: Vec<String>) -> Self {
        // Output with no file is for Tiller itself to read, as a login shell's PATH is.
        let secrets = if save_to.is_some() { secrets } else { Vec::new() };
        Self { secrets, saved: save_to.map(Saved::new), ..Self::default() }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.raw.extend_from_slice(bytes);
        if self.raw.len() < 8 * KEPT {
            return;
        }
        if self.cleaned > FLOOD {
            self.skip(self.raw.len() - KEPT);
        } else {
            self.clean_lines();
        }
    }

    /// No more output will come.
    pub(crate) fn close(&mut self) {
        self.clean(self.raw.len());
        self.raw = Vec::new();
    }

    pub(crate) fn tail(&mut self, bytes: usize) -> String {
        self.clean_lines();
        let mut shown = end_of(&self.text, bytes.saturating_mul(2)).to_owned();
        render(&String::from_utf8_lossy(&self.raw[..whole(&self.raw)]), &mut shown);
        end_of(&shown, bytes).to_owned()
    }

    pub(crate) fn take_report(&mut self, budget: usize) -> String {
        self.clean(whole(&self.raw));
        self.cleaned = 0;
        let recent = &self.text[std::mem::replace(&mut self.reported, self.text.len())..];
        let overflow = self.overflow.take();
        let (head, bytes, lines) = match &overflow {
            None if recent.len() <= budget => return recent.to_owned(),
            None => (recent, 0, 0),
            Some(overflow) => (overflow.head.as_str(), overflow.bytes, overflow.lines),
        };
        // Failures and summaries come last, so the end gets the larger share.
        let head = start_of(head, budget / 4);
        let head_lines = count_lines(head.as_bytes());
        let directions = match &mut self.saved {
            Some(saved) => {
                saved.append(recent);
                saved.directions(head_lines + 1)
            }
            None => "Send the output to a file to see them.".to_owned(),
        };
        let (bytes, lines) = (bytes + recent.len() - head.len(), lines + count_lines(recent.as_bytes()) - head_lines);
        let gap = if head.ends_with('\n') { "" } else { "\n" };
        let opening = |tail: &str| {
            let (bytes, lines) = (bytes - tail.len(), (lines - count_lines(tail.as_bytes())).max(1));
            format!("{head}{gap}[{bytes} bytes in {lines} lines left out. {directions}]\n")
        };
        let tail = end_of(recent, budget.saturating_sub(opening("").len()));
        let mut report = opening(tail) + tail;
        report.truncate(report.floor_char_boundary(budget));
        report
    }

    /// Leaves the last line raw, since it may yet be redrawn, unless it is too long to hold.
    fn clean_lines(&mut self) {
        let finished = memchr::memrchr(b'\n', &self.raw).map_or(0, |end| end + 1);
        self.clean(finished);
        if self.raw.len() > KEPT {
            // The last of many redrawings may be unfinished, so the one before it stays too.
            let redrawn = memchr::memrchr_iter(b'\r', &self.raw).nth(1).filter(|start| self.raw.len() - start < KEPT);
            match redrawn {
                Some(start) => drop(self.raw.drain(..start)),
                None => self.clean(whole(&self.raw)),
            }
        }
    }

    fn clean(&mut self, bytes: usize) {
        let raw = String::from_utf8_lossy(&self.raw[..bytes]);
        render(&self.secrets.iter().fold(raw, |text, secret| text.replace(secret, MASK).into()), &mut self.text);
        self.raw.drain(..bytes);
        self.cleaned += bytes;
        if self.text.len() > 3 * KEPT {
            let excess = self.text.floor_char_boundary(self.text.len() - KEPT);
            // A report's head is taken from the first text to leave, so that must not be a scrap.
            let is_small = self.overflow.is_none() && self.text.len() - self.reported < 2 * KEPT;
            self.evict(if is_small { excess.min(self.reported) } else { excess });
        }
    }

    /// Moves the start of `text` out of memory.
    fn evict(&mut self, bytes: usize) {
        let leaving = &self.text[self.reported.min(bytes)..bytes];
        if !leaving.is_empty() {
            let head = || leaving[..leaving.floor_char_boundary(KEPT)].to_owned();
            let overflow = self.overflow.get_or_insert_with(|| Overflow { head: head(), bytes: 0, lines: 0 });
            overflow.bytes += leaving.len();
            overflow.lines += count_lines(leaving.as_bytes());
            if let Some(saved) = &mut self.saved {
                saved.append(leaving);
            }
        }
        self.text.drain(..bytes);
        self.reported = self.reported.saturating_sub(bytes);
    }

    /// Counts raw output and drops it.
    fn skip(&mut self, bytes: usize) {
        self.evict(self.text.len());
        let overflow = self.overflow.get_or_insert_default();
        overflow.bytes += bytes;
        overflow.lines += count_lines(&self.raw[..bytes]);
        if let Some(saved) = &mut self.saved {
            saved.seal();
        }
        self.raw.drain(..bytes);
    }
}

pub(crate) fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// At most this many bytes from the start, in whole lines unless that would waste half of them.
fn start_of(text: &str, bytes: usize) -> &str {
    let start = &text[..text.floor_char_boundary(bytes)];
    start.rfind('\n').filter(|&end| end >= bytes / 2).map_or(start, |end| &start[..=end])
}

/// The same from the end.
fn end_of(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let end = &text[text.ceil_char_boundary(text.len() - bytes)..];
    end.find('\n').filter(|&start| start < bytes / 2).map_or(end, |start| &end[start + 1..])
}
