//! A question is part of the log, so any process can answer it, at any time.

use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::command::LEAVE_MARK;
use crate::{assert_says, column, text};

/// Gives the id of the approval that the step paused on.
fn pause_on(rig: &Rig, step: Step) -> String {
    rig.model.script([step]);
    let run = rig.run("Go.", "--trust ask").exits(3);
    assert_eq!(run.event("run.paused")["approvals"][0], run.event("approval.requested")["approval"]);
    run.approvals().remove(0)
}

#[test]
fn an_allowed_command_runs_once_when_the_session_resumes() {
    let rig = Rig::connected();
    let id = pause_on(&rig, Step::shell(LEAVE_MARK));
    assert_says(&rig.tiller("approvals list").exits(0).stdout, &[&id, LEAVE_MARK]);
    assert_eq!(rig.resume("").exits(3).event("run.paused")["approvals"][0], *id);

    rig.tiller("approvals allow").arg(&id).exits(0);
    assert!(!rig.has("ran.txt"));
    assert_eq!(rig.tiller("approvals deny --json").arg(&id).exits(1).json()["error"]["code"], "already_answered");
    assert_eq!(rig.resume("").exits(0).statuses(), ["ok"]);
    rig.resume("").exits(0);
    assert_eq!(rig.read("ran.txt").lines().count(), 1);
    assert_eq!(rig.query("approvals list"), json!([]));
}

#[test]
fn the_model_is_told_why_a_call_was_denied() {
    let rig = Rig::connected();
    let id = pause_on(&rig, Step::write("a.txt", "new"));
    rig.tiller(&format!("approvals deny {id} --reason")).arg("Use b.txt.").exits(0);
    assert_eq!(rig.resume("").exits(0).statuses(), ["denied"]);
    assert_says(&rig.model.last_request().results()[0].text, &["Use b.txt."]);
    assert!(!rig.has("a.txt"));
}

#[test]
fn a_waiting_run_takes_an_answer_from_another_process() {
    let rig = Rig::connected();
    rig.model.script([Step::shell(LEAVE_MARK)]);
    let mut run = rig.run("Go.", "--trust ask --on-approval wait").start();
    rig.tiller("approvals allow").arg(text(&run.event("approval.requested")["approval"])).exits(0);
    assert_eq!(run.exits(0).statuses(), ["ok"]);
    assert!(rig.has("ran.txt"));
}

#[test]
fn a_question_outlives_a_run_that_is_killed_while_it_waits() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "new")]);
    let mut run = rig.run("Go.", "--trust ask --on-approval wait").start();
    let id = run.event("approval.requested")["approval"].take();
    run.kill();
    assert_eq!(column(&rig.query("approvals list"), "id"), [text(&id)]);
    rig.tiller("approvals allow").arg(text(&id)).exits(0);
    rig.resume("").exits(0);
    assert_eq!(rig.read("a.txt"), "new");
}

#[test]
fn remembering_covers_the_identical_call_and_no_other() {
    let rig = Rig::connected();
    let id = pause_on(&rig, Step::shell(LEAVE_MARK));
    rig.tiller("approvals allow --remember").arg(id).exits(0);
    rig.model.script([Step::shell(LEAVE_MARK), Step::shell("echo other")]);
    let run = rig.resume("").exits(3);
    assert_eq!(run.statuses(), ["ok", "ok"]);
    assert_eq!(run.event("approval.requested")["input"]["command"], "echo other");
}

#[test]
fn a_new_message_withdraws_the_question() {
    let rig = Rig::connected();
    let id = pause_on(&rig, Step::shell(LEAVE_MARK));
    assert_eq!(rig.resume("Forget-it.").exits(0).statuses(), ["denied"]);
    rig.tiller("approvals allow").arg(id).exits(1);
    assert!(!rig.has("ran.txt"));
}

#[test]
fn an_answer_does_not_hold_for_a_diff_that_has_changed_since() {
    let rig = Rig::connected();
    rig.write("a.txt", "one\n");
    let edits = json!([{ "old": "one", "new": "two", "all": true }]);
    let id = pause_on(&rig, Step::call("edit", json!({ "path": "a.txt", "edits": edits })));
    rig.tiller("approvals allow").arg(&id).exits(0);
    rig.write("a.txt", "one\none more\n");
    assert_ne!(rig.resume("").exits(3).event("run.paused")["approvals"][0], *id);
    assert_eq!(rig.read("a.txt"), "one\none more\n");
}

