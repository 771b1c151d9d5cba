//! A session's entries as lines for a person, during a run and afterwards.

use protocol::{
    Approval, Call, CallResult, CallStatus, Compaction, Detail, Entry, Exit, FileChange, FileDiff, PlanItem,
};
use protocol::{NoteKind, PlanStatus, Preview, Rewind, StopReason};

use crate::print::{self, ATTENTION, BAD, BOLD, FAINT, GOOD, PLAIN, Styled};

const SUBJECT_CHARS: usize = 100;
const DIFF_LINES: usize = 40;
const FAILURE_LINES: usize = 12;

/// The tool and what it acts on. The input is the model's, so any field may be missing.
pub(crate) fn heading(tool: &str, input: &serde_json::Value) -> String {
    let fields: &[&str] = match tool {
        "search" => &["pattern", "path", "glob"],
        "list" => &["path", "glob"],
        "symbols" => &["name", "path"],
        "git" => &["query", "rev", "path"],
        "shell" => &["command"],
        "job" => &["id", "action"],
        "web_fetch" => &["url"],
        "web_search" => &["query"],
        "ask" => &["question"],
        _ => &["path"],
    };
    let values = fields
        .iter()
        .filter_map(|field| input.get(field))
        .map(|value| value.as_str().map_or(value.to_string(), String::from));
    let subject = values.collect::<Vec<_>>().join(" ");
    let shown: String = subject.lines().next().unwrap_or_default().chars().take(SUBJECT_CHARS).collect();
    let ellipsis = if shown.len() < subject.trim_end().len() { "…" } else { "" };
    format!("{} {shown}{ellipsis}", if tool == "shell" { "$" } else { tool }).trim_end().into()
}

pub(crate) fn call(out: &mut Styled, call: &Call, result: &CallResult) {
    call_line(out, call, result);
    call_body(out, call, result);
}

pub(crate) fn call_line(out: &mut Styled, call: &Call, result: &CallResult) {
    let (mark, style) = match result.status {
        CallStatus::Ok => ("✓ ", GOOD),
        CallStatus::Error => ("✗ ", BAD),
        CallStatus::Denied | CallStatus::Interrupted => ("! ", ATTENTION),
    };
    out.add(style, mark).add(PLAIN, heading(&call.tool, &call.input));
    out.line(FAINT, outcome(call, result).map_or(String::new(), |outcome| format!("  {outcome}")));
}

/// A run warns of these as they happen, so only a later reader needs them.
pub(crate) fn new_protected_paths(out: &mut Styled, result: &CallResult) {
    if let Some(Detail::Command { new_protected, .. }) = &result.detail {
        for path in new_protected {
            out.line(ATTENTION, format!("    It created {path}, which other programs may run code from."));
        }
    }
}

fn call_body(out: &mut Styled, call: &Call, result: &CallResult) {
    match &result.detail {
        Some(Detail::Changes { files }) => files.iter().for_each(|file| diff(out, file, DIFF_LINES)),
        Some(Detail::Plan { items }) => plan(out, items),
        _ if result.status != CallStatus::Ok || call.tool == "ask" => {
            let lines: Vec<&str> = result.text.lines().collect();
            for line in &lines[lines.len().saturating_sub(FAILURE_LINES)..] {
                out.line(FAINT, format!("    {line}"));
            }
        }
        _ => {}
    }
}

fn outcome(call: &Call, result: &CallResult) -> Option<String> {
    let took = print::duration(result.duration_ms);
    Some(match &result.detail {
        Some(Detail::Lines { last: 0, .. }) => "empty".into(),
        Some(Detail::Lines { first, last }) => format!("lines {first}–{last}"),
        Some(Detail::Ocr) => "read by OCR".into(),
        Some(Detail::Found { count, cut }) => format!("{count}{} found", if *cut { "+" } else { "" }),
        Some(Detail::Command { exit, sandboxed, .. }) => {
            let ending = match exit {
                Exit::Code { code: 0 } => took,
                Exit::Code { code } => format!("exit {code}, {took}"),
                _ => format!("ended after {took}"),
            };
            ending + if *sandboxed { ", sandboxed" } else { "" }
        }
        Some(Detail::Job { id }) if call.tool == "shell" => format!("job {id}"),
        Some(Detail::Page { title, .. }) => title.clone()?,
        None if result.image.is_some() => "image".into(),
        None if result.status == CallStatus::Ok && call.tool == "git" => {
            print::count(result.text.lines().count() as u64, "line")
        }
        Some(Detail::Job { .. } | Detail::Changes { .. } | Detail::Plan { .. }) | None => return None,
    })
}

