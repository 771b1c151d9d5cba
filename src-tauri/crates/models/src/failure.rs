//! Sorts whatever went wrong into a few kinds, and words each for the user.

use std::time::{Duration, SystemTime};

use protocol::{Error, ErrorCode};
use reqwest::header::HeaderMap;
use serde_json::Value;

const MAX_WORDS: usize = 600;
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "maximum context length",
    "maximum prompt length",
    "exceeds the context",
    "exceed context limit",
    "exceeds the available context",
    "exceeded model token limit",
    "longer than the context",
    "greater than the context",
    "context size has been exceeded",
    "context length of only",
    "prompt is too long",
    "input is too long",
    "exceeds the maximum number of tokens",
    // More tokens than the account may send in a minute: waiting would not help, and a shorter prompt does.
    "request too large",
];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "enforced_spend_limit_reached",
    "billing_error",
    "perday",
    "usage limit",
    "credit balance",
    "insufficient balance",
];
const KEY: &[&str] = &["api_key_invalid", "invalid_api_key", "authentication_error", "incorrect api key"];
const BUSY: &[&str] = &["rate_limit", "overloaded", "slow_down", "server busy"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Key,
    Quota,
    Overflow,
    NotFound,
    Redirected,
    /// The server found fault with the request.
    Rejected,
    /// The model, or its safety filter, would not answer.
    Declined,
    Busy,
    /// The server failed in a way that may well repeat.
    Broken,
    /// The answer stopped half way.
    Cut,
    Silent,
    Unreachable,
    Unintelligible,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) kind: Kind,
    /// The server's own, and so far unmasked.
    pub(crate) words: String,
    pub(crate) status: Option<u16>,
    /// How long the server asked to be left alone.
    pub(crate) wait: Option<Duration>,
    /// Asking again is known to be useless.
    pub(crate) is_final: bool,
}

impl Failure {
    pub(crate) fn new(kind: Kind, words: impl Into<String>) -> Self {
        Self { kind, words: words.into(), status: None, wait: None, is_final: false }
    }

