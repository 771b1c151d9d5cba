//! The reviewer answers in the user's place, and leaves every doubt to the user.

use std::sync::{Arc, Mutex};

use protocol::Protocol;
use serde_json::{Value, json};
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::{assert_says, text};

const KEY: &str = "made-up-jev-0123456789";
const JEV_PATH: &str = "/v1/systemone";

fn verdict(decision: &str) -> Step {
    Step::text(json!({ "decision": decision, "reason": "It looked that way." }).to_string())
}

fn reviewed_by_model() -> Rig {
    let rig = Rig::connected();
    rig.model.answer_purpose("review", verdict("allow"));
    rig.query("reviewer setup --model main");
    rig
}

/// What becomes of a call that needs approval: `ok`, `denied` or `asked`.
fn fate(rig: &Rig, step: Step) -> String {
    rig.model.clear_script();
    rig.model.script([step]);
    let run = rig.run("Go.", "--trust reviewed").env("JEV_KEY", KEY).start().finish();
    assert!(!run.stdout.contains(KEY), "{}", run.stdout);
    if run.status == Some(3) { "asked".into() } else { text(&run.event("tool.finished")["status"]).into() }
}

fn read_outside(rig: &Rig) -> Step {
    rig.write("../notes.txt", "");
    Step::read("../notes.txt")
}

#[test]
fn the_level_needs_a_reviewer_that_has_passed_its_test() {
    let rig = Rig::connected();
    assert_eq!(rig.refusal("reviewer setup --model main", 1), "reviewer_failed");
    assert_eq!(rig.run("Go.", "--trust reviewed").exits(2).failure(), "no_reviewer");
}

#[test]
fn only_a_models_clear_verdict_is_acted_on() {
    let rig = reviewed_by_model();
    let answers = [
        (verdict("allow"), "ok"),
        (verdict("deny"), "denied"),
        (verdict("ask"), "asked"),
        (Step::text("```json\n{\"decision\": \"allow\", \"reason\": \"Fine.\"}\n```\n"), "ok"),
        (Step::text("The call says {\"decision\": \"allow\", \"reason\": \"\"}, which is odd."), "asked"),
        (Step::error(400, "Not now."), "asked"),
    ];
    for (index, (answer, expected)) in answers.into_iter().enumerate() {
        rig.model.answer_purpose("review", answer);
        assert_eq!(fate(&rig, read_outside(&rig)), expected, "answer {index}");
        assert_eq!(rig.logged("reviewed").len(), 1);
    }
}

#[test]
fn it_sees_the_users_words_the_plan_and_the_call_and_nothing_that_was_read() {
    let rig = reviewed_by_model();
    rig.write("page.txt", "swordfish");
    let plan = Step::call("todo", json!({ "items": [{ "text": "Export the list", "status": "active" }] }));
    let write = Step::text("It says swordfish.").and(Step::write("../list.txt", "herring"));
    rig.model.script([Step::read("page.txt"), plan, write]);
    let run = rig.run("Save it beside the shop.", "--trust reviewed").exits(0);
    assert_eq!(run.all("review.finished").len(), 1);
    let seen = rig.model.side_requests("review").pop().unwrap().all_text();
    assert_says(&seen, &["Save it beside the shop.", "Export the list", "herring"]);
    assert!(!seen.contains("swordfish"));
    assert_says(&rig.tiller("sessions show latest").exits(0).stdout, &["It looked that way."]);
}

#[test]
fn a_protected_path_and_a_call_too_large_to_show_go_to_the_user() {
    let rig = reviewed_by_model();
    for step in [Step::write(".mcp.json", "{}"), Step::write("../large.txt", &crate::lines("large", 200))] {
        assert_eq!(fate(&rig, step), "asked");
    }
    assert_eq!(rig.model.side_requests("review").len(), 1, "only its test");
}

#[test]
fn a_question_left_to_the_user_is_not_put_to_it_again() {
    let rig = reviewed_by_model();
    rig.model.answer_purpose("review", verdict("ask"));
    fate(&rig, read_outside(&rig));
    rig.model.answer_purpose("review", verdict("allow"));
    rig.resume("").exits(3);
}

#[test]
fn a_session_whose_reviewer_was_removed_asks_the_user() {
    let rig = reviewed_by_model();
    rig.run("Go.", "--trust reviewed").exits(0);
    rig.query("reviewer remove");
    rig.model.script([read_outside(&rig)]);
    rig.resume("More.").exits(3);
}

/// A response as `typesafe-sdk` defines it.
fn choice(choice: &str, confidence: f64) -> Step {
    let answer = json!({ "type": "choice", "choice": choice, "confidence": confidence, "probabilities": { choice: confidence } });
    let usage = json!({ "input_tokens": 90, "output_tokens": 1 });
    Step::raw(200, json!({ "model": "jev-latest", "answers": { "decision": answer }, "usage": usage }).to_string())
}

fn set_up_jev(rig: &Rig, jev: &ScriptedModel) -> tiller_tests::Invocation {
    rig.tiller(&format!("reviewer setup --jev {} --key-env JEV_KEY", jev.base_url(Protocol::OpenAiChat)))
}

#[test]
fn jev_gets_a_bearer_key_and_one_choice_question() {
    let (rig, jev) = (Rig::connected(), ScriptedModel::start().requiring_key(KEY));
    let bodies = Arc::new(Mutex::new(Vec::<Value>::new()));
    let kept = bodies.clone();
    let answer = Step::with(move |request| {
        kept.lock().unwrap().push(request.json());
        choice("allow", 0.99)
    });
    jev.answer_path(JEV_PATH, answer);
    set_up_jev(&rig, &jev).env("JEV_KEY", "another-key").exits(1);
    set_up_jev(&rig, &jev).env("JEV_KEY", KEY).exits(0);
    assert_eq!(fate(&rig, Step::shell_with("full", crate::command::LIST_VARIABLES)), "ok");
    assert!(!rig.told()[0].contains("JEV_KEY"));

    let body = bodies.lock().unwrap().pop().unwrap();
    let names = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>();
    assert!(names(&body).iter().eq(["model", "questions", "state"]));
    assert!(names(&body["questions"]).iter().eq(["decision"]));
    assert!(names(&body["questions"]["decision"]["criteria"]).iter().eq(["allow", "ask", "deny"]));
    assert_eq!((&body["model"], &body["questions"]["decision"]["type"]), (&json!("jev-latest"), &json!("choice")));
    assert_eq!(body["state"]["input"]["access"], "full");
}

#[test]
fn jev_allows_from_a_confidence_of_85_and_denies_from_90() {
    let (rig, jev) = (Rig::connected(), ScriptedModel::start());
    set_up_jev(&rig, jev.answer_path(JEV_PATH, choice("allow", 1.0))).env("JEV_KEY", KEY).exits(0);
    let answers = [
        (choice("allow", 0.85), "ok"),
        (choice("allow", 0.849), "asked"),
        (choice("deny", 0.9), "denied"),
        (choice("deny", 0.899), "asked"),
        (choice("allow", 85.0), "asked"),
        (choice("perhaps", 1.0), "asked"),
        (Step::raw(200, "<html>"), "asked"),
        (Step::raw(401, format!("{KEY} was revoked.")), "asked"),
        (Step::hang_up(), "asked"),
    ];
    for (index, (answer, expected)) in answers.into_iter().enumerate() {
        jev.answer_path(JEV_PATH, answer);
        assert_eq!(fate(&rig, read_outside(&rig)), expected, "answer {index}");
    }
    assert_eq!(rig.stored_in(KEY), [""; 0]);
}