fn diff(out: &mut Styled, file: &FileDiff, most_lines: usize) {
    let change = match (&file.moved_from, file.change) {
        (Some(from), _) => format!(" (moved from {from})"),
        (None, FileChange::Modified) => String::new(),
        (None, change) => format!(" ({change})"),
    };
    out.add(BOLD, format!("    {}", file.path)).add(FAINT, change);
    out.add(GOOD, format!("  +{}", file.added)).line(BAD, format!(" −{}", file.removed));
    let mut lines = file
        .hunks
        .iter()
        .flat_map(|hunk| [format!("@@ line {}", hunk.new_start)].into_iter().chain(hunk.lines.clone()));
    for line in lines.by_ref().take(most_lines) {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            _ => FAINT,
        };
        out.line(style, format!("    {line}"));
    }
    if file.cut || lines.next().is_some() {
        out.line(FAINT, "    … and more");
    }
    for error in file.syntax_errors.iter().flatten() {
        out.line(ATTENTION, format!("    syntax error at line {}: {}", error.line, error.message));
    }
}

fn plan(out: &mut Styled, items: &[PlanItem]) {
    for item in items {
        let (mark, style) = match item.status {
            PlanStatus::Done => ("[x]", FAINT),
            PlanStatus::Active => ("[>]", BOLD),
            PlanStatus::Pending => ("[ ]", PLAIN),
        };
        out.line(style, format!("    {mark} {}", item.text));
    }
}

/// Shows all of what would happen, since the answer is bound to it.
pub(crate) fn approval(out: &mut Styled, approval: &Approval) {
    let mut indented = |heading: &str, lines: Vec<String>| {
        out.line(ATTENTION, format!("? {heading}"));
        for line in lines {
            // A control character that was merely dropped could hide part of a command.
            let visible = line
                .chars()
                .map(|c| if c.is_control() && c != '\t' { c.escape_default().to_string() } else { c.into() });
            out.line(PLAIN, format!("    {}", visible.collect::<String>()));
        }
    };
    match &approval.preview {
        Preview::Command { command, marked } => {
            let mut lines: Vec<String> = command.split('\n').map(String::from).collect();
            let part = |&(start, end): &(u32, u32)| {
                command.chars().take(end as usize).skip(start as usize).collect::<String>()
            };
            let parts = marked.iter().map(part).filter(|part| part.trim() != command.trim());
            lines.extend(parts.map(|part| format!("└ needs approval: {part}")));
            indented(&approval.reason, lines);
        }
        Preview::Paths { paths } => indented(&approval.reason, paths.clone()),
        Preview::Url { url } => indented(&approval.reason, vec![url.clone()]),
        Preview::Question { question, options } => {
            indented(question, options.iter().zip(1..).map(|(option, number)| format!("{number}. {option}")).collect());
        }
        Preview::Changes { files } => {
            indented(&approval.reason, Vec::new());
            files.iter().for_each(|file| diff(out, file, usize::MAX));
        }
    }
}

/// A quiet line for what happens beside the messages and calls. Most entries have none.
pub(crate) fn remark(out: &mut Styled, entry: &Entry) {
    let text = match entry {
        Entry::Compacted(Compaction { summary, tokens_before, tokens_after, .. }) => {
            let how = if summary.is_some() { "Summarised the earlier conversation" } else { "Hid old tool output" };
            format!("{how}: about {tokens_after} tokens, from {tokens_before}.")
        }
        Entry::Reply(reply) if reply.stop == StopReason::Length => "The reply hit the output limit.".into(),
        Entry::Note(note) if note.kind == NoteKind::Verify => "Reminded the model to check its change.".into(),
        Entry::Reviewed { review, .. } => format!("The reviewer says {}: {}", review.ruling, review.reason),
        Entry::Queued(queued) => format!("Queued: {}", queued.message.text.lines().next().unwrap_or_default()),
        Entry::Rewound(Rewind { undo: true, .. }) => "A rewind was undone.".into(),
        Entry::Rewound(Rewind { head: None, .. }) => "Files were rewound.".into(),
        Entry::Rewound(_) => "The session was rewound to here.".into(),
        _ => return,
    };
    out.line(FAINT, format!("· {text}"));
}
