//! All printing. Text from outside is made plain here, and a reader that has gone away is no error.

use std::io::{BufWriter, Write};

use anstyle::{AnsiColor, Style};
use process::plain;
use protocol::{Error, Timestamp};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const ATTENTION: Style = AnsiColor::Yellow.on_default();

/// Text that is safe for a terminal: its only escape sequences are Tiller's own styles.
#[derive(Default)]
pub(crate) struct Styled(String);

impl Styled {
    pub(crate) fn add(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        self.0 += &format!("{style}{}{style:#}", plain(text.as_ref()));
        self
    }

    pub(crate) fn line(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        self.add(style, text).0.push('\n');
        self
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn to_stdout(&self) {
        let _ = write!(anstream::stdout(), "{}", self.0);
    }

    pub(crate) fn to_stderr(&self) {
        let _ = write!(anstream::stderr(), "{}", self.0);
    }
}

pub(crate) fn line(text: impl AsRef<str>) {
    let _ = writeln!(std::io::stdout(), "{}", plain(text.as_ref()));
}

/// For the person, not for a script that reads the output.
pub(crate) fn aside(style: Style, text: impl AsRef<str>) {
    Styled::default().line(style, text).to_stderr();
}

pub(crate) fn json(value: &impl Serialize) {
    let mut out = BufWriter::new(std::io::stdout().lock());
    let _ = serde_json::to_writer_pretty(&mut out, value);
    let _ = writeln!(out);
}

/// JSON escapes its own control characters.
pub(crate) fn json_text(json: &str) {
    let _ = std::io::stdout().write_all(json.as_bytes());
}

pub(crate) fn error(error: &Error, as_json: bool) {
    if as_json {
        return json(&serde_json::json!({ "error": error }));
    }
    Styled::default().add(BAD, "error: ").line(PLAIN, &error.message).line(PLAIN, &error.hint).to_stderr();
}

/// Aligned columns, each cell on one line.
pub(crate) fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Styled {
    let one_line = |cell: String| plain(&cell).replace(['\n', '\t'], " ");
    let rows: Vec<[String; N]> =
        [heading.map(String::from)].into_iter().chain(rows).map(|row| row.map(one_line)).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let mut table = Styled::default();
    for (index, row) in rows.iter().enumerate() {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width() + 2)));
        table.line(if index == 0 { FAINT } else { PLAIN }, cells.collect::<String>().trim_end());
    }
    table
}

pub(crate) fn time(at: Timestamp) -> String {
    let instant = jiff::Timestamp::from_millisecond(at as i64).unwrap_or_default();
    instant.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

pub(crate) fn duration(ms: u64) -> String {
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1000.0) }
}

pub(crate) fn cost(dollars: Option<f64>) -> String {
    dollars.map_or("unknown".into(), |dollars| format!("${dollars:.4}"))
}

/// "1 step", "2 steps".
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn spending(steps: u32, usage: protocol::Usage, dollars: Option<f64>) -> String {
    let cached = (usage.cached * 100).checked_div(usage.input).unwrap_or(0);
    let steps = count(steps.into(), "step");
    format!("{steps}, {} tokens in ({cached}% cached), {} out, cost {}", usage.input, usage.output, cost(dollars))
}
