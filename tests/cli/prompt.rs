//! What the model is sent: small at first, and then only ever longer.

use protocol::{Protocol, Words};
use serde_json::{Value, json};
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::{assert_says, text};

const LARGEST_FIRST_REQUEST: usize = 9_000;

/// Two languages, a crowded top level and, where there is git, much uncommitted work.
fn busy_repository(rig: &Rig) {
    rig.write("Cargo.toml", "[package]\nname = \"shop\"\n");
    rig.write("src/main.rs", "fn main() {}\n");
    rig.write("package.json", r#"{"main": "web/index.ts", "scripts": {"build": "vite build", "test": "vitest"}}"#);
    rig.write("Makefile", "build:\n\tcargo build\ntest:\n\tcargo test\n");
    let write_modules = |content| {
        (0..60).for_each(|number| rig.write(format!("checkout-service-{number}/src/payment_handler.ts"), content));
    };
    write_modules("export {};\n");
    if cfg!(unix) {
        rig.commit_all();
    }
    write_modules("export const changed = true;\n");
}

#[test]
fn the_first_request_is_at_most_9_kb_with_every_tool_on() {
    let rig = Rig::around(ScriptedModel::start());
    busy_repository(&rig);
    rig.tiller("config web-search searxng --url").arg(rig.model.base_url(Protocol::Ollama)).exits(0);
    for &protocol in Protocol::ALL {
        for (option, value) in [("edit-format", "replace"), ("edit-format", "patch"), ("tool-calls", "json")] {
            let name = format!("{protocol}-{value}");
            rig.connect(&name, protocol, &format!("--no-key --{option} {value}"));
            rig.run("The total is wrong with two coupons. Fix it.", &format!("--model {name} --on-approval wait"))
                .exits(0);
            let request = rig.model.last_request();
            let body = String::from_utf8_lossy(&request.body);
            assert_says(&body, &["Search the web", "Ask the user", "cargo test", "checkout-service-0"]);
            assert!(body.len() <= LARGEST_FIRST_REQUEST, "{name}: {} bytes", body.len());
        }
    }
}

/// The body's list of messages and the rest of it, as JSON text, without the cache marks, which move.
fn spelling(mut body: Value) -> (String, String) {
    let list = ["messages", "input", "contents"].iter().find_map(|name| Some(body.get_mut(name)?.take())).unwrap();
    let list = list.to_string().replace(r#","cache_control":{"type":"ephemeral"}"#, "");
    (list.trim_end_matches([']', '}']).into(), body.to_string())
}

#[test]
fn each_request_extends_the_last_byte_for_byte_across_pauses_and_restarts() {
    for &protocol in Protocol::ALL {
        let rig = Rig::around(ScriptedModel::start());
        rig.connect("main", protocol, "--no-key");
        rig.write("a.txt", "ünï \"code\"\n");
        rig.model.script([
            Step::read("a.txt").and_raw_call("list", r#"{ "path" : "." , "depth": 1.50 }"#).thinking("Look."),
            Step::write("b.txt", "b").thinking("Write."),
            Step::text("Written.").thinking("Tell."),
        ]);
        let paused = rig.run("Go.", "--trust ask").exits(3).event("run.paused");
        rig.tiller("approvals allow").arg(text(&paused["approvals"][0])).exits(0);
        rig.resume("").exits(0);
        rig.write("new.txt", "The workspace changes, and the snapshot must not.");
        rig.resume("More. --trust full").exits(0);

        let requests = rig.model.requests();
        assert_eq!(requests.len(), 4);
        for pair in requests.windows(2) {
            let (earlier, later) = (spelling(pair[0].json()), spelling(pair[1].json()));
            assert!(later.0.starts_with(&earlier.0), "{protocol}:\n{}\n{}", earlier.0, later.0);
            assert_eq!(earlier.1, later.1);
        }
    }
}

#[test]
fn another_model_gets_the_history_without_the_first_ones_reasoning() {
    let rig = Rig::connected();
    rig.connect("other", Protocol::OpenAiChat, "--no-key");
    rig.model.script([Step::call("list", json!({})).thinking("A private thought."), Step::text("It is empty.")]);
    rig.run("Go.", "").exits(0);
    rig.resume("More. --model other").exits(0);
    rig.resume("More.").exits(0);
    let request = rig.model.last_request();
    assert_eq!(request.protocol, Protocol::OpenAiChat);
    assert_says(&request.all_text(), &["It is empty."]);
    assert!(!request.all_text().contains("A private thought."));
}

#[test]
fn the_context_report_shows_what_the_model_is_sent() {
    let rig = Rig::connected();
    rig.model.script([Step::error(400, "Not now.")]);
    rig.run("Go.", "--on-approval wait").exits(1);
    assert_eq!(rig.tiller("sessions context latest --request").exits(0).json(), rig.model.last_request().json());
    assert_says(&rig.tiller("sessions context latest").exits(0).stdout, &["tools", "history", "total"]);
}

#[test]
fn the_context_report_shows_what_an_unattended_run_sent() {
    let rig = Rig::connected();
    rig.model.script([Step::error(400, "Not now.")]);
    rig.run("Go.", "").exits(1);
    assert!(rig.tiller("sessions context latest --request").exits(0).json() == rig.model.last_request().json());
}
