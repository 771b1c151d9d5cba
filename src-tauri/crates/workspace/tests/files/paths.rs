use std::path::Path;

use tiller_workspace::{display, is_protected, is_secret, is_within, resolve};

use crate::{Folder, assert_refused};

#[test]
fn paths_resolve_whether_or_not_they_exist() {
    let folder = Folder::with(&[("src/a", "")]);
    let root = &folder.root;
    assert_eq!(display(root, &folder.path("./src/../new/deep/../b")), "new/b");
    assert_eq!(display(root, &folder.path("")), ".");
    assert!(!is_within(root, &folder.path("../workspace-2/a")));
    assert!(Path::new(&display(root, &folder.path("../a"))).is_absolute());
    assert_eq!(folder.path("~/a"), resolve(&std::env::home_dir().unwrap(), "a").unwrap());
    assert_eq!(folder.path("~a"), root.join("~a"));
    assert_refused(resolve(root, "a\0b"), "NUL");
}

#[cfg(unix)]
#[test]
fn links_are_followed_as_the_system_would() {
    let folder = Folder::with(&[("../outside/deep/a", "")]);
    let outside = folder.root.with_file_name("outside");
    folder.link("out", "../outside/deep");
    folder.link("dangling", "out/new");
    folder.link("loop", "loop");
    assert_eq!(folder.path("out/../b"), outside.join("b"));
    assert_eq!(folder.path("missing/../dangling/c"), outside.join("deep/new/c"));
    assert_refused(resolve(&folder.root, "loop/a"), "loop");
}

#[cfg(windows)]
#[test]
fn windows_spellings_lead_to_one_path_and_devices_are_refused() {
    let folder = Folder::with(&[("Src/Main.rs", "")]);
    let root = &folder.root;
    for spelling in ["src\\MAIN.RS", "SRC/main.rs. ", &format!(r"\\?\{}\src\main.rs", root.display())] {
        assert_eq!(display(root, &folder.path(spelling)), "Src/Main.rs");
    }
    assert!(is_within(Path::new(r"\\?\c:\WORK"), Path::new(r"C:\work\a")));
    assert!(is_within(Path::new(r"\\?\UNC\Host\Share"), Path::new(r"\\host\share\a")));
    for name in ["NUL", "a/con.txt", "COM1", "a.txt:stream", r"\\.\pipe\a", "a?"] {
        assert_refused(resolve(root, name), "device");
    }
}

#[test]
fn secrets_are_told_from_their_examples() {
    for name in [".env", "a/.ENV.local", "prod.env", "id_ed25519", "tls.key", ".aws/credentials", ".ssh/work"] {
        assert!(is_secret(Path::new(name)), "{name}");
    }
    for name in [".env.example", ".env.local.sample", "env.rs", "id_rsa.pub", "credentials.rs", ".envoy"] {
        assert!(!is_secret(Path::new(name)), "{name}");
    }
}

#[test]
fn protection_goes_by_the_part_below_the_root() {
    let root = Path::new("/home/.tiller/worktree");
    for (name, protected) in [("a/.GIT/config", true), (".mcp.json", true), (".gitignore", false), ("a", false)] {
        assert_eq!(is_protected(root, &root.join(name)), protected, "{name}");
    }
}
