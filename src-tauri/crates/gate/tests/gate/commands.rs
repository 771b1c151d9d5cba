//! Command lines for bash.

use protocol::{Access, Concern, Trust};
use tiller_gate::Verdict;

use crate::{Scene, referral, word};

#[test]
fn ordinary_work_in_the_sandbox_never_asks() {
    #[rustfmt::skip]
    Scene::new(Trust::WorkspaceAuto).expect("run", Scene::run, &[
        "", "cargo test 2>&1 | tail -20", "for f in src/*.rs; do wc -l \"$f\"; done > counts", "if ((", "cat ../outside/docs/c.txt",
        "ls -la .env", "cp .env.example .env.local", "echo .env >> .gitignore", "grep .env .gitignore", "cat *",
        "grep -r KEY . --exclude=.env", "cat > clean.sh <<'E'\nrm -rf data\ncat .env\nE", "rm -rf target src a.txt missing",
        "rm -rf ../outside \"$dir\"", "find . -name '*.pyc' -delete", "git clean -fd", "git clean -nx", "cd src && rm -rf data",
        "find . -name __pycache__ -exec rm -rf {} +", "echo x > .git/hooks/pre-commit",
    ]);
}

#[test]
fn deleting_what_no_rewind_restores_asks() {
    let scene = Scene::new(Trust::WorkspaceAuto);
    #[rustfmt::skip]
    scene.expect("ask", Scene::run, &[
        "rm -rf data", "rm -- data/users.db", "rm d*/*.db", "rm -rf ./*", "rm -rf ..", "unlink data/users.db", "shred data/old.bak",
        "cd data && rm users.db", "cd missing; rm -r data", "(cd src); rm -r data", "rm -r {gen,data}", "rm -r \"$PWD/data\"",
        "find data -delete", "find . -name '*.bak' -delete", "find . ! -name '*.rs' -delete", "find data -exec rm {} \\;",
        "find data | xargs rm", "git clean -fdx", "git clean -fX data", "sh -c 'rm -r data'",
    ]);
    assert_eq!(referral(scene.run("rm -r data")).concern, Concern::Irreversible);
    scene.allowing(&["shell(rm -r data)"]).expect("run", Scene::run, &["rm -r data"]);
}

#[test]
fn every_command_asks_in_a_workspace_too_large_to_rewind() {
    let scene = Scene { too_large: true, ..Scene::new(Trust::WorkspaceAuto) };
    assert_eq!(referral(scene.run("make")).concern, Concern::Irreversible);
    scene.allowing(&["shell(make)"]).expect("run", Scene::run, &["make"]);
}

#[test]
fn naming_a_secret_file_is_reading_it() {
    let scene = Scene::new(Trust::WorkspaceAuto).allowing(&["shell"]);
    #[rustfmt::skip]
    scene.expect("ask", Scene::run, &[
        "cat .env", "cat .e'n'v", "cat .en?", "cat .*", "cat */*.pem", "cat .{a,env}", "wc < .env", "cd certs; cat site.pem",
        "source ./.env", "node --env-file=.env a.js", "curl -d @.env x", "echo \"$(cat .env)\"", "cp .env b", "grep -f .env a.txt",
        "echo A=1 >> .env", "cat ../outside/docs/id_rsa", "bash -c 'cat .env'",
    ]);
    let asked = referral(scene.run("cat a.txt .env"));
    assert_eq!((asked.concern, &asked.marked[..]), (Concern::ReadSecret, &[(10, 14)][..]));
    assert_eq!(asked.allowed().secrets(), [scene.path(".env")]);
    let scene = scene.allowing(&["read(.env)"]);
    assert!(matches!(scene.run("cat .env"), Verdict::Run(permit) if permit.secrets() == [scene.path(".env")]));
}

