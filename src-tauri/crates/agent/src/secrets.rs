//! Keeps API keys out of everything that is stored, shown or sent to a model.

use std::sync::Arc;

use protocol::Entry;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Local servers are often given a word such as "ollama" for a key. Masking that would mangle ordinary text.
const SHORTEST_KEY: usize = 12;
const MASK: &str = "[key hidden]";

#[derive(Clone, Default)]
pub struct Secrets(Arc<Vec<String>>);

impl Secrets {
    pub fn add(&mut self, key: &str) {
        if key.len() >= SHORTEST_KEY && !self.0.iter().any(|known| known == key) {
            Arc::make_mut(&mut self.0).push(key.to_owned());
        }
    }

    pub fn keys(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    /// Masks every string inside `subject`, and says whether any held a key.
    pub fn mask<T: Serialize + DeserializeOwned>(&self, subject: &mut T) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let mut json = serde_json::to_value(&*subject).expect("protocol types are JSON");
        let found = self.mask_json(&mut json);
        if found && let Ok(masked) = serde_json::from_value(json) {
            *subject = masked;
        }
        found
    }

    pub fn mask_entry(&self, mut entry: Entry) -> Entry {
        // A reply must be replayed exactly, and cannot hold a key that the model was never shown.
        if !matches!(entry, Entry::Reply(_))
            && self.mask(&mut entry)
            && let Entry::CallFinished(result) = &mut entry
        {
            // The model has not seen the real content, and would write the mask back in its place.
            result.sightings.clear();
        }
        entry
    }

    fn mask_json(&self, json: &mut Value) -> bool {
        let mut found = false;
        match json {
            Value::String(text) => {
                for key in self.0.iter() {
                    if text.contains(key) {
                        *text = text.replace(key, MASK);
                        found = true;
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| found |= self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| found |= self.mask_json(field)),
            _ => {}
        }
        found
    }
}
