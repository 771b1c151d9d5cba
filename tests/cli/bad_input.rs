//! Each common mistake gets one message with the cause and the next step, and costs no prompt.

use std::net::{TcpListener, TcpStream};

use protocol::{Protocol, Words};
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::ScriptedModel;

use crate::assert_says;

#[test]
fn without_a_model_the_run_says_how_to_add_one() {
    let rig = Rig::around(ScriptedModel::start());
    let run = rig.run("Fix it.", "").exits(2);
    assert_eq!(run.failure(), "no_model");
    assert_says(&run.stderr, &["No model", "tiller models add"]);
    assert_eq!(rig.query("sessions list"), json!([]));
}

#[test]
fn a_piped_prompt_that_no_session_took_is_kept_in_a_file() {
    let rig = Rig::connected();
    for (index, flags) in
        ["--model absent", "--workspace absent", "--attach absent", "--resume absent"].iter().enumerate()
    {
        let prompt = format!("Long thought number {index}.\n");
        let run = rig.run("-", flags).stdin(prompt.clone()).exits(2);
        let (_, path) = run.stderr.split_once("kept in ").expect(&run.stderr);
        assert_eq!(rig.read(path.trim_end().trim_end_matches('.')), prompt);
    }
}

#[test]
fn a_wrong_key_fails_once_and_the_right_one_carries_the_prompt_on() {
    for &protocol in Protocol::ALL {
        let rig = Rig::around(ScriptedModel::start().requiring_key("right"));
        rig.connect("main", protocol, "--key-env SHOP_KEY");
        assert_eq!(rig.run("Fix the cart.", "").env("SHOP_KEY", "wrong").exits(1).failure(), "key_refused");
        assert_eq!(rig.model.requests().len(), 1, "{protocol}");
        rig.resume("").env("SHOP_KEY", "right").exits(0);
        assert_eq!(rig.model.last_request().all_text().matches("Fix the cart.").count(), 1);
    }
}

#[test]
fn a_dead_address_is_named_and_the_corrected_one_carries_the_prompt_on() {
    // The near end of a connection is a port that nothing listens on, and that no other test can take.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connection = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let dead = connection.local_addr().unwrap().to_string();

    let rig = Rig::connected();
    rig.tiller("models edit main --no-verify --base-url").arg(&dead).exits(0);
    let run = rig.run("Fix the cart.", "").exits(1);
    assert_eq!(run.failure(), "model_unreachable");
    assert_says(&run.event("run.failed")["error"].to_string(), &[&dead]);

    rig.tiller("models edit main --no-verify --base-url").arg(rig.model.base_url(Protocol::Anthropic)).exits(0);
    rig.resume("").exits(0);
    assert_says(rig.model.last_request().last_user_text(), &["Fix the cart."]);
}

#[test]
fn a_folder_that_is_missing_or_a_file_is_named() {
    let rig = Rig::connected();
    rig.write("notes.txt", "");
    for words in ["run Go --workspace", "workspaces add", ""] {
        assert_says(&rig.tiller(words).arg("absent").exits(2).stderr, &["absent", "does not exist"]);
        assert_says(&rig.tiller(words).arg("notes.txt").exits(2).stderr, &["notes.txt", "is a file"]);
    }
    assert!(rig.model.requests().is_empty());
}

#[cfg(unix)]
#[test]
fn without_a_display_the_window_points_to_the_command_line() {
    assert_says(&Rig::connected().tiller(".").exits(2).stderr, &["no display", "tiller run"]);
}

#[test]
fn wrong_usage_exits_2_and_is_json_when_json_was_asked_for() {
    let rig = Rig::connected();
    let mistakes = [
        ("run", "invalid_input"),
        ("run Go --trust total", "invalid_input"),
        ("run Go --max-steps 0", "invalid_input"),
        ("run Go --model absent", "unknown_model"),
        ("run --resume latest", "unknown_session"),
        ("sessions show absent", "unknown_session"),
        ("approvals allow absent", "unknown_approval"),
        ("models remove absent", "unknown_model"),
        ("config get absent", "invalid_input"),
    ];
    for (words, code) in mistakes {
        let error = &rig.tiller(words).arg("--json").exits(2).json()["error"];
        assert_eq!(error["code"], code, "{words}");
        assert!(error["message"] != "" && error["hint"] != "", "{words}");
    }
    assert_eq!(rig.run(" \n", "").exits(2).failure(), "invalid_input");
    assert_eq!(rig.query("sessions list"), json!([]));
}

#[test]
fn a_message_too_large_for_the_model_does_not_spoil_the_session() {
    let rig = Rig::connected();
    rig.tiller("models edit main --no-verify --context-window 8000").exits(0);
    rig.run("Hello.", "").exits(0);
    let refused = rig.resume("-").stdin("log ".repeat(20_000)).start().finish();
    assert_eq!(refused.failure(), "message_too_large");
    assert_says(&refused.stderr, &["kept in"]);
    rig.resume("Shorter.").exits(0);
    assert!(!rig.model.last_request().all_text().contains("log log"));
}
