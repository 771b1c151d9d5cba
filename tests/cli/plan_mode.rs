//! Plan mode changes nothing, and the session goes on in Build.

use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::assert_says;
use crate::command::LEAVE_MARK;

#[test]
fn neither_trust_nor_a_rule_lifts_it_and_the_next_prompt_builds() {
    let rig = Rig::connected();
    rig.model.script([
        Step::write("a.txt", "new"),
        Step::shell_with("full", LEAVE_MARK),
        Step::text("1. Write a.txt."),
    ]);
    let run = rig.run("Go.", "--plan --trust full --allow edit(**)").exits(0);
    assert_eq!(run.statuses(), ["denied", "denied"]);
    assert_eq!(run.event("run.completed")["text"], "1. Write a.txt.");
    assert_eq!(rig.workspace.read_dir().unwrap().count(), 0);
    let planning = rig.model.last_request();
    assert_says(&planning.all_text(), &["Plan mode."]);

    rig.model.script([Step::write("a.txt", "new")]);
    assert_eq!(rig.resume("Do-it.").exits(0).statuses(), ["ok"]);
    assert!(rig.model.last_request().extends(&planning));
    assert_says(rig.model.last_request().last_user_text(), &["Build mode."]);
}

#[test]
fn a_resume_without_a_prompt_goes_on_planning() {
    let rig = Rig::connected();
    rig.model.script([Step::error(400, "Not now."), Step::write("a.txt", "new")]);
    rig.run("Go.", "--plan").exits(1);
    assert_eq!(rig.resume("").exits(0).statuses(), ["denied"]);
}

#[test]
fn a_call_that_was_allowed_in_build_does_not_run_while_planning() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "new")]);
    rig.query(&format!("approvals allow {}", rig.run("Go.", "--trust ask").exits(3).approvals()[0]));
    assert_eq!(rig.resume("--plan").exits(0).statuses(), ["denied"]);
}

#[test]
fn a_script_gets_its_plan_even_if_a_call_would_have_asked() {
    let rig = Rig::connected();
    rig.model.script([Step::read("../outside.txt"), Step::text("The plan.")]);
    let ended = rig.run("Plan it.", "--plan").exits(0);
    assert_eq!((ended.statuses(), &ended.event("run.completed")["text"]), (vec!["denied".into()], &"The plan.".into()));
}
