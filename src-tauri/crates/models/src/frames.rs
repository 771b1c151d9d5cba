//! Cuts a response's bytes into events: server-sent events, JSON lines, or one plain JSON document.

use crate::failure::{Failure, Kind};

/// Room for a whole reply in one event, which is how Responses ends and Gemini sends a call.
const MAX_EVENT_BYTES: usize = 16 << 20;
const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// Server-sent events, unless the first byte says otherwise.
    Undecided,
    Events,
    Lines,
    Document,
}

pub(crate) struct Frames {
    format: Format,
    line: Vec<u8>,
    data: Vec<u8>,
    after_return: bool,
}

type Sink<'a> = &'a mut dyn FnMut(&str) -> Result<(), Failure>;

impl Frames {
    pub(crate) fn new(is_json_lines: bool) -> Self {
        let format = if is_json_lines { Format::Lines } else { Format::Undecided };
        Self { format, line: Vec::new(), data: Vec::new(), after_return: false }
    }

    pub(crate) fn is_document(&self) -> bool {
        self.format == Format::Document
    }

    pub(crate) fn push(&mut self, mut bytes: &[u8], sink: Sink) -> Result<(), Failure> {
        if self.format == Format::Undecided {
            match bytes.iter().find(|byte| byte.is_ascii_graphic()) {
                Some(b'{' | b'[') => self.format = Format::Document,
                Some(_) => self.format = Format::Events,
                None => {}
            }
        }
        while !self.is_document()
            && let Some(end) = memchr::memchr2(b'\n', b'\r', bytes)
        {
            let is_second_half = self.after_return && self.line.is_empty() && bytes[0] == b'\n';
            self.after_return = bytes[end] == b'\r';
            if !is_second_half {
                self.line.extend_from_slice(&bytes[..end]);
                self.end_line(sink)?;
            }
            bytes = &bytes[end + 1..];
        }
        self.line.extend_from_slice(bytes);
        if self.line.len() + self.data.len() > MAX_EVENT_BYTES {
            return Err(Failure::new(Kind::Unintelligible, format!("one event is over {} MiB", MAX_EVENT_BYTES >> 20)));
        }
        Ok(())
    }

    /// Gives out what the end of the body completes.
    pub(crate) fn finish(&mut self, sink: Sink) -> Result<(), Failure> {
        self.end_line(sink)?;
        self.end_line(sink)
    }

    fn end_line(&mut self, sink: Sink) -> Result<(), Failure> {
        let line = self.line.strip_prefix(BOM).unwrap_or(&self.line);
        let mut emit = |event: &[u8]| match event.trim_ascii() {
            [] => Ok(()),
            event => sink(&String::from_utf8_lossy(event)),
        };
        if matches!(self.format, Format::Lines | Format::Document) {
            emit(line)?;
        } else if line.is_empty() {
            emit(&self.data)?;
            self.data.clear();
        } else if let Some(data) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        }
        self.line.clear();
        Ok(())
    }
}
