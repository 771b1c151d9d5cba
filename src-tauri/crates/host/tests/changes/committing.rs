//! Committing chosen files.

use crate::*;

fn commit(shop: &Shop, paths: &[&str]) -> Result<String> {
    let files: Vec<_> = paths.iter().map(|path| shop.summary("tree", path).file).collect();
    shop.call("changes.commit", json!({ "files": files, "message": "--Sell rope" }))
}

#[test]
fn only_the_chosen_files_are_committed_and_other_staged_work_stays_staged() {
    let shop = Shop::repository(&[("a.txt", b"1\n"), ("gone.txt", b"x\n"), ("staged.txt", b"1\n")]);
    shop.write("staged.txt", "2\n");
    shop.git("add staged.txt");
    shop.write("staged.txt", "3\n");
    shop.write("a.txt", "2\n");
    shop.write("[n].txt", "new\n");
    shop.write("n.txt", "not chosen\n");
    fs::remove_file(shop.root.join("gone.txt")).unwrap();

    assert!(commit(&shop, &["a.txt", "[n].txt", "gone.txt"]).unwrap().starts_with("main ("));
    assert_eq!(shop.git("show --format=%s --name-status"), "--Sell rope\n\nA\t[n].txt\nM\ta.txt\nD\tgone.txt\n");
    assert_eq!(shop.git("status --porcelain"), "MM staged.txt\n?? n.txt\n");
}

#[test]
fn the_first_commit_of_a_repository_can_be_made() {
    let shop = Shop::repository(&[]);
    shop.write("a.txt", "1\n");
    commit(&shop, &["a.txt"]).unwrap();
    assert_eq!(shop.git("show HEAD:a.txt"), "1\n");
}

#[cfg(unix)]
#[test]
fn a_hook_that_objects_is_heard_and_nothing_is_left_staged() {
    let shop = Shop::repository(&[("a.txt", b"1\n")]);
    shop.script(".git/hooks/pre-commit", "echo Run the linter; exit 1");
    shop.write("a.txt", "2\n");
    shop.write("new.txt", "1\n");

    let refusal = commit(&shop, &["a.txt", "new.txt"]).unwrap_err();
    assert_eq!((refusal.code, &*refusal.message), (ErrorCode::GitFailed, "Run the linter"));
    assert_eq!(shop.git("status --porcelain"), " M a.txt\n?? new.txt\n");
}
