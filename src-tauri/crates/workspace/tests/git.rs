//! Queries against real repositories. They need the `git` program, which Wine lacks.
#![cfg(unix)]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use process::{Environment, Launch};
use tiller_workspace::git::Query::{self, Blame, Branches, Diff, Log, Show, Status};
use tiller_workspace::git::{branch, query, state};

const BUDGET: usize = 2000;

/// A repository, beside a folder that is outside it.
struct Scene {
    outside: tempfile::TempDir,
    root: PathBuf,
    env: Environment,
}

impl Scene {
    async fn new(script: &str) -> Self {
        let outside = tempfile::tempdir().unwrap();
        let root = outside.path().join("work");
        fs::create_dir(&root).unwrap();
        let settings =
            "[user]\nname = Tester\nemail = tester@example.test\n[alias]\nsave = !git add -A && git commit -qm";
        fs::write(outside.path().join("settings"), settings).unwrap();
        let env = Environment::inherited().with("GIT_CONFIG_GLOBAL", outside.path().join("settings"));
        let scene = Self { outside, root, env };
        scene.run(&format!("git init -qb main; {script}")).await;
        scene
    }

    async fn run(&self, script: &str) -> String {
        let run = Launch::shell(&format!("set -e; {script}"), &self.root, &self.env).capture(10_000).await.unwrap();
        assert_eq!(run.exit, protocol::Exit::Code { code: 0 }, "{}", String::from_utf8_lossy(&run.stderr));
        String::from_utf8(run.stdout).unwrap().trim().to_owned()
    }

    /// The answer or the refusal. An empty revision or path is none.
    async fn ask(&self, question: Query, rev: &str, path: &str) -> String {
        let (root, env, rev) = (self.root.clone(), self.env.clone(), rev.to_owned());
        let path = (!path.is_empty()).then(|| root.join(path));
        let asked = tokio::spawn(async move {
            query(&root, &env, question, Some(&rev), path.as_deref(), &tiller_workspace::is_secret, BUDGET).await
        });
        let answer = asked.await.unwrap().unwrap_or_else(|refusal| format!("refused: {refusal}"));
        assert!(answer.len() <= BUDGET);
        answer
    }

    /// A busy machine may miss the snapshot's deadline.
    async fn snapshot(&self) -> String {
        for _ in 0..50 {
            let snapshot = state(&self.root, &self.env).await.unwrap();
            if !snapshot.contains("not listed") {
                return snapshot;
            }
        }
        panic!("the changes were never listed");
    }
}

#[track_caller]
fn holds(answer: String, wanted: &[&str], unwanted: &[&str]) {
    let right = wanted.iter().all(|text| answer.contains(text)) && !unwanted.iter().any(|text| answer.contains(text));
    assert!(right, "{answer}");
}

#[tokio::test]
async fn each_query_answers_its_question() {
    let scene = Scene::new(
        "seq 3 >文.txt; git save Start; git branch old; echo 4 >>文.txt; git save Four
        echo staged >b; git add b; echo 5 >>文.txt; touch new",
    )
    .await;
    assert_eq!(scene.ask(Status, "", "").await, "## main\nA  b\n M 文.txt\n?? new");
    holds(scene.ask(Diff, "", "").await, &["+staged", "+5"], &["+4"]);
    holds(scene.ask(Diff, "old..main", "文.txt").await, &["+4"], &["+5"]);
    holds(scene.ask(Log, "old...", "").await, &["Tester (HEAD -> main): Four"], &["Start"]);
    holds(scene.ask(Show, "old", "").await, &["Start", "+3"], &["+4"]);
    assert_eq!(scene.ask(Show, "HEAD~:文.txt", "").await, "1\n2\n3");
    holds(scene.ask(Blame, "", "文.txt").await, &["1-3 ", "Tester: Four\n\t4\n5-5 not committed\n\t5"], &[]);
    holds(scene.ask(Blame, "old", "文.txt").await, &["Start"], &["Four"]);
    holds(scene.ask(Branches, "", "").await, &["* main", "  old"], &[]);
    holds(scene.ask(Log, "nowhere", "").await, &["refused", "'nowhere'", "branches"], &[]);
}

