//! The ways in which real servers bend their protocols.

use proptest::prelude::*;
use protocol::{ErrorCode, Progress, Protocol, StopReason, Usage};
use serde_json::{Value, json};
use tiller_tests::model::Step;

use crate::support::{Talk, events, gist, seeded, user};

fn chat(deltas: impl IntoIterator<Item = Value>) -> Step {
    let chunks = deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] }));
    events(chunks.chain([json!({ "choices": [{ "finish_reason": "stop" }] })]))
}

fn calls(deltas: &[(Value, Value, Value, Value)]) -> Step {
    chat(deltas.iter().map(|(index, id, name, arguments)| {
        json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": arguments } }] })
    }))
}

/// Call deltas, each written as `(index, id, name, arguments)`.
macro_rules! calls {
    ($(($($field:tt),+)),+) => { calls(&[$(($(json!($field)),+)),+]) };
}

#[test]
fn two_calls_are_told_apart_however_their_deltas_are_labelled() {
    const A: &str = r#"{"path":"a"}"#;
    const OPEN: &str = r#"{"path":"#;
    const B: &str = r#""b"}"#;
    let cases = [
        ("no index", calls![(null, "x", "read", A), (null, "y", "read", OPEN), (null, null, null, B)]),
        ("all at index 0", calls![(0, "x", "read", A), (0, "y", "read", OPEN), (0, null, null, B)]),
        ("from index 1", calls![(1, "x", "read", A), (2, "y", "read", OPEN), (2, null, null, B)]),
        ("no ids", calls![(0, null, "read", A), (1, null, "read", OPEN), (1, null, null, B)]),
        ("empty ids and names", calls![(0, "x", "read", A), (1, "y", "read", OPEN), (1, "", "", B)]),
        (
            "repeated names",
            calls![(0, "x", "read", ""), (0, "x", "read", A), (1, "y", "read", OPEN), (1, "y", "read", B)],
        ),
        ("one id for all", calls![(0, "x", "read", A), (1, "x", "read", OPEN), (1, "x", null, B)]),
        ("a new id on each delta", calls![(0, "x", "read", A), (1, "y", "read", OPEN), (1, "z", null, B)]),
        ("no labels at all", calls![(null, null, "read", A), (null, null, "read", OPEN), (null, null, null, B)]),
        ("interleaved", calls![(0, "x", "read", ""), (1, "y", "read", OPEN), (0, null, null, A), (1, null, null, B)]),
        (
            "sent again at the end",
            calls![(0, "x", "read", A), (0, "x", "read", A), (1, "y", "read", OPEN), (1, null, null, B)],
        ),
        ("objects", calls![(0, "x", "read", { "path": "a" }), (1, "y", "read", { "path": "b" })]),
    ];
    for (name, step) in cases {
        let mut talk = Talk::new(Protocol::OpenAiChat);
        for _ in 0..2 {
            let reply = talk.ask([step.clone()]).unwrap();
            assert_eq!(gist(&reply), json!([["read", { "path": "a" }], ["read", { "path": "b" }]]), "{name}");
        }
        // By now the server has repeated its ids, and it refuses a request that does.
        talk.ask([]).unwrap();
    }
}

#[test]
fn empty_arguments_are_an_empty_object() {
    let reply = Talk::new(Protocol::OpenAiChat).ask([calls![(0, "x", "list", "")]]).unwrap();
    assert_eq!(gist(&reply), json!([["list", {}]]));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_spelling_of_server_sent_events_is_read(
        end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        (start, space) in ("\u{feff}?", " ?"),
        sizes in prop::collection::vec(1..9_usize, 1..6),
    ) {
        let lines = [
            r#"data:_{"choices":[],"prompt_filter_results":[]}"#, "", ": keep-alive", "", "id: 7", "event: chunk",
            r#"data:_{"choices":[{"delta":{"content":"两","tool_calls":null,"reasoning":null},"#,
            r#"data:_"finish_reason":null}],"usage":null,"error":null}"#, "", "data:_[DONE]",
        ];
        let body = start + &lines.join(end).replace(":_", &format!(":{space}"));
        let reply = Talk::new(Protocol::OpenAiChat).ask([Step::raw(200, body).in_chunks(sizes)]).unwrap();
        prop_assert_eq!(gist(&reply), json!(["两"]));
    }

    #[test]
    fn a_leading_think_block_is_thinking_wherever_it_is_split(size in 1..12_usize) {
        let letters: Vec<char> = "\n<think>a < b</think>\n\nUse <think> tags.".chars().collect();
        let mut talk = Talk::new(Protocol::OpenAiChat);
        let reply = talk.ask([chat(letters.chunks(size).map(|piece| json!({ "content": String::from_iter(piece) })))]).unwrap();
        prop_assert_eq!(gist(&reply), json!([{ "thinking": "a < b" }, "Use <think> tags."]));
        prop_assert_eq!(&talk.json()["messages"][2]["content"], "<think>a < b</think>\n\nUse <think> tags.");
    }
}

