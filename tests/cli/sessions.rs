//! Finding sessions and workspaces again, from any process.

use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::{assert_says, column, text};

#[test]
fn latest_is_the_newest_session_of_this_workspace() {
    let rig = Rig::connected();
    rig.write("../other/a.txt", "");
    rig.run("First.", "").exits(0);
    rig.run("Second.", "--trust read_only").exits(0);
    rig.run("Elsewhere.", "--workspace ../other").exits(0);
    assert_eq!(column(&rig.query("sessions list"), "title"), ["Elsewhere.", "Second.", "First."]);
    assert_eq!(column(&rig.query("sessions list --workspace . --limit 1"), "title"), ["Second."]);

    let opening = rig.resume("More.").exits(0).event("session.started");
    assert_eq!((&opening["trust"], &opening["resumed"]), (&json!("read_only"), &json!(true)));
    assert_says(&rig.model.last_request().all_text(), &["Second.", "More."]);
    rig.run("Go.", &format!("--resume {} --workspace ../other", text(&opening["session"]))).exits(2);
}

#[test]
fn an_export_is_versioned_and_holds_the_conversation() {
    let rig = Rig::connected();
    rig.model.script(["Forty-two."]);
    rig.run("How many?", "").exits(0);
    let export = rig.tiller("sessions export latest").exits(0).json();
    assert_eq!((&export["format"], &export["version"]), (&json!("tiller-session"), &json!(1)));
    assert_says(&export["records"].to_string(), &["How many?", "Forty-two."]);
}

#[test]
fn a_session_has_one_writer_until_that_process_dies() {
    let rig = Rig::connected();
    rig.model.script([Step::text("Never finished.").stalled_after(10)]);
    let first = rig.run("Go.", "").start();
    rig.model.wait_for_requests(1);
    assert_eq!(column(&rig.query("sessions list"), "status"), ["running"]);
    assert_eq!(rig.resume("").exits(1).failure(), "session_busy");
    first.kill();
    assert_ne!(column(&rig.query("sessions list"), "status"), ["running"]);
    rig.resume("").exits(0);
}

#[test]
fn runs_that_start_together_share_a_new_store() {
    let rig = Rig::connected();
    let runs: Vec<_> = (0..6).map(|number| rig.run(&format!("Task {number}."), "").start()).collect();
    for run in runs {
        run.exits(0);
    }
    assert_eq!(rig.query("sessions list").as_array().unwrap().len(), 6);
}

#[test]
fn a_workspace_is_listed_once_and_removing_it_keeps_its_sessions() {
    let rig = Rig::connected();
    rig.tiller("workspaces add").arg("../my shop/").exits(0);
    rig.run("Go.", "").exits(0);
    assert_eq!(column(&rig.query("workspaces list"), "path"), [json!(rig.workspace)]);
    rig.tiller("workspaces remove").exits(0);
    assert_eq!(rig.query("workspaces list"), json!([]));
    assert_eq!(column(&rig.query("sessions list"), "title"), ["Go."]);
}

#[test]
fn search_finds_what_was_said_in_english_and_chinese_and_takes_any_text_as_words() {
    let rig = Rig::connected();
    rig.write("a.txt", "swordfish");
    rig.model.script([Step::read("a.txt"), Step::text("The Invoices are rounded. 我修复了购物车的错误。")]);
    rig.run("Fix the totals.", "").exits(0);
    rig.run("Something else.", "").exits(0);
    let found = |words: &str| column(&rig.tiller("sessions list --json --search").arg(words).exits(0).json(), "title");
    for words in ["TOTALS", "round invoice", "购物车", "车", "\"totals", "-totals*"] {
        assert_eq!(found(words), ["Fix the totals."], "{words}");
    }
    for words in ["swordfish", "车购", "totals OR else", "text:(", "%", ""] {
        assert_eq!(found(words), [""; 0], "{words}");
    }
}

#[test]
fn an_archived_session_leaves_the_list_is_still_found_and_comes_back_when_it_runs() {
    let rig = Rig::connected();
    rig.run("Go.", "").exits(0);
    rig.tiller("sessions rename latest").arg(" Spring\nsale ").exits(0);
    rig.tiller("sessions rename latest").arg(" ").exits(2);
    let id = rig.query("sessions archive latest")["id"].take();
    let titles = |flags: &str| column(&rig.query(&format!("sessions list {flags}")), "title");
    assert_eq!(titles(""), [""; 0]);
    assert_eq!([titles("--archived"), titles("--search sale")], [["Spring sale"]; 2]);
    rig.run("More.", &format!("--resume {}", text(&id))).exits(0);
    assert_eq!(titles(""), ["Spring sale"]);
}