#[tokio::test]
async fn nothing_that_a_repository_configures_runs_and_its_index_is_left_alone() {
    let scene = Scene::new(
        r#"echo '* diff=x filter=x.y' >.gitattributes; echo old >a; echo old >b; echo same >c; echo 'b filter=p' >.git/info/attributes
        git init -q inner; (cd inner; echo '* filter=inner' >.gitattributes; echo old >a; git save Inner); git save Start
        signed=$(git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----')
        git update-ref HEAD $(echo "$signed" | git hash-object -wt commit --stdin)
        echo new | tee a b inner/a; touch -d yesterday c"#,
    )
    .await;
    let trap = scene.outside.path().join("post-index-change");
    fs::write(&trap, format!("#!/bin/sh\ntouch {}/ran\n", scene.outside.path().display())).unwrap();
    fs::set_permissions(&trap, fs::Permissions::from_mode(0o755)).unwrap();
    scene
        .run(&format!(
            "for key in core.fsmonitor core.pager pager.log diff.external diff.x.command diff.x.textconv gpg.program \
                filter.x.y.clean; do git config $key {trap}; done
            git config -f .git/more filter.p.process {trap}; git config include.path more; git config core.hooksPath ..
            git config filter.x.y.required true; git config log.showSignature true; git config format.pretty %G?
            git config diff.submodule diff; git config status.submoduleSummary true
            git -C inner config filter.inner.clean {trap}",
            trap = trap.display()
        ))
        .await;
    let index = fs::read(scene.root.join(".git/index")).unwrap();
    for question in [Status, Diff, Log, Show, Blame, Branches] {
        holds(scene.ask(question, "", if question == Blame { "a" } else { "" }).await, &[], &["refused"]);
    }
    holds(scene.ask(Diff, "", "").await, &["+new"], &["a/c"]);
    holds(scene.snapshot().await, &[" M a"], &[]);
    assert!(!scene.outside.path().join("ran").exists());
    assert!(fs::read(scene.root.join(".git/index")).unwrap() == index);
}

#[tokio::test]
async fn a_partial_clone_fetches_nothing() {
    let mut scene = Scene::new(
        "echo old >a; git save Old; echo new >a; git save New; git config uploadpack.allowFilter true
        git clone -q --filter=blob:none file://$PWD ../clone; cd ../clone
        git config remote.origin.uploadpack 'touch ../ran; git-upload-pack'; git config protocol.file.allow always",
    )
    .await;
    scene.root.set_file_name("clone");
    holds(scene.ask(Show, "HEAD~", "").await, &["partial clone"], &[]);
    assert!(!scene.outside.path().join("ran").exists());
}

#[tokio::test]
async fn a_revision_is_never_an_option_and_a_path_is_never_a_pattern() {
    let scene = Scene::new("touch a '*' ./-p; git save Start; echo plain >a; echo star >'*'; echo dash >./-p").await;
    for question in [Diff, Log, Show, Blame] {
        for rev in ["--output=made", " -O/x", "HEAD..--output=made", "HEAD --output=made", "a", "HEAD\0"] {
            holds(scene.ask(question, rev, "a").await, &["refused"], &[]);
        }
        holds(scene.ask(question, "", "../settings").await, &["outside the workspace"], &[]);
    }
    holds(scene.ask(Diff, "", "*").await, &["+star"], &["plain"]);
    holds(scene.ask(Blame, "", "-p").await, &["dash"], &[]);
    assert_eq!(scene.run("ls | wc -l").await, "3");
}

#[tokio::test]
async fn a_secret_is_shown_by_no_route_unless_allowed() {
    let scene = Scene::new("seq 9 >.env; echo hush >>.env; git save Start; git config log.follow true").await;
    let odd = scene.root.join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&odd).unwrap();
    fs::write(odd.join(".env"), "hush").unwrap();
    let blob = scene.run("seq 9 >public; git mv .env gone; rm gone; git save Move; echo hush >.env; git add .env; git rev-parse HEAD~:.env").await;
    for question in [Diff, Show, Blame] {
        for rev in ["", "HEAD~", "HEAD~..", "HEAD~:.env", "HEAD~:./.env", "HEAD~:.env/", ":.env", ":0:.env", &blob] {
            for path in ["", ".env", "public"] {
                holds(scene.ask(question, rev, path).await, &[], &["hush"]);
            }
        }
    }
    holds(scene.ask(Show, "HEAD~", "").await, &["left out: .env", "Start"], &[]);
    holds(query(&scene.root, &scene.env, Diff, None, None, &|_| false, BUDGET).await.unwrap(), &["+hush"], &[]);
}

