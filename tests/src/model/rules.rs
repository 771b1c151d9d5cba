//! The rules that make a real provider refuse a request, taking the strictest provider's side where they differ.

use std::collections::HashSet;

use protocol::Protocol;
use serde_json::Value;

use super::parse::parse;
use super::seal::Prefix;
use super::{Message, Request, Role};

const SKIP_SIGNATURE: &str = "skip_thought_signature_validator";

/// What is wrong with this request body; nothing if it is valid. Signed reasoning is valid only if a
/// [`super::ScriptedModel`] made it, after the same prompt.
pub fn violations(protocol: Protocol, body: &[u8]) -> Vec<String> {
    check(protocol, body).1
}

pub(super) fn check(protocol: Protocol, body: &[u8]) -> (Request, Vec<String>) {
    let (request, mut problems) = parse(protocol, body);
    problems.extend(settings(&request));
    problems.extend(order(&request));
    problems.extend(names(&request));
    problems.extend(reasoning(&request));
    let problems = problems.iter().map(|problem| format!("{protocol}: {problem}")).collect();
    (request, problems)
}

fn settings(request: &Request) -> Vec<String> {
    let json = request.json();
    let is = |protocol| request.protocol == protocol;
    let blocks = json["messages"].as_array().into_iter().flatten().map(|message| &message["content"]);
    let blocks = blocks.chain([&json["system"], &json["tools"]]).filter_map(Value::as_array).flatten();
    let marks = blocks.filter(|block| block.get("cache_control").is_some()).count();
    let budget = json["thinking"]["budget_tokens"].as_u64();
    let faults = [
        (!json.is_object(), "the body is not a JSON object"),
        (!is(Protocol::Gemini) && request.model.is_empty(), "no model"),
        (json["tools"].as_array().is_some_and(Vec::is_empty), "an empty list of tools"),
        (request.tools.iter().any(|tool| tool.parameters["type"] != "object"), "a tool's schema is not an object"),
        (is(Protocol::Anthropic) && request.max_output.is_none(), "no max_tokens"),
        (marks > 4, "over four cache marks"),
        (
            budget.is_some_and(|budget| budget < 1_024 || Some(budget) >= request.max_output),
            "a thinking budget out of range",
        ),
        (is(Protocol::Ollama) && json["truncate"] != false, "a long prompt would be cut silently"),
        (is(Protocol::Ollama) && json["options"]["num_ctx"].is_null(), "no num_ctx"),
    ];
    faults.iter().filter(|(is_broken, _)| *is_broken).map(|&(_, problem)| problem.into()).collect()
}

fn order(request: &Request) -> Vec<String> {
    let mut problems = Vec::new();
    if request.messages.first().is_none_or(|first| first.role != Role::User) {
        problems.push("the conversation does not start with the user".into());
    }
    if request.messages.last().is_some_and(|last| last.role == Role::Assistant) {
        problems.push("the conversation ends with the model".into());
    }
    let mut awaited: Vec<&str> = Vec::new();
    for (index, message) in request.messages.iter().enumerate() {
        let answered: Vec<&str> = message.results.iter().map(|result| &*result.call).collect();
        if answered != awaited {
            problems.push(format!("message {index} has results for {answered:?}, after calls {awaited:?}"));
        }
        if message.role == Role::Assistant && message.text.is_empty() && message.calls.is_empty() {
            problems.push(format!("message {index} has nothing but thinking"));
        }
        awaited = message.calls.iter().map(|call| &*call.id).collect();
    }
    problems
}

fn names(request: &Request) -> Vec<String> {
    let fits = |name: &str, longest| {
        (1..=longest).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    let mut problems = Vec::new();
    let (mut tools, mut ids) = (HashSet::new(), HashSet::new());
    for tool in request.tools.iter().filter(|tool| !fits(&tool.name, 64) || !tools.insert(&tool.name)) {
        problems.push(format!("the tool name {:?} is invalid or repeated", tool.name));
    }
    for call in request.messages.iter().flat_map(|message| &message.calls) {
        let may_go_without = request.protocol == Protocol::Gemini && call.id.is_empty();
        if !(may_go_without || fits(&call.id, 40) && ids.insert(&call.id)) {
            problems.push(format!("the call id {:?} is invalid or repeated", call.id));
        }
        if !fits(&call.tool, 64) {
            problems.push(format!("a call has the invalid name {:?}", call.tool));
        }
    }
    problems
}

fn reasoning(request: &Request) -> Vec<String> {
    let mut prefix = Prefix::before_messages(request);
    let mut problems = Vec::new();
    for (index, message) in request.messages.iter().enumerate() {
        let Message { thinking, signatures, calls, .. } = message;
        let signatures: Vec<_> = signatures.iter().filter(|signature| *signature != SKIP_SIGNATURE).collect();
        if signatures.iter().any(|signature| **signature != prefix.signature(thinking)) {
            problems.push(format!("the reasoning in message {index}, or something before it, has changed"));
        }
        let is_intact = |id: &str| match request.protocol {
            Protocol::OpenAiChat | Protocol::Ollama => id.contains(&prefix.signature(thinking)),
            _ => !signatures.is_empty(),
        };
        if calls.iter().any(|call| call.id.starts_with("thought_") && !is_intact(&call.id)) {
            problems.push(format!("the reasoning in message {index} was dropped or changed"));
        }
        prefix.absorb(message);
    }
    problems
}