#[test]
fn text_that_only_begins_like_a_think_tag_is_kept() {
    let reply = Talk::new(Protocol::OpenAiChat).ask([chat([json!({ "content": "<th" })])]).unwrap();
    assert_eq!(gist(&reply), json!(["<th"]));
}

#[test]
fn chat_reasoning_goes_back_where_it_came_from() {
    let call = json!({ "id": "x", "function": { "name": "read" }, "extra_content": { "google": { "thought_signature": "s" } } });
    for field in ["reasoning_content", "reasoning"] {
        let mut talk = Talk::new(Protocol::OpenAiChat);
        talk.ask([chat([json!({ field: "Hm" }), json!({ field: "m." }), json!({ "tool_calls": [call] })])]).unwrap();
        let message = &talk.json()["messages"][2];
        assert_eq!(
            (&message[field], &message["tool_calls"][0]["extra_content"]),
            (&json!("Hmm."), &call["extra_content"])
        );
    }
}

#[test]
fn openrouters_reasoning_details_go_back_whole() {
    let fragment = |text: &str, signature: &str| json!({ "reasoning": text, "reasoning_details": [{ "type": "reasoning.text", "index": 0, "text": text, "signature": signature }] });
    let mut talk = Talk::new(Protocol::OpenAiChat);
    talk.ask([chat([fragment("Hm", ""), fragment("m.", ""), fragment("", "s"), json!({ "content": "Yes." })])])
        .unwrap();
    assert_eq!(talk.json()["messages"][2]["reasoning_details"], fragment("Hmm.", "s")["reasoning_details"]);
}

#[test]
fn a_whole_completion_in_place_of_a_stream_is_read_and_missing_usage_is_estimated() {
    let message = json!({ "content": "Twelve bytes", "tool_calls": null });
    let whole = format!("{:#}", json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }));
    let mut talk = Talk::new(Protocol::OpenAiChat);
    let input = talk.body().len().div_ceil(4) as u64;
    let reply = talk.ask([Step::raw(200, whole).in_chunks([7])]).unwrap();
    assert_eq!((gist(&reply), reply.usage), (json!(["Twelve bytes"]), Usage { input, output: 3, ..Usage::default() }));
    assert_eq!(talk.shown().1, "Twelve bytes");
}

#[test]
fn a_refusal_is_reported_in_the_models_words() {
    let error = Talk::new(Protocol::OpenAiChat)
        .ask([chat([json!({ "refusal": "I cannot " }), json!({ "refusal": "help." })])])
        .unwrap_err();
    assert!(error.code == ErrorCode::ModelRefused && error.message.ends_with("I cannot help."), "{error}");
    let blocked = events([json!({ "promptFeedback": { "blockReason": "PROHIBITED_CONTENT" } })]);
    let error = Talk::new(Protocol::Gemini).ask([blocked]).unwrap_err();
    assert!(error.code == ErrorCode::ModelRefused && error.message.contains("PROHIBITED_CONTENT"), "{error}");
}

#[test]
fn llama_cpps_responses_calls_have_no_item_id_and_a_cut_reply_claims_to_be_complete() {
    let item =
        |arguments| json!({ "type": "function_call", "call_id": "fc_1", "name": "read", "arguments": arguments });
    let stream = [
        json!({ "type": "keepalive", "delta": { "unknown": "shape" } }),
        json!({ "type": "response.output_item.added", "item": item("") }),
        json!({ "type": "response.function_call_arguments.delta", "item_id": "fc_1", "delta": "{\"pa" }),
        json!({ "type": "response.output_item.done", "item": item("{\"pa") }),
        json!({ "type": "response.completed", "response": { "usage": { "input_tokens": 9, "output_tokens": 16 } } }),
    ];
    let reply =
        Talk::with(Protocol::OpenAiResponses, |profile| profile.max_output = Some(16)).ask([events(stream)]).unwrap();
    assert_eq!((gist(&reply), reply.stop), (json!([["read", "{\"pa"]]), StopReason::Length));
}

