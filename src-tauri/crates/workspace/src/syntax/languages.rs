//! The languages that are parsed, and which nodes of each define a name.

use std::path::Path;

/// Lists are words with spaces between them.
pub(crate) struct Language {
    pub(crate) name: &'static str,
    extensions: &'static str,
    pub(super) grammar: fn() -> tree_sitter::Language,
    /// Kinds of node whose bodies hold statements.
    functions: &'static str,
    /// Types, modules and the like.
    declarations: &'static str,
    /// Constants and variables, which count only outside functions.
    values: &'static str,
    /// Fields and variants, which are found by name but left out of outlines.
    members: &'static str,
    /// Where definitions begin with a keyword: the words that can come just before the name.
    keywords: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Function,
    Declaration,
    Value,
    Member,
}

fn has(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

impl Language {
    pub(crate) fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        LANGUAGES.iter().find(|language| has(language.extensions, &extension))
    }

    /// Looks up the role of a kind of node.
    pub(super) fn roles(&self) -> impl Fn(&str) -> Option<Role> {
        let lists = [
            (self.functions, Role::Function),
            (self.declarations, Role::Declaration),
            (self.values, Role::Value),
            (self.members, Role::Member),
        ];
        let kinds =
            lists.into_iter().flat_map(|(list, role)| list.split_ascii_whitespace().map(move |kind| (kind, role)));
        let kinds: Vec<_> = kinds.collect();
        move |wanted| kinds.iter().find(|(kind, _)| *kind == wanted).map(|&(_, role)| role)
    }

    /// Whether a name with this text on either side of it, on its line, could be getting its definition.
    /// It spares the parsing of files that only use the name.
    pub(crate) fn could_define(&self, before: &str, after: &str) -> bool {
        let (before, after) = (before.trim(), after.trim_start());
        let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '!').next().unwrap_or_default();
        let assigned = after.starts_with('=') && !after.starts_with("==");
        let in_comment =
            before.starts_with("//") || before.starts_with("* ") || before.starts_with("# ") && word != "define";
        if in_comment || has("return new await throw extends implements import", word) {
            return false;
        }
        if !self.keywords.is_empty() {
            let opens_item =
                before.is_empty() || before.ends_with(['{', ',', ')', '$', '&']) || before.ends_with("self.");
            let qualified = before.ends_with("::") && (before.starts_with("class ") || before.starts_with("module "));
            let imported = before.starts_with("use ") || before.starts_with("from ") || before.starts_with("import ");
            return !imported && (has(self.keywords, word) || assigned || opens_item || qualified);
        }
        let reached_through = before.ends_with('.') || before.ends_with("->");
        let in_expression = before.ends_with(['(', '=', '<', '[', '!', '"', '\'', '`', '+', '-', '|']);
        if reached_through {
            assigned || before.starts_with("namespace")
        } else {
            !in_expression && !before.starts_with("import ")
        }
    }
}

const JAVASCRIPT: Language = Language {
    name: "JavaScript",
    extensions: "js jsx mjs cjs",
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    functions: "function_declaration generator_function_declaration method_definition function_signature \
        method_signature abstract_method_signature function_expression arrow_function generator_function",
    declarations: "class_declaration abstract_class_declaration interface_declaration type_alias_declaration \
        enum_declaration internal_module module",
    values: "variable_declarator assignment_expression",
    members: "field_definition public_field_definition property_signature enum_assignment pair",
    keywords: "",
};

const TYPESCRIPT: Language = Language {
    name: "TypeScript",
    extensions: "ts mts cts",
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..JAVASCRIPT
};

const C: Language = Language {
    name: "C",
    extensions: "c",
    grammar: || tree_sitter_c::LANGUAGE.into(),
    functions: "function_definition lambda_expression",
    declarations: "struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration \
        namespace_definition concept_definition preproc_def preproc_function_def",
    values: "declaration",
    members: "field_declaration enumerator",
    keywords: "",
};

static LANGUAGES: [Language; 12] = [
    Language {
        name: "Rust",
        extensions: "rs",
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        functions: "function_item function_signature_item",
        declarations: "struct_item enum_item union_item trait_item impl_item type_item associated_type mod_item \
            macro_definition",
        values: "const_item static_item",
        members: "enum_variant field_declaration",
        keywords: "fn struct enum union trait type mod macro_rules! const static mut pub",
    },
    Language {
        name: "Python",
        extensions: "py pyi pyw",
        grammar: || tree_sitter_python::LANGUAGE.into(),
        functions: "function_definition",
        declarations: "class_definition type_alias_statement",
        values: "assignment",
        members: "",
        keywords: "def class type",
    },
    JAVASCRIPT,
    TYPESCRIPT,
    Language { extensions: "tsx", grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(), ..TYPESCRIPT },
    Language {
        name: "Go",
        extensions: "go",
        grammar: || tree_sitter_go::LANGUAGE.into(),
        functions: "function_declaration method_declaration method_elem func_literal",
        declarations: "type_spec type_alias",
        values: "const_spec var_spec",
        members: "field_declaration",
        keywords: "func type const var",
    },
    Language {
        name: "Java",
        extensions: "java",
        grammar: || tree_sitter_java::LANGUAGE.into(),
        functions: "method_declaration constructor_declaration annotation_type_element_declaration",
        declarations: "class_declaration interface_declaration enum_declaration record_declaration \
            annotation_type_declaration",
        values: "",
        members: "variable_declarator enum_constant",
        keywords: "",
    },
    C,
    // The C++ grammar reads nearly all C headers too.
    Language { name: "C++", extensions: "cc cpp cxx h hh hpp hxx", grammar: || tree_sitter_cpp::LANGUAGE.into(), ..C },
    Language {
        name: "C#",
        extensions: "cs",
        grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
        functions: "method_declaration constructor_declaration local_function_statement property_declaration",
        declarations: "class_declaration interface_declaration struct_declaration enum_declaration \
            record_declaration delegate_declaration namespace_declaration file_scoped_namespace_declaration",
        values: "",
        members: "variable_declarator enum_member_declaration event_declaration",
        keywords: "",
    },
    Language {
        name: "Ruby",
        extensions: "rb rake gemspec",
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
        functions: "method singleton_method do_block block",
        declarations: "class module",
        values: "assignment",
        members: "",
        keywords: "def class module",
    },
    Language {
        name: "PHP",
        extensions: "php",
        grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
        functions: "function_definition method_declaration",
        declarations: "class_declaration interface_declaration trait_declaration enum_declaration namespace_definition",
        values: "const_element",
        members: "property_element enum_case",
        keywords: "function class interface trait enum namespace const case",
    },
];
