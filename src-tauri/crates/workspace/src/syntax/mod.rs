//! Source code as tree-sitter sees it. Trees are walked directly, since compiling a query for the larger grammars
//! takes longer than parsing most files.

mod definitions;
mod errors;
mod languages;

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

pub(crate) use definitions::{Definition, definitions};
pub(crate) use errors::new_errors;
pub(crate) use languages::Language;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

pub(crate) const MAX_PARSED: u64 = 2_000_000;
const MAX_PARSE_TIME: Duration = Duration::from_secs(2);

/// `None` past the limits of size and time, or when stopped.
fn parse(language: &Language, source: &str, stopped: &dyn Fn() -> bool) -> Option<Tree> {
    if source.len() as u64 > MAX_PARSED {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    let deadline = Instant::now() + MAX_PARSE_TIME;
    let mut progress = |_: &ParseState| {
        if Instant::now() > deadline || stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut rest = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut rest, None, Some(ParseOptions::new().progress_callback(&mut progress)))
}

/// Visits nodes in source order, each with its ancestors, and enters those for which `visit` says so.
/// It does not recurse, so no nesting is too deep.
fn traverse<'tree>(tree: &'tree Tree, mut visit: impl FnMut(Node<'tree>, &[Node<'tree>]) -> bool) {
    let mut cursor = tree.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        if visit(node, &ancestors) && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}

fn text_of<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}
