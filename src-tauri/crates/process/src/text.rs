//! Turns what was written for a terminal into text that cannot drive one.

use std::borrow::Cow;

const ESCAPE: char = '\x1b';
const BACKSPACE: char = '\x08';

/// Removes escape sequences, control characters other than `\n` and `\t`, and overrides of the writing direction.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(pieces(text).filter(|piece| !piece.starts_with(is_control)).collect())
}

/// Appends the text as a terminal would leave it: plain, and with only the last state of a line that was redrawn.
pub(crate) fn render(text: &str, shown: &mut String) {
    let mut line = shown.len();
    let mut returned = false;
    for piece in pieces(text) {
        if matches!(piece, "\r" | "\x1b[G" | "\x1b[0G" | "\x1b[1G") {
            returned = true;
        } else if piece.starts_with(BACKSPACE) && shown.len() > line {
            shown.pop();
        } else if !piece.starts_with(is_control) {
            if std::mem::take(&mut returned) && !piece.starts_with('\n') {
                shown.truncate(line);
            }
            if let Some(end) = piece.rfind('\n') {
                line = shown.len() + end + 1;
            }
            shown.push_str(piece);
        }
    }
}

/// How many of these bytes can be rendered now, without splitting a character or an escape sequence.
pub(crate) fn whole(bytes: &[u8]) -> usize {
    let near_end = bytes.len().saturating_sub(256);
    let open_escape = memchr::memrchr(ESCAPE as u8, &bytes[near_end..])
        .map(|start| near_end + start)
        .filter(|&start| sequence_end(&String::from_utf8_lossy(&bytes[start..])).is_none());
    let broken = bytes[near_end..].utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
    open_escape.unwrap_or(bytes.len() - broken)
}

fn is_control(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Splits text into runs of ordinary characters, single control characters and whole escape sequences.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match text.chars().next()? {
            first if is_control(first) => sequence_end(text).unwrap_or(text.len()),
            _ => text.find(is_control).unwrap_or(text.len()),
        };
        let piece;
        (piece, text) = text.split_at(end);
        Some(piece)
    })
}

/// The length of the ECMA-48 sequence that opens the text, or nothing if the text ends inside it.
fn sequence_end(text: &str) -> Option<usize> {
    let mut characters = text.chars();
    let (opener, body) = match characters.next()? {
        ESCAPE => (characters.next()?, characters.as_str()),
        // Each of these stands for ESC and the character 0x40 below it.
        short @ '\u{80}'..='\u{9f}' => (char::from(short as u8 - 0x40), characters.as_str()),
        single => return Some(single.len_utf8()),
    };
    let through_final = |last_parameter: char| {
        let end = body.find(|character| !(' '..=last_parameter).contains(&character))?;
        Some(end + usize::from(body.as_bytes()[end].is_ascii_graphic()))
    };
    let length = match opener {
        '[' => through_final('?')?,
        // A string ends at BEL or ST. Ending it at any control character keeps a stray opener from hiding later lines.
        ']' | 'P' | 'X' | '^' | '_' => body.find(char::is_control)?,
        ' '..='/' => through_final('/')?,
        '0'..='~' => 0,
        _ => return Some(1),
    };
    Some(text.len() - body.len() + length)
}
