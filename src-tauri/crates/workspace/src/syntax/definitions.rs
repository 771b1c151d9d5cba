//! The names that a source file defines.

use tree_sitter::Node;

use super::{Language, languages::Role, parse, text_of, traverse};
use crate::page::clip;

const SIGNATURE_WIDTH: usize = 160;
const MAX_MACRO_NESTING: usize = 3;

pub(crate) struct Definition {
    /// The type, module or function that it belongs to.
    pub(crate) owner: Option<String>,
    pub(crate) signature: String,
    pub(crate) first_line: usize,
    pub(crate) last_line: usize,
    pub(crate) depth: usize,
    /// Not a field, a variant or something local to a named function.
    pub(crate) in_outline: bool,
    /// False for a Rust `impl` block, which bears the name of a type defined elsewhere.
    pub(crate) introduces_name: bool,
}

/// In source order; only those called `wanted`, if given. `None` if the source could not be parsed within the limits.
pub(crate) fn definitions(
    language: &Language,
    source: &str,
    wanted: Option<&str>,
    stopped: &dyn Fn() -> bool,
) -> Option<Vec<Definition>> {
    let mut collector = Collector { language, wanted, stopped, found: Vec::new() };
    collector.collect(source, 0, Enclosing::default(), 0)?;
    Some(collector.found)
}

struct Collector<'a> {
    language: &'a Language,
    wanted: Option<&'a str>,
    stopped: &'a dyn Fn() -> bool,
    found: Vec<Definition>,
}

#[derive(Clone, Copy, Default)]
struct Enclosing<'a> {
    name: Option<&'a str>,
    depth: usize,
    in_function: bool,
    in_named_function: bool,
}

impl Collector<'_> {
    fn collect(&mut self, source: &str, lines_before: usize, outermost: Enclosing, macros: usize) -> Option<()> {
        let tree = parse(self.language, source, self.stopped)?;
        let role_of = self.language.roles();
        let mentions: Option<Vec<_>> = self.wanted.map(|name| source.match_indices(name).map(|(at, _)| at).collect());
        let mut open: Vec<(usize, Enclosing)> = Vec::new();
        traverse(&tree, |node, ancestors| {
            let mentioned = mentions.as_ref().is_none_or(|mentions| {
                let next = mentions.partition_point(|&at| at < node.start_byte());
                mentions.get(next).is_some_and(|&at| at < node.end_byte())
            });
            if !mentioned || !node.is_named() {
                return false;
            }
            while open.pop_if(|(level, _)| *level >= ancestors.len()).is_some() {}
            let outer = open.last().map_or(outermost, |&(_, enclosing)| enclosing);
            if node.kind() == "token_tree" {
                // Rust items wrapped in a macro, such as `cfg_if!`, are only tokens until they are parsed by themselves.
                let items = text_of(node, source).strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
                let invoked = ancestors.last().is_some_and(|parent| parent.kind() == "macro_invocation");
                if let Some(items) = items.filter(|_| invoked && !outer.in_function && macros < MAX_MACRO_NESTING) {
                    self.collect(items, lines_before + node.start_position().row, outer, macros + 1);
                }
                return false;
            }
            let Some(role) = role_of(node.kind()).and_then(|role| refined(role, node, source)) else { return true };
            let local_value = matches!(role, Role::Value | Role::Member) && outer.in_function;
            let mut inner = Enclosing { in_function: outer.in_function || role != Role::Declaration, ..outer };
            if let Some((owner, name)) = name_of(node, source).filter(|_| !local_value) {
                if self.wanted.is_none_or(|wanted| wanted == name) {
                    let end = node.end_position();
                    self.found.push(Definition {
                        owner: owner.or(outer.name).map(String::from),
                        signature: signature(node, ancestors, name, source),
                        first_line: lines_before + node.start_position().row + 1,
                        last_line: lines_before + end.row + usize::from(end.column > 0),
                        depth: outer.depth,
                        in_outline: role != Role::Member && !outer.in_named_function,
                        introduces_name: node.kind() != "impl_item",
                    });
                }
                inner.name = Some(name);
                inner.depth += 1;
                inner.in_named_function |= role == Role::Function;
            }
            open.push((ancestors.len(), inner));
            self.wanted.is_some() || !inner.in_named_function
        });
        Some(())
    }
}