#[test]
fn a_responses_message_keeps_its_phase_even_if_it_was_never_announced() {
    let item = json!({ "type": "message", "id": "msg_1", "phase": "commentary", "content": [{ "text": "Looking." }] });
    let stream = [
        json!({ "type": "response.output_text.delta", "delta": "Looking." }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "output": [item] } }),
    ];
    let mut talk = Talk::new(Protocol::OpenAiResponses);
    assert_eq!(gist(&talk.ask([events(stream)]).unwrap()), json!(["Looking."]));
    assert_eq!(talk.json()["input"][1]["phase"], "commentary");
}

#[test]
fn local_servers_messages_streams_start_with_an_estimate_and_a_call_without_input() {
    let stream = [
        json!({ "type": "message_start", "message": { "usage": { "input_tokens": 50 } } }),
        json!({ "type": "future_event", "index": "any" }),
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "tool_use", "id": "x", "name": "read" } }),
        json!({ "type": "content_block_delta", "index": 0, "delta": { "partial_json": "{\"path\":\"a\"}" } }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" }, "usage": { "input_tokens": 80, "output_tokens": 7 } }),
        json!({ "type": "message_stop" }),
    ];
    let reply = Talk::new(Protocol::Anthropic).ask([events(stream)]).unwrap();
    assert_eq!((gist(&reply), reply.usage.input, reply.usage.output), (json!([["read", { "path": "a" }]]), 80, 7));
}

#[test]
fn hidden_and_redacted_thinking_go_back_in_place() {
    let blocks = [
        json!({ "type": "thinking", "thinking": "", "signature": "s" }),
        json!({ "type": "redacted_thinking", "data": "d" }),
        json!({ "type": "text", "text": "Yes." }),
    ];
    let starts = blocks.iter().map(|block| json!({ "type": "content_block_start", "content_block": block }));
    let mut talk = Talk::new(Protocol::Anthropic);
    talk.ask([events(starts.chain([json!({ "type": "message_stop" })]))]).unwrap();
    assert_eq!(talk.json()["messages"][1]["content"], json!(blocks));
}

#[test]
fn geminis_chunks_may_come_as_one_array_and_calls_without_ids_go_back_without() {
    let call = json!({ "functionCall": { "name": "read", "args": {} }, "thoughtSignature": "s" });
    let usage = json!({ "promptTokenCount": 5, "candidatesTokenCount": 2, "thoughtsTokenCount": 30 });
    let chunks = json!([{ "candidates": [{ "content": { "parts": [call] } }] }, { "candidates": [{ "finishReason": "STOP" }], "usageMetadata": usage }]);
    let mut talk = Talk::new(Protocol::Gemini);
    assert_eq!(talk.ask([Step::raw(200, chunks.to_string())]).unwrap().usage.output, 32);
    assert_eq!(talk.json()["contents"][1]["parts"], json!([call]));
}

#[test]
fn a_prompt_that_ollamas_compatible_routes_cut_in_silence_is_warned_of_once() {
    let mut talk = Talk::new(Protocol::OpenAiChat);
    talk.messages = vec![user(&"word ".repeat(10_000))];
    let cut = || events([json!({ "choices": [{ "finish_reason": "stop" }], "usage": { "prompt_tokens": 4_096 } })]);
    for (step, is_warned) in [(Step::text("All read."), false), (cut(), true), (cut(), false)] {
        talk.ask([step]).unwrap();
        assert_eq!(talk.progress.iter().any(|news| matches!(news, Progress::Warning { .. })), is_warned);
    }
}

#[test]
fn a_call_that_ollama_swallowed_leaves_an_empty_reply_and_a_valid_history() {
    let mut talk = Talk::new(Protocol::Ollama);
    let line = json!({ "message": { "content": "" }, "done": true, "done_reason": "stop", "eval_count": 25 });
    let reply = talk.ask([Step::raw(200, line.to_string())]).unwrap();
    assert_eq!((gist(&reply), reply.usage.output), (json!([]), 25));
    talk.ask([]).unwrap();
}
