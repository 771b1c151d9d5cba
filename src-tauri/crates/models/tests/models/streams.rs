//! What every protocol's stream must give, however the network delivers it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use protocol::{ErrorCode, PartContent, Price, Protocol, StopReason, Words};
use serde_json::json;
use tiller_tests::model::Step;

use crate::support::{Talk, gist, read, request, seeded};

const TEXT: &str = "[a-z两🚣é][a-z 两🚣é\"\\\\\n\r{}:]{0,80}";

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_stream_split_at_any_bytes_gives_the_same_reply(
        protocol in select(Protocol::ALL),
        (thinking, text, paths) in (TEXT, TEXT, vec(TEXT, 0..4)),
        sizes in vec(1..40_usize, 1..12),
    ) {
        let mut talk = Talk::new(protocol);
        let step = paths.iter().fold(Step::text(&text), |step, path| step.and_call("read", json!({ "path": path })));
        let reply = talk.ask([step.thinking(&thinking).in_chunks(sizes)]).unwrap();
        let mut expected = vec![json!({ "thinking": thinking }), json!(text)];
        expected.extend(paths.iter().map(|path| json!(["read", { "path": path }])));
        prop_assert_eq!(gist(&reply), json!(expected));
        prop_assert_eq!(talk.shown(), (thinking, text));
        prop_assert_eq!(reply.usage.input, talk.server.requests()[0].tokens());
    }

    #[test]
    fn a_stream_cut_at_any_byte_is_retried_or_whole(protocol in select(Protocol::ALL), cut in 0..1_200_usize) {
        let talk = Talk::new(protocol);
        talk.server.script([read("a long enough path to be cut in half").cut_after(cut)]);
        let request = request(&talk.model, &talk.tools, &talk.messages);
        let retrying = tokio::sync::Notify::new();
        let mut watch = |news| if matches!(news, protocol::Progress::Retrying(_)) { retrying.notify_one() };
        let reply = talk.runtime.block_on(async {
            tokio::select! {
                reply = talk.model.reply(&request, &mut watch) => Some(reply.unwrap()),
                () = retrying.notified() => None,
            }
        });
        if let Some(reply) = reply {
            prop_assert_eq!(gist(&reply), json!([["read", { "path": "a long enough path to be cut in half" }]]));
        }
    }
}

#[test]
fn a_call_cut_by_the_output_limit_never_looks_runnable() {
    for &protocol in Protocol::ALL {
        for arguments in ["", r#"{"path":"ha"#, r#"{"path":"closed by the server"}"#] {
            let mut talk = Talk::new(protocol);
            let reply = talk.ask([Step::text("Reading.").and_raw_call("read", arguments).at_limit()]).unwrap();
            assert_eq!(reply.stop, StopReason::Length);
            let is_runnable =
                |content: &PartContent| matches!(content, PartContent::Call(call) if call.input.is_object());
            assert!(!reply.parts.iter().any(|part| is_runnable(&part.content)), "{protocol} {arguments}");
            talk.ask([]).unwrap();
        }
    }
}

#[test]
fn broken_arguments_reach_the_agent_as_text_and_replay_validly() {
    let too_deep = format!("{}1{}", r#"{"a":"#.repeat(120), "}".repeat(120));
    for protocol in [Protocol::OpenAiChat, Protocol::OpenAiResponses, Protocol::Anthropic] {
        for arguments in ["{path: 1", "[1]", &too_deep] {
            let mut talk = Talk::new(protocol);
            let reply = talk.ask([Step::default().and_raw_call("no such.tool", arguments)]).unwrap();
            assert_eq!(gist(&reply), json!([["no such.tool", arguments]]));
            talk.ask([]).unwrap();
        }
    }
}

#[test]
fn a_call_that_gemini_could_not_parse_becomes_an_error_for_the_model() {
    let mut talk = Talk::new(Protocol::Gemini);
    let reply = talk.ask([Step::default().and_raw_call("read", "path=")]).unwrap();
    assert_eq!(gist(&reply), json!([["read", "MALFORMED_FUNCTION_CALL Malformed function call: read(path=)"]]));
    talk.ask([]).unwrap();
    assert!(talk.server.requests()[1].results()[0].is_error);
}

#[test]
fn a_safety_stop_is_an_error_and_is_not_retried() {
    for &protocol in Protocol::ALL.iter().filter(|&&protocol| protocol != Protocol::Ollama) {
        let mut talk = Talk::new(protocol);
        assert_eq!(talk.ask([Step::text("Well").refused()]).unwrap_err().code, ErrorCode::ModelRefused);
        assert_eq!(talk.server.requests().len(), 1);
    }
}

#[test]
fn steps_share_one_connection_and_send_the_body_that_was_shown() {
    for &protocol in Protocol::ALL {
        let mut talk = Talk::new(protocol);
        for step in 0..6 {
            let shown = talk.body();
            talk.ask([read("a")]).unwrap();
            assert_eq!(talk.server.requests()[step].body, shown);
        }
        let connections: std::collections::HashSet<_> = talk.server.requests().iter().map(|r| r.connection).collect();
        assert!(connections.len() <= 2, "{protocol} may open one spare, not {connections:?}");
    }
}

#[test]
fn cache_reads_and_writes_are_counted_and_priced() {
    let price = Price { input: 2.0, output: 10.0, cache_read: Some(0.5), cache_write: Some(4.0) };
    let mut talk = Talk::with(Protocol::Anthropic, |profile| profile.price = Some(price));
    let usage =
        json!({ "input_tokens": 1_000, "cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 2_000 });
    let stream = [
        json!({ "type": "message_start", "message": { "usage": usage } }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 500 } }),
    ];
    let reply = talk.ask([crate::support::events(stream)]).unwrap();
    assert_eq!((reply.usage.input, reply.usage.cached, reply.usage.cache_write), (13_000, 10_000, 2_000));
    assert_eq!(reply.cost, Some(0.02));
}

#[test]
fn a_long_prompt_is_priced_at_the_higher_tier() {
    let mut talk = Talk::with(Protocol::Gemini, |profile| profile.model = "gemini-2.5-pro".into());
    let mut cost = |tokens: u64| {
        let chunk =
            json!({ "candidates": [{ "finishReason": "STOP" }], "usageMetadata": { "promptTokenCount": tokens } });
        talk.ask([crate::support::events([chunk])]).unwrap().cost
    };
    assert_eq!((cost(200_000), cost(400_000)), (Some(0.25), Some(1.0)));
}

#[test]
fn a_side_request_names_its_purpose() {
    let talk = Talk::new(Protocol::Anthropic);
    talk.server.answer_purpose("compaction", "A summary.");
    let request = tiller_models::Request { purpose: Some("compaction"), ..request(&talk.model, &[], &talk.messages) };
    let mut ignore = |_| {};
    let future: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = Box::pin(talk.model.reply(&request, &mut ignore));
    assert_eq!(gist(&talk.runtime.block_on(future).unwrap()), json!(["A summary."]));
}
