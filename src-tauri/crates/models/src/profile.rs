//! Checks and tidies a profile, and lists the providers whose addresses are known.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use protocol::{Error, ErrorCode, Preset, Profile, Protocol, Result};
use reqwest::header::{HeaderName, HeaderValue};

use crate::address::Address;

pub(crate) const KEY_PLACEHOLDER: &str = "{key}";
const WINDOWS: RangeInclusive<u32> = 1_024..=100_000_000;
const OUTPUTS: RangeInclusive<u32> = 16..=10_000_000;
const MAX_MODEL_BYTES: usize = 512;
const KEY_HEADERS: &[&str] = &["authorization", "api-key", "x-api-key", "x-goog-api-key"];
const TRANSPORT_HEADERS: &[&str] = &["host", "content-length", "transfer-encoding", "connection", "accept-encoding"];
const OWN_FIELDS: &[&str] =
    &["messages", "input", "contents", "system", "instructions", "systemInstruction", "tools", "stream"];

pub fn presets() -> Vec<Preset> {
    [
        ("Anthropic", Protocol::Anthropic, "https://api.anthropic.com"),
        ("OpenAI", Protocol::OpenAiResponses, "https://api.openai.com/v1"),
        ("Gemini", Protocol::Gemini, "https://generativelanguage.googleapis.com"),
        ("DeepSeek", Protocol::OpenAiChat, "https://api.deepseek.com/v1"),
        ("OpenRouter", Protocol::OpenAiChat, "https://openrouter.ai/api/v1"),
        ("Ollama", Protocol::Ollama, "http://localhost:11434"),
    ]
    .map(|(name, protocol, url)| Preset {
        name: name.into(),
        protocol,
        base_url: url.into(),
        needs_key: protocol != Protocol::Ollama,
    })
    .into()
}

/// The profile as it should be saved. An empty `model` passes, so that a server can be asked for its list;
/// [`crate::Model::reply`] and [`crate::Model::test`] refuse it.
pub fn check_profile(mut profile: Profile) -> Result<Profile> {
    profile.base_url = Address::parse(profile.protocol, &profile.base_url)?.canonical();
    let model = profile.model.trim();
    profile.model =
        if profile.protocol == Protocol::Gemini { model.trim_start_matches("models/") } else { model }.into();
    if profile.model.len() > MAX_MODEL_BYTES || profile.model.contains(char::is_control) {
        return Err(invalid(
            format!("A model's id is one line of at most {MAX_MODEL_BYTES} bytes."),
            "Copy it from the server's model list.",
        ));
    }
    check_numbers(&profile)?;
    profile.headers = profile.headers.filter(|headers| !headers.is_empty()).map(check_headers).transpose()?;
    profile.body = profile.body.filter(|body| !body.is_empty());
    if let Some((name, _)) = profile.body.iter().flatten().find(|(name, _)| OWN_FIELDS.contains(&name.as_str())) {
        return Err(invalid(
            format!("Tiller fills in the body field `{name}` itself."),
            "Remove it from the extra fields.",
        ));
    }
    Ok(profile)
}

fn check_numbers(profile: &Profile) -> Result<()> {
    let limits = [("context window", profile.context_window, WINDOWS), ("output limit", profile.max_output, OUTPUTS)];
    for (name, tokens, range) in limits {
        if let Some(tokens) = tokens.filter(|tokens| !range.contains(tokens)) {
            return Err(invalid(
                format!("The {name} cannot be {tokens} tokens."),
                format!("Give a number from {} to {}, or leave it out.", range.start(), range.end()),
            ));
        }
    }
    if let Some((window, output)) = profile.context_window.zip(profile.max_output)
        && output >= window
    {
        return Err(invalid(
            format!("An output limit of {output} tokens leaves no room for a prompt in a window of {window}."),
            "Lower the output limit or raise the context window.",
        ));
    }
    if profile.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
        return Err(invalid("The temperature is out of range.", "Give a number from 0 to 2, or leave it out."));
    }
    let rates = profile.price.iter().flat_map(|p| [Some(p.input), Some(p.output), p.cache_read, p.cache_write]);
    if rates.flatten().any(|rate| !(rate.is_finite() && rate >= 0.0)) {
        return Err(invalid("A price is negative or not a number.", "Give US dollars per million tokens."));
    }
    Ok(())
}

fn check_headers(headers: BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    let check = |(name, value): (String, String)| {
        let (name, value) = (name.trim(), value.trim());
        let Ok(header) = HeaderName::try_from(name) else {
            return Err(invalid(
                "A header's name is not valid.",
                "Use only letters, digits and hyphens, as in X-Title.",
            ));
        };
        if HeaderValue::try_from(value).is_err() {
            return Err(invalid(format!("The header {name} has a line break or control character."), "Remove it."));
        }
        if TRANSPORT_HEADERS.contains(&header.as_str()) {
            return Err(invalid(format!("Tiller sets the header {name} itself."), "Remove it from the extra headers."));
        }
        if KEY_HEADERS.contains(&header.as_str()) && !value.contains(KEY_PLACEHOLDER) {
            return Err(invalid(
                format!("The header {name} would save a secret as plain text."),
                "Write {key} in its place, as in `Bearer {key}`, and give the secret as the profile's key.",
            ));
        }
        Ok((name.to_owned(), value.to_owned()))
    };
    headers.into_iter().map(check).collect()
}

pub(crate) fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidInput, message, hint)
}
