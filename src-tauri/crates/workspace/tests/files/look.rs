use std::path::Path;

use tiller_workspace::{Scope, analyze, list, search};

use crate::{Folder, assert_refused, utf16};

impl Folder {
    fn search(&self, path: &str, pattern: &str) -> String {
        search(&self.scope(&self.path(path), None), pattern).unwrap().text
    }

    fn list(&self, path: &str, glob: Option<&str>) -> String {
        list(&self.scope(&self.path(path), glob)).unwrap().text
    }
}

#[test]
fn ignore_rules_are_gits_and_do_not_hide_tracked_files() {
    let names =
        [".github/ci", "build/out", "build/tracked", "src/a", "src/a.tmp", "src/local", "src/mine", "src/z.log"];
    let folder = Folder::with(&names.map(|name| (name, "needle\n")));
    let repository = git2::Repository::init(&folder.root).unwrap();
    let mut index = repository.index().unwrap();
    index.add_path(Path::new("build/tracked")).unwrap();
    index.write().unwrap();
    repository.config().unwrap().set_str("core.excludesFile", "../excludes").unwrap();
    for (name, rules) in [
        (".gitignore", "build/\r\n*.log\r\n"),
        ("src/.gitignore", "*.tmp\n"),
        (".git/info/exclude", "local\n# needle\n"),
        ("../excludes", "mine\n"),
        ("../.gitignore", "a\n"),
        (".ignore", "src\n"),
    ] {
        folder.put(name, rules);
    }
    assert_eq!(folder.search(".", "needle"), ".github/ci\n1:needle\nbuild/tracked\n1:needle\nsrc/a\n1:needle");
    assert_eq!(folder.list(".", None), ".github/\n.gitignore\n.ignore\nbuild/\nsrc/");
    assert_eq!(folder.list("src", None), "src/.gitignore\nsrc/a");
}

#[test]
fn rules_hold_outside_a_repository_but_not_in_an_ignored_folder_that_is_named() {
    let rules = [(".gitignore", "modules/\ndist/\n"), ("../.gitignore", "*\n")];
    let folder = Folder::with(&[rules[0], rules[1], ("src/a", ""), ("src/dist/b", ""), ("modules/m/dist/c", "")]);
    for _before_and_after_a_repository_above_ignores_everything in 0..2 {
        assert_eq!(folder.list(".", Some("**/*")), ".gitignore\nsrc/a");
        assert_eq!(folder.list("src", Some("**")), "src/a");
        assert_eq!(folder.list("modules/m", Some("**")), "modules/m/dist/c");
        git2::Repository::init(folder.path("..")).unwrap();
    }
}

#[test]
fn a_glob_matches_names_anywhere_and_paths_from_the_folder_or_the_root() {
    let folder = Folder::with(&["a.rs", "src/b.rs", "src/c.ts", "src/deep/d.rs"].map(|name| (name, "")));
    assert_eq!(folder.list(".", Some("*.rs")), "a.rs\nsrc/b.rs\nsrc/deep/d.rs");
    assert_eq!(folder.list(".", Some("./src/*")), "src/b.rs\nsrc/c.ts\nsrc/deep/");
    assert_eq!(folder.list("src", Some("src/*.{rs,ts}")), "src/b.rs\nsrc/c.ts");
    assert_eq!(folder.list("src", Some("deep/*.rs")), "src/deep/d.rs");
    assert_refused(list(&folder.scope(&folder.root, Some("[a"))), "Invalid glob");
}

#[test]
fn text_is_searched_whatever_its_form_and_binaries_are_not() {
    let line = "计算订单的总金额";
    let folder = Folder::with(&[("bom", format!("\u{feff}{line}\r\n")), ("binary", format!("\0\n{line}\n"))]);
    folder.put("gbk", encoding_rs::GBK.encode(line).0);
    folder.put("wide", utf16(&format!("\u{feff}{line}\r\n"), u16::to_be_bytes));
    assert_eq!(folder.search(".", "^计算.*金额$"), format!("bom\n1:{line}\ngbk\n1:{line}\nwide\n1:{line}"));
}

#[test]
fn a_match_in_a_huge_line_comes_with_its_surroundings() {
    let folder = Folder::with(&[("min.js", format!("{0}before_needle_after{0}", "x".repeat(2_500_000)))]);
    let text = folder.search(".", "needle");
    assert!(text.contains("xbefore_needle_afterx") && text.len() < 300, "{text}");
}

