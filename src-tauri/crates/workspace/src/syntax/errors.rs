//! The syntax errors that a change brings in. Older ones, and gaps in a grammar, are not the change's doing.

use std::path::Path;

use protocol::SyntaxError;

use super::{Language, parse, text_of, traverse};
use crate::page::clip;

const MAX_COMPARED: usize = 1_000;
const MAX_REPORTED: usize = 3;

struct Fault<'a> {
    error: SyntaxError,
    line_text: &'a str,
}

/// `None` when the language is not checked or the file is past the limits.
pub(crate) fn new_errors(path: &Path, before: &str, after: &str) -> Option<Vec<SyntaxError>> {
    let language = Language::of(path)?;
    let mut new = faults(language, after)?;
    if !new.is_empty() {
        let mut old = faults(language, before)?;
        let shift = before.lines().count().abs_diff(after.lines().count()) as u32;
        let mut cancel = |same: &dyn Fn(&Fault, &Fault) -> bool| {
            new.retain(|fault| old.iter().position(|other| same(fault, other)).map(|at| old.remove(at)).is_none());
        };
        cancel(&|a, b| a.line_text == b.line_text);
        // An old error on a line that the change rewrote.
        cancel(&|a, b| a.error.line.abs_diff(b.error.line) <= shift);
    }
    Some(new.into_iter().take(MAX_REPORTED).map(|fault| fault.error).collect())
}

fn faults<'a>(language: &Language, source: &'a str) -> Option<Vec<Fault<'a>>> {
    let tree = parse(language, source, &|| false)?;
    let mut errors = Vec::new();
    traverse(&tree, |node, _| {
        if !node.has_error() || errors.len() > MAX_COMPARED {
            return false;
        }
        // The innermost error is nearest to the cause.
        if node.children(&mut node.walk()).any(|child| child.has_error()) {
            return true;
        }
        let (first, last) = (node.start_position().row + 1, node.end_position().row + 1);
        let start = clip(text_of(node, source).lines().next().unwrap_or_default().trim(), 60);
        let message = match () {
            () if node.is_missing() => format!("missing `{}`", node.kind()),
            () if last > first => format!("cannot parse from `{start}` to line {last}"),
            () => format!("cannot parse `{start}`"),
        };
        errors.push(SyntaxError { line: first as u32, message });
        false
    });
    if errors.len() > MAX_COMPARED {
        return None;
    }
    let lines: Vec<_> = if errors.is_empty() { Vec::new() } else { source.lines().collect() };
    let fault = |error: SyntaxError| Fault {
        line_text: lines.get(error.line as usize - 1).map_or("", |line| line.trim()),
        error,
    };
    Some(errors.into_iter().map(fault).collect())
}
