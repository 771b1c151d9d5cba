//! The private, capped file that holds output too long for a report.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::transcript::count_lines;

pub(crate) const MAX_SAVED: usize = 10_000_000;

pub(crate) struct Saved {
    path: PathBuf,
    file: Option<io::Result<File>>,
    bytes: usize,
    lines: usize,
    /// The lines that earlier reports left in the file, once the coming report has begun to add to it.
    lines_before: Option<usize>,
    full: bool,
}

impl Saved {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, file: None, bytes: 0, lines: 0, lines_before: None, full: false }
    }

    pub(crate) fn append(&mut self, text: &str) {
        // A long-lived job's old output makes way for its new.
        if self.lines_before.is_none() && (self.full || self.bytes > MAX_SAVED / 2) {
            *self = Self::new(std::mem::take(&mut self.path));
        }
        self.lines_before.get_or_insert(self.lines);
        if self.full {
            return;
        }
        let fitting = &text[..text.floor_char_boundary(MAX_SAVED - self.bytes)];
        self.full = fitting.len() < text.len();
        self.bytes += fitting.len();
        self.lines += count_lines(fitting.as_bytes());
        let file = self.file.take().unwrap_or_else(|| self.create());
        self.file = Some(file.and_then(|mut file| file.write_all(fitting.as_bytes()).map(|()| file)));
    }

    /// Output has been dropped, so nothing later can follow on from what the file holds.
    pub(crate) fn seal(&mut self) {
        self.append("");
        self.full = true;
    }

    /// Ends a report's part of the file, and says how to read on from its given line, counted from 1.
    pub(crate) fn directions(&mut self, line: usize) -> String {
        let offset = self.lines_before.take().unwrap_or(0) + line;
        let path = self.path.display();
        match &self.file {
            Some(Err(error)) => format!("They could not be saved: {error}."),
            _ if self.full => format!("Only the first 10 MB are saved: read {path} from offset {offset}."),
            _ => format!("To see them, search {path} or read it from offset {offset}."),
        }
    }

    fn create(&self) -> io::Result<File> {
        let (mut folder, mut file) = (DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        if let Some(parent) = self.path.parent() {
            folder.recursive(true).create(parent)?;
        }
        // Whatever is there already may be a link, or readable by others.
        let _ = std::fs::remove_file(&self.path);
        file.write(true).create_new(true).open(&self.path)
    }
}
