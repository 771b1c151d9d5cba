//! Which failures are retried, worked round or reported, and in what words.

use std::net::TcpListener;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use protocol::{Effort, ErrorCode, Profile, Progress, Protocol, Words};
use serde_json::json;
use tiller_models::{Content, Message, Model};
use tiller_tests::model::{ScriptedModel, Step};

use crate::support::{KEY, Talk, events, gist, image, model, read, user};

#[test]
fn what_cannot_be_helped_is_reported_at_once_with_its_code() {
    let per_day = json!([{ "error": { "code": 429, "message": "Quota.", "details": [{ "violations": [{ "quotaId": "RequestsPerDay" }] }] } }]);
    let llama = json!({ "error": { "code": 400, "message": "Too many.", "type": "exceed_context_size_error" } });
    let cases = [
        (Step::error(401, "No."), ErrorCode::KeyRefused),
        (Step::error(403, "Not on your plan."), ErrorCode::KeyRefused),
        (Step::error(402, "Pay."), ErrorCode::QuotaExhausted),
        (Step::raw(429, r#"{"error":{"type":"insufficient_quota","message":"Spent."}}"#), ErrorCode::QuotaExhausted),
        (Step::raw(429, per_day.to_string()), ErrorCode::QuotaExhausted),
        (Step::error(429, "you have reached your weekly usage limit"), ErrorCode::QuotaExhausted),
        (Step::error(429, "Request too large for this model on tokens per min"), ErrorCode::ContextOverflow),
        (Step::error(413, "Too big."), ErrorCode::ContextOverflow),
        (Step::raw(400, llama.to_string()), ErrorCode::ContextOverflow),
        (Step::overflow(), ErrorCode::ContextOverflow),
        (Step::error(404, "model 'x' not found"), ErrorCode::ModelNotFound),
        (Step::raw(301, "").header("location", "/elsewhere"), ErrorCode::ModelNotFound),
        (Step::error(400, "Bad field."), ErrorCode::ModelRefused),
        (Step::error(429, "Later.").header("retry-after", "3600"), ErrorCode::ModelUnavailable),
        (Step::error(503, "Gone.").header("x-should-retry", "false"), ErrorCode::ModelUnavailable),
        (Step::raw(200, "<html><title>Sign in</title></html>"), ErrorCode::ModelUnintelligible),
        (Step::raw(200, r#"{"status":"ok"}"#), ErrorCode::ModelUnintelligible),
        (Step::raw(200, r#"{"error":{"message":"prompt is too long"}}"#), ErrorCode::ContextOverflow),
    ];
    for &protocol in Protocol::ALL {
        let mut talk = Talk::new(protocol);
        for (count, (step, code)) in cases.iter().enumerate() {
            let error = talk.ask([step.clone()]).unwrap_err();
            assert_eq!((error.code, talk.server.requests().len()), (*code, count + 1), "{protocol}: {error}");
            assert!(error.hint.contains("Settings"), "{error}");
        }
    }
}

#[test]
fn a_wrong_key_is_called_a_key_on_every_protocol() {
    for &protocol in Protocol::ALL {
        let mut talk = Talk::new(protocol);
        for (key, is_right) in [(KEY, true), ("another", false)] {
            talk.server = ScriptedModel::start().requiring_key(key);
            talk.model = model(talk.server.profile(protocol));
            let error = talk.ask([]).err();
            assert_eq!(error.is_none(), is_right);
            assert!(error.is_none_or(|error| error.code == ErrorCode::KeyRefused && error.message.contains("key")));
        }
    }
}

#[test]
fn the_servers_words_are_short_plain_and_free_of_the_key() {
    let words = format!("Bad\u{1b}[31m key\n{} {KEY} {}", "x".repeat(575), "y".repeat(9_000));
    let error = Talk::new(Protocol::Anthropic).ask([Step::error(401, words)]).unwrap_err();
    assert!(error.message.contains("Bad [31m key xxx") && error.message.contains("••••"), "{error}");
    assert!(error.message.len() < 800 && !error.message.contains(&KEY[..6]));
}

#[test]
fn a_passing_failure_is_retried_and_what_it_showed_is_void() {
    let half = || Step::text("Half of an answer. ".repeat(20));
    let failures = [
        Step::error(429, "Slow down."),
        Step::error(529, "Overloaded"),
        Step::error(500, "Oops."),
        Step::raw(502, "<html><title>502 Bad Gateway</title></html>"),
        Step::raw(200, ""),
        half().failing_midway("Overloaded"),
        half().cut_after(700),
    ];
    std::thread::scope(|scope| {
        for (&protocol, failure) in
            Protocol::ALL.iter().flat_map(|protocol| failures.iter().map(move |step| (protocol, step)))
        {
            scope.spawn(move || {
                let mut talk = Talk::new(protocol);
                assert_eq!(gist(&talk.ask([failure.clone(), Step::text("Whole.")]).unwrap()), json!(["Whole."]));
                assert_eq!((talk.retries()[0].attempt, talk.shown().1.as_str()), (2, "Whole."));
                assert!(!talk.retries()[0].reason.contains('<'));
            });
        }
    });
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    let gemini = json!({ "error": { "code": 429, "message": "Quota.", "details": [{ "retryDelay": "1s" }] } });
    let busy = || Step::error(429, "Slow down.");
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3));
    let failures = [
        busy().header("retry-after", &date),
        busy().header("retry-after", "1"),
        busy().header("retry-after-ms", "1000"),
        Step::raw(429, gemini.to_string()),
    ];
    let before = now();
    std::thread::scope(|scope| {
        for failure in failures {
            scope.spawn(move || {
                let mut talk = Talk::new(Protocol::Gemini);
                talk.ask([failure]).unwrap();
                assert!((before + 1_000..=now() + 50).contains(&talk.retries()[0].at));
            });
        }
    });
}

#[test]
fn a_stalled_stream_is_retried_and_then_given_up() {
    let mut talk = Talk::new(Protocol::Anthropic);
    talk.model = Model::new(talk.server.profile(Protocol::Anthropic), None, Duration::from_millis(200)).unwrap();
    let error = talk.ask(vec![Step::text("Half").stalled_after(300); 3]).unwrap_err();
    assert_eq!((error.code, talk.retries().len()), (ErrorCode::ModelUnavailable, 2));
    assert!(error.hint.contains("model_idle_timeout_seconds"));
}

#[test]
fn a_server_that_keeps_the_stream_open_after_its_end_does_not_hold_the_reply() {
    let reply = Talk::new(Protocol::Anthropic).ask([Step::text("Whole.").stalled_after(usize::MAX)]).unwrap();
    assert_eq!(gist(&reply), json!(["Whole."]));
}

#[test]
fn a_connection_that_the_server_closed_between_steps_is_replaced_without_a_word() {
    let mut talk = Talk::new(Protocol::OpenAiChat);
    talk.ask([]).unwrap();
    assert_eq!(gist(&talk.ask([Step::hang_up(), Step::text("Back.")]).unwrap()), json!(["Back."]));
    assert!(talk.retries().is_empty());
}

#[test]
fn an_address_that_never_answered_is_tried_only_twice() {
    let mut talk = Talk::new(Protocol::Ollama);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    talk.model = model(Profile::new(Protocol::Ollama, &closed, "any"));
    let error = talk.ask([]).unwrap_err();
    assert_eq!((error.code, talk.retries().len()), (ErrorCode::ModelUnreachable, 1));
    assert!(error.message.contains(&closed));
}

#[test]
fn an_endless_event_or_reply_is_refused() {
    let chunk = json!({ "choices": [{ "delta": { "content": "x".repeat(1 << 20) } }] });
    for step in [Step::raw(200, format!("data: {}", "x".repeat(17 << 20))), events(vec![chunk; 9])] {
        assert_eq!(Talk::new(Protocol::OpenAiChat).ask([step]).unwrap_err().code, ErrorCode::ModelUnintelligible);
    }
}

#[test]
fn the_other_name_for_the_output_limit_is_tried_and_remembered() {
    let mut talk = Talk::new(Protocol::OpenAiChat);
    let refusal = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.";
    talk.ask([Step::error(400, refusal)]).unwrap();
    assert!(talk.retries().is_empty() && talk.server.requests()[0].json()["max_tokens"].is_number());
    assert!(talk.json()["max_completion_tokens"].is_number() && talk.json().get("max_tokens").is_none());
    assert_eq!(talk.ask([Step::error(400, refusal)]).unwrap_err().code, ErrorCode::ModelRefused);
}

#[test]
fn a_server_that_demands_reasoning_gets_a_stand_in_for_another_models_calls() {
    let mut talk = Talk::new(Protocol::OpenAiChat);
    talk.ask([read("a").thinking("Mine.")]).unwrap();
    talk.end_epoch();
    talk.ask([Step::error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")])
        .unwrap();
    assert_eq!(talk.json()["messages"][2]["reasoning_content"], " ");
}

#[test]
fn reasoning_that_the_server_no_longer_accepts_is_left_out() {
    let mut talk = Talk::new(Protocol::Anthropic);
    talk.ask([read("a").thinking("Mine.")]).unwrap();
    talk.ask([Step::error(400, "messages.1.content.0: Invalid `signature` in `thinking` block")]).unwrap();
    let requests = talk.server.requests();
    assert!(requests[1].all_text().contains("Mine.") && !requests[2].all_text().contains("Mine."));
}

#[test]
fn a_model_that_cannot_think_or_see_still_answers_with_a_warning() {
    let mut talk = Talk::with(Protocol::Ollama, |profile| profile.effort = Some(Effort::High));
    talk.messages = vec![user("Look."), Message::User(vec![Content::Image(image())])];
    let refusals = [
        Step::error(400, "\"smol\" does not support thinking"),
        Step::error(500, "this model is missing data required for image input"),
    ];
    talk.ask(refusals).unwrap();
    assert_eq!(talk.progress.iter().filter(|news| matches!(news, Progress::Warning { .. })).count(), 2);
    assert!(talk.json().get("think").is_none() && talk.server.requests()[2].images().is_empty());
}

#[test]
fn a_model_without_tools_points_to_json_mode() {
    let error = Talk::new(Protocol::Ollama).ask([Step::error(400, "smol does not support tools")]).unwrap_err();
    assert!(error.hint.contains("--tool-calls json"), "{error}");
}
