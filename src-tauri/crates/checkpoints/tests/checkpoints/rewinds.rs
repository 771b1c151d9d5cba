//! What a rewind restores, spares and refuses.

use protocol::FileChange::{Added, Deleted, Modified};

use crate::*;

#[test]
fn the_preview_says_what_restoring_does_and_touches_nothing() {
    let site = Site::new(&[("a.txt", "one\n"), ("src/b.bin", "\0\x01")]);
    site.write("a.txt", "two\n");
    let made = site.command(|| {
        site.remove("src");
        site.put("new/c.txt", "c");
    });
    assert_eq!(paths(made), ["new/c.txt", "src/b.bin"]);
    let after = site.tree();
    let files = site.preview().files;
    let summary: Vec<_> = files.iter().map(|file| (&*file.path, file.change, file.commands.len())).collect();
    assert_eq!(summary, [("a.txt", Modified, 0), ("new/c.txt", Deleted, 1), ("src/b.bin", Added, 1)]);
    assert_eq!(files[0].diff.as_ref().unwrap().hunks[0].lines, ["-two", "+one"]);
    assert_eq!(files[2].diff, None);
    assert_tree(&site, &after);
}

#[test]
fn a_call_that_changes_nothing_leaves_no_checkpoint() {
    let site = Site::new(&[("a", "same")]);
    assert_eq!(site.command(|| site.put("a", "same")), None);
    assert_eq!(site.write("a", "same"), None);
}

#[test]
fn a_rewrite_of_the_same_size_in_the_same_tick_is_seen() {
    let site = Site::new(&[("a", "00")]);
    for n in 1..40 {
        let then = site.at("a").metadata().unwrap().modified().unwrap();
        let made = site.command(|| {
            site.put("a", format!("{n:02}"));
            if cfg!(unix) {
                fs::File::options().write(true).open(site.at("a")).unwrap().set_modified(then).unwrap();
            }
        });
        assert_eq!(paths(made), ["a"]);
    }
}

#[test]
fn an_edit_after_or_between_the_agents_is_a_conflict() {
    let site = Site::new(&[("after", "0"), ("between", "0"), ("plain", "0")]);
    site.command(|| ["after", "between", "plain"].iter().for_each(|name| site.put(name, "agent")));
    ["after", "between", "mine"].iter().for_each(|name| site.put(name, "user"));
    site.write("between", "agent again");
    assert!(site.refusal(false).contains("after, between."));

    let ids = site.ids.borrow().clone();
    site.apply(site.plan(&ids, &["after", "./between"]), false);
    assert_eq!(["after", "between", "plain"].map(|name| site.get(name)), ["user", "agent again", "0"]);
    site.apply(site.plan_all(), true);
    assert_eq!(["after", "between", "mine"].map(|name| site.get(name)), ["0", "0", "user"]);
    site.undo();
    assert_eq!(site.get("after"), "user");
}

#[test]
fn work_that_was_rewound_already_does_not_conflict_with_later_edits() {
    let site = Site::new(&[("a", "0")]);
    site.write("a", "agent");
    site.rewind();
    site.put("a", "user");
    site.write("a", "agent again");
    site.rewind();
    assert_eq!(site.get("a"), "user");
}

#[test]
fn a_save_during_a_long_command_is_listed_under_it_and_can_be_left_out() {
    let site = Site::new(&[("notes", "0"), ("built", "0")]);
    site.command(|| {
        site.put("built", "command");
        site.put("notes", "user");
    });
    assert_eq!(site.preview().files[1].commands, ["make"]);
    let ids = site.ids.borrow().clone();
    site.apply(site.plan(&ids, &["notes"]), false);
    assert_eq!([site.get("built"), site.get("notes")], ["0", "user"]);
}

#[test]
fn a_folder_that_the_agent_made_stays_while_the_user_has_something_in_it() {
    let site = Site::new(&[("swapped", "file")]);
    site.write("kept/deep/agent", "x");
    site.put("kept/mine", "user");
    site.rewind();
    assert!(site.at("kept/mine").exists() && !site.at("kept/deep").exists());

    site.command(|| {
        site.remove("swapped");
        site.put("swapped/agent", "x");
    });
    site.put("swapped/mine", "user");
    assert!(site.refusal(true).contains("in the way of swapped"));
}

#[test]
fn a_file_tool_is_covered_in_ignored_folders_and_outside_the_workspace() {
    let site = Site::new(&[(".gitignore", "build/"), ("build/a", "0")]);
    let outside = site.home.with_file_name("outside.txt");
    site.write("build/a", "1");
    let made = site.call(Subject::Files(from_ref(&outside)), || fs::write(&outside, "1").unwrap());
    assert_eq!(paths(made), [outside.to_str().unwrap()]);
    site.rewind();
    assert_eq!((site.get("build/a"), outside.exists()), ("0".into(), false));
}