#[cfg(unix)]
#[test]
fn links_and_odd_names_do_not_fool_a_reader() {
    let scene = Scene { sandbox: false, ..Scene::new(Trust::WorkspaceAuto) };
    std::os::unix::fs::symlink(".env", scene.root.join("notes")).unwrap();
    std::os::unix::fs::symlink("../outside", scene.root.join("out")).unwrap();
    std::fs::write(scene.root.join("gen/-r"), "").unwrap();
    scene.expect("ask", Scene::run, &["cat notes", "cat no*", "cat out/docs/c.txt", "ls out", "cd gen && grep x *"]);
}

#[test]
fn a_deny_rule_finds_its_command_anywhere_in_the_line() {
    let scene = Scene::new(Trust::Full).denying(&["shell(rm)", "shell(git push --force)", "shell(tar -xf)"]);
    #[rustfmt::skip]
    scene.expect("deny", Scene::run, &[
        "true && rm a", "a | rm b", "a\n\\rm b", "echo $(rm a)", "echo \"`rm a`\"", "(rm a)", "{ rm a; }", "cat <(rm a)", "! rm a",
        "for f in a; do rm $f; done", "f() { rm a; }", "function f { rm a; }", "case a in a) rm b;; esac", "if rm a; then :; fi",
        "/bin/rm a", "'r'\"m\" a", "r\\\nm a", "$'\\x72m' a", "{rm,a}", "A=1 B=2 rm a", ">f rm a", "env -u A B=1 rm a",
        "sudo -u root rm a", "ls | xargs -n 1 rm", "xargs -I{} rm {}", "timeout -s KILL 5 rm a", "nohup nice -n 5 rm a &",
        "command rm a", "$SUDO rm a", "time rm a", "bash -lc 'cd a; rm b'", "bash -o pipefail -c \"sh -c 'rm a'\"", "eval rm a", "uv run rm a",
        "find . -exec rm {} +", "echo 'rm a' | sh", "bash <<E\nrm a\nE", "sh <<< 'rm a'", "cat <<E\nit's `rm a`\nE", "trap 'rm a' EXIT",
        "echo ${x:-$(rm a)}", "echo \"$(case a in a) rm b;; esac)\"", "rm a; if (", "cat <<E && rm a\nx\nE",
        "git push origin main --force", "git -C src push --force", "tar -v -fx a",
    ]);
    #[rustfmt::skip]
    scene.expect("run", Scene::run, &[
        "echo rm a", "rmdir a", "git rm a", "echo 'a; rm b'", "ls # ; rm a", "cat <<'E'\nrm a $(rm b)\nE", "cat <<E\nrm a\nE",
        "command -v rm", "git push", "git commit -m push --force", "tar -cf a", "timeout 5 grep rm a",
    ]);
}

#[test]
fn path_denials_see_the_files_that_a_command_names() {
    let scene = Scene::new(Trust::Full).denying(&["edit(gen/**)", "read(private/**)"]);
    #[rustfmt::skip]
    scene.expect("deny", Scene::run, &[
        "echo x > gen/b", "cd gen && echo x >> b", "{ a; } &> src/../gen/b", "sh -c 'a >gen/b'", "a | tee gen/b", "rm -r gen",
        "cp a.txt gen", "sed -i s/a/b/ gen/a.txt", "cat private/notes.txt", "cat p*/*", "wc < private/notes.txt", "ls private",
    ]);
    scene.expect("run", Scene::run, &["cat gen/a.txt > b", "cp gen/a.txt b", "echo private", "ls"]);
}

#[test]
fn a_line_too_deep_to_check_is_denied_only_where_there_are_deny_rules() {
    let lines = ["$(".repeat(100_000), "eval ".repeat(100), "env ".repeat(100), "a;".repeat(40_000)];
    let (free, ruled) = (Scene::new(Trust::WorkspaceAuto), Scene::new(Trust::Full).denying(&["shell(rm)"]));
    for line in lines {
        assert_eq!([word(&free.run(&line)), word(&ruled.run(&line))], ["run", "deny"], "{}", &line[..10]);
    }
}

