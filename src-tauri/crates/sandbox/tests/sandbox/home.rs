//! What a command finds of the user's home folder and environment.

use tiller_sandbox::Grant;

use crate::user::User;

fn furnish(user: &User) {
    for path in [".ssh/id_ed25519", ".aws/credentials", ".bash_history", ".cargo/credentials.toml", ".netrc"] {
        user.put(&format!("home/{path}"), "hunter2");
    }
    for path in [".tiller/config.toml", ".cache/browser/page", ".local/share/keyrings/a", ".npm/_logs/a", "bin/.env"] {
        user.put(&format!("home/{path}"), "hunter2");
    }
    user.put("home/.npmrc", "fund=false\n//registry.invalid/:_authToken=hunter2\n");
    user.put("home/.cargo/config.toml", "[build]\njobs = 1\n[registry]\ntoken = \"hunter2\"\n");
    user.put("home/.gitconfig", "[include]\npath = .config/me\n[github]\ntoken = hunter2\n");
    user.put("home/.config/me", "[user]\nname = Ada\n");
    user.put("home/bin/greet", "#!/bin/sh\necho hello\n");
}

fn with_path(mut user: User, folder: &str) -> User {
    let path = std::env::join_paths([user.top.join(folder)].into_iter().chain(user.env.path())).unwrap();
    user.env = user.env.with("PATH", path);
    user
}

#[tokio::test]
async fn the_home_folder_shows_tools_and_settings_and_nothing_private() {
    let user = with_path(User::working_in("home/code/mine"), "home/bin");
    furnish(&user);
    user.put("home/Documents/letter", "hunter2");
    user.put("home/code/other/main.rs", "hunter2");
    user.put("home/tools/kit/lib/word", "linked");
    user.put("home/tools/kit/bin/kit", "#!/bin/sh\ncat ~/tools/kit/lib/word\n");
    user.prepare("ln -s ../tools/kit/bin/kit home/bin/kit").await;
    assert_eq!(user.run("grep -Rsl hunter2 ~; true").await, "");
    let settings = user.run("greet; git config user.name; cat ~/.npmrc; grep jobs ~/.cargo/config.toml; kit").await;
    assert_eq!(settings, "hello\nAda\nfund=false\njobs = 1\nlinked");
    user.refuses(&["echo >> ~/bin/greet", "touch ~/bin/ls", "echo >> ~/.gitconfig"], &Grant::default()).await;
}

#[tokio::test]
async fn a_workspace_that_holds_the_home_folder_gets_only_its_ordinary_entries() {
    for workspace in ["home", "."] {
        let user = with_path(User::working_in(workspace), "home/bin");
        furnish(&user);
        user.put("home/notes/a", "a");
        user.put("home/notes/.env", "hunter2");
        assert_eq!(user.run("echo b > ~/notes/a; grep -Rsl hunter2 .; greet").await, "hello");
        assert_eq!(user.get("home/notes/a").unwrap(), "b\n");
        let attempts = ["touch ~/.bash_profile", "echo >> ~/.gitconfig", "touch ~/bin/ls", "mv ~/bin ~/notes/"];
        user.refuses(&attempts, &Grant::default()).await;
    }
}

#[tokio::test]
async fn tillers_home_is_hidden_even_inside_the_workspace() {
    let mut user = User::new();
    user.put("my project/data/tiller/config.toml", "hunter2");
    user.sandbox = tiller_sandbox::Sandbox::new(user.top.join("my project"), user.top.join("my project/data/tiller"));
    user.refuses(&["grep -R hunter2 .", "mv data moved", "touch data/tiller/hooks.json"], &Grant::default()).await;
}

#[tokio::test]
async fn caches_keep_a_commands_writes_and_leave_the_users_as_they_were() {
    let user = User::new();
    user.put("home/.cargo/registry/src/old.rs", "old");
    let write = "cd ~/.cargo/registry/src && cat old.rs && echo changed > old.rs && echo new > new.rs && \
        echo a > ~/.npm/_cacache/a && mkdir ~/.cache/tool";
    assert_eq!(user.run(write).await, "old");
    user.sandbox.close().await;
    assert_eq!(user.run("cat ~/.cargo/registry/src/* ~/.npm/_cacache/a; ls ~/.cache/tool").await, "new\nchanged\na");
    assert_eq!(user.prepare("cat home/.cargo/registry/src/*; ls -A home").await, "old.cargo\n.gitconfig\n.tiller");
}

#[tokio::test]
async fn variables_named_like_secrets_or_leading_to_services_are_withheld() {
    let mut user = User::new();
    for name in ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "my_api_key", "SSH_AUTH_SOCK", "DISPLAY"] {
        user.env = user.env.with(name, "hunter2");
    }
    user.env = user.env.with("DATABASE_URL", "postgres://ada:hunter2@db/a");
    let kept = ["MY_SETTING", "GIT_AUTHOR_NAME", "TOKENIZERS_PARALLELISM", "KEYBOARD", "LD_LIBRARY_PATH"];
    user.env = kept.iter().fold(user.env, |env, name| env.with(name, "kept"));
    assert!(!user.run("cat /proc/[0-9]*/environ | tr '\\0' ' '; env").await.contains("hunter2"));
    assert_eq!(user.run("env | grep -c =kept").await, kept.len().to_string());
}

#[tokio::test]
async fn a_toolchain_on_path_comes_with_its_own_settings() {
    let user = with_path(User::new(), "sdk/go/bin");
    user.put("sdk/go/pkg/tool/compile", "");
    user.put("sdk/go/go.env", "GOTOOLCHAIN=auto");
    user.put("sdk/go/bin/go", "#!/bin/sh\ncat \"${0%/*}/../go.env\"\n");
    assert_eq!(user.run("go").await, "GOTOOLCHAIN=auto");
}

#[tokio::test]
async fn a_link_left_in_a_cache_does_not_lead_a_later_mount_astray() {
    let user = User::new();
    user.run("ln -s \"../../my project\" ~/.cache/models").await;
    let shown = [user.put("home/.cache/models/small", "weights")];
    assert_eq!(
        user.run_with("cat ~/.cache/models/small", &Grant { shown: &shown, ..Grant::default() }).await,
        "weights"
    );
    assert_eq!(user.get("my project/small"), None);
}
