//! What each scope shows.

use crate::*;

const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

#[test]
fn each_scope_compares_the_disk_with_its_own_starting_point() {
    let shop = Shop::repository(&[("mine.txt", b"1\n")]);
    shop.turn([Step::write("a.txt", "one\n"), Step::write("b.txt", "one\n")]);
    shop.turn([Step::write("a.txt", "two\n")]);
    shop.turn([]);
    shop.write("mine.txt", "2\n");

    assert_eq!(shop.paths("turn"), ["a.txt"]);
    assert_eq!(shop.paths("session"), ["a.txt", "b.txt"]);
    assert_eq!(shop.paths("tree"), ["a.txt", "b.txt", "mine.txt"]);
    assert_eq!(shop.detail("turn", "a.txt").hunks[0].hunk.lines, ["-one", "+two"]);
    assert_eq!(shop.detail("session", "a.txt").hunks[0].hunk.lines, ["+two"]);
}

#[test]
fn a_folder_without_git_has_no_working_tree() {
    let shop = Shop::plain();
    assert!(shop.list("session").is_empty());
    assert_eq!(
        shop.call::<Value>("changes.list", json!({ "scope": "tree" })).unwrap_err().code,
        ErrorCode::NoRepository
    );
}

#[test]
fn a_workspace_inside_a_repository_shows_reverts_and_commits_only_its_own_part() {
    let mut shop = Shop::repository(&[("a.txt", b"1\n"), ("part/b.txt", b"1\n"), ("part/c.txt", b"1\n")]);
    ["a.txt", "part/b.txt", "part/c.txt"].iter().for_each(|path| shop.write(path, "2\n"));
    shop.start_in(shop.root.join("part"));

    assert_eq!(shop.paths("tree"), ["b.txt", "c.txt"]);
    shop.revert("tree", "b.txt", Some(&[0])).unwrap();
    let files = [shop.summary("tree", "c.txt").file];
    shop.call::<String>("changes.commit", json!({ "files": files, "message": "Part" })).unwrap();
    assert_eq!(shop.git("status --porcelain"), " M a.txt\n");
}

#[test]
fn unsent_comments_go_with_their_session() {
    let shop = Shop::plain();
    let owner = format!("review:{}", shop.session);
    call::<()>("drafts.save", json!({ "owner": owner, "draft": { "text": "{}" } })).unwrap();
    shop.call::<Value>("sessions.delete", json!({})).unwrap();
    assert_eq!(call::<UserMessage>("drafts.get", json!({ "owner": owner })).unwrap().text, "");
}

#[test]
fn moved_binary_image_and_large_files_are_told_apart_and_reverted() {
    let (text, large) = (numbered(&[]), vec![b'a'; 4_100_000]);
    let shop = Shop::repository(&[("old/name.txt", text.as_bytes()), ("data.bin", b"\0a"), ("large.txt", &large)]);
    fs::remove_dir_all(shop.root.join("old")).unwrap();
    shop.write("new name.txt", numbered(&[4]));
    shop.write("data.bin", b"\0b");
    shop.write("dot.gif", GIF);
    shop.write("large.txt", vec![b'b'; 4_200_000]);

    let kinds: Vec<_> = shop.list("tree").iter().map(|summary| summary.content).collect();
    assert_eq!(kinds, [ContentKind::Binary, ContentKind::Image, ContentKind::Large, ContentKind::Text]);
    let moved = shop.summary("tree", "new name.txt");
    assert_eq!((moved.file.moved_from.as_deref(), moved.added, moved.hunks), (Some("old/name.txt"), 1, vec![8]));
    assert!(shop.detail("tree", "dot.gif").new_image.unwrap().starts_with("data:image/"));

    for path in shop.paths("tree") {
        shop.revert("tree", &path, None).unwrap();
    }
    assert_eq!(shop.git("status --porcelain"), "");
}

#[test]
fn line_endings_that_git_converts_are_no_change_and_survive_a_revert() {
    let crlf = |changed: &[u32]| numbered(changed).replace('\n', "\r\n");
    for setting in ["true", "input"] {
        let shop = Shop::repository(&[("a.txt", numbered(&[]).as_bytes())]);
        shop.git(&format!("config core.autocrlf {setting}"));
        shop.write("a.txt", crlf(&[2]));
        assert_eq!(shop.summary("tree", "a.txt").added, 1);
        shop.revert("tree", "a.txt", None).unwrap();
        assert_eq!(shop.read("a.txt"), crlf(&[]).as_bytes());
    }
}

#[test]
fn a_key_is_masked_in_what_is_shown_and_kept_in_the_file() {
    let shop = Shop::repository(&[("a.txt", format!("{KEY}\nold\n").as_bytes())]);
    shop.write("a.txt", format!("{KEY}\nnew\n"));
    assert_eq!(shop.detail("tree", "a.txt").hunks[0].hunk.lines, [" [key hidden]", "-old", "+new"]);
    shop.revert("tree", "a.txt", Some(&[0])).unwrap();
    assert_eq!(shop.read("a.txt"), format!("{KEY}\nold\n").as_bytes());
}

#[cfg(unix)]
#[test]
fn looking_runs_nothing_that_the_repository_names_and_leaves_the_index_alone() {
    let shop = Shop::repository(&[("a.dat", b"1\n"), ("b.txt", b"1\n"), (".gitattributes", b"*.dat filter=own\n")]);
    shop.script(".git/tell", "touch ran; cat");
    for name in ["filter.own.clean", "filter.own.smudge", "core.fsmonitor", "diff.external"] {
        shop.git(&format!("config {name} .git/tell"));
    }
    let index = shop.read(".git/index");
    shop.write("a.dat", "2\n");
    shop.write("b.txt", "2\n");

    assert_eq!(shop.detail("tree", "b.txt").hunks.len(), 1);
    assert_eq!(shop.summary("tree", "a.dat").content, ContentKind::Unkept);
    assert_eq!(shop.revert("tree", "a.dat", None).unwrap_err().code, ErrorCode::ChangeRefused);
    assert!(!shop.root.join("ran").exists());
    assert_eq!(shop.read(".git/index"), index);
}

#[test]
fn a_wait_ends_when_a_file_is_saved_even_in_a_new_folder() {
    let shop = Shop::plain();
    let wait =
        |seen: Option<u64>| shop.call::<u64>("changes.wait", json!({ "viewer": shop.session, "seen": seen })).unwrap();
    let first = wait(None);
    shop.write("new/deep/a.txt", "1");
    let second = wait(Some(first));
    shop.write("new/deep/a.txt", "2");
    assert!(first < second && second < wait(Some(second)));
}

#[cfg(unix)]
#[test]
fn the_editor_gets_the_file_and_line_as_arguments() {
    let shop = Shop::plain();
    shop.script("bin/code", r#"printf '%s|' "$@" > "$0.part"; mv "$0.part" "$0.told""#);
    shop.write("-a $b.txt", "");
    call::<Value>("settings.set", json!({ "key": "editor", "value": shop.root.join("bin/code") })).unwrap();
    shop.call::<()>("changes.open", json!({ "path": "-a $b.txt", "line": 7 })).unwrap();
    for _ in (0..2000).take_while(|_| !shop.root.join("bin/code.told").exists()) {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(shop.read("bin/code.told"), format!("--goto|{}/-a $b.txt:7|", shop.root.display()).as_bytes());
}
