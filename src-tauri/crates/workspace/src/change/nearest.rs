//! What to tell the model when its text is not in the file, or is there more than once.

use std::collections::HashMap;

use crate::page::window;

/// Small enough for the smallest result that a model is sent.
const MAX_BYTES: usize = 700;
const LINE_WIDTH: usize = 200;
const MAX_LINES_SCORED: usize = 50_000;
const MIN_LIKENESS: f64 = 0.45;
const MAX_NUMBERS: usize = 8;

/// The lines most like `wanted`, from just before the first that differs.
pub(super) fn nearest(text: &str, wanted: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    let wanted: Vec<_> = wanted.lines().collect();
    let Some(start) = best_start(&lines, &wanted) else {
        return "Nothing like it is there; read the file again.".into();
    };
    let differs = |&(index, line): &(usize, &&str)| {
        lines.get(start + index).is_none_or(|actual| match index {
            0 if wanted.len() > 1 => !actual.trim_end().ends_with(line.trim_end()),
            _ => actual.trim_end() != line.trim_end(),
        })
    };
    let (index, expected) = wanted.iter().enumerate().find(differs).unwrap_or((0, &""));
    let differing = (start + index).min(lines.len() - 1);
    let what = if lines[differing].trim() == expected.trim() { "in its indentation" } else { "from yours" };
    let mut shown = format!("Nearest text, where line {} differs {what}:", differing + 1);
    let end = lines.len().min(start + wanted.len() + 1);
    for (number, line) in lines.iter().enumerate().take(end).skip(differing.saturating_sub(2).max(start)) {
        let line = format!("\n{}\t{}", number + 1, window(line, longest_start(line, expected.trim()).0, LINE_WIDTH));
        if shown.len() + line.len() > MAX_BYTES {
            break;
        }
        shown += &line;
    }
    shown
}

fn best_start(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    // Each line that is there, indentation aside, votes with its length for where the text would start.
    let indexes: HashMap<_, _> = wanted.iter().map(|line| line.trim()).zip(0..wanted.len()).rev().collect();
    let mut votes = vec![0; lines.len()];
    for (number, line) in lines.iter().map(|line| line.trim()).enumerate() {
        if let Some(index) = indexes.get(line) {
            votes[number.saturating_sub(*index)] += line.len();
        }
    }
    let (index, longest) = wanted.iter().map(|line| line.trim()).enumerate().max_by_key(|(_, line)| line.len())?;
    let (start, &most) = votes.iter().enumerate().rev().max_by_key(|&(_, votes)| votes)?;
    if most > 0 && most * 2 >= longest.len() {
        return Some(start);
    }
    let longest = &longest[..longest.floor_char_boundary(LINE_WIDTH)];
    let likeness = |line: &str| {
        let contained = longest_start(line, longest).1 as f64 / longest.len().max(1) as f64;
        if line.len() > LINE_WIDTH * 2 { contained } else { contained.max(strsim::sorensen_dice(line, longest)) }
    };
    let scored = lines.iter().take(MAX_LINES_SCORED).map(|line| likeness(line)).enumerate().rev();
    let (number, best) = scored.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (best >= MIN_LIKENESS).then(|| number.saturating_sub(index))
}

/// The place and length of the longest start of `wanted`, to within half, that `line` contains.
fn longest_start(line: &str, wanted: &str) -> (usize, usize) {
    let lengths = std::iter::successors(Some(wanted.len().min(LINE_WIDTH)), |length| Some(length / 2));
    let mut starts =
        lengths.take_while(|&length| length >= 4).map(|length| &wanted[..wanted.floor_char_boundary(length)]);
    starts.find_map(|start| Some((line.find(start)?, start.len()))).unwrap_or_default()
}

/// The lines that the first few of some ascending offsets are on.
pub(super) fn line_numbers(text: &str, offsets: impl Iterator<Item = usize>) -> String {
    let line_of = |offset| (memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1).to_string();
    let mut numbers: Vec<_> = offsets.take(MAX_NUMBERS + 1).map(line_of).collect();
    if let Some(surplus) = numbers.get_mut(MAX_NUMBERS) {
        *surplus = "…".into();
    }
    numbers.dedup();
    format!("line{} {}", if numbers.len() > 1 { "s" } else { "" }, numbers.join(", "))
}
