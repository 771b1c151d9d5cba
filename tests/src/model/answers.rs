//! Errors and model lists, in each vendor's shape.

use protocol::Protocol;
use serde_json::{Value, json};

use super::MODELS;
use super::http::Outgoing;

const LISTED_WINDOW: u64 = 200_000;

pub(super) fn error_body(protocol: Protocol, status: u16, message: &str) -> Value {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        503 | 529 => "overloaded_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    match protocol {
        Protocol::OpenAiChat => json!({ "error": { "message": message, "type": kind, "code": null } }),
        Protocol::OpenAiResponses | Protocol::Anthropic => {
            json!({ "type": "error", "error": { "type": kind, "message": message } })
        }
        Protocol::Gemini => json!({ "error": { "code": status, "message": message } }),
        Protocol::Ollama => json!({ "error": message }),
    }
}

pub(super) fn error(protocol: Protocol, status: u16, message: &str) -> Outgoing {
    Outgoing::json(status, error_body(protocol, status, message))
}

pub(super) fn bad_key(protocol: Protocol) -> Outgoing {
    if protocol != Protocol::Gemini {
        return error(protocol, 401, "Unauthorized.");
    }
    let mut body = error_body(protocol, 400, "API key not valid.");
    body["error"]["details"] = json!([{ "reason": "API_KEY_INVALID" }]);
    Outgoing::json(400, body)
}

pub(super) fn overflow(protocol: Protocol, used: u64, window: u64) -> Outgoing {
    let message = match protocol {
        Protocol::OpenAiChat => format!("This model's maximum context length is {window} tokens, and you sent {used}."),
        Protocol::OpenAiResponses => "Your input exceeds the context window of this model.".into(),
        Protocol::Anthropic => format!("prompt is too long: {used} tokens > {window} maximum"),
        Protocol::Gemini => {
            format!("The input token count ({used}) exceeds the maximum number of tokens allowed ({window}).")
        }
        Protocol::Ollama => "the input length exceeds the context length".into(),
    };
    if protocol == Protocol::OpenAiResponses {
        // A streamed request learns of it inside a 200.
        return super::events::frame(protocol, &[error_body(protocol, 400, &message)]);
    }
    error(protocol, 400, &message)
}

pub(super) fn listing(path: &str, window: Option<u64>) -> Outgoing {
    let window = window.unwrap_or(LISTED_WINDOW);
    let body = match path {
        "/v1/models" => {
            json!({ "data": MODELS.map(|id| json!({ "id": id, "max_input_tokens": window })), "has_more": false })
        }
        "/v1beta/models" => {
            json!({ "models": MODELS.map(|id| json!({ "name": format!("models/{id}"), "inputTokenLimit": window })) })
        }
        "/api/tags" => json!({ "models": MODELS.map(|id| json!({ "name": id, "model": id })) }),
        _ => json!({
            "capabilities": ["completion", "tools", "thinking", "vision"],
            "model_info": { "general.architecture": "scripted", "scripted.context_length": window },
        }),
    };
    Outgoing::json(200, body)
}