#[tokio::test]
async fn a_workspace_inside_a_repository_sees_only_its_own_files() {
    let mut scene = Scene::new(
        "mkdir -p app/was ../elsewhere; echo beyond | tee top ../elsewhere/a; echo mine | tee app/a app/was/a; git save Start
        echo beyond >>top; echo more >>app/a; rm -r app/was; ln -s ../../elsewhere app/was; git config core.worktree ../../elsewhere",
    )
    .await;
    scene.root.push("app");
    holds(scene.ask(Status, "", "").await, &[" M a"], &["top"]);
    holds(scene.ask(Diff, "", "").await, &["+++ b/a\n", "+more"], &["beyond"]);
    holds(scene.ask(Show, "", "").await, &["+mine"], &["beyond"]);
    assert_eq!(scene.ask(Show, "HEAD:a", "").await, "mine");
    holds(scene.ask(Show, "HEAD:../top", "").await, &["outside"], &[]);
    holds(scene.ask(Blame, "", "was/a").await, &["outside"], &[]);
}

#[tokio::test]
async fn a_repository_without_commits_and_a_merge_are_both_readable() {
    let scene = Scene::new("echo first >a; git add a").await;
    holds(scene.ask(Diff, "", "").await, &["+first"], &[]);
    assert_eq!(scene.ask(Log, "", "").await, "No commits.");
    scene.run("git save Start; git switch -qc side; echo side >b; git save Side; git switch -q main; git merge -q --no-ff side -m Join").await;
    holds(scene.ask(Show, "", "").await, &["Join", "+side"], &[]);
    holds(scene.ask(Show, "", "a").await, &["Join"], &["+side", "+first"]);
    holds(scene.ask(Diff, "", "").await, &["No changes"], &[]);
}

#[tokio::test]
async fn a_cut_answer_says_how_to_see_more() {
    let scene = Scene::new("for n in $(seq 42); do echo $n >$n; git save $n; done; seq 2000 | tee 1 >9").await;
    holds(scene.ask(Diff, "", "").await, &["Give a path", "1999\t0\t9"], &[]);
    holds(scene.ask(Log, "", "").await, &[": 3\n[For older commits"], &[]);
    holds(scene.ask(Blame, "", "1").await, &["Line numbers only", "2-2000 not committed"], &[]);
    scene.run("rm *").await;
    holds(scene.snapshot().await, &["## main\n D 1\n", "(27 more)"], &[]);
}

#[tokio::test]
async fn the_branch_is_read_in_subfolders_worktrees_and_detached_checkouts() {
    let scene = Scene::new("mkdir sub; touch sub/a; git save Start; git worktree add -qb fix/一 ../linked").await;
    assert_eq!(branch(&scene.root.join("sub")).unwrap(), "main");
    assert_eq!(branch(&scene.outside.path().join("linked/sub")).unwrap(), "fix/一");
    assert!(scene.run("git switch -q --detach; git rev-parse HEAD").await.starts_with(&branch(&scene.root).unwrap()));
    assert_eq!((branch(Path::new("/")), state(Path::new("/"), &scene.env).await), (None, None));
}
