//! Rules for paths, hosts and tools: how they are written, what they open, and which are suggested.

use protocol::{Access, ErrorCode, Mode, Rule, RuleKind, Trust};
use tiller_gate::{Rules, Verdict, check_rule};

use crate::{Scene, referral};

fn checked(pattern: &str) -> protocol::Result<String> {
    check_rule(&Rule { kind: RuleKind::Allow, pattern: pattern.into() }).map(|rule| rule.pattern)
}

#[test]
fn a_rule_is_given_its_usual_spelling() {
    for (given, usual) in [
        (" Shell( git   status ) ", "shell(git status)"),
        ("shell(uv sync:*):Network", "shell(uv sync):network"),
        ("shell(*)", "shell"),
        ("write(src/**)", "edit(src/**)"),
        ("web_fetch(https://Docs.RS/)", "web_fetch(docs.rs)"),
        ("mcp__Server__tool", "mcp__Server__tool"),
    ] {
        assert_eq!(checked(given).unwrap(), usual);
    }
}

#[test]
fn a_rule_that_could_never_match_is_refused() {
    let wrong = "|shell(ls|shell()|shell(ls; rm)|shell(ls > f)|shell($X)|shell(ls):root|read(a):git|Bash(ls)|shel|\
        read([)|read(*/../a)|web_fetch(a.com/b)|web_fetch(a.com:80)|web_fetch(*)|git(log)";
    for pattern in wrong.split('|') {
        assert_eq!(checked(pattern).map_err(|error| error.code), Err(ErrorCode::InvalidRule), "{pattern}");
    }
}

#[test]
fn a_broad_rule_opens_nothing_guarded() {
    for rules in [["edit", "read"], ["edit(**)", "read(**)"], ["edit(**/*)", "read(**/*.*)"]] {
        let scene = Scene::new(Trust::Ask).allowing(&rules);
        scene.expect("run", Scene::write, &["a.txt", "src/new.rs"]);
        scene.expect("ask", Scene::write, &[".git/config", ".mcp.json", ".env", "../outside/a", "state/config.toml"]);
        scene.expect("ask", Scene::read, &[".env", "certs/site.pem", "../outside/docs/c.txt", "state/config.toml"]);
    }
}

#[test]
fn a_rule_opens_what_it_spells_out() {
    let rules = ["edit(.claude/**)", "edit(.env)", "read(certs/*.pem)", "edit(../outside/**)", "read(../outside)"];
    let scene = Scene::new(Trust::WorkspaceAuto).allowing(&rules);
    scene.expect("run", Scene::write, &[".claude/a.json", ".env", "../outside/docs/c.txt"]);
    scene.expect("run", Scene::read, &["certs/site.pem", "../outside/docs/c.txt"]);
    scene.expect("ask", Scene::write, &["../outside/.git/config", ".git/config"]);
    scene.expect("ask", Scene::read, &["../outside/docs/id_rsa", ".env"]);
}

#[test]
fn no_allow_rule_lifts_read_only_plan_mode_or_a_denial() {
    let rules = ["edit", "shell:full"];
    let plan = Scene { mode: Mode::Plan, sandbox: false, ..Scene::new(Trust::Full) };
    for scene in [Scene::new(Trust::ReadOnly), plan, Scene::new(Trust::Full).denying(&["edit", "shell"])] {
        let scene = scene.allowing(&rules);
        scene.expect("deny", Scene::write, &["a.txt"]);
        scene.expect("deny", Scene::run, &["make"]);
    }
}

#[test]
fn path_denials_hold_under_full_trust() {
    let scene = Scene::new(Trust::Full).denying(&["edit(gen/**)", "edit(*.lock)", "read(private)"]);
    scene.expect("deny", Scene::write, &["gen/a/b", "a.lock", "src/A.LOCK", "../added/a.lock", "private/notes.txt"]);
    scene.expect("deny", Scene::read, &["private", "private/notes.txt", "src/private/a"]);
    scene.expect("run", Scene::write, &["generic/a", "src/gen/a"]);
    scene.expect("run", Scene::read, &["gen/a.txt", "."]);
    let rules = Rules::new(&scene.rules, &scene.root);
    assert!(rules.has_read_denials() && rules.denies_reading(&scene.path("private/notes.txt")));
    assert!(rules.has_write_denials() && rules.denies_writing(&scene.path("gen")));
}

#[test]
fn a_host_rule_matches_whole_names() {
    let scene = Scene::new(Trust::Ask).allowing(&["web_fetch(docs.rs)", "web_fetch(*.example.com)"]);
    let scene = scene.denying(&["web_fetch(bad.example.com)"]);
    scene.expect("run", Scene::fetch, &["docs.rs", "DOCS.rs.", "a.example.com"]);
    scene.expect("ask", Scene::fetch, &["a.docs.rs", "docs.rs.example.org", "notexample.com"]);
    scene.expect("deny", Scene::fetch, &["bad.example.com.", "www.bad.example.com"]);
}

#[test]
fn the_sandbox_is_shown_no_more_than_a_glob_allows() {
    let rules = ["read(../outside/docs/**)", "read(../added/*.txt)", "read(**)", "read(.env)", "read(../missing/**)"];
    let scene = Scene::new(Trust::Ask).allowing(&rules);
    assert_eq!(
        Rules::new(&scene.rules, &scene.root).shown_folders(),
        ["../outside/docs", ".env"].map(|path| scene.path(path))
    );
}

#[test]
fn suggested_rules_are_narrow() {
    let scene = Scene::new(Trust::Ask);
    let suggested = |verdict: Verdict| referral(verdict).suggested_rules.join(" ");
    for (command, rules) in [
        ("uv sync --frozen", "shell(uv sync):network"),
        ("cd src && npm run build -- -w", "shell(cd):network shell(npm run build):network"),
        ("python3 -m pytest -q", "shell(python3 -m pytest):network"),
        ("uv run python tool.py a", "shell(uv run python tool.py):network"),
        ("git -C src fetch", "shell(git -C src fetch):network"),
        ("cat .env", "read(.env) shell(cat):network"),
    ] {
        assert_eq!(suggested(scene.run_with(command, Some(Access::Network))), rules);
    }
    let unsafe_to_generalise =
        "python3|python3.12 -c 1|bash -c ls|sudo ls|/bin/rm a.txt|env ls|uv run bash|ls > f|$X|npx";
    for command in unsafe_to_generalise.split('|') {
        assert_eq!(suggested(scene.run(command)), "", "{command}");
    }
    let docs = scene.path("../outside/docs").to_string_lossy().replace('\\', "/");
    assert_eq!(suggested(scene.read("../outside/docs/c.txt")), format!("read({docs}/**)"));
    assert_eq!(suggested(scene.write("../outside/docs/c.txt")), format!("edit({docs}/c.txt)"));
    assert_eq!(suggested(scene.write("app/[id]/page.tsx")), "edit(app/[[]id[]]/**)");
    assert_eq!(suggested(scene.write("a.txt")), "edit(a.txt)");
    assert_eq!(suggested(scene.write(".git/config")), "");
    assert_eq!(suggested(scene.fetch("docs.rs")), "web_fetch(docs.rs)");
}
