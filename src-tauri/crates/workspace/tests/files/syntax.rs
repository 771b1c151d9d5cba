use tiller_workspace::{Scope, symbols};

use crate::{Folder, assert_refused};

/// Each defines `total` once, as part of `Cart`, beside uses of it. The last item is the outline.
const SOURCES: [(&str, &str, &str); 12] = [
    (
        "a.rs",
        "impl<T> Cart<T> {\n  pub fn total(&self) { total(1); }\n}\n",
        "1-3 impl<T> Cart<T>\n  2 pub fn total(&self)",
    ),
    ("b.rs", "wrap! {\n  mod Cart {\n    fn total() { f(1); }\n  }\n}\n", "2-4 mod Cart\n  3 fn total()"),
    ("a.py", "class Cart:\n  def total(self):\n    total = f(1)\n", "1-3 class Cart\n  2-3 def total(self)"),
    ("a.js", "Cart.prototype.total = function () { total(1) }\n", "1 Cart.prototype.total = function ()"),
    ("a.ts", "class Cart {\n  total(): void { let total = f(1) }\n}\n", "1-3 class Cart\n  2 total(): void"),
    (
        "a.tsx",
        "namespace Cart {\n  export const total = () => <a>{f(1)}</a>\n}\n",
        "1-3 namespace Cart\n  2 export const total = () =>",
    ),
    ("a.go", "package a\nfunc (c *Cart) total() { total(1) }\n", "2 func (c *Cart) total()"),
    ("A.java", "class Cart {\n  @Override\n  void total() { total(1); }\n}\n", "1-4 class Cart\n  2-3 void total()"),
    ("a.cpp", "int *Cart::total() { return total(1); }\n", "1 int *Cart::total()"),
    ("a.cs", "class Cart {\n  void total() { var total = f(1); }\n}\n", "1-3 class Cart\n  2 void total()"),
    ("a.rb", "class Cart\n  def self.total\n    total(1)\n  end\nend\n", "1-5 class Cart\n  2-4 def self.total"),
    ("a.php", "<?php class Cart {\n  function total() { total(1); }\n}\n", "1-3 class Cart\n  2 function total()"),
];

#[test]
fn every_language_has_outlines_definitions_and_a_syntax_check() {
    for (name, source, outline) in SOURCES {
        let mut folder = Folder::with(&[(name, source), ("other.c", "// total\nvoid total(void) {}\n")]);
        assert_eq!(symbols(&folder.scope(&folder.path(name), None), None).unwrap().text, outline);
        let look_up = |wanted| symbols(&folder.scope(&folder.root, None), Some(wanted)).unwrap();
        assert!(look_up("total").text.ends_with("other.c:2 void total(void)") && look_up("total").count == 2, "{name}");
        assert!(look_up("Cart.total").text.starts_with(name) && look_up("Cart::total").count == 1, "{name}");
        assert_eq!(folder.edit(name, "(1)", "(2)").unwrap().files[0].syntax_errors, Some(Vec::new()), "{name}");
        assert!(folder.edit(name, "(2)", "((2)").unwrap().text.contains("syntax error"), "{name}");
    }
}

#[test]
fn a_mention_is_not_a_definition() {
    let folder = Folder::with(&[("a.py", "# def total\nfrom b import total\ntext = '''\ndef total(): pass\n'''\n")]);
    let found = symbols(&folder.scope(&folder.root, None), Some("total")).unwrap();
    assert_eq!((found.count, &*found.text), (0, "No definition of total found, though it is mentioned. Try search."));
}

#[test]
fn only_new_syntax_errors_are_reported() {
    let mut folder = Folder::with(&[("a.c", "int a = ;\nint b = 1;\nint c = 2;\n"), ("a.txt", "(")]);
    for (old, new) in [("int a", "int z;\nint a"), ("int a", "long a")] {
        assert!(!folder.edit("a.c", old, new).unwrap().text.contains("syntax error"));
    }
    assert!(folder.edit("a.c", "c = 2", "c = ").unwrap().text.contains("New syntax error at a.c:4"));
    assert!(folder.write("b.py", "def f(:\n").unwrap().text.contains("New syntax error at b.py:1"));
    assert_eq!(folder.edit("a.txt", "(", "((").unwrap().files[0].syntax_errors, None);
}

#[test]
fn python_errors_are_placed_at_the_line_that_causes_them() {
    let source = "class A:\n    x = 1; y = 2\n    def f(self):\n        a = 1\n  # note\n        b = 2\n    def g(self):\n        pass\n";
    for (old, new, line) in
        [("  b = 2", "b = 2", 6), ("b = 2", "  b = 2", 6), ("        pass\n", "", 7), ("g(self):", "g(self)", 7)]
    {
        let text = Folder::with(&[("a.py", source)]).edit("a.py", old, new).unwrap().text;
        assert!(text.contains(&format!("syntax error at a.py:{line}:")), "{new:?}: {text}");
    }
    assert_eq!(Folder::with(&[("b", "")]).write("a.py", source).unwrap().files[0].syntax_errors, Some(Vec::new()));
}

#[test]
fn a_long_outline_keeps_its_outer_level() {
    let class = |number| format!("class C{number}:\n{}", "  def method(self): pass\n".repeat(20));
    let folder = Folder::with(&[("a.py", (0..10).map(class).collect::<String>()), ("a.txt", String::new())]);
    let found = symbols(&Scope { budget: 1_000, ..folder.scope(&folder.path("a.py"), None) }, None).unwrap();
    assert!(found.cut && found.text.contains("class C9\n[Showing"), "{found:?}");
    assert_refused(symbols(&folder.scope(&folder.path("a.txt"), None), None), "no outline");
}

#[test]
fn nesting_of_any_depth_is_walked() {
    let folder = Folder::with(&[("a.js", format!("{}function deep() {{}}{}", "{".repeat(20_000), "}".repeat(20_000)))]);
    assert_eq!(symbols(&folder.scope(&folder.root, None), Some("deep")).unwrap().count, 1);
}
