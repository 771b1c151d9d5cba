use encoding_rs::{GBK, SHIFT_JIS};
use tiller_workspace::Edit;

use crate::{Folder, assert_refused, once, utf16};

#[track_caller]
fn check(before: impl AsRef<[u8]>, old: &str, new: &str, after: impl AsRef<[u8]>) {
    let mut folder = Folder::with(&[("f", before)]);
    folder.edit("f", old, new).unwrap();
    assert_eq!(folder.bytes("f").escape_ascii().to_string(), after.as_ref().escape_ascii().to_string());
}

#[test]
fn new_lines_end_as_their_neighbours_do() {
    check("a\r\nb\r\nc\r\n", "a\nb", "a\nb1\nb2", "a\r\nb1\r\nb2\r\nc\r\n");
    check("a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nc2\nd", "a\r\nB\nc\r\nc2\r\nd\n");
    check("a\r\nb", "b", "b\nc", "a\r\nb\r\nc");
    check("a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n");
    check("a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r");
    check("a\r\nb\r\n", "\nb", "", "a\r\n");
}

#[test]
fn trailing_space_is_forgiven_and_kept_on_lines_that_do_not_change() {
    check("a = 1  \nb = 2\n", "a = 1\nb = 2", "a = 1\nb = 3", "a = 1  \nb = 3\n");
    check("a\nb\n", "a \nb ", "a\nc", "a\nc\n");
    assert_refused(Folder::with(&[("f", "total(1)\n")]).edit("f", "total ", "sum "), "not found");
}

#[test]
fn an_exact_match_outranks_a_forgiven_one() {
    check("a \nb\na\nb\n", "a\nb", "c", "a \nb\nc\n");
}

#[test]
fn new_text_takes_the_encoding_of_the_file() {
    check("\u{feff}café\n", "café", "thé", "\u{feff}thé\n");
    check(b"# caf\xe9 cr\xe8me\n", "café", "thé", b"# th\xe9 cr\xe8me\n");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        check(utf16("\u{feff}😀 a\r\nb\r\n", order), "a\nb", "é\n😁", utf16("\u{feff}😀 é\r\n😁\r\n", order));
    }
    for (encoding, text, old, new) in [
        (GBK, "// 计算订单的总金额\n", "订单", "购物车"),
        (SHIFT_JIS, "// 注文の合計金額を計算して画面に表示します。\n", "表示", "能力"),
    ] {
        check(encoding.encode(text).0, old, new, encoding.encode(&text.replace(old, new)).0);
    }
}

#[test]
fn a_character_that_the_encoding_lacks_is_refused() {
    let mut folder = Folder::with(&[("f", b"# caf\xe9 cr\xe8me\n")]);
    assert_refused(folder.edit("f", "café", "茶"), "windows-1252, has no \"茶\"");
    assert_eq!(folder.bytes("f"), b"# caf\xe9 cr\xe8me\n");
}

#[test]
fn bytes_that_do_not_decode_survive_and_are_never_rewritten() {
    check(b"\xef\xbb\xbfa\xe4\xb8b = 1\xff\n", "b = 1", "c = 2", b"\xef\xbb\xbfa\xe4\xb8c = 2\xff\n");
    let mut folder = Folder::with(&[("f", b"\xef\xbb\xbfa\xffb\n")]);
    assert_refused(folder.edit("f", "a\u{fffd}b", "x\u{fffd}y"), "do not decode");
}

#[test]
fn text_that_occurs_twice_is_refused_unless_all_is_set() {
    let mut folder = Folder::with(&[("f", "a\r\nb\na\nb\nxxx\n")]);
    assert_refused(folder.edit("f", "a", "c"), "matches 2 times (lines 1, 3)");
    assert_refused(folder.edit("f", "xx", "y"), "matches 2 times (line 5)");
    let applied = folder.edits("f", &[Edit { all: true, ..once("a\nb", "a\n$1") }]).unwrap();
    assert_eq!(folder.text("f"), "a\r\n$1\na\n$1\nxxx\n");
    assert_eq!(applied.text, "Updated f in 2 places (+2 -2).");
}

#[test]
fn edits_build_on_each_other_and_one_miss_cancels_them_all() {
    let mut folder = Folder::with(&[("f", "one\n")]);
    assert_refused(folder.edits("f", &[once("one", "two"), once("absent", "x")]), "edit 2 of 2");
    assert_eq!(folder.text("f"), "one\n");
    folder.edits("f", &[once("one", "two"), once("two", "three")]).unwrap();
    assert_eq!(folder.text("f"), "three\n");
}

#[test]
fn a_miss_shows_the_nearest_text() {
    let minified = format!("{}function total(a){{return a}}{}", "x".repeat(99_999), "y".repeat(99_999));
    let mut folder =
        Folder::with(&[("Makefile", "all:\n\tcc main.c\n"), ("f", "x\ntotal = price * quantity\n"), ("m", &minified)]);
    assert_refused(folder.edit("Makefile", "all:\n    cc main.c", "x"), "indentation:\n1\tall:\n2\t\tcc main.c");
    assert_refused(folder.edit("f", "totl = price * quantiy", "x"), "2\ttotal = price * quantity");
    assert_refused(folder.edit("f", "unrelated words", "x"), "Nothing like it");
    let refusal = folder.edit("m", "function total(a){return b}", "x").unwrap_err().0;
    assert!(refusal.contains("{return a}") && refusal.len() < 1_000, "{refusal}");
}

#[test]
fn what_cannot_be_edited_is_refused_with_the_reason() {
    let mut folder = Folder::with(&[("src/main.rs", "a\n"), ("blob", "a\0b")]);
    assert_refused(folder.edit("blob", "a", "b"), "binary");
    assert_refused(folder.edit("src", "a", "b"), "folder");
    assert_refused(folder.edit("src/mian.rs", "a", "b"), "Similar: src/main.rs");
    assert_refused(folder.edit("src/main.rs", "", "b"), "`old` is empty");
    assert_refused(folder.edit("src/main.rs", "a", "a"), "change nothing");
}

#[test]
fn the_diff_has_true_line_numbers_and_a_bounded_size() {
    let numbers: String = (1..=5_000).map(|number| format!("n{number}\r\n")).collect();
    let mut folder = Folder::with(&[("f", numbers)]);
    let diff = folder.edit("f", "n100\n", "x\n").unwrap().files.remove(0);
    assert_eq!((diff.hunks[0].old_start, diff.hunks[0].new_start, diff.cut), (97, 97, false));
    assert_eq!(diff.hunks[0].lines, [" n97", " n98", " n99", "-n100", "+x", " n101", " n102", " n103"]);
    let diff = folder.edits("f", &[Edit { all: true, ..once("n", "m") }]).unwrap().files.remove(0);
    assert_eq!((diff.added, diff.removed, diff.cut, diff.hunks[0].lines.len()), (4_999, 4_999, true, 2_000));
}
