//! Keeps API keys out of everything that is stored, shown or sent to a model.

use std::ops::Range;
use std::sync::Arc;

use protocol::Entry;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Local servers are often given a word such as "ollama" for a key. Masking that would mangle ordinary text.
const SHORTEST_KEY: usize = 12;
/// Vendors start all their keys alike, and documents quote that much.
const LONGEST_HARMLESS_PIECE: usize = 20;
const MASK: &str = "[key hidden]";

#[derive(Clone, Default)]
pub struct Secrets(Arc<Vec<String>>);

impl Secrets {
    pub fn add(&mut self, key: &str) {
        if key.len() >= SHORTEST_KEY
            && !key.contains(&MASK[1..MASK.len() - 1])
            && !self.0.iter().any(|known| known == key)
        {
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
        // A reply must be replayed exactly, so it is masked only on its way to clients.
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
                    while let Some(piece) = find_piece(text, key) {
                        text.replace_range(piece, MASK);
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

/// The key, or as much of its start or end as was left where a long line was cut.
fn find_piece(text: &str, key: &str) -> Option<Range<usize>> {
    let least = (key.len() * 2 / 3).clamp(SHORTEST_KEY, LONGEST_HARMLESS_PIECE + 1);
    if let Some(start) = text.find(key.get(..least)?) {
        let shared = text[start..].bytes().zip(key.bytes()).take_while(|(a, b)| a == b).count();
        return Some(start..text.floor_char_boundary(start + shared));
    }
    let end = text.find(key.get(key.len() - least..)?)? + least;
    let shared = text[..end].bytes().rev().zip(key.bytes().rev()).take_while(|(a, b)| a == b).count();
    Some(text.ceil_char_boundary(end - shared)..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_masked_whole_or_cut_and_its_vendors_prefix_is_not() {
        let key = "sk-vendor-api03-0123456789abcdefghijklmnopqrstuvwxyz";
        let mut secrets = Secrets::default();
        secrets.add(key);
        let mut text = format!("密{key}钥 {}… …{} sk-vendor-api03-…", &key[..30], &key[9..]);
        assert!(secrets.mask(&mut text));
        assert_eq!(text, "密[key hidden]钥 [key hidden]… …[key hidden] sk-vendor-api03-…");
    }
}