#[test]
fn a_denial_by_flag_or_by_trust_lets_the_run_go_on() {
    for flags in ["--trust ask --on-approval deny", "--trust read_only"] {
        let rig = Rig::connected();
        rig.model.script([Step::write("a.txt", "new"), Step::shell(LEAVE_MARK), Step::call("list", json!({}))]);
        assert_eq!(rig.run("Go.", flags).exits(0).statuses(), ["denied", "denied", "ok"]);
        assert!(!rig.has("a.txt") && !rig.has("ran.txt"));
    }
}

#[test]
fn the_default_trust_changes_the_workspace_and_asks_about_the_rest() {
    let rig = Rig::connected();
    rig.write(".env", "PASSWORD=swordfish\n");
    rig.write("../beside.txt", "swordfish\n");
    let guarded =
        [Step::read(".env"), Step::read("../beside.txt"), Step::write("../new.txt", ""), Step::write(".git/x", "")];
    rig.model.script([Step::write("a.txt", "new")]).script(guarded);
    let statuses = rig.run("Go.", "--on-approval deny").exits(0).statuses();
    assert_eq!(statuses, ["ok", "denied", "denied", "denied", "denied"]);
    assert!(!rig.model.last_request().all_text().contains("swordfish"));
}

#[test]
fn the_model_can_ask_only_where_someone_waits_to_answer() {
    let rig = Rig::connected();
    rig.run("Go.", "").exits(0);
    assert!(rig.model.last_request().tools.iter().all(|tool| tool.name != "ask"));

    rig.model.script([Step::call("ask", json!({ "question": "Which database?", "options": ["SQLite", "Postgres"] }))]);
    let mut run = rig.run("Go.", "--trust full --on-approval wait").start();
    rig.tiller("approvals reply").arg(text(&run.event("approval.requested")["approval"])).arg("Postgres").exits(0);
    run.exits(0);
    assert_eq!(rig.model.last_request().results()[0].text, "Postgres");
}

#[test]
fn an_open_question_pauses_an_unattended_resume() {
    let rig = Rig::connected();
    rig.model.script([Step::call("ask", json!({ "question": "Which?" }))]);
    let mut run = rig.run("Go.", "--on-approval wait").start();
    run.event("approval.requested");
    run.kill();
    rig.resume("").exits(3);
}

#[test]
fn the_calls_of_one_reply_are_asked_about_together_and_answered_in_any_order() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "").and(Step::write("b.txt", "")).and(Step::write("c.txt", ""))]);
    let ids = rig.run("Go.", "--trust ask").exits(3).approvals();
    assert_eq!(json!(column(&rig.query("approvals list"), "id")), json!(ids));

    rig.query(&format!("approvals deny {}", ids[1]));
    assert_eq!(rig.resume("").exits(3).approvals(), [&*ids[0], &ids[2]]);
    rig.query(&format!("approvals allow {} {}", ids[2], ids[0]));
    assert_eq!(rig.resume("").exits(0).statuses(), ["ok", "denied", "ok"]);
    assert_eq!(["a.txt", "b.txt", "c.txt"].map(|name| rig.has(name)), [true, false, true]);
}

#[test]
fn a_stale_id_among_several_answers_none_of_them() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "").and(Step::write("b.txt", ""))]);
    let ids = rig.run("Go.", "--trust ask").exits(3).approvals();
    rig.query(&format!("approvals deny {}", ids[1]));
    assert_eq!(rig.refusal(&format!("approvals allow {} {}", ids[0], ids[1]), 1), "already_answered");
    assert_eq!(column(&rig.query("approvals list"), "id"), [&*ids[0]]);
}

#[cfg(unix)]
#[test]
fn an_answer_does_not_hold_once_a_link_leads_elsewhere() {
    let rig = Rig::connected();
    rig.write("../shown.txt", "harmless");
    rig.write("../other.txt", "swordfish");
    rig.invoke("ln", "-s ../shown.txt link").exits(0);
    let id = pause_on(&rig, Step::read("link"));
    rig.query(&format!("approvals allow {id} --remember"));
    rig.invoke("ln", "-sf ../other.txt link").exits(0);
    assert_says(&rig.resume("").exits(3).event("approval.requested")["preview"].to_string(), &["other.txt"]);
}
