//! The settings that each generation of models is sent.

use protocol::Effort::{High, Low, Medium, Off};
use protocol::{Effort, Profile, Protocol};
use serde_json::{Value, json};

use crate::support::{KEY, Talk};

fn body(protocol: Protocol, model: &str, effort: Option<Effort>) -> Value {
    let change = |profile: &mut Profile| {
        (profile.model, profile.effort, profile.temperature) = (model.into(), effort, Some(0.5))
    };
    Talk::with(protocol, change).json()
}

#[test]
fn claude_thinks_in_the_way_of_its_generation() {
    let adaptive = json!({ "type": "adaptive", "display": "summarized" });
    let cases = [
        ("claude-3-5-haiku-20241022", Some(High), json!([null, null, 0.5])),
        ("claude-sonnet-4-20250514", None, json!([null, null, 0.5])),
        ("claude-haiku-4-5-20251001", Some(Low), json!([{ "type": "enabled", "budget_tokens": 2_048 }, null, null])),
        ("unknown", Some(High), json!([{ "type": "enabled", "budget_tokens": 4_096 }, null, null])),
        ("claude-opus-4-6", Some(High), json!([{ "type": "adaptive" }, "high", null])),
        ("anthropic/claude-opus-4.7", Some(Medium), json!([adaptive, "medium", null])),
        ("claude-sonnet-5", None, json!([adaptive, null, null])),
        ("claude-sonnet-5", Some(Off), json!([{ "type": "disabled" }, null, null])),
        ("claude-opus-5-5", Some(Off), json!([adaptive, "low", null])),
    ];
    for (model, effort, expected) in cases {
        let body = body(Protocol::Anthropic, model, effort);
        assert_eq!(
            json!([body["thinking"], body["output_config"]["effort"], body["temperature"]]),
            expected,
            "{model}"
        );
    }
}

#[test]
fn chat_names_the_limit_and_the_effort_as_the_model_wants() {
    let cases = [
        ("llama3", None, "max_tokens", json!(null)),
        ("gpt-4o", Some(High), "max_tokens", json!(null)),
        ("o3-mini", Some(Off), "max_completion_tokens", json!("low")),
        ("gpt-5", Some(Off), "max_completion_tokens", json!("minimal")),
        ("gpt-5.4", None, "max_completion_tokens", json!(null)),
        ("gpt-5.4", Some(High), "max_completion_tokens", json!("none")),
        ("gpt-6-luna", None, "max_completion_tokens", json!("none")),
    ];
    for (model, effort, limit, expected) in cases {
        let body = body(Protocol::OpenAiChat, model, effort);
        assert!(body[limit].is_number() && body["reasoning_effort"] == expected, "{model}: {body}");
    }
}

#[test]
fn responses_stores_nothing_and_asks_for_reasoning_only_where_there_is_any() {
    let new = body(Protocol::OpenAiResponses, "gpt-5.6-sol", Some(High));
    assert_eq!(
        json!([new["store"], new["tools"][0]["strict"], new["include"]]),
        json!([false, false, ["reasoning.encrypted_content"]])
    );
    assert_eq!(new["reasoning"], json!({ "effort": "high", "summary": "auto" }));
    let old = body(Protocol::OpenAiResponses, "gpt-4.1", Some(High));
    assert!(old.get("reasoning").is_none() && old.get("include").is_none());
}

#[test]
fn gemini_takes_a_budget_or_a_level() {
    let cases = [
        ("gemini-2.0-flash", Some(High), json!(null)),
        ("gemini-2.5-flash", Some(Off), json!({ "includeThoughts": false, "thinkingBudget": 0 })),
        ("gemini-2.5-pro", Some(Off), json!({ "includeThoughts": true, "thinkingBudget": 128 })),
        ("gemini-3.8-flash", Some(Low), json!({ "includeThoughts": true, "thinkingLevel": "low" })),
        ("gemini-flash-latest", None, json!({ "includeThoughts": true })),
    ];
    for (model, effort, expected) in cases {
        assert_eq!(body(Protocol::Gemini, model, effort)["generationConfig"]["thinkingConfig"], expected, "{model}");
    }
}

#[test]
fn extra_fields_merge_into_tillers_own_and_null_removes_one() {
    let extra = json!({ "options": { "top_k": 20, "num_predict": null }, "keep_alive": "1h" });
    let talk = Talk::with(Protocol::Ollama, |profile| {
        (profile.context_window, profile.body) = (Some(64_000), serde_json::from_value(extra).unwrap());
    });
    assert_eq!(
        json!([talk.json()["options"], talk.json()["keep_alive"]]),
        json!([{ "num_ctx": 64_000, "top_k": 20 }, "1h"])
    );
}

#[test]
fn a_header_that_places_the_key_replaces_the_usual_one_and_the_query_is_kept() {
    let mut talk = Talk::with(Protocol::OpenAiChat, |profile| {
        profile.base_url += "/chat/completions?api-version=1";
        profile.headers = Some([("api-key".into(), "{key}".into()), ("X-Title".into(), "Tiller".into())].into());
    });
    talk.ask([]).unwrap();
    let request = &talk.server.requests()[0];
    assert_eq!(request.target, "/v1/chat/completions?api-version=1");
    assert!(request.headers["api-key"] == KEY && request.headers["x-title"] == "Tiller");
    assert!(!request.headers.contains_key("authorization"));
}
