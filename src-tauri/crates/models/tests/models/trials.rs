//! Testing a profile, and listing a server's models.

use protocol::{Ability, ErrorCode, OfferedModel, Protocol, ToolCalls, Words};
use serde_json::{Value, json};
use tiller_tests::model::{MODELS, Step};

use crate::support::Talk;

fn offers(protocol: Protocol, answers: &[(&str, Value)]) -> Value {
    let talk = Talk::with(protocol, |profile| profile.model.clear());
    for (path, body) in answers {
        talk.server.answer_path(path, Step::raw(200, body.to_string()));
    }
    let row = |offer: OfferedModel| json!([offer.id, offer.context_window, offer.max_output, offer.vision]);
    talk.runtime.block_on(talk.model.discover()).unwrap().into_iter().map(row).collect()
}

#[test]
fn a_working_profile_proves_every_ability_in_either_mode() {
    for &protocol in Protocol::ALL {
        let action = json!({ "type": "tool_call", "tool": "get_time", "arguments": { "city": "Oslo" } });
        let native = Step::call("get_time", action["arguments"].clone());
        for (mode, call) in [(ToolCalls::Native, native), (ToolCalls::Json, Step::text(action.to_string()))] {
            let talk = Talk::with(protocol, |profile| profile.tool_calls = mode);
            talk.server.script([Step::text("1 2 3"), call]);
            let test = talk.runtime.block_on(talk.model.test());
            assert_eq!((&test.proven[..], test.error), (Ability::ALL, None));
        }
    }
}

#[test]
fn a_test_stops_at_the_first_ability_that_fails_and_does_not_retry() {
    let whole = json!({ "choices": [{ "message": { "content": "1" }, "finish_reason": "stop" }] });
    let cases = [
        (Step::error(429, "Slow down."), 0, ErrorCode::ModelUnavailable),
        (Step::text(""), 0, ErrorCode::ModelTestFailed),
        (Step::raw(200, whole.to_string()), 1, ErrorCode::ModelTestFailed),
        (Step::text("1 2 3"), 2, ErrorCode::ModelTestFailed),
    ];
    for (step, proven, code) in cases {
        let talk = Talk::new(Protocol::OpenAiChat);
        talk.server.script([step]);
        let test = talk.runtime.block_on(talk.model.test());
        assert_eq!((&test.proven[..], test.error.unwrap().code), (&Ability::ALL[..proven], code));
    }
}

#[test]
fn without_a_model_a_server_can_be_listed_but_not_asked() {
    for &protocol in Protocol::ALL {
        let window = if protocol == Protocol::Ollama { 32_768 } else { 200_000 };
        let first = &offers(protocol, &[])[0];
        assert_eq!(json!([first[0], first[1]]), json!([MODELS[0], window]));
        let error = Talk::with(protocol, |profile| profile.model.clear()).ask([]).unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidInput);
    }
}

#[test]
fn limits_are_read_wherever_a_server_puts_them() {
    let list = json!({ "data": [
        { "id": "llama", "meta": { "n_ctx": 4_096, "n_ctx_train": 8_192 } },
        { "id": "vllm", "max_model_len": 16_000 },
        { "id": "routed", "context_length": 64_000, "top_provider": { "max_completion_tokens": 64_000 }, "architecture": { "input_modalities": ["text"] } },
        { "id": "gpt-4o" },
        { "id": "unknown", "context_length": 0 },
    ] });
    let expected = json!([
        ["llama", 4_096, null, null],
        ["vllm", 16_000, null, null],
        ["routed", 64_000, 16_000, false],
        ["gpt-4o", 128_000, null, null],
        ["unknown", null, null, null],
    ]);
    assert_eq!(offers(Protocol::OpenAiChat, &[("/v1/models", list)]), expected);
}

#[test]
fn a_paged_list_is_followed_to_its_end_and_has_only_models_that_chat() {
    let both = json!([["a", null, null, null], ["b", null, null, null]]);
    let anthropic = [
        ("/v1/models", json!({ "data": [{ "id": "a" }], "has_more": true, "last_id": "a" })),
        ("/v1/models?after_id=a", json!({ "data": [{ "id": "b" }], "has_more": false, "last_id": "b" })),
    ];
    assert_eq!(offers(Protocol::Anthropic, &anthropic), both);
    let embedder = json!({ "name": "models/e", "supportedGenerationMethods": ["embedContent"] });
    let gemini = [
        ("/v1beta/models", json!({ "models": [{ "name": "models/a" }, embedder], "nextPageToken": "2" })),
        ("/v1beta/models?pageToken=2", json!({ "models": [{ "name": "models/b" }] })),
    ];
    assert_eq!(offers(Protocol::Gemini, &gemini), both);
    assert_eq!(offers(Protocol::Ollama, &[("/api/show", json!({ "capabilities": ["embedding"] }))]), json!([]));
}
