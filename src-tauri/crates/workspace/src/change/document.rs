//! A text file being changed. Changes are worked out on its text and made on its bytes, so bytes that no change
//! touches stay as they are, even ones that do not decode.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::diff::{Run, changed_lines};
use crate::{Refusal, refusal::refuse, text};

/// Keeps many replacements within one minified line from each scanning all of it.
const MAX_ENDING_DISTANCE: usize = 4_000;

pub(super) struct Document {
    bytes: Vec<u8>,
    text: String,
    encoding: &'static Encoding,
    bom: usize,
    lossy: bool,
    /// Lines end in `\r` in the bytes, and in `\n` in the text.
    returns: bool,
    first_ending: Option<&'static str>,
}

/// Text to put in place of a range of the document's text.
pub(super) struct Splice {
    pub(super) range: Range<usize>,
    pub(super) text: String,
}

impl Document {
    /// `None` for binary.
    pub(super) fn new(bytes: Vec<u8>) -> Option<Self> {
        let encoding = text::encoding_of(&bytes, true)?;
        let bom = Encoding::for_bom(&bytes).map_or(0, |(_, length)| length);
        let (decoded, lossy) = encoding.decode_with_bom_removal(&bytes);
        let returns = text::ends_lines_with_returns(&decoded);
        let text = text::with_line_feeds(decoded).into_owned();
        Some(Self { first_ending: ending_near(&text, 0..text.len()), text, bytes, encoding, bom, lossy, returns })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The ending of the line at `offset`, or else of the file's first.
    pub(super) fn ending_at(&self, offset: usize) -> Option<&'static str> {
        ending_near(&self.text, offset..self.text.len().min(offset + MAX_ENDING_DISTANCE)).or(self.first_ending)
    }

    /// The least splices that turn `old` into `new`, where `range` has a line for each of `old`'s. A line that
    /// both have keeps its bytes, its trailing space and its ending; added lines end as their neighbours do.
    pub(super) fn rewrite(&self, range: Range<usize>, rewrite: &Rewrite) -> Vec<Splice> {
        let lines = line_ranges(&self.text, range.clone());
        let mut splices = Vec::new();
        for (old, new) in &rewrite.changes {
            let paired = old.len().min(new.len());
            for (line, text) in lines[old.clone()].iter().zip(&rewrite.new[new.clone()]) {
                splices.push(self.narrowed(line.clone(), text));
            }
            let next = lines.get(old.end).map(|line| line.start);
            if old.len() > paired {
                let first = old.start + paired;
                let range = next.map_or_else(|| lines[first - 1].end..range.end, |next| lines[first].start..next);
                splices.push(Splice { range, text: String::new() });
            } else if new.len() > paired {
                let ending = self.ending_at(lines[old.end.saturating_sub(1)].end).unwrap_or(rewrite.ending);
                let added = rewrite.new[new.start + paired..new.end].join(ending);
                splices.push(match next {
                    Some(next) => Splice { range: next..next, text: added + ending },
                    None => Splice { range: range.end..range.end, text: format!("{ending}{added}") },
                });
            }
        }
        splices
    }

