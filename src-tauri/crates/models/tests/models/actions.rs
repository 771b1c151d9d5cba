//! The JSON action mode.

use proptest::prelude::*;
use protocol::{Protocol, StopReason, ToolCalls, Words};
use serde_json::json;
use tiller_tests::model::Step;

use crate::support::{Talk, gist, seeded};

const CALL: &str = r#"{"type":"tool_call","tool":"read","arguments":{"path":"a"}}"#;

fn talk(protocol: Protocol) -> Talk {
    Talk::with(protocol, |profile| profile.tool_calls = ToolCalls::Json)
}

#[test]
fn tools_calls_and_results_travel_as_text_on_every_protocol() {
    for &protocol in Protocol::ALL {
        let mut talk = talk(protocol);
        let reply = talk.ask([Step::text(format!("```json\n{CALL}\n```")).thinking("Hmm.")]).unwrap();
        assert_eq!(
            (gist(&reply), talk.shown().1),
            (json!([{ "thinking": "Hmm." }, ["read", { "path": "a" }]]), String::new())
        );
        talk.ask([]).unwrap();
        let requests = talk.server.requests();
        assert!(requests[1].tools.is_empty() && requests[1].system.contains("- read: Reads a file."));
        assert_eq!((&*requests[1].messages[1].text, requests[1].last_user_text()), (CALL, "Result of read:\ncontents"));
        assert!(requests[1].extends(&requests[0]));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_final_message_streams_without_its_json(message in "a[a-z \"\\\\\n{},🚣两]{0,120}", is_ascii in any::<bool>()) {
        let mut action = format!("{:#}", json!({ "type": "final", "message": message }));
        if is_ascii {
            action = action.replace('🚣', r"\ud83d\udea3").replace('两', r"\u4e24");
        }
        let mut talk = talk(Protocol::OpenAiChat);
        prop_assert_eq!(gist(&talk.ask([Step::text(action)]).unwrap()), json!([message]));
        prop_assert_eq!(talk.shown().1, message.clone());
        prop_assert!(message.len() < 100 || talk.progress.len() > 1);
    }
}

#[test]
fn a_reply_that_is_not_quite_an_action_is_still_of_use() {
    let call = json!(["read", { "path": "a" }]);
    let garbled = r#"{"type":"tool_call","tool":"read","arguments":{path: a}}"#;
    let example = format!("Write {CALL} to read a file.");
    let quoted = json!({ "message": format!("Like this:\n{CALL}"), "type": "final" });
    let cases = [
        ("Just words.".into(), json!(["Just words."])),
        (format!("I will look.\n```json\n{CALL}\n```\nResult: made up"), json!(["I will look.", call])),
        (r#"{"tool":"read","arguments":{"path":"a"}}"#.into(), json!([call])),
        (r#"{"type":"tool_call","tool":"read"}"#.into(), json!([["read", {}]])),
        (garbled.into(), json!([["read", garbled]])),
        (example.clone(), json!([example])),
        (quoted.to_string(), json!([quoted["message"]])),
        (r#"{"name":"a package"}"#.into(), json!([r#"{"name":"a package"}"#])),
        ("{\"type\":\"final\",\"message\":\"Say \"hi\"\nin C:\\dir\"}".into(), json!(["Say \"hi\"\nin C:\\dir"])),
    ];
    for (text, expected) in cases {
        let mut talk = talk(Protocol::OpenAiChat);
        assert_eq!(gist(&talk.ask([Step::text(text)]).unwrap()), expected);
        assert_eq!(talk.shown().1, expected[0].as_str().unwrap_or_default());
    }
}

#[test]
fn an_action_cut_by_the_limit_keeps_its_text_and_never_runs() {
    let mut talk = talk(Protocol::Ollama);
    let reply = talk.ask([Step::text(r#"{"type":"final","message":"Half a sen"#).at_limit()]).unwrap();
    assert_eq!((gist(&reply), reply.stop), (json!(["Half a sen"]), StopReason::Length));
    let reply = talk.ask([Step::text(&CALL[..55]).at_limit()]).unwrap();
    assert_eq!(gist(&reply), json!([["read", &CALL[..55]]]));
}

#[test]
fn a_request_without_tools_gets_text_whether_or_not_it_is_wrapped() {
    let mut talk = talk(Protocol::OpenAiChat);
    talk.tools.clear();
    for (text, expected) in [(r#"{"type":"final","message":"A summary."}"#, "A summary."), (CALL, CALL)] {
        assert_eq!(gist(&talk.ask([Step::text(text)]).unwrap()), json!([expected]));
    }
    assert_eq!(talk.server.requests()[0].system, "Be useful.");
}
