//! A scripted reply as each protocol streams it.

use protocol::{Protocol, Usage};
use serde_json::{Value, json};

use super::answers::{error, error_body};
use super::http::Outgoing;
use super::seal::Prefix;
use super::step::Ending;
use super::{Request, Step};

const LETTERS_PER_DELTA: usize = 24;

struct Reply<'a> {
    step: &'a Step,
    signature: String,
    calls: Vec<Call<'a>>,
    usage: Usage,
}

struct Call<'a> {
    id: String,
    tool: &'a str,
    arguments: &'a str,
    /// `None` when the arguments are not a JSON object.
    object: Option<Value>,
}

/// The events that carry content, then those that end the stream.
type Events = (Vec<Value>, Vec<Value>);

pub(super) fn reply(request: &Request, step: &Step, usage: Usage) -> Outgoing {
    let (protocol, prefix) = (request.protocol, Prefix::whole(request));
    let calls = step.calls.iter().enumerate().map(|(position, (tool, arguments))| Call {
        id: prefix.call_id(&step.thinking, position),
        tool,
        arguments,
        object: serde_json::from_str(arguments).ok().filter(Value::is_object),
    });
    let calls: Vec<_> = calls.collect();
    let bytes = step.text.len() + step.thinking.len() + calls.iter().map(|call| call.arguments.len()).sum::<usize>();
    let usage = Usage { output: bytes.div_ceil(4) as u64, ..usage };
    let reply = Reply { step, signature: prefix.signature(&step.thinking), calls, usage };
    let (mut events, end) = match protocol {
        Protocol::OpenAiChat => reply.chat(),
        Protocol::OpenAiResponses => reply.responses(),
        Protocol::Anthropic => reply.anthropic(),
        Protocol::Gemini => reply.gemini(),
        Protocol::Ollama if reply.is_garbled() => return error(protocol, 500, "error parsing tool call"),
        Protocol::Ollama => reply.ollama(),
    };
    match &step.ending {
        Ending::Error(message) => events.push(error_body(protocol, 503, message)),
        _ => events.extend(end),
    }
    frame(protocol, &events)
}

