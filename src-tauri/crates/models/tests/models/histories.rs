//! Any history makes a valid request, and a longer one only adds to it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use protocol::{Call, Part, PartContent, Profile, Protocol, ToolCalls, Words};
use serde_json::{Value, json};
use tiller_models::{Content, Message};
use tiller_tests::model::{Step, violations};

use crate::support::{Talk, image, model, read, request, results, seeded, user};

const TEXTS: &[&str] = &["", " \n", "\u{1f}", "plain", "两 \"quoted\"\n"];

fn part() -> impl Strategy<Value = Part> {
    let input = prop_oneof![Just(json!({})), Just(json!({ "path": "a" })), Just(json!("{\"cut"))];
    let call = (select(&["read", "", "no such.tool", "1st"][..]), input, "[a-zA-Z0-9]{9}");
    let content = prop_oneof![
        select(TEXTS).prop_map(|text| PartContent::Text { text: text.into() }),
        select(TEXTS).prop_map(|text| PartContent::Thinking { text: text.into() }),
        call.prop_map(|(tool, input, id)| PartContent::Call(Call { id, tool: tool.into(), input })),
    ];
    let server_id = proptest::option::of(select(&["call_0", "call_1", "functions.read:0"][..]));
    (content, server_id).prop_map(|(content, id)| Part { content, replay: id.map(|id| json!({ "id": id })) })
}

fn messages() -> impl Strategy<Value = Vec<Message>> {
    let content =
        prop_oneof![3 => select(TEXTS).prop_map(|text| Content::Text(text.into())), 1 => Just(Content::Image(image()))];
    let reply = (vec(part(), 0..4), select(TEXTS), any::<bool>()).prop_map(|(parts, text, has_image)| {
        let results = results(&parts, text, has_image.then(image));
        [Message::Assistant(parts)].into_iter().chain(results).collect()
    });
    let steps = vec(prop_oneof![vec(content, 0..3).prop_map(|contents| vec![Message::User(contents)]), reply], 0..8);
    steps.prop_map(|steps| [user("Start.")].into_iter().chain(steps.concat()).collect())
}

/// A body less its cache marks, which move, and less the brackets and quote that close its last message.
fn growing_part(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body).replace(r#","cache_control":{"type":"ephemeral"}"#, "");
    text.trim_end_matches(['}', ']', '"']).into()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_history_is_valid_on_every_protocol(
        messages in messages(),
        tool_calls in select(ToolCalls::ALL),
        vision in any::<bool>(),
    ) {
        for &protocol in Protocol::ALL {
            let model = model(Profile { tool_calls, vision, ..Profile::new(protocol, "localhost:1", "any") });
            for end in (1..=messages.len()).filter(|&end| !matches!(messages[end - 1], Message::Assistant(_))) {
                let body = model.body(&request(&model, &[], &messages[..end]));
                prop_assert_eq!(violations(protocol, &body), [""; 0], "{}", String::from_utf8_lossy(&body));
                prop_assert!(vision || !String::from_utf8_lossy(&body).contains(&*image().base64));
            }
        }
    }

    #[test]
    fn a_longer_history_only_adds_bytes(messages in messages(), tool_calls in select(ToolCalls::ALL)) {
        for &protocol in Protocol::ALL {
            // An image joins the user's unanswered text in one message, which these two spell in another way.
            let vision = !matches!(protocol, Protocol::OpenAiChat | Protocol::Ollama);
            let model = model(Profile { tool_calls, vision, ..Profile::new(protocol, "localhost:1", "any") });
            let ends = (1..=messages.len()).filter(|&end| !matches!(messages[end - 1], Message::Assistant(_)));
            let bodies: Vec<_> = ends.map(|end| growing_part(&model.body(&request(&model, &[], &messages[..end])))).collect();
            for pair in bodies.windows(2) {
                prop_assert!(pair[1].starts_with(&pair[0]), "{}\n{}", pair[0], pair[1]);
            }
        }
    }
}

#[test]
fn reasoning_and_images_come_back_unchanged_and_each_request_extends_the_last() {
    for &protocol in Protocol::ALL {
        let mut talk = Talk::new(protocol);
        talk.messages.push(Message::User(vec![Content::Image(image())]));
        let fractions = Step::call("read", json!({ "z": 0.1, "a": 1e-7 }));
        for step in [read("a").and_call("read", json!({})), Step::default(), fractions, Step::text("Over."), read("b")]
        {
            talk.ask([step.thinking("Let me see.")]).unwrap();
        }
        for pair in talk.server.requests().windows(2) {
            assert!(pair[1].extends(&pair[0]), "{protocol}");
            assert!(growing_part(&pair[1].body).starts_with(&growing_part(&pair[0].body)));
            assert_eq!(pair[1].images().len(), 1);
        }
    }
}

#[test]
fn a_conversation_moves_between_any_two_protocols_in_the_middle_of_a_tool_loop() {
    for &first in Protocol::ALL {
        let mut talk = Talk::new(first);
        for &next in Protocol::ALL {
            talk.model = model(talk.server.profile(first));
            talk.ask([read("a").thinking("Mine.")]).unwrap();
            talk.end_epoch();
            talk.model = model(talk.server.profile(next));
            talk.ask([read("b").thinking("Theirs.")]).unwrap();
            talk.end_epoch();
            assert_eq!(talk.server.requests().last().unwrap().results()[0].text, "contents");
        }
    }
}

#[test]
fn the_scripted_model_notices_reasoning_that_was_dropped_or_outlived_its_prefix() {
    for &protocol in Protocol::ALL {
        let mut talk = Talk::new(protocol);
        talk.ask([read("a").thinking("Mine.")]).unwrap();
        assert_eq!(violations(protocol, &talk.body()), [""; 0]);
        talk.messages[0] = user("Something else.");
        assert!(violations(protocol, &talk.body())[0].contains("reasoning"), "{protocol}");
        talk.messages.pop();
        assert!(violations(protocol, &talk.body()).iter().any(|problem| problem.contains("ends with the model")));
    }
}

#[test]
fn the_previous_requests_cache_mark_is_kept_after_a_step_with_many_calls() {
    let mut talk = Talk::new(Protocol::Anthropic);
    let marks = |body: Value| -> Vec<(usize, usize)> {
        let messages = body["messages"].as_array().unwrap().iter().enumerate();
        let marked = |message: &Value| {
            message["content"].as_array().unwrap().iter().position(|block| block.get("cache_control").is_some())
        };
        assert!(body["system"][0]["cache_control"].is_object());
        messages.filter_map(|(index, message)| Some((index, marked(message)?))).collect()
    };
    talk.ask([read("a")]).unwrap();
    assert_eq!(marks(talk.json()), [(0, 0), (2, 0)]);
    talk.ask([(0..30).fold(Step::default(), |step, _| step.and_call("read", json!({})))]).unwrap();
    assert_eq!(marks(talk.json()), [(2, 0), (4, 29)]);
}
