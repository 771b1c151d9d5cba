//! Workspaces in git repositories, large enough that git's copies are relied on.

use crate::*;

const COMMIT: &str = "git add -A; git commit -qm first";

/// A repository with `a` and `src/b`. The file of noise makes it too large to be copied whole.
fn repository(set_up: &str) -> Site {
    let site = Site::new(&[("a", "one\ntwo\n"), ("src/b", "b\n")]);
    site.put("noise", noise(0, 2_100_000));
    site.sh(set_up);
    site
}

#[test]
fn every_kind_of_repository_is_restored_exactly_and_left_untouched() {
    let filter = "git config filter.f.clean 'tr a-z A-Z'; git config filter.f.smudge 'tr A-Z a-z'";
    let traps = "for key in filter.f.clean filter.f.smudge core.fsmonitor; do git config $key 'touch ran'; done";
    let kinds = [
        format!("git init -q; {COMMIT}"),
        "git init -q; git add -A".into(),
        format!("git init -q --object-format=sha256; {COMMIT}"),
        format!("git init -q --ref-format=reftable || git init -q; {COMMIT}"),
        format!("git init -q; {COMMIT}; git update-index --split-index; git pack-refs --all"),
        format!("git init -q; mkdir far; echo x > far/c; {COMMIT}; git sparse-checkout set --sparse-index src"),
        "cd ..; git init -q; git add workspace; git commit -qm first".into(),
        format!("git init -q; {COMMIT}; cd ..; mv workspace main; git -C main worktree add -q ../workspace"),
        format!("git init -q; {COMMIT}; git config core.autocrlf true; rm a src/b; git checkout -q ."),
        format!("git init -q; echo 'a filter=f' > .gitattributes; {filter}; {COMMIT}; {traps}"),
        format!("git init -q; {COMMIT}; git update-index --assume-unchanged a; echo 'ONE TWO' > a"),
        format!("git init -q; cd src; git init -q; {COMMIT}; cd ..; git submodule -q add ./src src; {COMMIT}"),
    ];
    for kind in kinds {
        let site = repository(&kind);
        let git_folder = site.root.ancestors().map(|folder| folder.join(".git")).find(|git| git.is_dir());
        let git_files = || git_folder.as_deref().map(tree);
        let (before, git_before) = (site.tree(), git_files());
        assert!(site.covers("noise") && site.stored_bytes().len() < 500_000, "{kind}");
        let made = site.command(|| site.sh("echo three >> a; rm src/b noise"));
        assert_eq!(paths(made), ["a", "noise", "src/b"], "{kind}");
        site.rewind();
        assert!(site.tree() == before && git_files() == git_before, "{kind}");
    }
}

#[test]
fn git_clean_is_taken_back_except_for_ignored_folders() {
    let site = repository(&format!("git init -q; printf '.env\\nbuild/\\n' > .gitignore; {COMMIT}"));
    [".env", "notes/draft", "build/out"].iter().for_each(|name| site.put(name, "mine"));
    site.command(|| site.sh("git clean -fdxq"));
    assert_eq!(site.preview().uncovered, ["build"]);
    site.rewind();
    assert_eq!([site.get(".env"), site.get("notes/draft")], ["mine", "mine"]);
}

#[test]
fn a_tracked_file_in_an_ignored_folder_is_covered() {
    let site = repository(&format!("git init -q; {COMMIT}; echo src > .gitignore; echo 0 > src/untracked"));
    assert!(site.covers("src/b") && !site.covers("src"));
    site.command(|| site.put("src/b", "changed"));
    site.rewind();
    assert_eq!(site.get("src/b"), "b\n");
}

#[test]
fn after_a_change_of_branch_files_are_restored_only_by_force() {
    for format in ["", "--ref-format=reftable"] {
        let site = repository(&format!("git init -qb main {format} || git init -qb main; {COMMIT}"));
        site.write("a", "agent");
        assert_eq!(site.preview().head_moved, None);
        site.sh("git switch -qc other");
        let refusal = site.refusal(false);
        assert!(refusal.contains("from main (") && refusal.contains("to other ("), "{refusal}");
        site.apply(site.plan_all(), true);
        site.undo();
        assert_eq!(site.get("a"), "agent");
    }
}

#[test]
fn a_rewind_does_not_need_what_git_has_dropped_since() {
    let prune = "git rm -q --cached a src/b; git commit -q --amend -m x; git reflog expire --expire=now --all; git gc -q --prune=now";
    for dropping in [prune, "rm -rf .git"] {
        let site = repository("").enlarged();
        site.sh(&format!("git init -q; {COMMIT}"));
        let before = site.tree();
        site.command(|| site.put("a", "changed"));
        site.command(|| site.sh(dropping));
        assert_eq!(paths(site.command(|| site.remove("src"))), ["src/b"]);
        site.apply(site.plan_all(), true);
        assert_tree(&site, &before);
    }
}

#[test]
fn a_small_repository_survives_a_command_that_deletes_it_with_its_files() {
    let site = Site::new(&[("a", "0")]);
    site.sh(&format!("git init -q; {COMMIT}"));
    site.command(|| site.sh("rm -rf .git a"));
    assert_eq!(site.preview().uncovered, [".git"]);
    site.rewind();
    assert_eq!(site.get("a"), "0");
}
