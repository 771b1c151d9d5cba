//! What ends a run that the model would not end, and what prolongs one that it ends too soon.

use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::assert_says;

fn times_told(rig: &Rig, phrase: &str) -> usize {
    rig.model.last_request().all_text().matches(phrase).count()
}

#[test]
fn a_model_that_repeats_a_failing_call_is_told_once_and_then_stopped() {
    let rig = Rig::connected();
    rig.model.script(vec![Step::read("absent.txt"); 9]);
    let run = rig.run("Go.", "").exits(1);
    assert_eq!((run.failure(), run.statuses().len()), (json!("repeated_failure"), 5));
    assert_eq!(times_told(&rig, "keeps failing"), 1);
}

#[test]
fn a_test_that_fails_again_after_each_change_is_no_loop() {
    let rig = Rig::connected();
    rig.model
        .script((0..6).map(|n| Step::write(&format!("{n}.txt"), "").and_call("shell", json!({"command": "exit 1"}))));
    rig.run("Go.", "--trust full").exits(0);
    assert_eq!(times_told(&rig, "keeps failing"), 0);
}

#[test]
fn unchecked_code_gets_one_reminder() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.py", "a = 1\n"), "Done!".into(), Step::write("b.py", ""), "Unverified.".into()]);
    assert_eq!(rig.tiller("run Go").exits(0).stdout, "Unverified.\n");
    assert_eq!((times_told(&rig, "have run nothing since"), rig.model.requests().len()), (1, 4));
}

#[test]
fn prose_and_checked_code_get_no_reminder() {
    let checked = Step::write("a.py", "a = 1\n").and_call("shell", json!({ "command": "echo checked" }));
    for step in [Step::write("notes.md", "Notes.\n"), checked] {
        let rig = Rig::connected();
        rig.model.script([step]);
        assert_eq!(rig.run("Go.", "--trust full").exits(0).event("run.completed")["steps"], 2);
    }
}

#[test]
fn a_reply_cut_by_the_output_limit_is_continued_and_joined() {
    let rig = Rig::connected();
    rig.model.script([Step::text("One, tw").at_limit(), Step::text("o, thr").at_limit(), Step::text("ee.")]);
    assert_eq!(rig.tiller("run Count").exits(0).stdout, "One, two, three.\n");
}

#[test]
fn a_call_cut_by_the_output_limit_never_runs() {
    let rig = Rig::connected();
    rig.model.script([Step::default().and_raw_call("write", r#"{"path": "a.txt", "content": "hal"#).at_limit()]);
    rig.run("Go.", "").exits(0);
    assert!(!rig.has("a.txt"));
    assert_says(&rig.model.last_request().results()[0].text, &["output limit"]);
}

#[test]
fn endless_cut_or_empty_replies_end_the_run_and_it_resumes() {
    for step in [Step::text("And ").at_limit(), Step::text("").thinking("Hm.")] {
        let rig = Rig::connected();
        rig.model.script(vec![step; 5]);
        assert_eq!(rig.run("Go.", "").exits(1).event("run.failed")["steps"], 5);
        rig.resume("").exits(0);
    }
}

#[test]
fn the_step_limit_counts_one_run_and_loses_no_result() {
    let rig = Rig::connected();
    rig.model.script((0..3).map(|number| Step::write(&format!("{number}.txt"), "")));
    let run = rig.run("Go.", "--max-steps 2").exits(1);
    assert_eq!((run.failure(), run.statuses().len()), (json!("step_limit"), 2));
    assert_eq!(rig.resume("--max-steps 2").exits(0).statuses(), ["ok"]);
}

#[test]
fn the_cost_limit_needs_a_price_and_ends_the_run_that_reaches_it() {
    let rig = Rig::connected();
    assert_says(&rig.run("Go.", "--max-cost 1").exits(2).stderr, &["--price"]);

    // A token costs a cent, unless it is cached or output.
    rig.tiller("models edit main --no-verify --price 10000,0,0,10000").exits(0);
    rig.model.script(vec![Step::call("list", json!({})); 2]);
    let failed = rig.run("Go.", "--max-cost 1").exits(1).event("run.failed");
    assert_eq!((&failed["error"]["code"], &failed["steps"]), (&json!("cost_limit"), &json!(1)));

    rig.resume("").exits(0);
    let cents = rig.query("sessions show latest")["cost"].as_f64().unwrap() * 100.0;
    assert_eq!(cents.round() as u64, rig.model.last_request().tokens());
}
