//! Git in a checkout, a subfolder of one and a linked worktree.

use tiller_sandbox::{Grant, explain_failure};

use crate::user::User;

const REPOSITORY: &str = "git init -q main && cd main && mkdir -p app && echo a > app/a && echo b > b && \
    echo .env > .gitignore && echo hunter2 > .env && git add . && git commit -qm Start && \
    git remote add origin https://ada:hunter2@example.invalid/a.git && git worktree add -q ../home/.tiller/trees/one";

#[tokio::test]
async fn git_reads_everywhere_and_commits_only_with_access() {
    for workspace in ["main", "main/app", "home/.tiller/trees/one"] {
        let user = User::working_in(workspace);
        user.prepare(REPOSITORY).await;
        assert_eq!(user.run("git status --short").await, "", "{workspace}");
        let top_secret = "cat \"$(git rev-parse --show-toplevel)/.env\"; git remote -v";
        assert!(!user.run(top_secret).await.contains("hunter2"));

        let commit = "echo new > new && git add -A && git commit -qm Next";
        let (succeeded, output) = user.attempt(commit, &Grant::default()).await;
        assert!(!succeeded && explain_failure(&output, &Grant::default()).unwrap().contains("\"git\""), "{output}");
        let git = Grant { git: true, ..Grant::default() };
        user.run_with(commit, &git).await;
        let last = user.prepare(&format!("git -C {workspace} show --format=%an --shortstat")).await;
        assert_eq!(last, "Ada\n\n 1 file changed, 1 insertion(+)");

        let hook = "touch \"$(git rev-parse --git-common-dir)/hooks/pre-commit\"";
        user.refuses(&[hook, "git config core.pager x", "mv \"$(git rev-parse --git-dir)\" moved"], &git).await;
    }
}

#[tokio::test]
async fn the_rest_of_the_checkout_is_read_only() {
    let user = User::working_in("main/app");
    user.prepare(REPOSITORY).await;
    user.refuses(&["echo x > ../b", "touch ../new"], &Grant { git: true, ..Grant::default() }).await;
}

#[tokio::test]
async fn a_new_way_to_configure_git_is_reported() {
    let user = User::working_in("main");
    user.prepare(REPOSITORY).await;
    let git = Grant { git: true, ..Grant::default() };
    let before = user.sandbox.protected_paths(&git);
    user.run_with("git commit -q --allow-empty -m Next && echo . > .git/commondir", &git).await;
    assert_eq!(before.created(), [".git/commondir"]);
}

#[tokio::test]
async fn a_command_cannot_point_git_at_another_project_to_read_it() {
    let user = User::new();
    user.prepare(REPOSITORY).await;
    user.run("echo 'gitdir: ../main/.git' > .git").await;
    user.refuses(&["git log"], &Grant::default()).await;
}

#[tokio::test]
async fn an_untracked_secret_file_does_not_stop_a_commit() {
    let user = User::working_in("main");
    user.prepare(&format!("{REPOSITORY} && echo hunter2 > 'app/[a] b.key' && echo c > c")).await;
    user.run_with("git add -A && git commit -qm Next", &Grant { git: true, ..Grant::default() }).await;
    assert_eq!(user.prepare("git -C main show --format= --name-only").await, "c");
}

#[tokio::test]
async fn a_tracked_file_that_is_hidden_counts_as_unchanged() {
    let user = User::working_in("main");
    user.prepare(&format!("{REPOSITORY} && git add -f .env && git commit -qm Secret && echo changed > b")).await;
    let hidden = |path: &std::path::Path| path.ends_with("app");
    let grant = Grant { hidden: Some(&hidden), ..Grant::default() };
    assert_eq!(user.run_with("git status --short && git diff --numstat", &grant).await, " M b\n1\t1\tb");
    user.prepare("git -C main add b").await;
    assert_eq!(user.run("git status --short").await, "M  b");

    user.run_with("git commit -qam All || git commit -qm Staged", &Grant { git: true, ..grant }).await;
    assert_eq!(user.prepare("cd main; git show --format= --name-only; git ls-files -v .env").await, "b\nH .env");
}
