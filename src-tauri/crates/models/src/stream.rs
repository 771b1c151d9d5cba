//! Follows one response from its first byte to a finished draft. It does no I/O.

use protocol::{Progress, Protocol, ToolSpec};

use crate::actions::ActionReader;
use crate::draft::{Draft, Stage};
use crate::failure::{Failure, Kind, title};
use crate::frames::Frames;
use crate::wire::{self, Reader};

/// Events repeat their envelope for every token, so the longest real reply is some tens of megabytes.
const MAX_STREAM_BYTES: usize = 256 << 20;
const MAX_REPLY_BYTES: usize = 8 << 20;
const MAX_PIECES: usize = 2_048;
const SAMPLE_BYTES: usize = 4_096;

pub(crate) struct Stream<'a> {
    frames: Frames,
    reader: Box<dyn Reader + 'a>,
    actions: Option<ActionReader>,
    tools: &'a [ToolSpec],
    pub(crate) draft: Draft,
    received: usize,
    /// The start of the body, to show if it makes no sense.
    sample: Vec<u8>,
    is_understood: bool,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(protocol: Protocol, tools: &'a [ToolSpec], max_output: u32, as_actions: bool) -> Self {
        Self {
            frames: Frames::new(protocol == Protocol::Ollama),
            reader: wire::reader(protocol, tools, max_output),
            actions: as_actions.then(ActionReader::default),
            tools,
            draft: Draft::default(),
            received: 0,
            sample: Vec::new(),
            is_understood: false,
        }
    }

    pub(crate) fn is_streamed(&self) -> bool {
        !self.frames.is_document()
    }

    pub(crate) fn push(&mut self, bytes: &[u8], progress: &mut dyn FnMut(Progress)) -> Result<(), Failure> {
        self.received += bytes.len();
        self.sample.extend(bytes.iter().take(SAMPLE_BYTES - self.sample.len()));
        self.read(Some(bytes))?;
        let pieces = &self.draft.pieces;
        let size: usize = pieces.iter().map(|piece| piece.text.len()).sum();
        if self.received > MAX_STREAM_BYTES || size > MAX_REPLY_BYTES || pieces.len() > MAX_PIECES {
            return Err(Failure::new(Kind::Unintelligible, "the reply is far longer than any model's"));
        }
        if let Some(actions) = &mut self.actions {
            actions.filter(&mut self.draft.news);
        }
        self.draft.news.drain(..).for_each(progress);
        Ok(())
    }

    /// Call it once no more bytes will come.
    pub(crate) fn finish(mut self, progress: &mut dyn FnMut(Progress)) -> Result<Draft, Failure> {
        match self.read(None) {
            // The last event is only half there.
            Err(failure) if failure.kind == Kind::Unintelligible => {}
            other => other?,
        }
        if self.draft.stage == Stage::Open {
            let sample = self.sample.trim_ascii();
            let starts_a_stream = [&b"data:"[..], b"event:", b":"].iter().any(|start| sample.starts_with(start));
            let is_cut = self.is_understood || sample.is_empty() || (starts_a_stream && !sample.contains(&b'}'));
            return Err(if is_cut { Failure::new(Kind::Cut, "the stream ended early") } else { self.nonsense() });
        }
        self.reader.finish(&mut self.draft)?;
        if let Some(actions) = self.actions {
            actions.finish(&mut self.draft, self.tools);
        }
        self.draft.news.drain(..).for_each(progress);
        Ok(self.draft)
    }

    fn read(&mut self, bytes: Option<&[u8]>) -> Result<(), Failure> {
        let Self { frames, reader, draft, is_understood, .. } = self;
        let mut sink = |event: &str| {
            if draft.stage != Stage::Ended {
                *is_understood |= reader.read(event, draft)?;
            }
            Ok(())
        };
        match bytes {
            Some(bytes) => frames.push(bytes, &mut sink),
            None => frames.finish(&mut sink),
        }
    }

    fn nonsense(&self) -> Failure {
        Failure::new(Kind::Unintelligible, title(&String::from_utf8_lossy(&self.sample)))
    }
}
