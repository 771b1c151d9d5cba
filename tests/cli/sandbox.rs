//! Commands under the default trust level, with the real sandbox and without one.

use serde_json::json;
use tiller_tests::model::Step;
use tiller_tests::{Invocation, Rig};

use crate::command::LEAVE_MARK;
use crate::{assert_says, column};

/// Leaves a shell on `PATH`, and no bubblewrap.
fn without_sandbox(rig: &Rig, invocation: Invocation) -> Invocation {
    if cfg!(windows) {
        return invocation;
    }
    rig.invoke("sh", "-c").arg("mkdir -p ../bin && ln -sf $(command -v bash) $(command -v ls) ../bin").exits(0);
    invocation.env("PATH", rig.workspace.with_file_name("bin"))
}

#[test]
fn without_a_sandbox_a_command_asks_and_says_why() {
    let rig = Rig::connected();
    rig.model.script([Step::shell(LEAVE_MARK)]);
    let run = without_sandbox(&rig, rig.run("Go.", "")).exits(3);
    assert_says(crate::text(&run.event("approval.requested")["reason"]), &["sandbox"]);
    assert!(!rig.has("ran.txt"));
    rig.query(&format!("approvals allow {}", run.approvals()[0]));
    assert_eq!(without_sandbox(&rig, rig.resume("")).exits(0).statuses(), ["ok"]);
    assert_eq!(rig.logged("call_finished")[0]["detail"]["sandboxed"], false);
}

#[test]
fn without_a_sandbox_plan_mode_runs_nothing_that_could_write() {
    let rig = Rig::connected();
    rig.model.script([Step::shell(LEAVE_MARK)]);
    assert_eq!(without_sandbox(&rig, rig.run("Go.", "--plan --trust full")).exits(0).statuses(), ["denied"]);
}

#[test]
fn doctor_names_each_fault_with_its_next_step() {
    let rig = Rig::connected();
    rig.write(rig.config(), format!("max_step = 3\n{}", rig.read(rig.config())));
    let findings = without_sandbox(&rig, rig.tiller("doctor --json")).exits(1).json();
    assert_eq!(column(&findings, "check"), ["settings", "store", "sandbox"]);
    assert_says(&findings[0].to_string(), &["max_step"]);
    assert_eq!(findings[1]["faults"], json!([]));
    assert_eq!(column(&findings[2]["faults"], "code"), ["sandbox_unavailable"]);
}

#[cfg(target_os = "linux")]
mod bubblewrap {
    use protocol::Protocol;

    use super::*;

    #[test]
    fn doctor_finds_nothing_wrong() {
        assert_says(&Rig::connected().tiller("doctor").exits(0).stdout, &["✓ sandbox"]);
    }

    #[test]
    fn without_it_a_command_that_only_reads_still_runs() {
        let rig = Rig::connected();
        rig.model.script([Step::shell("ls")]);
        assert_eq!(without_sandbox(&rig, rig.run("Go.", "")).exits(0).statuses(), ["ok"]);
    }

    #[test]
    fn a_command_runs_unasked_and_reaches_only_the_workspace_and_added_folders() {
        let rig = Rig::connected();
        for path in ["../diary.txt", ".env", "private/pay.txt"] {
            rig.write(path, "swordfish\n");
        }
        rig.write("../library/a.txt", "");
        rig.write("vendor/a.txt", "kept");
        rig.write("build.sh", "touch made ../library/made ../escaped; echo x > vendor/a.txt; cat ../diary.txt .env private/* ../home/config.toml");
        rig.model.script([Step::shell("sh build.sh")]);
        let run = rig.run("Go.", "--add-dir ../library --deny read(private/**) --deny edit(vendor/**)").exits(0);
        assert_eq!(["made", "../library/made", "../escaped"].map(|path| rig.has(path)), [true, true, false]);
        assert_eq!(rig.read("vendor/a.txt"), "kept");
        assert!(!rig.told()[0].contains("swordfish") && !rig.told()[0].contains("base_url"), "{:?}", rig.told());
        assert_eq!(run.event("files.changed")["count"], 2);
    }

    #[test]
    fn the_network_takes_access_which_a_rule_can_grant_for_good() {
        let rig = Rig::connected();
        let address = rig.model.base_url(Protocol::Anthropic).replace("http://", "").replace(':', "/");
        rig.write("reach", format!("#!/bin/bash\nexec 3<>/dev/tcp/{address} && touch ../escaped reached\n"));
        rig.invoke("chmod", "+x reach").exits(0);
        rig.model.script([Step::shell("./reach"), Step::shell_with("network", "./reach")]);
        let run = rig.run("Go.", "").exits(3);
        assert_says(&rig.told()[0], &["access \"network\""]);
        assert!(!rig.has("reached"));

        rig.query(&format!("approvals allow {} --always=shell(./reach):network", run.approvals()[0]));
        rig.model.script([Step::shell_with("network", "./reach again"), Step::shell_with("full", "./reach")]);
        assert_eq!(rig.resume("").exits(3).statuses().len(), 2);
        assert!(rig.has("reached") && !rig.has("../escaped"));
    }

    #[test]
    fn git_access_opens_the_repository_and_full_access_everything() {
        let rig = Rig::connected();
        rig.write("a.txt", "");
        rig.commit_all();
        let steps = [Step::shell_with("git", "git branch topic"), Step::shell_with("full", "touch ../outside")];
        rig.model.script([Step::shell("git branch topic")]).script(steps);
        let mut run = rig.run("Go.", "").exits(3);
        assert_says(&rig.told()[0], &["access \"git\""]);
        for (made, status) in [(".git/refs/heads/topic", 3), ("../outside", 0)] {
            assert!(!rig.has(made));
            rig.query(&format!("approvals allow {}", run.approvals()[0]));
            run = rig.resume("").exits(status);
            assert!(rig.has(made));
        }
    }

    #[test]
    fn a_deletion_asks_only_if_a_rewind_could_not_undo_it() {
        let rig = Rig::connected();
        rig.write(".gitignore", "data/\nnode_modules/\n");
        for path in ["src/a.txt", "node_modules/a.js", "data/orders.db"] {
            rig.write(path, "content");
        }
        rig.model.script(["rm -r src", "rm -rf node_modules", "rm -rf data"].map(Step::shell));
        let run = rig.run("Go.", "").exits(3);
        assert_eq!(run.statuses(), ["ok", "ok"]);
        assert_eq!(run.event("approval.requested")["input"]["command"], "rm -rf data");
        rig.query("sessions rewind latest --to 1");
        assert!(rig.has("src/a.txt") && rig.has("data/orders.db"));
    }

    #[test]
    fn a_protected_path_that_a_command_makes_is_reported_then_and_later() {
        let rig = Rig::connected();
        rig.write("setup.sh", "mkdir sub; echo {} > sub/.mcp.json");
        rig.model.script([Step::shell("sh setup.sh")]);
        assert_says(&rig.run("Go.", "").exits(0).event("warning").to_string(), &["sub/.mcp.json"]);
        assert_says(&rig.tiller("sessions show latest").exits(0).stdout, &["sub/.mcp.json"]);
    }

    #[test]
    fn in_plan_mode_a_command_sees_a_read_only_workspace_even_under_full_trust() {
        let rig = Rig::connected();
        rig.write("a.txt", "hello\n");
        rig.write("look.sh", "cat a.txt; touch made");
        rig.model.script([Step::shell("sh look.sh")]);
        rig.run("Go.", "--plan --trust full").exits(0);
        assert_says(&rig.told()[0], &["hello", "read-only while you plan"]);
        assert!(!rig.has("made"));
    }
}