    pub(crate) fn from_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let mut failure = Self::sort(Some(status), body);
        let until = |date| httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).ok();
        failure.wait = (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1_000))
            .or_else(|| header("retry-after").and_then(|value| seconds(value).or_else(|| until(value))))
            .or(failure.wait);
        match (failure.kind, header("x-should-retry")) {
            (Kind::Redirected, _) => failure.words = header("location").unwrap_or_default().into(),
            (Kind::Rejected, Some("true")) => failure.kind = Kind::Broken,
            (_, Some("false")) => failure.is_final = true,
            _ => {}
        }
        failure
    }

    /// An error that came inside a stream whose status was 200.
    pub(crate) fn in_stream(error: &str) -> Self {
        Self::sort(None, error)
    }

    fn sort(status: Option<u16>, body: &str) -> Self {
        let document: Value = serde_json::from_str(body).unwrap_or_default();
        let outer = document.get(0).unwrap_or(&document);
        let error = outer.get("error").filter(|error| !error.is_null()).unwrap_or(outer);
        let code = error["code"].as_u64().filter(|code| (400..600).contains(code)).map(|code| code as u16);
        let lower = body.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        let kind = match status.or(code) {
            Some(300..=399) => Kind::Redirected,
            Some(401) => Kind::Key,
            Some(402) => Kind::Quota,
            _ if says(QUOTA) => Kind::Quota,
            _ if says(OVERFLOW) => Kind::Overflow,
            _ if says(KEY) => Kind::Key,
            Some(403) => Kind::Key,
            Some(404 | 405) => Kind::NotFound,
            Some(413) => Kind::Overflow,
            Some(408 | 409 | 429 | 502..) => Kind::Busy,
            Some(500) | None if says(BUSY) => Kind::Busy,
            None if says(&["invalid_request", "invalid_prompt"]) => Kind::Rejected,
            Some(500) | None => Kind::Broken,
            Some(_) => Kind::Rejected,
        };
        let mut details = error["details"].as_array().into_iter().flatten();
        let wait = details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?));
        let message =
            [&error["message"], &outer["message"], error, &error["detail"]].into_iter().find_map(Value::as_str);
        let mut words = message.unwrap_or_else(|| title(body)).to_owned();
        // OpenRouter's own message says only that the provider failed.
        if let Some(cause) = error["metadata"]["raw"].as_str() {
            words = format!("{words}: {cause}");
        }
        Self { kind, words, status, wait, is_final: false }
    }

    /// `server` names the address. `key` is masked wherever the server repeats it.
    pub(crate) fn explain(&self, server: &str, key: Option<&str>) -> Error {
        let (code, what, hint) = self.meaning(key.is_some());
        let status = self.status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        let masked = key.map_or_else(|| self.words.clone(), |key| self.words.replace(key, "••••"));
        let words = one_line(&masked);
        let separator = if words.is_empty() { "" } else { ": " };
        let end = if words.ends_with(['.', '!', '?', '…', '。']) { "" } else { "." };
        Error::new(code, format!("{server} {what}{status}{separator}{words}{end}"), hint)
    }

    fn meaning(&self, has_key: bool) -> (ErrorCode, &'static str, String) {
        let edit = |step: &str| format!("{step} in Settings, or with `tiller models edit`.");
        let later = |step: &str| format!("{step}, then try again. `tiller run --resume latest` continues a run.");
        let switch = "choose another model in Settings or with --model";
        let lower = self.words.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        match self.kind {
            Kind::Key if !has_key => (ErrorCode::KeyRefused, "refused a request without a key", edit("Add a key")),
            Kind::Key if self.status == Some(403) => {
                (ErrorCode::KeyRefused, "denied this key access", edit("Check the key and the model it may use"))
            }
            Kind::Key => (ErrorCode::KeyRefused, "refused the key", edit("Enter a valid key")),
            Kind::Quota => {
                (ErrorCode::QuotaExhausted, "says the quota is used up", later(&format!("Add credit or {switch}")))
            }
            Kind::Overflow => (
                ErrorCode::ContextOverflow,
                "says the prompt is too long",
                edit("Compact the session, or set the context window to what the server allows"),
            ),
            Kind::NotFound => {
                (ErrorCode::ModelNotFound, "knows no such model or path", edit("Check the model, address and protocol"))
            }
            Kind::Redirected => (
                ErrorCode::ModelNotFound,
                "redirects elsewhere",
                edit("Tiller does not carry a key through a redirect. Enter the new address"),
            ),
            Kind::Rejected | Kind::Broken
                if says(&["not support tool", "tool choice requires", "requires --jinja"]) =>
            {
                (
                    ErrorCode::ModelRefused,
                    "cannot call tools with this model",
                    "Set tool calls to JSON in Settings, or with `tiller models edit NAME --tool-calls json`.".into(),
                )
            }
            Kind::Rejected
                if says(&["max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens"]) =>
            {
                (ErrorCode::ModelRefused, "rejected the request", edit("Change the output limit"))
            }
            Kind::Rejected => (ErrorCode::ModelRefused, "rejected the request", edit("Check the model's settings")),
            Kind::Declined => {
                (ErrorCode::ModelRefused, "declined to answer", format!("Reword the request, or {switch}."))
            }
            Kind::Busy => (ErrorCode::ModelUnavailable, "is busy", later(&format!("Wait or {switch}"))),
            Kind::Broken => (ErrorCode::ModelUnavailable, "failed", later(&format!("Wait or {switch}"))),
            Kind::Cut => {
                (ErrorCode::ModelUnavailable, "broke off its answer", later("Check the network and the server"))
            }
            Kind::Silent => (
                ErrorCode::ModelUnavailable,
                "went silent",
                "If the model is slow, allow more time in Settings, or with `tiller config set \
                 model_idle_timeout_seconds N`."
                    .into(),
            ),
            Kind::Unreachable => (
                ErrorCode::ModelUnreachable,
                "cannot be reached",
                edit("Check the network and that the server is running, or correct the address"),
            ),
            Kind::Unintelligible => (
                ErrorCode::ModelUnintelligible,
                "gave an answer that cannot be read",
                edit("Check the address and protocol"),
            ),
        }
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

/// All that is worth showing of a proxy's HTML page.
pub(crate) fn title(body: &str) -> &str {
    body.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).map_or(body, |(title, _)| title)
}

fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_WORDS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
