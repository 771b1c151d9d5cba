//! Addresses as people paste them, refused profiles, limits and prices.

use std::time::Duration;

use proptest::prelude::*;
use protocol::Protocol::{Anthropic, Gemini, Ollama, OpenAiChat, OpenAiResponses};
use protocol::{ErrorCode, Profile, Protocol, Words};
use serde_json::json;
use tiller_models::{Model, check_profile, presets};

use crate::support::{model, seeded};

#[test]
fn an_address_works_as_it_is_pasted() {
    let cases = [
        (OpenAiChat, " api.openai.com\n", "https://api.openai.com/v1"),
        (OpenAiChat, "\"HTTPS://API.openai.com/v1/\"", "https://api.openai.com/v1"),
        (OpenAiResponses, "https://api.openai.com/v1/chat/completions#top", "https://api.openai.com/v1"),
        (OpenAiChat, "openrouter.ai/api", "https://openrouter.ai/api/v1"),
        (OpenAiChat, "https://api.z.ai/api/paas/v4/", "https://api.z.ai/api/paas/v4"),
        (OpenAiChat, "192.168.1.5:8080", "http://192.168.1.5:8080/v1"),
        (OpenAiChat, "http://box/chat/completions", "http://box/chat/completions"),
        (
            OpenAiChat,
            "me.openai.azure.com/openai/deployments/d/chat/completions?api-version=1",
            "https://me.openai.azure.com/openai/deployments/d?api-version=1",
        ),
        (Anthropic, "https://api.anthropic.com/v1/messages", "https://api.anthropic.com"),
        (Anthropic, "api.deepseek.com/anthropic/v1/", "https://api.deepseek.com/anthropic"),
        (Gemini, "example.com/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse", "https://example.com"),
        (Ollama, "localhost", "http://localhost:11434"),
        (Ollama, "[::1]:11434/api/chat", "http://[::1]:11434"),
        (Ollama, "https://ollama.com/v1", "https://ollama.com"),
    ];
    for (protocol, pasted, saved) in cases {
        assert_eq!(check_profile(Profile::new(protocol, pasted, "any")).unwrap().base_url, saved);
    }
    for preset in presets() {
        assert_eq!(
            check_profile(Profile::new(preset.protocol, &preset.base_url, "")).unwrap().base_url,
            preset.base_url
        );
    }
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn a_saved_address_stays_as_it_is(
        protocol in prop::sample::select(Protocol::ALL),
        pasted in "(https?://)?(localhost|openrouter\\.ai|a\\.com:81)(/(v1|api|chat|completions|models|messages|x|)){0,4}(\\?a=b/)?",
    ) {
        let saved = check_profile(Profile::new(protocol, pasted, "any")).unwrap();
        prop_assert_eq!(check_profile(saved.clone()).unwrap(), saved);
    }
}

#[test]
fn a_bad_profile_is_refused_with_its_cause_and_without_repeating_a_secret() {
    let cases = [
        (json!({ "base_url": " " }), "empty"),
        (json!({ "base_url": "ftp://example.com" }), "http"),
        (json!({ "base_url": "http://exa mple.com" }), "cannot be read"),
        (json!({ "base_url": "https://me:hunter2@example.com" }), "key"),
        (json!({ "base_url": "example.com/v1?API_KEY=hunter2" }), "key"),
        (json!({ "model": "two\nlines" }), "one line"),
        (json!({ "headers": { "Authorization": "Bearer hunter2" } }), "{key}"),
        (json!({ "headers": { "Authorization: hunter2": "" } }), "name"),
        (json!({ "headers": { "X-A": "b\r\nX-C: d" } }), "line break"),
        (json!({ "headers": { "Content-Length": "1" } }), "itself"),
        (json!({ "body": { "messages": [] } }), "messages"),
        (json!({ "context_window": 128 }), "context window"),
        (json!({ "context_window": 8_000, "max_output": 8_000 }), "no room"),
        (json!({ "temperature": -1 }), "temperature"),
        (json!({ "price": { "input": -1, "output": 1 } }), "price"),
    ];
    for (change, cause) in cases {
        let mut profile = json!(Profile::new(OpenAiChat, "example.com", "any"));
        profile.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let error = check_profile(serde_json::from_value(profile).unwrap()).unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidInput);
        assert!(error.to_string().contains(cause) && !error.to_string().contains("hunter2"), "{error}");
    }
}

#[test]
fn space_round_a_key_is_forgiven_but_a_line_break_inside_is_not() {
    let with = |key: &str| Model::new(Profile::new(Anthropic, "example.com", "any"), Some(key.into()), Duration::MAX);
    assert!(with("\u{feff}abc\r\n").is_ok());
    assert!(with("abc\ndef").is_err_and(|error| error.message.contains("key")));
}

#[test]
fn limits_come_from_the_profile_then_the_name_then_a_guess() {
    let cases = [
        (Anthropic, "claude-sonnet-4-20250514", None, (200_000, 32_000)),
        (OpenAiChat, "GPT-4o-2024-08-06", None, (128_000, 16_384)),
        (OpenAiChat, "unknown", None, (128_000, 8_192)),
        (OpenAiChat, "gpt-5", Some(8_000), (8_000, 2_000)),
        (Ollama, "gpt-oss-20b", None, (32_768, 8_192)),
        (Ollama, "unknown", Some(100_000), (100_000, 8_192)),
    ];
    for (protocol, name, context_window, expected) in cases {
        let limits = model(Profile { context_window, ..Profile::new(protocol, "localhost:1", name) }).limits();
        assert_eq!((limits.context_window, limits.max_output), expected, "{name}");
    }
}

#[test]
fn a_price_is_found_for_a_release_of_a_known_model_and_never_guessed() {
    let price = |url, name| model(Profile::new(OpenAiChat, url, name)).price().map(|price| (price.input, price.output));
    assert_eq!(price("api.anthropic.com", "claude-sonnet-4-5-20250929"), Some((3.0, 15.0)));
    assert_eq!(price("gateway.example.com", "anthropic/claude-sonnet-4.5"), Some((3.0, 15.0)));
    assert_eq!(price("api.openai.com", "gpt-4o-2024-05-13"), Some((5.0, 15.0)));
    assert_eq!(price("api.openai.com", "gpt-4o-unheard-of"), None);
    assert!(price("api.deepseek.com", "deepseek-chat").is_some());
    assert_eq!(price("localhost:1", "deepseek-chat"), None);
}
