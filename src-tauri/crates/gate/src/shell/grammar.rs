//! A line as tree-sitter sees it.

use std::{
    ops::{ControlFlow, Range},
    time::{Duration, Instant},
};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::{Dialect, among};

const MAX_PARSED_BYTES: usize = 64_000;
const MAX_PARSE_TIME: Duration = Duration::from_millis(500);

const SIMPLE_BASH: &str = "program list pipeline subshell command command_name word number string string_content \
    raw_string concatenation command_substitution comment redirected_statement file_redirect file_descriptor \
    heredoc_redirect heredoc_start heredoc_body heredoc_end";
/// The grammar wraps each literal in a node for every level of precedence.
const SIMPLE_POWERSHELL: &str = "program statement_list empty_statement pipeline pipeline_chain pipeline_chain_tail \
    command command_name command_elements command_argument_sep command_parameter generic_token comment \
    array_literal_expression unary_expression expression_with_unary_operator string_literal expandable_string_literal \
    verbatim_string_characters integer_literal decimal_integer_literal real_literal variable redirection \
    merging_redirection_operator file_redirection_operator redirected_file_name";

#[derive(Default)]
pub(super) struct Parsed {
    /// It parses, and has only constructs whose meaning is certain.
    pub simple: bool,
    /// Each from its program's name on, in order.
    pub commands: Vec<Range<usize>>,
}

pub(super) fn parse(text: &str, dialect: Dialect) -> Parsed {
    let Some(tree) = tree(text, dialect) else { return Parsed::default() };
    let (simple_kinds, name_field) =
        if dialect == Dialect::Posix { (SIMPLE_BASH, "name") } else { (SIMPLE_POWERSHELL, "command_name") };
    let sound = !tree.root_node().has_error();
    let mut parsed = Parsed { simple: sound, commands: Vec::new() };
    // A broken tree puts commands anywhere, even in quoted text.
    let mut pending = Vec::from_iter(sound.then(|| tree.root_node()));
    let mut cursor = tree.walk();
    while let Some(node) = pending.pop() {
        parsed.simple &= among(simple_kinds, node.kind());
        if let Some(name) = node.child_by_field_name(name_field).filter(|_| node.kind() == "command") {
            parsed.commands.push(name.start_byte()..node.end_byte());
        }
        pending.extend(node.named_children(&mut cursor));
    }
    parsed.commands.sort_by_key(|span| span.start);
    parsed
}

fn tree(text: &str, dialect: Dialect) -> Option<Tree> {
    let grammar = match dialect {
        _ if text.len() > MAX_PARSED_BYTES => return None,
        Dialect::Posix => tree_sitter_bash::LANGUAGE,
        Dialect::PowerShell => tree_sitter_powershell::LANGUAGE,
        Dialect::Cmd => return None,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    let started = Instant::now();
    let mut progress = |_: &ParseState| match started.elapsed() > MAX_PARSE_TIME {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}
