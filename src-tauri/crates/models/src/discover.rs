//! Asks a server which models it offers, and suggests limits for each.

use std::collections::HashSet;

use futures_util::{StreamExt, stream};
use protocol::{OfferedModel, Protocol, Result};
use serde_json::{Value, json};

use crate::Model;
use crate::catalog::{Listing, OLLAMA_WINDOW};
use crate::failure::{Failure, Kind};

const MAX_PAGES: usize = 50;
const PARALLEL_LOOK_UPS: usize = 8;
/// Where servers put a window: llama.cpp, Anthropic, Gemini, OpenRouter, vLLM, Groq, Mistral.
const WINDOW_FIELDS: &[&str] = &[
    "/meta/n_ctx",
    "/max_input_tokens",
    "/inputTokenLimit",
    "/context_length",
    "/max_model_len",
    "/context_window",
    "/max_context_length",
];
const OUTPUT_FIELDS: &[&str] =
    &["/max_tokens", "/outputTokenLimit", "/top_provider/max_completion_tokens", "/max_completion_tokens"];

impl Model {
    /// In the server's order. The limits are suggestions that pass [`crate::check_profile`].
    pub async fn discover(&self) -> Result<Vec<OfferedModel>> {
        let entries = self.entries().await.map_err(|failure| self.endpoint.explain(&failure))?;
        let mut seen = HashSet::new();
        let offers = entries.iter().filter_map(|entry| self.offer(entry)).filter(|offer| seen.insert(offer.id.clone()));
        let offers: Vec<_> = offers.collect();
        if self.profile().protocol != Protocol::Ollama {
            return Ok(offers);
        }
        let shown = stream::iter(offers).map(|offer| self.ask_ollama(offer)).buffered(PARALLEL_LOOK_UPS);
        Ok(shown.collect::<Vec<_>>().await.into_iter().flatten().collect())
    }

    async fn entries(&self) -> Result<Vec<Value>, Failure> {
        let mut entries = Vec::new();
        let mut cursor: Option<(&str, String)> = None;
        for _ in 0..MAX_PAGES {
            let mut url = self.endpoint.address.models();
            if let Some((name, value)) = &cursor {
                url.query_pairs_mut().append_pair(name, value);
            }
            let page = self.endpoint.document(url, None).await?;
            match ["/data", "/models", ""].iter().find_map(|path| page.pointer(path)?.as_array()) {
                Some(list) => entries.extend_from_slice(list),
                // Ollama without any model.
                None if page.get("data").is_some_and(Value::is_null) => {}
                None => return Err(Failure::new(Kind::Unintelligible, page.to_string())),
            }
            let next = match (page["nextPageToken"].as_str(), page["last_id"].as_str()) {
                (Some(token), _) if !token.is_empty() => Some(("pageToken", token.to_owned())),
                (_, Some(last)) if page["has_more"] == true => Some(("after_id", last.to_owned())),
                _ => None,
            };
            if next.is_none() || next == cursor {
                break;
            }
            cursor = next;
        }
        Ok(entries)
    }

    fn offer(&self, entry: &Value) -> Option<OfferedModel> {
        let id = ["id", "model", "name"].iter().find_map(|field| entry[field].as_str())?;
        let id = if self.profile().protocol == Protocol::Gemini { id.trim_start_matches("models/") } else { id };
        if has(&entry["supportedGenerationMethods"], "generateContent") == Some(false) {
            return None;
        }
        let first = |fields: &[&str]| fields.iter().find_map(|field| tokens(entry.pointer(field)?));
        let context_window = first(WINDOW_FIELDS).or_else(|| Listing::find(&self.endpoint.address, id).context_window);
        Some(OfferedModel {
            id: id.into(),
            context_window,
            // Servers list what they allow, which can be the whole window.
            max_output: first(OUTPUT_FIELDS)
                .map(|output| context_window.map_or(output, |window| output.min(window / 4))),
            vision: has(&entry["architecture"]["input_modalities"], "image")
                .or(entry["capabilities"]["image_input"]["supported"].as_bool())
                .or(entry["capabilities"]["vision"].as_bool()),
        })
    }

    /// Gives `None` for a model that cannot chat.
    async fn ask_ollama(&self, mut offer: OfferedModel) -> Option<OfferedModel> {
        let url = self.endpoint.address.route(&["api", "show"]);
        // The name alone is still worth offering.
        let shown = self.endpoint.document(url, Some(json!({ "model": offer.id }))).await.unwrap_or_default();
        let architecture = shown["model_info"]["general.architecture"].as_str().unwrap_or_default();
        let window = tokens(&shown["model_info"][format!("{architecture}.context_length")]).or(offer.context_window);
        offer.context_window = window.map(|window| window.min(OLLAMA_WINDOW));
        offer.vision = has(&shown["capabilities"], "vision");
        (has(&shown["capabilities"], "completion") != Some(false)).then_some(offer)
    }
}

/// Anything under the smallest usable limit is a server's way of saying that it does not know.
fn tokens(value: &Value) -> Option<u32> {
    u32::try_from(value.as_u64()?).ok().filter(|&tokens| tokens >= 1_024)
}

fn has(list: &Value, word: &str) -> Option<bool> {
    list.as_array().map(|list| list.iter().any(|item| item == word))
}
