//! Rules and further folders, from flags and from the store, reach the gate and the tools.

use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::{assert_says, column};

/// How each call ends in a new session where nobody answers.
fn statuses(rig: &Rig, flags: &str, steps: impl IntoIterator<Item = Step>) -> Vec<serde_json::Value> {
    rig.model.script(steps);
    rig.run("Go.", &format!("--on-approval deny {flags}")).exits(0).statuses()
}

#[test]
fn a_rule_given_by_flag_stays_with_its_session_alone() {
    let rig = Rig::connected();
    let writes = || [Step::write("docs/a.md", ""), Step::write("src/a.txt", "")];
    assert_eq!(statuses(&rig, "--trust ask --allow edit(docs/**)", writes()), ["ok", "denied"]);
    rig.model.script([Step::write("docs/b.md", "")]);
    assert_eq!(rig.resume("More.").exits(0).statuses(), ["ok"]);
    assert_eq!(statuses(&rig, "--trust ask", [Step::write("docs/c.md", "")]), ["denied"]);
    assert_eq!(rig.query("rules list"), json!([]));
}

#[test]
fn a_saved_rule_holds_in_its_workspace_or_everywhere_until_it_is_removed() {
    let rig = Rig::connected();
    rig.write("../other/a.txt", "");
    let here = rig.query("rules deny edit(here/**)")["id"].take();
    rig.query("rules deny edit(all/**) --everywhere");
    let writes = || [Step::write("here/a.txt", ""), Step::write("all/a.txt", "")];
    assert_eq!(statuses(&rig, "--trust full --allow edit(**)", writes()), ["denied", "denied"]);
    assert_eq!(statuses(&rig, "--workspace ../other", writes()), ["ok", "denied"]);
    rig.query(&format!("rules remove {here}"));
    assert_eq!(statuses(&rig, "", writes()), ["ok", "denied"]);
}

#[test]
fn a_rule_that_is_not_understood_is_refused_before_anything_runs() {
    let rig = Rig::connected();
    assert_eq!(rig.refusal("rules allow shell(git", 2), "invalid_rule");
    assert_eq!(rig.run("Go.", "--deny edt(a)").exits(2).failure(), "invalid_rule");
    assert_eq!(rig.query("sessions list"), json!([]));
}

#[test]
fn always_saves_the_suggested_rule_which_answers_the_other_questions_too() {
    let rig = Rig::connected();
    rig.model.script([Step::write("docs/a.md", "").and(Step::write("docs/b.md", ""))]);
    let run = rig.run("Go.", "--trust ask").exits(3);
    let ids = run.approvals();
    assert_eq!(rig.refusal(&format!("approvals allow {} --always=edit(", ids[0]), 2), "invalid_rule");
    rig.query(&format!("approvals allow {} --always", ids[0]));
    let suggested = run.event("approval.requested")["suggested_rules"].take();
    assert_eq!(json!(column(&rig.query("rules list"), "pattern")), suggested);

    rig.query("rules allow edit(docs/**)");
    assert_eq!(rig.resume("").exits(0).statuses(), ["ok", "ok"]);
    assert_eq!(rig.refusal(&format!("approvals deny {}", ids[1]), 1), "already_answered");
}

#[test]
fn a_rule_saved_by_another_process_answers_a_waiting_run() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "")]);
    let mut run = rig.run("Go.", "--trust ask --on-approval wait").start();
    run.event("approval.requested");
    rig.query("rules allow edit(*.txt)");
    assert_eq!(run.exits(0).statuses(), ["ok"]);
}

#[test]
fn a_deny_rule_outranks_an_earlier_answer() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "")]);
    rig.query(&format!("approvals allow {}", rig.run("Go.", "--trust ask").exits(3).approvals()[0]));
    assert_eq!(rig.resume("--deny edit(a.txt)").exits(0).statuses(), ["denied"]);
}

#[test]
fn what_may_not_be_read_is_not_found_by_search_or_symbols() {
    for trust in ["workspace_auto", "full"] {
        let rig = Rig::connected();
        rig.write("private/pay.py", "def wage(swordfish): pass\n");
        rig.write("open.py", "def wage(herring): pass\n");
        let calls = [
            Step::read("private/pay.py"),
            Step::call("search", json!({ "pattern": "wage" })),
            Step::call("symbols", json!({ "name": "wage" })),
            Step::edit("private/pay.py", "def wage(sword)", ""),
        ];
        statuses(&rig, &format!("--trust {trust} --deny read(private/**)"), calls);
        assert_says(&rig.told()[1], &["herring"]);
        assert!(!rig.told().concat().contains("swordfish"), "{trust}: {:#?}", rig.told());
    }
}

/// Wine has no git.
#[cfg(unix)]
#[test]
fn what_may_not_be_read_is_not_shown_by_git() {
    for trust in ["workspace_auto", "full"] {
        let rig = Rig::connected();
        rig.write("private/pay.txt", "swordfish\n");
        rig.write("open.txt", "herring\n");
        rig.commit_all();
        rig.write("private/pay.txt", "swordfish, raised\n");
        let queries = [
            json!({ "query": "show" }),
            json!({ "query": "diff" }),
            json!({ "query": "show", "rev": "HEAD:private/pay.txt" }),
            json!({ "query": "blame", "path": "private/pay.txt" }),
        ];
        statuses(
            &rig,
            &format!("--trust {trust} --deny read(private/**)"),
            queries.map(|query| Step::call("git", query)),
        );
        assert_says(&rig.told()[0], &["herring"]);
        assert!(!rig.told().concat().contains("swordfish"), "{trust}: {:#?}", rig.told());
    }
}

#[test]
fn an_added_folder_counts_as_the_workspace_and_is_rewound_with_it() {
    let rig = Rig::connected();
    rig.write("../library/a.txt", "old");
    let edits = [Step::edit("../library/a.txt", "old", "new"), Step::write("../beside.txt", "")];
    assert_eq!(statuses(&rig, "--add-dir ../library", edits), ["ok", "denied"]);
    assert_says(&rig.model.requests()[0].all_text(), &["library"]);
    rig.query("sessions rewind latest --to 1");
    assert_eq!(rig.read("../library/a.txt"), "old");
    assert_eq!(rig.run("Go.", "--add-dir ../absent").exits(2).failure(), "folder_missing");
}

#[test]
fn adding_a_folder_that_holds_tillers_home_does_not_open_the_home() {
    let rig = Rig::connected();
    let calls = [Step::read("../home/config.toml"), Step::write("../home/new.txt", "")];
    assert_eq!(statuses(&rig, "--add-dir ..", calls), ["denied", "denied"]);
}

#[cfg(unix)]
#[test]
fn a_deny_rule_holds_for_what_is_typed_into_a_job() {
    let rig = Rig::connected();
    rig.write("keep.txt", "x");
    let shell = Step::call("shell", json!({"command": "sh", "background": true}));
    rig.model.script([shell, Step::call("job", json!({"id": 1, "action": "input", "text": "rm keep.txt\n"}))]);
    assert_eq!(rig.run("Go.", "--trust full --deny shell(rm)").exits(0).statuses(), ["ok", "denied"]);
    assert!(rig.has("keep.txt"));
}
