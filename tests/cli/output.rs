//! The three output formats, and the exit statuses.

use protocol::{Protocol, Words};
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::{assert_says, text};

fn reading_a_note() -> Rig {
    let rig = Rig::connected();
    rig.write("note.txt", "hello\n");
    let look = Step::text("Let me look.").and_call("read", json!({ "path": "note.txt" })).thinking("Hm.");
    rig.model.script([look, Step::text("It says hello, 你好.")]);
    rig
}

#[test]
fn a_bug_is_fixed_on_every_protocol() {
    for &protocol in Protocol::ALL {
        let rig = Rig::around(ScriptedModel::start());
        rig.connect("main", protocol, "--no-key");
        rig.write("cart.py", "def total(a, b):\r\n    return a - b\r\n");
        rig.model.script([
            Step::read("cart.py").and_call("search", json!({ "pattern": "total" })).thinking("Look first."),
            Step::call("edit", json!({ "path": "cart.py", "edits": [{ "old": "a - b", "new": "a + b" }] })),
            Step::shell("echo passed"),
            Step::text("Fixed."),
        ]);
        let run = rig.run("Fix the total.", "--trust full").exits(0);
        assert_eq!(run.statuses(), ["ok"; 4], "{protocol}");
        assert_eq!(run.event("run.completed")["text"], "Fixed.");
        assert_eq!(rig.read("cart.py"), "def total(a, b):\r\n    return a + b\r\n");
        assert_eq!(rig.workspace.read_dir().unwrap().count(), 1, "Tiller left a file in the workspace");
    }
}

#[test]
fn text_keeps_standard_output_for_the_answer() {
    let run = reading_a_note().tiller("-p").arg("What does it say?").exits(0);
    assert_eq!(run.stdout, "It says hello, 你好.\n");
    assert_says(&run.stderr, &["Let me look.", "✓ read note.txt", "2 steps"]);
    assert!(!run.stderr.contains('\x1b'), "a file got colours");
}

#[test]
fn json_is_the_last_event_alone_with_the_usage_of_all_steps() {
    let rig = reading_a_note();
    let ending = rig.tiller("run Look --output-format json").exits(0).json();
    assert_eq!(ending["type"], "run.completed");
    assert_eq!(ending["text"], "It says hello, 你好.");
    assert_eq!(ending["steps"], 2);
    let requests = rig.model.requests();
    assert_eq!(ending["usage"]["input"], requests[0].tokens() + requests[1].tokens());
    assert_eq!(ending["usage"]["cached"], requests[0].tokens());
}

#[test]
fn jsonl_tells_the_run_in_order() {
    let rig = reading_a_note();
    let events = rig.run("Look.", "--trust ask").exits(0).events();
    let mut kinds: Vec<&str> = events.iter().map(|event| text(&event["type"])).collect();
    kinds.dedup();
    let expected = "session.started thinking.delta text.delta step.finished tool.started tool.finished text.delta \
                    step.finished run.completed";
    assert_eq!(kinds.join(" "), expected);
    let session = &events[0]["session"];
    assert!(events.iter().all(|event| event["session"] == *session));
    let opening = json!({
        "type": "session.started", "session": session, "workspace": rig.workspace, "model": "main", "trust": "ask",
        "resumed": false,
    });
    assert_eq!(events[0], opening);
}

#[test]
fn escape_sequences_from_the_model_never_reach_the_terminal() {
    let rig = Rig::connected();
    let wild = "a\x1b[2Jb\x1b]0;title\x07c";
    rig.model.script([Step::text(wild).and_call("read", json!({ "path": wild })), Step::text(wild)]);
    let (run, shown) = (rig.tiller("run").arg(wild).exits(0), rig.tiller("sessions show latest").exits(0));
    assert_eq!(run.stdout, "abc\n");
    assert!(!(run.stderr + &shown.stdout).contains(['\x1b', '\x07']));
}

#[test]
fn standard_input_is_read_only_for_a_dash() {
    let rig = Rig::connected();
    rig.run("-", "").stdin("\u{feff}first\r\nsecond").exits(0);
    assert!(rig.model.last_request().last_user_text().ends_with("\nfirst\nsecond"));
    rig.run("Typed.", "").stdin("piped").exits(0);
    assert!(!rig.model.last_request().all_text().contains("piped"));
}

#[test]
fn a_retry_is_announced_and_its_half_reply_is_no_part_of_the_answer() {
    let rig = Rig::connected();
    rig.model.script([Step::text("Half a").failing_midway("Overloaded"), Step::text("Whole.")]);
    let run = rig.run("Go.", "").exits(0);
    assert_eq!(run.event("model.retrying")["attempt"], 2);
    let ending = run.event("run.completed");
    assert_eq!((&ending["text"], &ending["steps"]), (&json!("Whole."), &json!(1)));
}

#[test]
fn a_failed_run_exits_1_with_the_servers_words_and_no_answer() {
    let rig = Rig::connected();
    rig.model.script([Step::error(400, "This model is retired.")]);
    let run = rig.tiller("run Go").exits(1);
    assert_eq!(run.stdout, "");
    assert_says(&run.stderr, &["This model is retired.", "tiller run --resume"]);
}

#[test]
fn stats_account_for_each_step_and_tool() {
    let rig = reading_a_note();
    let stats = &rig.run("Look.", "--stats").exits(0).event("run.completed")["stats"];
    assert_eq!(stats["tools"]["read"]["calls"], 1);
    for (index, request) in rig.model.requests().iter().enumerate() {
        assert_eq!(stats["steps"][index]["usage"]["input"], request.tokens());
    }
    assert!(stats["first_output_ms"].is_u64() && stats["phases"]["model_ms"].is_u64());

    let run = reading_a_note().tiller("run Look --stats").exits(0);
    assert_says(&run.stderr, &["First output after", "PHASE", "TOOL", "STEP"]);
    assert_eq!(run.stdout.lines().count(), 1);
}