#[test]
fn results_that_are_cut_say_so_and_are_the_same_each_time() {
    let folder = Folder::with(&[("a", "hit\n".repeat(1_000))]);
    (0..600).for_each(|number| folder.put(&format!("many/{number}"), "hit\n"));
    let text = folder.search(".", "hit");
    assert!(text.starts_with("a (1000 lines match)\n1:hit\n2:hit\n3:hit\nmany/0\n"), "{text}");
    assert!(text.contains("200 of 1600 matching lines in 198 of 601 files") && text == folder.search(".", "hit"));
    assert!(folder.list(".", Some("**")).ends_with("500 of 601. Narrow the path or glob for more: 101 in many/.]"));
    let small = Scope { budget: 1_000, ..folder.scope(&folder.root, Some("**")) };
    for found in [search(&small, "hit").unwrap(), list(&small).unwrap()] {
        assert!(found.cut && found.text.len() <= 1_000 && found.text.contains("Narrow"), "{found:?}");
    }
}

#[test]
fn secret_files_are_searched_only_when_allowed() {
    let folder = Folder::with(&[(".env", "KEY=hunter2\n")]);
    for path in [".", ".env"] {
        assert!(folder.search(path, "KEY").ends_with("names them.\n[Skipped as secret: .env.]"));
    }
    assert_eq!(search(&Scope { withheld: &|_| false, ..folder.scope(&folder.root, None) }, "KEY").unwrap().count, 1);
}

#[test]
fn a_bad_pattern_a_missing_path_and_a_stop_are_refusals() {
    let folder = Folder::with(&[("src/a", "")]);
    assert_refused(search(&folder.scope(&folder.root, None), "f("), "unclosed group");
    assert_refused(search(&folder.scope(&folder.root, None), r"a\nb"), "one line");
    assert_refused(list(&folder.scope(&folder.path("scr"), None)), "Similar: src");
    assert_refused(search(&Scope { stopped: &|| true, ..folder.scope(&folder.root, None) }, "a"), "Stopped");
}

#[cfg(unix)]
#[test]
fn links_and_special_files_are_listed_but_not_opened() {
    let mut folder = Folder::with(&[("../outside/a", "needle\n"), ("two\nlines", "")]);
    folder.link("file", "../outside/a");
    folder.link("folder", "../outside");
    let _socket = std::os::unix::net::UnixListener::bind(folder.path("socket")).unwrap();
    assert!(folder.search(".", "needle").starts_with("No matches"));
    assert_eq!(folder.list(".", Some("**")), "file -> ../outside/a\nfolder -> ../outside\nsocket\n\"two\\nlines\"");
    assert_refused(folder.read("socket"), "not a regular file");
}

#[cfg(unix)]
#[test]
fn ignore_rules_that_are_not_a_regular_file_are_never_read() {
    let folder = Folder::with(&[("a", "needle\n"), ("odd/b", "needle\n")]);
    let _socket = std::os::unix::net::UnixListener::bind(folder.path("odd/.gitignore")).unwrap();
    assert_eq!(folder.search(".", "needle"), "a\n1:needle\n[Could not read: odd.]");
    assert_eq!(folder.search("odd", "needle"), "odd/b\n1:needle");
}

#[test]
fn a_project_is_described_by_its_manifests_and_sources() {
    let folder = Folder::with(&[
        ("Cargo.toml", ""),
        ("Makefile", "all:\n\ttrue\ncheck: all\n"),
        ("core/Cargo.toml", ""),
        ("core/src/lib.rs", ""),
        ("src/main.rs", ""),
        ("ui/package.json", "\u{feff}{\"scripts\": {\"test\": \"vitest\"}}"),
        ("ui/pnpm-lock.yaml", ""),
        ("ui/view.tsx", ""),
        ("node_modules/m/main.js", ""),
    ]);
    let project = analyze(&folder.root);
    assert_eq!(project.languages, ["Rust", "TypeScript"]);
    assert_eq!(project.manifests, ["Cargo.toml", "Makefile", "core/Cargo.toml", "ui/package.json"]);
    assert_eq!(project.entry_points, ["src/main.rs"]);
    assert_eq!(project.build_commands, ["cargo build", "make"]);
    assert_eq!(project.test_commands, ["cargo test", "make check", "cd ui && pnpm test"]);
}
