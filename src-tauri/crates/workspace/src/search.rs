//! The `search` tool: the lines that match a regular expression, grouped by file.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Mutex,
};

use grep_matcher::Matcher;
use grep_regex::{ErrorKind, RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};

use crate::{
    Found, Refusal, Scope,
    page::{Page, clip, counted, shown, window},
    refusal::refuse,
    text::{self, MAX_LOADED},
    walk::{Omission, locked},
};

const MAX_LINES_SHOWN: usize = 200;
/// When not all lines can be shown, each file shown still gets this many.
const MIN_LINES_PER_FILE: usize = 3;
const LINE_WIDTH: usize = 240;
const MAX_LINE_BYTES: usize = 64_000_000;
const MAX_PATTERN_BYTES: usize = 10_000;
/// Read first, so that a large binary file costs no more than this.
const FIRST_READ: u64 = 64_000;

pub fn search(scope: &Scope, pattern: &str) -> Result<Found, Refusal> {
    let matcher = matcher(pattern)?;
    if !scope.path.is_dir() {
        text::open(scope.root, scope.path)?;
    }
    let tally = Mutex::new(Tally::default());
    let omissions = scope.walk(None, || {
        let searcher = SearcherBuilder::new().bom_sniffing(false).heap_limit(Some(MAX_LINE_BYTES)).build();
        let mut scanner = Scanner { matcher: matcher.clone(), searcher, bytes: Vec::new(), stopped: scope.stopped };
        let tally = &tally;
        move |path: &Path, kind| {
            if kind.is_file() {
                scope.admit(path)?;
                let hits = scanner.scan(path).map_err(|_| Omission::Unreadable)?;
                if hits.count > 0 {
                    locked(tally).add(path, hits);
                }
            }
            Ok(())
        }
    })?;
    Ok(locked(&tally).report(scope, omissions.notes(scope.root)))
}

fn matcher(pattern: &str) -> Result<RegexMatcher, Refusal> {
    if pattern.is_empty() || pattern.len() > MAX_PATTERN_BYTES {
        refuse!("The pattern must have 1 to {MAX_PATTERN_BYTES} bytes. To find files by name, use list.");
    }
    let mut builder = RegexMatcherBuilder::new();
    builder.multi_line(true).crlf(true).line_terminator(Some(b'\n')).size_limit(20_000_000);
    builder.build(pattern).map_err(|error| match error.kind() {
        ErrorKind::NotAllowed(_) => Refusal("A pattern matches within one line. Leave out the line break.".into()),
        _ => {
            let error = error.to_string();
            let cause = clip(error.lines().last().unwrap_or_default().trim_start_matches("error: "), 300);
            Refusal(format!("Invalid regular expression: {cause}. Put \\ before a literal ( ) [ {{ * + or ?."))
        }
    })
}

#[derive(Default)]
struct Hits {
    count: u64,
    lines: Vec<String>,
}

struct Scanner<'a> {
    matcher: RegexMatcher,
    searcher: Searcher,
    bytes: Vec<u8>,
    stopped: &'a (dyn Fn() -> bool + Sync),
}

impl Scanner<'_> {
    fn scan(&mut self, path: &Path) -> io::Result<Hits> {
        let Self { matcher, searcher, bytes, stopped } = self;
        let mut hits = Hits::default();
        let file = File::open(path)?;
        bytes.clear();
        bytes.reserve(FIRST_READ as usize + 1);
        let whole =
            text::fill(&file, bytes, FIRST_READ)? || !text::is_binary(bytes) && text::fill(&file, bytes, MAX_LOADED)?;
        let Some(encoding) = text::encoding_of(bytes, whole) else { return Ok(hits) };
        let sink = sinks::Lossy(|number, line: &str| {
            hits.count += 1;
            if hits.lines.len() < MAX_LINES_SHOWN {
                let line = line.trim_end_matches(['\r', '\n']);
                let focus = || matcher.find(line.as_bytes()).ok().flatten().map_or(0, |found| found.start());
                let focus = if line.len() > LINE_WIDTH { focus() } else { 0 };
                hits.lines.push(format!("{number}:{}", window(line, focus, LINE_WIDTH)));
            }
            Ok(true)
        });
        if whole {
            let text = text::with_line_feeds(encoding.decode_with_bom_removal(bytes).0);
            searcher.search_slice(&*matcher, text.as_bytes(), sink)?;
        } else {
            let stream = text::decode_stream(bytes.as_slice().chain(UntilStopped(file, *stopped)), encoding);
            searcher.search_reader(&*matcher, stream, sink)?;
        }
        Ok(hits)
    }
}

struct UntilStopped<'a>(File, &'a (dyn Fn() -> bool + Sync));

impl Read for UntilStopped<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1() { Ok(0) } else { self.0.read(buffer) }
    }
}

/// Counts every match and keeps those that could be shown, which do not depend on the order that files come in.
#[derive(Default)]
struct Tally {
    lines: u64,
    files: u64,
    first_files: BTreeMap<PathBuf, Hits>,
}

impl Tally {
    fn add(&mut self, path: &Path, mut hits: Hits) {
        self.lines += hits.count;
        self.files += 1;
        hits.lines.truncate(self.lines_per_file());
        self.first_files.insert(path.into(), hits);
        if self.first_files.len() > MAX_LINES_SHOWN {
            self.first_files.pop_last();
        }
    }

    /// Only ever falls as files are added.
    fn lines_per_file(&self) -> usize {
        let sharing = if self.lines > MAX_LINES_SHOWN as u64 { self.files as usize } else { 1 };
        (MAX_LINES_SHOWN / sharing).max(MIN_LINES_PER_FILE)
    }

    fn report(&self, scope: &Scope, mut notes: Vec<String>) -> Found {
        let mut page = Page::new(scope.budget);
        let (mut lines, mut files) = (0, 0);
        'page: for (path, hits) in &self.first_files {
            let kept = &hits.lines[..hits.lines.len().min(self.lines_per_file())];
            let mut heading = shown(scope.root, path);
            if (kept.len() as u64) < hits.count {
                heading += &format!(" ({} lines match)", hits.count);
            }
            for (index, line) in kept.iter().enumerate() {
                let line = if index == 0 { &format!("{heading}\n{line}") } else { line };
                if lines == MAX_LINES_SHOWN as u64 || !page.push(line) {
                    break 'page;
                }
                lines += 1;
                files += u64::from(index == 0);
            }
        }
        let cut = lines < self.lines;
        if cut {
            let all = format!("{} in {files} of {}", counted(self.lines, "matching line"), counted(self.files, "file"));
            notes.insert(0, format!("Showing {lines} of {all}. Narrow the pattern, path or glob for more."));
        } else if lines == 0 {
            page.push("No matches. Binary files are skipped, and so are ignored ones unless path names them.");
        }
        Found { text: page.finish(&notes), count: self.lines, cut }
    }
}
