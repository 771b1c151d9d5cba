//! `tiller models`, and the profile that variables define.

use protocol::{Protocol, Words};
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{MODELS, ScriptedModel, Step};

use crate::{assert_says, column};

#[test]
fn a_model_that_passes_its_test_is_saved_with_the_servers_window() {
    for &protocol in Protocol::ALL {
        let rig = Rig::around(ScriptedModel::start().with_context_window(24_000));
        rig.model.script(Step::passing_trial());
        rig.adding("main", protocol, "--no-key").exits(0);
        assert_says(&rig.read(rig.config()), &["context_window = 24000", "default_model = \"main\""]);
        assert_eq!(column(&rig.query("models available main"), "id"), MODELS, "{protocol}");
    }
}

#[test]
fn a_model_that_fails_its_test_is_saved_only_on_insistence() {
    let rig = Rig::around(ScriptedModel::start());
    assert_says(&rig.adding("main", Protocol::OpenAiChat, "--no-key").exits(1).stderr, &["tool", "--no-verify"]);
    assert_eq!(rig.query("models list"), json!([]));

    rig.connect("main", Protocol::OpenAiChat, "--no-key");
    assert_says(&rig.tiller("models test").exits(1).stdout, &["✓ Answers", "✓ Streams", "✗ Calls tools"]);
    rig.model.script(Step::passing_trial());
    rig.tiller("models test main").exits(0);
}

#[test]
fn the_default_is_the_first_until_another_is_chosen_and_follows_a_rename() {
    let rig = Rig::connected();
    let defaults = || column(&rig.query("models list"), "default");
    rig.connect("other", Protocol::Gemini, "--no-key");
    assert_eq!(defaults(), [true, false]);
    rig.tiller("models use other").exits(0);
    rig.tiller("models edit other --rename spare --no-verify").exits(0);
    assert_eq!(rig.run("Go.", "").exits(0).event("session.started")["model"], "spare");
    assert_eq!(column(&rig.query("models list GEMINI"), "name"), ["spare"]);

    rig.adding("main", Protocol::Ollama, "--no-key --no-verify").exits(1);
    rig.tiller("models remove spare").exits(0);
    assert_eq!(defaults(), [true]);
    assert_says(&rig.resume("Again.").exits(2).stderr, &["spare", "--model", "main"]);
    rig.resume("Again. --model main").exits(0);
}

#[test]
fn optional_settings_reach_the_request_until_they_are_unset() {
    let rig = Rig::around(ScriptedModel::start());
    let flags = r#"--no-key --max-output 900 --temperature 0.25 --effort low --header X-Team:shop --body {"seed":7}"#;
    rig.connect("main", Protocol::OpenAiChat, flags);
    rig.run("Go.", "--effort high").exits(0);
    let request = rig.model.last_request();
    let body = request.json();
    assert_eq!((request.max_output, &*request.headers["x-team"]), (Some(900), "shop"));
    assert_eq!(json!([body["temperature"], body["reasoning_effort"], body["seed"]]), json!([0.25, "high", 7]));

    rig.tiller("models edit main --no-verify --unset temperature --unset body").exits(0);
    rig.run("Go.", "").exits(0);
    let body = rig.model.last_request().json();
    assert_eq!(json!([body["temperature"], body["reasoning_effort"], body["seed"]]), json!([null, "low", null]));
}

#[test]
fn a_model_without_tool_calls_works_through_json_actions() {
    let rig = Rig::around(ScriptedModel::start());
    rig.connect("main", Protocol::OpenAiChat, "--no-key --tool-calls json");
    rig.write("a.txt", "marmalade\n");
    let read = json!({ "type": "tool_call", "tool": "read", "arguments": { "path": "a.txt" } });
    rig.model.script([read, json!({ "type": "final", "message": "Jam." })].map(|action| action.to_string()));
    assert_eq!(rig.tiller("run Look").exits(0).stdout, "Jam.\n");
    assert!(rig.model.last_request().tools.is_empty());
    assert_says(rig.model.last_request().last_user_text(), &["marmalade"]);
}

#[test]
fn variables_define_a_profile_that_wins_and_is_never_saved() {
    let rig = Rig::connected();
    let before = rig.read(rig.config());
    let partial = || rig.run("Go.", "").env("TILLER_PROTOCOL", "openai_responses").env("TILLER_MODEL", "from-ci");
    assert_says(&partial().exits(2).stderr, &["TILLER_BASE_URL"]);

    let address = rig.model.base_url(Protocol::OpenAiResponses);
    partial().env("TILLER_BASE_URL", address).env("TILLER_API_KEY", "ci-key").env("TILLER_MAX_OUTPUT", "700").exits(0);
    let request = rig.model.last_request();
    assert_eq!((&*request.model, request.max_output), ("from-ci", Some(700)));
    assert_eq!(request.headers["authorization"], "Bearer ci-key");
    assert_eq!(rig.read(rig.config()), before);
}

#[test]
fn ollamas_latest_tag_need_not_be_typed() {
    let rig = Rig::around(ScriptedModel::start().with_context_window(8_192));
    let tags = json!({ "models": [{ "name": "scripted:latest", "model": "scripted:latest" }] });
    rig.model.script(Step::passing_trial()).answer_path("/api/tags", Step::raw(200, tags.to_string()));
    rig.adding("main", Protocol::Ollama, "--no-key").exits(0);
    assert!(rig.read(rig.config()).contains("context_window = 8192"));
}

#[test]
fn a_profiles_name_is_found_in_any_letter_case() {
    Rig::connected().run("Go.", "--model MAIN").exits(0);
}