#[test]
fn changing_the_ignore_rules_never_makes_a_rewind_delete_what_was_not_covered() {
    for site in [Site::new(&[]), Site::new(&[]).enlarged()] {
        site.put(".gitignore", "data/\n");
        ["data/precious", "src/a"].iter().for_each(|name| site.put(name, "0"));
        let before = site.tree();
        let made = site.command(|| {
            site.put(".gitignore", "src/\n");
            site.put("src/a", "1");
        });
        assert_eq!(paths(made), [".gitignore", "src/a"]);
        assert_eq!(paths(site.command(|| site.put("data/precious", "1"))), ["data/precious"]);
        assert!(!site.covers("src"));
        site.rewind();
        assert_tree(&site, &before);
    }
}

#[test]
fn a_rename_that_only_changes_letter_case_is_taken_back() {
    let site = Site::new(&[("readme", "0")]);
    let before = site.tree();
    site.command(|| fs::rename(site.at("readme"), site.at("README")).unwrap());
    site.rewind();
    assert_tree(&site, &before);
}

#[test]
fn a_deleted_workspace_comes_back() {
    let site = Site::new(&[("a/b", "0")]).enlarged();
    let before = site.tree();
    site.command(|| fs::remove_dir_all(&site.root).unwrap());
    site.rewind();
    assert_tree(&site, &before);
}

#[cfg(unix)]
mod unix {
    use super::*;

    #[test]
    fn modes_links_swaps_and_odd_names_come_back_exactly() {
        for site in [Site::new(&[]), Site::new(&[]).enlarged()] {
            site.sh(r#"mkdir -p d/e empty closed; for f in f d/e/g closed/h run $'\xff\n-' 'a\b' 文; do echo "$f" > "$f"; done
                ln -s d link; chmod 600 f; chmod 500 closed"#);
            let before = site.tree();
            site.command(|| {
                site.sh(r#"rm f link $'\xff\n-' 'a\b'; mkdir f link; mv d f/d; ln -s f/d d; rmdir empty; echo > empty
                    chmod 4755 run; chmod 755 closed; rm closed/h; ln -f run 文"#)
            });
            let after = site.tree();
            site.rewind();
            assert_tree(&site, &before);
            site.undo();
            assert_tree(&site, &after);
        }
    }

    #[test]
    fn nothing_is_written_through_a_link_that_has_replaced_a_folder() {
        let site = Site::new(&[("src/a", "0"), ("../elsewhere/a", "1")]);
        site.write("src/a", "1");
        site.sh("rm -r src; ln -s ../elsewhere src");
        assert!(site.refusal(false).contains("src"));
        site.apply(site.plan_all(), true);
        assert_eq!([site.get("src/a"), site.get("../elsewhere/a")], ["0", "1"]);
    }

    #[test]
    fn a_tool_that_deletes_a_link_is_taken_back_as_a_link() {
        let site = Site::new(&[("a", "0")]);
        site.sh("ln -s a link");
        let before = site.tree();
        site.call(Subject::Files(&[site.at("link")]), || site.remove("link"));
        site.rewind();
        assert_tree(&site, &before);
    }

    #[test]
    fn what_a_command_moved_out_of_an_ignored_folder_is_not_deleted() {
        let site = Site::new(&[(".gitignore", "data/"), ("data/only-copy", "0"), ("a", "0")]);
        std::thread::sleep(std::time::Duration::from_millis(100));
        site.command(|| site.sh("mv data moved; mv a b; echo 1 >> b"));
        assert_eq!(site.preview().uncovered, ["data", "moved/only-copy"]);
        site.rewind();
        assert_eq!(
            (site.get("moved/only-copy"), site.get("a"), site.at("b").exists()),
            ("0".into(), "0".into(), false)
        );
    }

    #[test]
    fn a_write_through_another_hard_link_is_seen_in_a_watched_tree() {
        let site = Site::new(&[("a", "0")]).enlarged();
        assert_eq!(paths(site.command(|| site.sh("ln a b; echo 1 > b"))), ["a", "b"]);
        assert_eq!(paths(site.command(|| site.sh("echo 2 > b"))), ["a", "b"]);
    }

    #[test]
    fn a_flood_of_events_loses_no_change() {
        let site = Site::new(&[("a", "0")]).enlarged();
        let made = site.command(|| {
            for name in (0..11_000).map(|n| format!("flood{n}")) {
                fs::write(site.at(&name), "").and_then(|()| fs::remove_file(site.at(&name))).unwrap();
            }
            site.put("a", "1");
        });
        assert_eq!(paths(made), ["a"]);
    }

    #[test]
    fn a_pipe_is_never_read() {
        let site = Site::new(&[]);
        assert_eq!(paths(site.command(|| site.sh("mkdir d; mkfifo pipe d/.gitignore"))), ["d", "pipe"]);
        assert!(!site.covers("pipe"));
    }
}
