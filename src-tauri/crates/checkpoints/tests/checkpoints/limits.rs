//! What is too large to cover, and how the store stays small.

use crate::*;

#[test]
fn large_files_and_ignored_folders_are_named_and_left_as_they_are() {
    let site = Site::new(&[(".gitignore", "build/\n*.log\n.env\n"), ("build/a", "0"), (".env", "0")]);
    let resize = |name, size| fs::File::create(site.at(name)).unwrap().set_len(size).unwrap();
    resize("huge", 20_000_001);
    resize("big.log", 1_000_001);
    assert_eq!(
        ["huge", "big.log", "build/a", ".", ".env"].map(|name| site.covers(name)),
        [false, false, false, false, true]
    );
    site.command(|| {
        ["huge", ".env"].iter().for_each(|name| site.remove(name));
        site.put("build/b", "1");
        resize("new", 20_000_001);
    });
    assert_eq!(site.preview().uncovered, ["big.log", "build", "huge", "new"]);
    site.rewind();
    assert!([".env", "build/b", "new"].iter().all(|name| site.at(name).exists()));
    assert!(site.stored_bytes().len() < 200_000);
}

#[test]
fn a_workspace_past_the_limits_is_not_copied_and_its_file_tools_are_still_covered() {
    let site = Site::new(&[("a", "0")]);
    (0..14).for_each(|n| fs::File::create(site.at(&n.to_string())).unwrap().set_len(19_000_000).unwrap());
    assert!(site.checkpoints.too_large(from_ref(&site.root), &site.env) && !site.covers("a"));
    assert_eq!(site.command(|| site.put("b", "1")), None);
    site.write("a", "1");
    assert_eq!(site.preview().uncovered, ["."]);
    site.rewind();
    assert_eq!(site.get("a"), "0");
}

#[test]
fn a_workspace_that_holds_tillers_home_does_not_record_it() {
    let mut site = Site::new(&[("a", "0")]);
    site.checkpoints = Checkpoints::new(site.at(".tiller"), CAP);
    assert_eq!(paths(site.command(|| site.put("a", "1"))), ["a"]);
}

#[test]
fn past_the_cap_the_oldest_checkpoints_go_and_a_rewind_over_them_needs_force() {
    let site = Site::capped(&[], 1_000_000);
    for n in 0..20 {
        site.write("a", noise(n, 200_000));
    }
    assert!(site.stored_bytes().len() < 2_000_000);
    assert!(site.refusal(false).contains("expired"));
    site.undo();
    assert!(fs::read(site.at("a")).unwrap() == noise(18, 200_000));
}

#[test]
fn the_store_grows_with_new_content_only() {
    let site = Site::new(&[]);
    for n in 0..30 {
        site.command(|| site.put(&format!("copy{n}"), noise(0, 300_000)));
        site.command(|| ());
    }
    assert!(site.stored_bytes().len() < 1_000_000);
}

#[test]
fn a_command_that_writes_past_the_limit_can_still_be_taken_back_where_it_was_covered() {
    let site = Site::capped(&[("source", "0")], 1_000_000);
    site.command(|| {
        (0..12).for_each(|n| site.put(&format!("out{n}"), vec![n; 100_000]));
        site.put("source", [1; 150_000]);
    });
    assert!(site.checkpoints.too_large(from_ref(&site.root), &site.env));
    site.rewind();
    assert_eq!(site.get("source"), "0");
    assert!((3..=5).contains(&site.tree().len()));
}
