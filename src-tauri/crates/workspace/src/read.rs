//! The `read` tool: a page of numbered lines, or an image.

use std::{
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs::UTF_8;
use protocol::{LineSpan, Sighting};

use crate::{
    Picture, Refusal,
    page::{Page, clip, counted, shown, size},
    picture::{self, MAX_IMAGE_FILE},
    refusal::refuse,
    seen::sighting,
    text::{self, MAX_LOADED},
};

const DEFAULT_LINES: u64 = 2_000;
/// What is shown of a line that no page could hold.
const CLIPPED_LINE: usize = 2_000;
/// How far into a file a line is looked for.
const MAX_SCANNED: u64 = 2_000_000_000;

#[derive(Debug)]
pub enum Reading {
    /// `first` and `last` are the lines shown; both are 0 for an empty file.
    Text {
        text: String,
        first: u64,
        last: u64,
        sighting: Option<Sighting>,
    },
    Image(Picture),
}

/// `offset` is the first line, counted from 1.
pub fn read(
    root: &Path,
    path: &Path,
    offset: Option<u64>,
    limit: Option<u64>,
    budget: usize,
) -> Result<Reading, Refusal> {
    let name = shown(root, path);
    let unreadable = |error| Refusal::unreadable(root, path, &error);
    let (file, length) = text::open(root, path)?;
    let mut bytes = Vec::with_capacity(length.min(MAX_LOADED) as usize + 1);
    let whole = text::fill(&file, &mut bytes, MAX_LOADED).map_err(unreadable)?;
    let Some(encoding) = text::encoding_of(&bytes, whole) else {
        if picture::format_of(&bytes).is_some() {
            text::fill(&file, &mut bytes, MAX_IMAGE_FILE).map_err(unreadable)?;
        }
        let Some(picture) = picture::picture(bytes)? else {
            refuse!("{name} is a binary file ({}). Inspect it with a shell command.", size(length));
        };
        return Ok(Reading::Image(picture));
    };

    let first = offset.unwrap_or(1).max(1);
    let limit = limit.filter(|&limit| limit > 0).unwrap_or(DEFAULT_LINES);
    let mut page = Page::new(budget);
    let (excerpt, total) = if whole {
        let text = text::with_line_feeds(encoding.decode_with_bom_removal(&bytes).0);
        (excerpt(text.as_bytes(), first, limit, &mut page), Some(text.lines().count() as u64))
    } else {
        let stream = text::decode_stream(bytes.as_slice().chain(&file).take(MAX_SCANNED), encoding);
        (excerpt(BufReader::with_capacity(1 << 16, stream), first, limit, &mut page), None)
    };
    let Excerpt { last, more, clipped } = excerpt.map_err(unreadable)?;
    if last == 0 {
        let sighting = Some(sighting(path, &bytes, None));
        return Ok(Reading::Text { text: "[The file is empty.]".into(), first: 0, last, sighting });
    }
    let out_of_reach = !more && length > MAX_SCANNED;
    if last < first && !out_of_reach {
        refuse!("{name} has only {}; offset {first} is past its end.", counted(last, "line"));
    }

    let mut notes = Vec::new();
    if more {
        let all = total.map_or_else(|| format!("a {} file", size(length)), |total| total.to_string());
        notes.push(format!("Lines {first}-{last} of {all}. Continue with offset={}.", last + 1));
    }
    if out_of_reach {
        notes.push(format!("Only the first {} can be read. Use a shell command for the rest.", size(MAX_SCANNED)));
    }
    if clipped {
        notes.push("Lines ending in … are too long to show; search shows the text round a match.".into());
    }
    if encoding != UTF_8 {
        notes.push(format!("Encoding: {}.", encoding.name()));
    }
    // A file with a clipped line can never be seen whole, so its other lines need not be counted.
    let sighting = total
        .filter(|_| !clipped)
        .map(|total| sighting(path, &bytes, (first > 1 || last < total).then_some(LineSpan { first, last, total })));
    Ok(Reading::Text { text: page.finish(&notes), first, last, sighting })
}

struct Excerpt {
    /// The last line shown, or the file's last if that is before the first one wanted.
    last: u64,
    more: bool,
    clipped: bool,
}

fn excerpt(mut lines: impl BufRead, first: u64, limit: u64, page: &mut Page) -> io::Result<Excerpt> {
    let mut excerpt = Excerpt { last: 0, more: false, clipped: false };
    while excerpt.last + 1 < first && lines.skip_until(b'\n')? > 0 {
        excerpt.last += 1;
    }
    let mut bytes = Vec::new();
    for number in first..first.saturating_add(limit) {
        bytes.clear();
        if (&mut lines).take(page.width() as u64).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(excerpt);
        }
        if !bytes.ends_with(b"\n") {
            lines.skip_until(b'\n')?;
        }
        let content = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(&bytes);
        let line = format!("{number}\t{}", String::from_utf8_lossy(content));
        let too_long = line.len() > page.width();
        if !page.push(&if too_long { clip(&line, CLIPPED_LINE.min(page.width() / 2)) } else { line.into() }) {
            return Ok(Excerpt { more: true, ..excerpt });
        }
        excerpt.last = number;
        excerpt.clipped |= too_long;
    }
    Ok(Excerpt { more: !lines.fill_buf()?.is_empty(), ..excerpt })
}