    fn narrowed(&self, line: Range<usize>, new: &str) -> Splice {
        fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
            pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
        }
        let old = &self.text[line.clone()];
        let head = shared(old.chars().zip(new.chars()));
        let tail = shared(old[head..].chars().rev().zip(new[head..].chars().rev()));
        Splice { range: line.start + head..line.end - tail, text: new[head..new.len() - tail].into() }
    }

    /// Makes splices that are in order and do not overlap.
    pub(super) fn splice(&mut self, splices: &[Splice]) -> Result<(), Refusal> {
        let offsets = self.byte_offsets(splices.iter().flat_map(|splice| [splice.range.start, splice.range.end]));
        let (mut bytes, mut text) = (Vec::with_capacity(self.bytes.len()), String::with_capacity(self.text.len()));
        let (mut bytes_done, mut text_done) = (0, 0);
        for (splice, ends) in splices.iter().zip(offsets.chunks(2)) {
            bytes.extend(&self.bytes[bytes_done..ends[0]]);
            bytes.extend(self.encode(&splice.text)?);
            text.extend([&self.text[text_done..splice.range.start], &splice.text]);
            (bytes_done, text_done) = (ends[1], splice.range.end);
        }
        bytes.extend(&self.bytes[bytes_done..]);
        text.push_str(&self.text[text_done..]);
        if !self.is_plain() && !self.reads_as(&bytes[self.bom..], &text) {
            refuse!("the new text would merge with bytes beside it that are not valid {}.", self.encoding.name());
        }
        (self.bytes, self.text) = (bytes, text);
        Ok(())
    }

    fn is_plain(&self) -> bool {
        self.encoding == UTF_8 && !self.lossy
    }

    fn reads_as(&self, bytes: &[u8], text: &str) -> bool {
        let decoded = self.encoding.decode_without_bom_handling(bytes).0;
        if self.returns { decoded == text.replace('\n', "\r") } else { decoded == text }
    }

    /// Where ascending offsets in the text fall in the bytes.
    fn byte_offsets(&self, offsets: impl Iterator<Item = usize>) -> Vec<usize> {
        if self.is_plain() {
            return offsets.map(|offset| self.bom + offset).collect();
        }
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        let (mut read, mut decoded) = (self.bom, 0);
        let locate = |offset| {
            while decoded < offset && read < self.bytes.len() {
                let last = read + 1 == self.bytes.len();
                decoded += decoder.decode_to_utf8(&self.bytes[read..=read], &mut [0; 32], last).2;
                read += 1;
            }
            // A broken sequence shows itself only together with the byte after it.
            read - usize::from(decoded > offset)
        };
        offsets.map(locate).collect()
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, Refusal> {
        if self.lossy && text.contains(char::REPLACEMENT_CHARACTER) {
            refuse!("each \u{fffd} in it stands for bytes that do not decode. Leave those out of what you change.");
        }
        let encode = |text: &str| {
            let text = if self.returns { text.replace('\n', "\r") } else { text.into() };
            match self.encoding {
                encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                encoding => encoding.encode(&text).0.into_owned(),
            }
        };
        let bytes = encode(text);
        if !self.reads_as(&bytes, text) {
            let foreign = text.matches(|_| true).find(|letter| !self.reads_as(&encode(letter), letter)).unwrap_or(text);
            let encoding = self.encoding.name();
            refuse!("its encoding, {encoding}, has no {foreign:?}. Use an escape or another character.");
        }
        Ok(bytes)
    }
}

fn ending_near(text: &str, range: Range<usize>) -> Option<&'static str> {
    let feed = range.start + memchr::memchr(b'\n', &text.as_bytes()[range])?;
    Some(if text[..feed].ends_with('\r') { "\r\n" } else { "\n" })
}

/// How one text becomes another, line by line.
pub(super) struct Rewrite<'a> {
    new: Vec<&'a str>,
    changes: Vec<Run>,
    /// For a file that has no line ending to copy.
    ending: &'static str,
}

impl<'a> Rewrite<'a> {
    pub(super) fn new(old: &str, new: &'a str) -> Result<Self, Refusal> {
        let ending = if new.contains("\r\n") { "\r\n" } else { "\n" };
        let new = split_lines(new);
        Ok(Self { changes: changed_lines(&split_lines(old), &new)?, new, ending })
    }
}

/// Lines without their endings. What follows the last ending is a line too, even if it is empty.
pub(super) fn split_lines(text: &str) -> Vec<&str> {
    line_ranges(text, 0..text.len()).into_iter().map(|line| &text[line]).collect()
}

/// Where [`split_lines`] would find the lines of `text[range]`.
pub(super) fn line_ranges(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = range.start;
    for feed in memchr::memchr_iter(b'\n', text[range.clone()].as_bytes()).map(|at| range.start + at) {
        lines.push(start..feed - usize::from(text[start..feed].ends_with('\r')));
        start = feed + 1;
    }
    lines.push(start..range.end);
    lines
}
