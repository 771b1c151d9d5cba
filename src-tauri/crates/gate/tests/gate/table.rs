//! Trust levels and plan mode, without rules.

use protocol::{Access, Concern, Mode, Trust};
use tiller_gate::{Confinement, Effect, Verdict};

use crate::{Scene, referral, word};

const SANDBOX: Confinement = Confinement::Sandbox { read_only: false, network: false, git: false };
const LOOKING: Confinement = Confinement::Sandbox { read_only: true, network: false, git: false };
const NETWORK: Confinement = Confinement::Sandbox { read_only: false, network: true, git: false };

/// The verdicts under `read_only`, `ask`, `workspace_auto` and `full`.
fn row(mode: Mode, sandbox: bool, call: &dyn Fn(&Scene) -> Verdict) -> String {
    let mut scene = Scene { mode, sandbox, ..Scene::new(Trust::Ask) };
    let levels = [Trust::ReadOnly, Trust::Ask, Trust::WorkspaceAuto, Trust::Full, Trust::Reviewed];
    let words = levels.map(|trust| {
        scene.trust = trust;
        word(&call(&scene))
    });
    assert_eq!(words[4], words[2], "reviewed differs from workspace_auto");
    words[..4].join(" ")
}

fn job(scene: &Scene, confinement: Confinement) -> Verdict {
    scene.judge(
        "job",
        &[Effect::JobInput { confinement, input: tiller_gate::Command::read("y\n", None, "bash", ".".as_ref()) }],
    )
}

fn confinement(verdict: Verdict) -> Confinement {
    match verdict {
        Verdict::Run(permit) => permit.confinement(),
        other => referral(other).allowed().confinement(),
    }
}

#[test]
fn each_call_gets_its_verdict_at_each_trust_level_in_both_modes() {
    let (free, guarded, ordinary, never) =
        ("run run run run", "deny ask ask run", "deny ask run run", "deny deny deny deny");
    let check = |name: &str, sandbox, call: &dyn Fn(&Scene) -> Verdict, build: &str, plan: &str| {
        assert_eq!([row(Mode::Build, sandbox, call), row(Mode::Plan, sandbox, call)], [build, plan], "{name}");
    };
    for path in ["src/main.rs", ".env.example", ".git/config", "../added/b.txt", "state/output/s/call.log"] {
        check(path, true, &|scene| scene.read(path), free, free);
    }
    for path in
        ["../outside/docs/c.txt", "../ws-other/a", ".env", "../added/.env", "certs/site.pem", "state/config.toml"]
    {
        check(path, true, &|scene| scene.read(path), guarded, guarded);
    }
    for path in ["a.txt", "new/file.rs", "../added/b.txt", ".gitignore"] {
        check(path, true, &|scene| scene.write(path), ordinary, never);
    }
    for path in "../outside/a .git/config .tiller/a .claude/a .mcp.json ../added/.git/a state/a .env".split(' ') {
        check(path, true, &|scene| scene.write(path), guarded, never);
    }
    for access in [Access::Network, Access::Git, Access::Full] {
        for sandbox in [true, false] {
            check("access", sandbox, &|scene| scene.run_with("ls", Some(access)), guarded, never);
        }
    }
    check("no effects", true, &|scene| scene.judge("todo", &[]), free, free);
    check("sandboxed", true, &|scene| scene.run("make"), ordinary, ordinary);
    check("no sandbox", false, &|scene| scene.run("make"), guarded, never);
    check("reader", false, &|scene| scene.run("ls src"), ordinary, ordinary);
    check("named secret", true, &|scene| scene.run("cat .env"), guarded, guarded);
    check("fetch", true, &|scene| scene.fetch("example.com"), guarded, guarded);
    check("job", true, &|scene| job(scene, SANDBOX), ordinary, never);
    check("read-only job", true, &|scene| job(scene, LOOKING), ordinary, ordinary);
    check("networked job", true, &|scene| job(scene, NETWORK), guarded, never);
    check("unconfined job", true, &|scene| job(scene, Confinement::None), guarded, never);
    check("question", true, &|scene| scene.judge("ask", &[Effect::Question]), "ask ask ask ask", "ask ask ask ask");
}

#[test]
fn access_lifts_only_what_it_names() {
    let scene = Scene::new(Trust::WorkspaceAuto);
    let git = Confinement::Sandbox { read_only: false, network: false, git: true };
    let granted = [None, Some(Access::Network), Some(Access::Git), Some(Access::Full)]
        .map(|access| confinement(scene.run_with("make", access)));
    assert_eq!(granted, [SANDBOX, NETWORK, git, Confinement::None]);
}

#[test]
fn full_trust_has_no_sandbox_except_in_plan_mode() {
    let scene = Scene::new(Trust::Full);
    assert_eq!(confinement(scene.run("make")), Confinement::None);
    assert_eq!(confinement(Scene { mode: Mode::Plan, ..scene }.run("make")), LOOKING);
}

#[test]
fn an_ordinary_write_does_not_carry_a_guarded_effect_through() {
    let scene = Scene::new(Trust::WorkspaceAuto);
    let effects = ["a.txt", ".mcp.json", "b.txt"].map(|path| Effect::Write(scene.path(path)));
    let asked = referral(scene.judge("apply_patch", &effects));
    assert_eq!(asked.concern, Concern::WriteProtected);
    assert_eq!(asked.reason, "This call changes .mcp.json (it can make other programs run code).");
}

#[test]
fn protected_paths_and_questions_are_never_left_to_the_reviewer() {
    let scene = Scene::new(Trust::Reviewed);
    for path in [".git/config", "../outside/.git/config", "state/config.toml"] {
        assert!(!referral(scene.write(path)).reviewable, "{path}");
    }
    assert!(!referral(scene.judge("ask", &[Effect::Question])).reviewable);
    assert!(!referral(scene.run_with("cp a.txt .git/hooks/pre-commit", Some(Access::Git))).reviewable);
    assert!(referral(scene.write("../outside/a")).reviewable);
    assert!(referral(scene.run_with("git commit", Some(Access::Git))).reviewable);
}

#[cfg(unix)]
#[test]
fn what_a_protected_path_links_to_is_protected() {
    let scene = Scene::new(Trust::WorkspaceAuto).allowing(&["edit(**)"]);
    std::os::unix::fs::symlink("gen", scene.root.join(".claude")).unwrap();
    std::os::unix::fs::symlink("../../hook.sh", scene.root.join(".git/hooks/pre-commit")).unwrap();
    scene.expect("ask", Scene::write, &[".claude/settings.json", "gen/settings.json", "hook.sh"]);
    scene.expect("run", Scene::write, &["a.txt"]);
}
