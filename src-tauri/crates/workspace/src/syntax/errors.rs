//! The syntax errors that a change brings in. Older ones, and gaps in a grammar, are not the change's doing.

use std::path::Path;

use protocol::SyntaxError;
use tree_sitter::{Node, Tree};

use super::{Language, parse, text_of, traverse};
use crate::page::clip;

const MAX_COMPARED: usize = 1_000;
const MAX_REPORTED: usize = 3;

struct Fault<'a> {
    error: SyntaxError,
    last_line: u32,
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
    // The parser may give up on a whole class for one missing colon; the changed line within it is the better lead.
    let changed = before.lines().zip(after.lines()).take_while(|(a, b)| a == b).count() as u32 + 1;
    let located = |Fault { error, last_line, .. }| {
        if (error.line..=last_line).contains(&changed) && !before.is_empty() {
            SyntaxError { line: changed, ..error }
        } else {
            error
        }
    };
    Some(new.into_iter().take(MAX_REPORTED).map(located).collect())
}

fn faults<'a>(language: &Language, source: &'a str) -> Option<Vec<Fault<'a>>> {
    let tree = parse(language, source, &|| false)?;
    let mut errors = unparsed(&tree, source);
    if errors.is_empty() && language.name == "Python" {
        errors = misindented(&tree);
    }
    if errors.len() > MAX_COMPARED {
        return None;
    }
    let lines: Vec<_> = if errors.is_empty() { Vec::new() } else { source.lines().collect() };
    let doubt = if matches!(language.name, "C" | "C++") { " (a macro can look like one)" } else { "" };
    let fault = |(node, message): (Node, String)| Fault {
        error: SyntaxError { line: node.start_position().row as u32 + 1, message: message + doubt },
        last_line: if node.is_error() { node.end_position().row as u32 + 1 } else { 0 },
        line_text: lines.get(node.start_position().row).map_or("", |line| line.trim()),
    };
    Some(errors.into_iter().map(fault).collect())
}

fn unparsed<'tree>(tree: &'tree Tree, source: &str) -> Vec<(Node<'tree>, String)> {
    let mut errors = Vec::new();
    traverse(tree, |node, _| {
        if !node.has_error() || errors.len() > MAX_COMPARED {
            return false;
        }
        // The innermost error is nearest to the cause.
        if node.children(&mut node.walk()).any(|child| child.has_error()) {
            return true;
        }
        let (first, last) = (node.start_position().row + 1, node.end_position().row + 1);
        let message = if node.is_missing() {
            format!("missing `{}`", node.kind())
        } else if last > first {
            format!("cannot parse lines {first}-{last}")
        } else {
            format!("cannot parse `{}`", clip(text_of(node, source).trim(), 60))
        };
        errors.push((node, message));
        false
    });
    errors
}

/// Python's grammar accepts any indentation, and that is what edits to Python most often get wrong.
fn misindented(tree: &Tree) -> Vec<(Node<'_>, String)> {
    let mut errors = Vec::new();
    traverse(tree, |node, _| {
        if matches!(node.kind(), "module" | "block") {
            let statements: Vec<_> = node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect();
            if statements.is_empty() && node.kind() == "block" {
                errors.push((node, "expected an indented block".into()));
            }
            let mut neighbours =
                statements.windows(2).filter(|pair| pair[1].start_position().row > pair[0].end_position().row);
            let stray =
                neighbours.find(|pair| pair[1].start_position().column != statements[0].start_position().column);
            errors.extend(stray.map(|pair| (pair[1], "indentation differs from the lines above".into())));
        }
        node.is_named() && node.kind() != "expression_statement"
    });
    errors
}
