//! Bytes to text: the one place that decides what is binary and which encoding a file has.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::{Refusal, page::shown, refusal::refuse};

/// Larger files are streamed when they are read or searched.
pub(crate) const MAX_LOADED: u64 = 4_000_000;
/// A NUL this near the start makes a file binary, as it does for git.
const BINARY_PROBE: usize = 8_000;
const DETECTOR_SAMPLE: usize = 64_000;

/// The text of a file, by its BOM, else as UTF-8, else in the encoding that chardetng finds. `None` for binary.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    encoding_of(bytes, true).map(|encoding| encoding.decode_with_bom_removal(bytes).0)
}

/// `whole` is false when `bytes` are only the start of a file, and so may end inside a character.
pub(crate) fn encoding_of(bytes: &[u8], whole: bool) -> Option<&'static Encoding> {
    if is_binary(bytes) {
        return None;
    }
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Some(encoding);
    }
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return Some(UTF_8);
    }
    let end = bytes.len().min(Encoding::utf8_valid_up_to(bytes) + DETECTOR_SAMPLE);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], whole && end == bytes.len());
    Some(detector.guess(None, Utf8Detection::Allow))
}

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(BINARY_PROBE)];
    match Encoding::for_bom(start) {
        Some((encoding, _)) => encoding.decode_with_bom_removal(start).0.contains('\0'),
        None => memchr::memchr(0, start).is_some(),
    }
}

/// Whether lines end in a bare carriage return throughout.
pub(crate) fn ends_lines_with_returns(text: &str) -> bool {
    !text.contains('\n') && text.contains('\r')
}

/// Text whose lines can be split at `\n`. Offsets do not move.
pub(crate) fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if ends_lines_with_returns(&text) { text.replace('\r', "\n").into() } else { text }
}

/// [`decode`], for callers that go by lines.
pub(crate) fn decode_lines(bytes: &[u8]) -> Option<Cow<'_, str>> {
    decode(bytes).map(with_line_feeds)
}

/// A stream as UTF-8.
pub(crate) fn decode_stream(stream: impl Read, encoding: &'static Encoding) -> impl Read {
    let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding).filter(|&encoding| encoding != UTF_8)).utf8_passthru(true).strip_bom(true);
    builder.build(stream)
}

/// Opens a regular file and gives its size. Anything else is refused unopened, since a pipe or device could block.
pub(crate) fn open(root: &Path, path: &Path) -> Result<(File, u64), Refusal> {
    let unreadable = |error| Refusal::unreadable(root, path, &error);
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if metadata.is_dir() {
        refuse!("{} is a folder. Use list to see its files.", shown(root, path));
    }
    if !metadata.is_file() {
        refuse!("{} is a pipe, socket or device, not a regular file.", shown(root, path));
    }
    Ok((File::open(path).map_err(unreadable)?, metadata.len()))
}

/// Reads on until `bytes` holds more than `most`, and says whether the file ended first.
pub(crate) fn fill(file: &File, bytes: &mut Vec<u8>, most: u64) -> io::Result<bool> {
    file.take((most + 1).saturating_sub(bytes.len() as u64)).read_to_end(bytes)?;
    Ok(bytes.len() as u64 <= most)
}

/// All of a regular file, or `None` if it has more than `most` bytes.
pub(crate) fn load(root: &Path, path: &Path, most: u64) -> Result<Option<Vec<u8>>, Refusal> {
    let (file, length) = open(root, path)?;
    if length > most {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    let whole = fill(&file, &mut bytes, most).map_err(|error| Refusal::unreadable(root, path, &error))?;
    Ok(whole.then_some(bytes))
}