#[test]
fn allow_rules_must_cover_all_of_an_understood_line() {
    let rules =
        ["ls", "wc", "cat", "git status", "git commit", "find", "timeout", "printf", "sudo make install", "watch ls"];
    let rules = rules.map(|words| format!("shell({words})"));
    let scene = Scene::new(Trust::Ask).allowing(&rules.each_ref().map(String::as_str));
    #[rustfmt::skip]
    scene.expect("run", Scene::run, &[
        "ls -a 2>&1 | wc -l", "ls >/dev/null && git 'status' -s; (ls)", "ls *.txt \\\n  src # all", "ls $(cat a.txt)", "timeout 5 ls",
        "git commit -m \"$(cat <<'EOF'\nIt's done (at last)\nEOF\n)\"", "sudo make install", "find . -name '*.rs'", "ls ~/a",
    ]);
    #[rustfmt::skip]
    scene.expect("ask", Scene::run, &[
        "", "ls && touch x", "ls; touch x", "ls | touch x", "ls\ntouch x", "ls\n\\touch x", "ls $(touch x)", "ls `touch x`", "lsof",
        "./ls", "git push", "git $(ls)", "ls > f", "ls >& f", "ls 2>>f", "wc < a.txt", "PATH=. ls", "PATH=.; ls", "$X", "ls $X",
        "ls ${x:-`touch x`}", "cat <<E\n`touch x`\nE", "ls() { touch x; }", "ls 'a", "ls &&", "timeout 5 touch x", "sudo ls",
        "watch ls '; touch x'",
        "find . -exec touch x \\;", "printf -v 'a[$(touch x)]' b", "ls \"$\\\n(touch x)\"", "ls &>/dev/null touch x",
    ]);
    Scene { sandbox: false, ..scene }.expect("ask", Scene::run, &["ls $(cat a.txt)"]);
}

#[test]
fn an_allow_rule_must_name_the_access() {
    let scene =
        Scene::new(Trust::WorkspaceAuto).allowing(&["shell(uv sync):network", "shell(ls)", "shell(docker):full"]);
    let verdict = |command, access| word(&scene.run_with(command, Some(access)));
    assert_eq!(
        [Access::Network, Access::Git, Access::Full].map(|access| verdict("uv sync", access)),
        ["run", "ask", "ask"]
    );
    assert_eq!(verdict("docker ps", Access::Network), "run");
    let asked = referral(scene.run_with("uv sync é && ls -a", Some(Access::Network)));
    assert_eq!((asked.concern, asked.marked), (Concern::CommandNetwork, vec![(13, 18)]));
}

#[test]
fn without_a_sandbox_only_plain_readers_run_unasked() {
    let scene = Scene { sandbox: false, ..Scene::new(Trust::WorkspaceAuto) }.allowing(&["shell(cargo test)"]);
    #[rustfmt::skip]
    scene.expect("run", Scene::run, &[
        "pwd", "ls -la", "cat a.txt src/*.rs | sort -u | uniq -c", "grep -n '/api/' src/main.rs", "cd src && head -5 main.rs",
        "sed -n 1,20p a.txt", "cargo test 2>&1 | tail -n 5", "cat ../added/b.txt",
    ]);
    #[cfg(unix)]
    scene.expect("run", Scene::run, &["find . -type f -name '*.rs'"]);
    #[rustfmt::skip]
    scene.expect("ask", Scene::run, &[
        "cat ../outside/docs/c.txt", "cat ../*/docs/c.txt", "ls ~", "cat .env", "cat state/config.toml", "grep -r KEY .", "rg KEY",
        "grep -e a ../outside/docs/c.txt", "git status", "sort -o b a.txt", "uniq a.txt b", "sed -n 'w b' a.txt", "sed -i 1p a.txt",
        "find . -delete", "find . -exec cat {} +", "find .. -name a", "cd .. && ls", "cd && ls", "./cat a.txt", "echo a > b",
        "echo $HOME", "cat $(echo .env)", "wc --files0-from=a.txt", "tail -f a.txt", "ls | xargs cat",
    ]);
}
