//! What a command can read and change in and around the workspace.

use std::path::Path;

use tiller_sandbox::{Grant, explain_failure};

use crate::user::{User, count};

#[tokio::test]
async fn a_command_changes_the_workspace_and_is_told_how_to_ask_for_more() {
    let user = User::new();
    let outside = user.put("outside/notes.txt", "private");
    user.run("echo made > a.txt").await;
    assert_eq!((user.get("my project/a.txt").unwrap().as_str(), count(&user.top.join("my project"))), ("made\n", 1));
    let (read, write) = (format!("cat {}", outside.display()), format!("echo x > {}.new", outside.display()));
    for command in [&read, &write, "touch ../beside", "touch ~/.bashrc", "touch /usr/x", "touch /x"] {
        let (succeeded, output) = user.attempt(command, &Grant::default()).await;
        let advice = explain_failure(&output, &Grant::default());
        assert!(!succeeded && advice.is_some_and(|advice| advice.contains("\"full\"")), "{command}: {output}");
    }
}

#[tokio::test]
async fn further_folders_are_writable_and_plan_mode_changes_nothing() {
    let user = User::new();
    user.prepare("mkdir more && git init -q 'my project'").await;
    let folders = [user.top.join("more")];
    let grant = Grant { folders: &folders, git: true, ..Grant::default() };
    user.run_with("touch ../more/a", &grant).await;
    let planning = Grant { read_only: true, ..grant };
    user.refuses(&["touch a", "rm ../more/a", "touch .git/a"], &planning).await;
    user.run_with("ls ../more/a && mktemp", &planning).await;
}

#[tokio::test]
async fn protected_paths_stay_as_they_are_and_new_ones_are_reported() {
    let user = User::new();
    for path in [".mcp.json", ".tiller/hooks.json", "app/.claude/settings.json"] {
        user.put(&format!("my project/{path}"), "{}");
    }
    let attempts = ["echo x > .mcp.json", "rm .mcp.json", "mv .tiller old", "touch .tiller/a", "touch app/.claude/a"];
    user.refuses(&attempts, &Grant::default()).await;
    let before = user.sandbox.protected_paths(&Grant::default());
    user.run("mkdir -p .claude/.git deep/er && touch deep/er/.mcp.json plain").await;
    assert_eq!(before.created(), [".claude", "deep/er/.mcp.json"]);
}

#[tokio::test]
async fn secret_files_are_hidden_however_and_whenever_they_arrive() {
    let user = User::new();
    user.put("my project/.env", "hunter2");
    user.put("my project/.env.example", "specimen");
    for arrival in [
        "true",
        "mkdir -p a/b/c && echo hunter2 > a/b/c/server.key",
        "mv a moved && echo hunter2 > moved/b/.env.local",
        "echo hunter2 > moved/b/c/id_rsa",
        "echo hunter2 > next && mv next .env",
        "mkdir ../far && echo hunter2 > ../far/.env && mv ../far near",
        "echo hunter2 > target && ln -s target linked.env",
        "mkdir many && cd many && seq 17000 | xargs touch && echo hunter2 > .env",
        "cd .. && mv 'my project' old && cp -r old 'my project'",
    ] {
        user.prepare(&format!("cd 'my project' && {arrival}")).await;
        assert_eq!(user.run("grep -Rsh -e hunter2 -e specimen .; true").await, "specimen", "{arrival}");
    }
    user.refuses(&["echo x > .env", "rm .env", "ln .env copy"], &Grant::default()).await;
    user.prepare("rm 'my project/.env'").await;
    user.run("test ! -e .env").await;
}

#[tokio::test]
async fn moving_a_secret_file_does_not_uncover_it() {
    let user = User::new();
    user.put("my project/api/.env", "hunter2");
    user.put("my project/.aws/credentials", "hunter2");
    user.run("mkdir node_modules && touch node_modules/.package-lock.json && mv api node_modules; ! mv .aws aws").await;
    assert_eq!(user.run("grep -Rsh hunter2 .; true").await, "");
}

#[tokio::test]
async fn certificates_plain_npm_settings_and_installed_packages_stay_usable() {
    let user = User::new();
    user.put("my project/ca.pem", "-----BEGIN CERTIFICATE-----\n");
    user.put("my project/.npmrc", "save-exact=true\n");
    user.put("my project/web/.npmrc", "//registry.invalid/:_authToken=hunter2\n");
    for path in [".package-lock.json", "left/.env", "left/.claude/a"] {
        user.put(&format!("my project/node_modules/{path}"), "");
    }
    user.run("cat ca.pem .npmrc && ! cat web/.npmrc && rm -r node_modules").await;
}

#[tokio::test]
async fn shown_paths_can_be_read_and_not_changed() {
    let user = User::new();
    user.put("my project/other.env", "hunter2");
    user.put("home/.tiller/config.toml", "private");
    let shown = [
        user.put("my project/.env", "a"),
        user.put("home/notes/b", "b").with_file_name(""),
        user.put("home/.tiller/output/c", "c"),
        user.top.join("absent"),
        user.top.join("my project"),
    ];
    let grant = Grant { shown: &shown, ..Grant::default() };
    assert_eq!(user.run_with("touch made && cat .env ~/notes/b ~/.tiller/output/c", &grant).await, "abc");
    user.refuses(&["echo >> .env", "touch ~/notes/x", "cat other.env", "cat ~/.tiller/config.toml"], &grant).await;
    user.refuses(&["cat .env", "cat ~/notes/b"], &Grant::default()).await;
}

#[tokio::test]
async fn deny_rules_hide_and_freeze_and_cannot_be_renamed_away() {
    let user = User::new();
    for path in ["private/deep/a", "private/.env", "config/live.yml", "gen/code.rs", "gen/.aws/credentials", "free"] {
        user.put(&format!("my project/{path}"), "text");
    }
    let root = user.top.join("my project");
    let below = |path: &Path, folder| path.parent().is_some_and(|parent| parent.starts_with(root.join(folder)));
    let hidden = |path: &Path| below(path, "private") || path.ends_with("config/live.yml");
    let frozen = |path: &Path| below(path, "gen");
    let grant = Grant { hidden: Some(&hidden), frozen: Some(&frozen), ..Grant::default() };
    user.refuses(&["cat private/deep/a", "cat config/live.yml", "mv config other"], &grant).await;
    user.refuses(&["echo > gen/code.rs", "touch gen/new", "touch gen/.aws/new"], &grant).await;
    user.run_with("cat gen/code.rs && touch free config/new", &grant).await;
}
