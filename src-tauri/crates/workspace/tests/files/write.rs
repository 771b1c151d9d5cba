use std::fs;

use tiller_workspace::Change;

use crate::{Folder, assert_refused, once};

#[test]
fn a_new_file_gets_its_folders_and_exactly_its_content() {
    let mut folder = Folder::with(&[("other", "")]);
    assert_eq!(folder.write("a/b/run.cmd", "one\r\ntwo").unwrap().text, "Created a/b/run.cmd (+2).");
    assert_eq!(folder.text("a/b/run.cmd"), "one\r\ntwo");
}

#[test]
fn a_rewrite_keeps_the_bom_and_the_endings() {
    let mut folder = Folder::with(&[("f", "\u{feff}one\r\ntwo\r\n")]);
    folder.read("f").unwrap();
    folder.write("f", "one\nthree\nfour\n").unwrap();
    assert_eq!(folder.text("f"), "\u{feff}one\r\nthree\r\nfour\r\n");
    assert_eq!(folder.names(), ["f"]);
}

#[test]
fn only_content_that_was_seen_whole_is_replaced() {
    let mut folder = Folder::with(&[("f", "1\n2\n3\n4\n")]);
    assert_refused(folder.write("f", ""), "not seen");
    folder.read_part("f", 4, 1).unwrap();
    folder.read_part("f", 1, 2).unwrap();
    assert_refused(folder.write("f", ""), "offset=3");
    folder.read_part("f", 2, 2).unwrap();
    folder.write("f", "mine\n").unwrap();
    folder.edit("f", "mine", "still mine").unwrap();
    folder.write("f", "mine again\n").unwrap();

    folder.put("f", "mine again\nthe user's\n");
    assert_refused(folder.write("f", ""), "changed since");
    folder.edit("f", "again", "too").unwrap();
    assert!(folder.write("f", "").is_err(), "an edit does not show the rest of the file");
}

#[test]
fn a_clipped_line_has_not_been_seen() {
    let mut folder = Folder::with(&[("f", "x".repeat(50_000))]);
    folder.read("f").unwrap();
    assert_refused(folder.write("f", "x"), "not seen");
}

#[test]
fn a_file_saved_after_planning_is_left_alone() {
    let folder = Folder::with(&[("f", "one\n")]);
    let edit = Change::edit(&folder.root, &folder.path("f"), &[once("one", "two")], &folder.seen).unwrap();
    let write = Change::write(&folder.root, &folder.path("g"), "agent\n", &folder.seen).unwrap();
    for (name, change) in [("f", edit), ("g", write)] {
        folder.put(name, "user\n");
        assert_refused(change.apply(), "changed while");
        assert_eq!(folder.text(name), "user\n");
    }
}

#[test]
fn a_read_only_file_is_neither_changed_nor_deleted() {
    let mut folder = Folder::with(&[("f", "one\n")]);
    let mut permissions = fs::metadata(folder.path("f")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("f"), permissions).unwrap();
    assert_refused(folder.edit("f", "one", "two"), "read-only");
    assert_refused(folder.patch("*** Delete File: f"), "read-only");
}

#[test]
fn hard_links_stay_one_file() {
    let mut folder = Folder::with(&[("f", "a long line\n")]);
    fs::hard_link(folder.path("f"), folder.path("g")).unwrap();
    folder.edit("f", "a long line", "short").unwrap();
    assert_eq!((folder.text("g"), folder.names()), ("short\n".into(), vec!["f".into(), "g".into()]));
}

#[test]
fn a_long_path_can_be_written_and_edited() {
    let mut folder = Folder::with(&[("other", "")]);
    let name = format!("{}é.txt", "a-folder-with-a-long-name/".repeat(12));
    folder.write(&name, "one\n").unwrap();
    assert_eq!(folder.edit(&name, "one", "two").unwrap().files[0].path, name);
    assert_eq!(folder.text(&name), "two\n");
}

#[cfg(unix)]
#[test]
fn mode_owner_attributes_and_links_survive() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let mut folder = Folder::with(&[("real", "one\n")]);
    let real = folder.path("real");
    folder.link("alias", "real");
    // Only root may give a file away, and not every disk has attributes.
    chown(&real, Some(4321), Some(4321)).ok();
    xattr::set(&real, "user.origin", b"web").ok();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o2750)).unwrap();
    let form =
        || fs::metadata(&real).map(|f| (f.mode(), f.uid(), f.gid(), xattr::get(&real, "user.origin").ok())).unwrap();
    let before = form();
    folder.edit("alias", "one", "two").unwrap();
    assert_eq!((folder.text("real"), form()), ("two\n".into(), before));
    assert!(folder.root.join("alias").is_symlink());
}

#[cfg(unix)]
#[test]
fn a_folder_swapped_for_a_link_after_planning_is_not_written_through() {
    let folder = Folder::with(&[("../outside/keep", "")]);
    let change = Change::write(&folder.root, &folder.path("new/f"), "x", &folder.seen).unwrap();
    folder.link("new", "../outside");
    assert_refused(change.apply(), "changed while");
    assert!(!folder.path("../outside/f").exists());
}

#[cfg(windows)]
#[test]
fn a_file_held_open_is_changed_only_if_its_holder_allows_writing() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ: u32 = 1;
    const SHARE_WRITE: u32 = 2;
    let mut folder = Folder::with(&[("f", "one\n")]);
    let path = folder.path("f");
    let hold = |sharing| fs::OpenOptions::new().read(true).share_mode(sharing).open(&path).unwrap();
    let held = hold(SHARE_READ);
    assert_refused(folder.edit("f", "one", "two"), "Nothing was changed");
    drop(held);
    let _held = hold(SHARE_READ | SHARE_WRITE);
    folder.edit("f", "one", "two").unwrap();
    assert_eq!((folder.text("f"), folder.names()), ("two\n".into(), vec!["f".into()]));
}
