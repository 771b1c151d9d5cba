use std::fs;

use tiller_workspace::Patch;

use crate::{Folder, assert_refused, enveloped};

#[track_caller]
fn check(before: &str, hunks: &str, after: &str) {
    let mut folder = Folder::with(&[("f", before)]);
    folder.patch(&format!("*** Update File: f\n{hunks}")).unwrap();
    assert_eq!(folder.text("f"), after);
}

#[test]
fn a_patch_adds_deletes_updates_and_moves_or_does_nothing() {
    let mut folder = Folder::with(&[("a", "one\r\ntwo\r\n"), ("gone", "x\n")]);
    let patch =
        "*** Add File: new/b\n+hello\n*** Delete File: gone\n*** Update File: a\n*** Move to: c\n@@\n one\n-two\n+2";
    assert_refused(folder.patch(&patch.replace("-two", "-too")), "2\ttwo");
    assert_eq!(folder.names(), ["a", "gone"]);
    let paths = Patch::parse(&enveloped(patch)).unwrap().paths(&folder.root).unwrap();
    assert_eq!(paths, ["new/b", "gone", "a", "c"].map(|name| folder.path(name)));

    assert_eq!(folder.patch(patch).unwrap().text, "Created new/b (+1).\nDeleted gone.\nMoved a to c (+1 -1).");
    assert_eq!(folder.names(), ["c", "new"]);
    assert_eq!([folder.text("c"), folder.text("new/b")], ["one\r\n2\r\n", "hello\n"]);
}

#[test]
fn a_step_that_fails_on_disk_takes_the_earlier_ones_back() {
    let mut folder = Folder::with(&[("a", "one\n"), ("b", "b\n"), ("gone", "x\n")]);
    let earlier = "*** Update File: a\n-one\n+two\n*** Delete File: gone\n*** Update File: b\n*** Move to: deep/er/b";
    let outcome = folder.patch(&format!("{earlier}\n*** Add File: x\n+file\n*** Add File: x/y\n+under a file"));
    assert_refused(outcome, "Nothing was changed");
    assert_eq!(folder.names(), ["a", "b", "gone"]);
    assert_eq!([folder.text("a"), folder.text("gone")], ["one\n", "x\n"]);
}

#[test]
fn two_names_of_one_file_cannot_undo_each_other() {
    let mut folder = Folder::with(&[("a", "1\n2\n")]);
    fs::hard_link(folder.path("a"), folder.path("b")).unwrap();
    assert_refused(folder.patch("*** Update File: a\n-1\n+x\n*** Update File: b\n-2\n+y"), "another name");
    assert_eq!(folder.text("a"), "1\n2\n");
}

#[test]
fn hunks_are_placed_by_anchors_order_and_the_end_of_the_file() {
    let twins = "def a():\n  x\ndef b():\n  x\n";
    check(twins, "@@ def a():\n-  x\n+  y", "def a():\n  y\ndef b():\n  x\n");
    check(twins, "@@ def b\n-  x\n+  y", "def a():\n  x\ndef b():\n  y\n");
    check(twins, "-  x\n+  y\n*** End of File", "def a():\n  x\ndef b():\n  y\n");
    check(twins, "@@\n-def b():\n+def c():\n@@\n-  x\n+  y", "def a():\n  x\ndef c():\n  y\n");
    check(twins, "@@ def a():\n+  w", "def a():\n  w\n  x\ndef b():\n  x\n");
    check("A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y", "A\nf\nx\nB\nf\ny\n");
    check("a\n\nb\n", "@@ -7,3 +7,3 @@\n a\n\n-b\n+c\n", "a\n\nc\n");
    assert_refused(Folder::with(&[("f", twins)]).patch("*** Update File: f\n-  x\n+  y"), "2 places (lines 2, 4)");
}

#[test]
fn a_last_line_without_an_ending_stays_so() {
    check("a\r\nb", "-b\n+c\n+d", "a\r\nc\r\nd");
    check("a\r\nb", "+c", "a\r\nb\r\nc");
    check("a\r\nb", "-b", "a");
    check("", "+a", "a\n");
}

#[test]
fn adding_or_moving_never_replaces_unseen_content() {
    let mut folder = Folder::with(&[("a", "a\r\n"), ("b", "b\n")]);
    let rewrite = "*** Delete File: a\n*** Add File: a\n+new";
    assert_refused(folder.patch("*** Add File: a\n+new"), "not seen");
    assert_refused(folder.patch(rewrite), "not seen");
    assert_refused(folder.patch("*** Update File: b\n*** Move to: a"), "exists");
    folder.read("a").unwrap();
    folder.patch(rewrite).unwrap();
    assert_eq!(folder.text("a"), "new\r\n");
}

#[test]
fn a_name_that_one_section_frees_can_be_taken_by_the_next() {
    let mut folder = Folder::with(&[("a", "a\n"), ("b", "b\n")]);
    folder.patch("*** Delete File: b\n*** Update File: a\n*** Move to: b\n*** Add File: a\n+new").unwrap();
    assert_eq!([folder.text("a"), folder.text("b")], ["new\n", "a\n"]);
}

#[cfg(unix)]
#[test]
fn deleting_or_moving_a_link_acts_on_the_link() {
    let mut folder = Folder::with(&[("real", "x\n")]);
    folder.link("one", "real");
    folder.link("two", "real");
    folder.patch("*** Delete File: one\n*** Update File: two\n*** Move to: three\n-x\n+y").unwrap();
    assert_eq!((folder.names(), folder.text("real")), (vec!["real".into(), "three".into()], "y\n".into()));
    assert!(folder.root.join("three").is_symlink());
}

#[test]
fn a_fenced_patch_with_crlf_is_understood_and_a_malformed_one_is_explained() {
    assert!(Patch::parse("```\r\n*** Begin Patch\r\n*** Delete File: a\r\n*** End Patch\r\n```").is_ok());
    assert_refused(Patch::parse("--- a\n+++ b"), "`*** Begin Patch` is missing");
    assert_refused(Patch::parse("*** Begin Patch\n*** Add File: a\n+x"), "cut short");
    assert_refused(Patch::parse(&enveloped("*** Add File: a\nx")), "Line 3");
    assert_refused(Patch::parse(&enveloped("*** Update File: a\n x")), "changes nothing");
}