/// The role of a node whose kind alone does not settle it.
fn refined(role: Role, node: Node, source: &str) -> Option<Role> {
    let kind_of = |field| node.child_by_field_name(field).map(|child| child.kind());
    let holds_function = || {
        let value = kind_of("value").or(kind_of("right"));
        matches!(value, Some("arrow_function" | "function_expression" | "generator_function"))
            || declarators(node).any(|declarator| declarator.kind() == "function_declarator")
    };
    match node.kind() {
        // Without a body, `struct point` is a use of the type.
        kind if kind.ends_with("_specifier") => kind_of("body").map(|_| role),
        _ if matches!(role, Role::Value | Role::Member) && holds_function() => Some(Role::Function),
        "assignment_expression" | "pair" => None,
        "assignment" => matches!(kind_of("left"), Some("identifier" | "constant")).then_some(role),
        "variable_declarator" => {
            let imports =
                node.child_by_field_name("value").is_some_and(|value| text_of(value, source).starts_with("require("));
            (kind_of("name") == Some("identifier") && !imports).then_some(role)
        }
        _ => Some(role),
    }
}

/// The layers of a C declarator, from the outside in; the last is the name.
fn declarators(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.child_by_field_name("declarator"), |outer| match outer.kind() {
        "parenthesized_declarator" | "reference_declarator" => outer.named_child(0),
        _ => outer.child_by_field_name("declarator"),
    })
}

/// The name, and its owner where the definition spells one out, as in `Cart::total`.
fn name_of<'a>(node: Node, source: &'a str) -> Option<(Option<&'a str>, &'a str)> {
    let field = |name| node.child_by_field_name(name);
    let named = match node.kind() {
        "impl_item" => field("type").map(|outer| outer.child_by_field_name("type").unwrap_or(outer)),
        "const_element" => node.named_child(0),
        "function_expression" | "generator_function" => None,
        _ => {
            field("name").or_else(|| declarators(node).last()).or(field("left")).or(field("property")).or(field("key"))
        }
    };
    let receiver = field("receiver").and_then(|list| list.named_child(0)?.child_by_field_name("type"));
    let bare = |text: &'a str| text.split(['<', '[']).next().unwrap_or(text).trim_start_matches(['$', '*', '&']);
    let spelled = text_of(named?, source);
    let parts = spelled.rsplit([':', '.', '\\']).filter(|part| !part.is_empty() && *part != "prototype");
    let mut parts = parts.map(|part| if part.starts_with("operator") { part } else { bare(part) });
    let name = parts.next()?;
    Some((parts.next().or(receiver.map(|receiver| bare(text_of(receiver, source)))), name))
}

/// What comes before the body, on one line.
fn signature(node: Node, ancestors: &[Node], name: &str, source: &str) -> String {
    // `export const` belongs to the first name that it declares.
    let wrappers = ancestors.iter().rev().take_while(|outer| {
        let kind = outer.kind();
        let declares = matches!(kind, "lexical_declaration" | "variable_declaration" | "field_declaration")
            || matches!(kind, "type_declaration" | "const_declaration" | "var_declaration" | "export_statement");
        declares
            && outer.start_position().row == node.start_position().row
            && node.start_byte() - outer.start_byte() < 80
    });
    let start = wrappers.last().unwrap_or(&node).start_byte();
    let holder = node.child_by_field_name("value").or(node.child_by_field_name("right")).unwrap_or(node);
    let body = node.child_by_field_name("body").or(holder.child_by_field_name("body"));
    let text = source.get(start..body.map_or(node.end_byte(), |body| body.start_byte())).unwrap_or_default();
    let text = &text[..text.floor_char_boundary(SIGNATURE_WIDTH * 8)];
    let remark = |line: &&str| ["//", "# ", "@", "[", "#["].iter().any(|start| line.starts_with(start));
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let is_header = body.is_some() || lines.first().is_some_and(|line| line.ends_with(['(', ',']) || remark(line));
    let mut kept: Vec<_> = lines.iter().copied().filter(|line| !remark(line)).collect();
    if kept.is_empty() {
        kept = lines;
    }
    kept.truncate(if is_header { usize::MAX } else { 1 });
    let words: Vec<_> = kept.iter().flat_map(|line| line.split_whitespace()).collect();
    let joined = words.join(" ").replace("( ", "(").replace(", )", ")").replace(" )", ")");
    let header = joined.trim_end_matches([' ', '{', '(', '[', '=', ':', ';', ',', '\\']);
    let header = clip(header, SIGNATURE_WIDTH);
    // `typedef struct { … } name` has its name at the end.
    if header.contains(name) { header.into_owned() } else { format!("{header} … {}", clip(name, SIGNATURE_WIDTH)) }
}