pub(super) fn frame(protocol: Protocol, events: &[Value]) -> Outgoing {
    let frame = |event: &Value| match (protocol, event.as_str(), event["type"].as_str()) {
        (Protocol::Ollama, ..) => format!("{event}\n"),
        (Protocol::Gemini, ..) => format!("data: {event}\r\n\r\n"),
        (_, Some(word), _) => format!("data: {word}\n\n"),
        (_, _, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        _ => format!("data: {event}\n\n"),
    };
    let content_type = if protocol == Protocol::Ollama { "application/x-ndjson" } else { "text/event-stream" };
    Outgoing { status: 200, content_type, frames: events.iter().map(frame).collect() }
}

fn deltas(text: &str, event: impl Fn(String) -> Value) -> Vec<Value> {
    text.chars().collect::<Vec<_>>().chunks(LETTERS_PER_DELTA).map(|letters| event(letters.iter().collect())).collect()
}

impl Reply<'_> {
    fn is_garbled(&self) -> bool {
        self.step.ending == Ending::Normal && self.calls.iter().any(|call| call.object.is_none())
    }

    fn stop(&self, [end, calls, limit, refusal]: [&'static str; 4]) -> &'static str {
        match self.step.ending {
            Ending::Limit => limit,
            Ending::Refusal => refusal,
            _ if self.calls.is_empty() => end,
            _ => calls,
        }
    }

    fn chat(&self) -> Events {
        let chunk = |delta: Value| json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] });
        let mut events = vec![chunk(json!({ "role": "assistant", "content": "" }))];
        events.extend(deltas(&self.step.thinking, |text| chunk(json!({ "reasoning_content": text }))));
        events.extend(deltas(&self.step.text, |text| chunk(json!({ "content": text }))));
        for (index, call) in self.calls.iter().enumerate() {
            let function = json!({ "name": call.tool, "arguments": "" });
            events.push(chunk(json!({ "tool_calls": [{ "index": index, "id": call.id, "function": function }] })));
            let more = |text| chunk(json!({ "tool_calls": [{ "index": index, "function": { "arguments": text } }] }));
            events.extend(deltas(call.arguments, more));
        }
        let Usage { input, cached, output, .. } = self.usage;
        let stop = self.stop(["stop", "tool_calls", "length", "content_filter"]);
        let usage = json!({ "prompt_tokens": input, "completion_tokens": output, "prompt_tokens_details": { "cached_tokens": cached } });
        let last = json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": stop }] });
        (events, vec![last, json!({ "choices": [], "usage": usage }), json!("[DONE]")])
    }

    fn responses(&self) -> Events {
        let mut events = vec![json!({ "type": "response.created", "response": {} })];
        let mut add = |mut item: Value, kind: &str, text: &str, finished: Value| {
            let id = format!("item_{}", events.len());
            item["id"] = json!(id);
            events.push(json!({ "type": "response.output_item.added", "item": item }));
            events.extend(deltas(
                text,
                |text| json!({ "type": format!("response.{kind}.delta"), "item_id": id, "delta": text }),
            ));
            for (name, value) in finished.as_object().into_iter().flatten() {
                item[name] = value.clone();
            }
            events.push(json!({ "type": "response.output_item.done", "item": item }));
        };
        let Step { text, thinking, .. } = self.step;
        if !thinking.is_empty() {
            let finished = json!({ "summary": [{ "type": "summary_text", "text": thinking }], "encrypted_content": self.signature });
            add(
                json!({ "type": "reasoning", "encrypted_content": "partial" }),
                "reasoning_summary_text",
                thinking,
                finished,
            );
        }
        if !text.is_empty() {
            let finished = json!({ "content": [{ "type": "output_text", "text": text }] });
            add(json!({ "type": "message", "role": "assistant" }), "output_text", text, finished);
        }
        for call in &self.calls {
            let item = json!({ "type": "function_call", "call_id": call.id, "name": call.tool, "arguments": "" });
            add(item, "function_call_arguments", call.arguments, json!({ "arguments": call.arguments }));
        }
        let Usage { input, cached, output, .. } = self.usage;
        let usage = json!({ "input_tokens": input, "output_tokens": output, "input_tokens_details": { "cached_tokens": cached } });
        let last = match self.stop(["", "", "max_output_tokens", "content_filter"]) {
            "" => json!({ "type": "response.completed", "response": { "usage": usage, "incomplete_details": null } }),
            reason => {
                json!({ "type": "response.incomplete", "response": { "usage": usage, "incomplete_details": { "reason": reason } } })
            }
        };
        (events, vec![last])
    }

    fn anthropic(&self) -> Events {
        let Usage { input, cached, output, .. } = self.usage;
        let usage = json!({ "input_tokens": input - cached, "cache_read_input_tokens": cached, "output_tokens": 1 });
        let mut blocks = Vec::new();
        if !self.step.thinking.is_empty() {
            let mut parts = deltas(&self.step.thinking, |text| json!({ "type": "thinking_delta", "thinking": text }));
            parts.push(json!({ "type": "signature_delta", "signature": self.signature }));
            blocks.push((json!({ "type": "thinking", "thinking": "", "signature": "" }), parts));
        }
        if !self.step.text.is_empty() {
            let parts = deltas(&self.step.text, |text| json!({ "type": "text_delta", "text": text }));
            blocks.push((json!({ "type": "text", "text": "" }), parts));
        }
        for call in &self.calls {
            let arguments = if call.arguments == "{}" { "" } else { call.arguments };
            let parts = deltas(arguments, |text| json!({ "type": "input_json_delta", "partial_json": text }));
            blocks.push((json!({ "type": "tool_use", "id": call.id, "name": call.tool, "input": {} }), parts));
        }
        let mut events =
            vec![json!({ "type": "message_start", "message": { "usage": usage } }), json!({ "type": "ping" })];
        for (index, (block, parts)) in blocks.into_iter().enumerate() {
            events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
            events.extend(
                parts.iter().map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
            );
            events.push(json!({ "type": "content_block_stop", "index": index }));
        }
        let stop = self.stop(["end_turn", "tool_use", "max_tokens", "refusal"]);
        let last =
            json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": output } });
        (events, vec![last, json!({ "type": "message_stop" })])
    }

    fn gemini(&self) -> Events {
        let chunk = |part: Value| json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] });
        let mut events = deltas(&self.step.thinking, |text| chunk(json!({ "text": text, "thought": true })));
        events.extend(deltas(&self.step.text, |text| chunk(json!({ "text": text }))));
        // The first call carries the signature. Without a call, a last empty text does.
        let mut signature = (!self.calls.is_empty() || !self.step.thinking.is_empty()).then_some(&self.signature);
        for call in self.calls.iter().filter(|call| call.object.is_some()) {
            let function = json!({ "id": call.id, "name": call.tool, "args": call.object });
            events.push(chunk(json!({ "functionCall": function, "thoughtSignature": signature.take() })));
        }
        let mut last = chunk(json!({ "text": "", "thoughtSignature": signature.filter(|_| self.calls.is_empty()) }));
        let stop = if self.is_garbled() {
            "MALFORMED_FUNCTION_CALL"
        } else {
            self.stop(["STOP", "STOP", "MAX_TOKENS", "SAFETY"])
        };
        last["candidates"][0]["finishReason"] = json!(stop);
        if let Some(call) = self.calls.iter().find(|call| call.object.is_none() && self.is_garbled()) {
            last["candidates"][0]["finishMessage"] =
                json!(format!("Malformed function call: {}({})", call.tool, call.arguments));
        }
        let Usage { input, cached, output, .. } = self.usage;
        last["usageMetadata"] =
            json!({ "promptTokenCount": input, "cachedContentTokenCount": cached, "candidatesTokenCount": output });
        (events, vec![last])
    }

    fn ollama(&self) -> Events {
        let line = |message: Value| json!({ "message": message, "done": false });
        let mut events = deltas(&self.step.thinking, |text| line(json!({ "content": "", "thinking": text })));
        events.extend(deltas(&self.step.text, |text| line(json!({ "content": text }))));
        for call in self.calls.iter().filter(|call| call.object.is_some()) {
            let call = json!({ "id": call.id, "function": { "name": call.tool, "arguments": call.object } });
            events.push(line(json!({ "content": "", "tool_calls": [call] })));
        }
        let last = json!({
            "message": { "content": "" },
            "done": true,
            "done_reason": self.stop(["stop", "stop", "length", "stop"]),
            "prompt_eval_count": self.usage.input,
            "eval_count": self.usage.output,
        });
        (events, vec![last])
    }
}
