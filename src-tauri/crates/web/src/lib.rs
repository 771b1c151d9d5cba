//! Fetching pages and searching the web. Results and errors are worded for the model.

mod fetch;
mod html;
mod http;
mod search;

pub use fetch::{Fetched, fetch};
pub use http::{parse_url, post_json};
pub use search::{Results, check_search, search};

/// The text on one line, cut to this many bytes.
fn one_line(text: &str, bytes: usize) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if line.len() > bytes {
        line.truncate(line.floor_char_boundary(bytes.saturating_sub('…'.len_utf8())));
        line.push('…');
    }
    line
}
