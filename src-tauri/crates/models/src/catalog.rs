//! Prices and context windows by model name, from the tables that `build.rs` writes.

use protocol::{Price, Profile, Protocol, Usage};

use crate::address::Address;
use crate::family::Family;

/// A host and its models, a line each: name, window, four rates, then the start and rates of a long-prompt tier.
const PROVIDERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
/// The first providers make models; the rest resell them.
const MAKERS: usize = 10;
/// Ollama allocates whatever window it is told.
pub(crate) const OLLAMA_WINDOW: u32 = 32_768;

/// In tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub context_window: u32,
    pub max_output: u32,
}

impl Limits {
    pub(crate) fn of(profile: &Profile, family: Family, listed_window: impl FnOnce() -> Option<u32>) -> Self {
        let context_window = profile.context_window.unwrap_or_else(|| match (profile.protocol, family) {
            (Protocol::Ollama, _) => listed_window().unwrap_or(OLLAMA_WINDOW).min(OLLAMA_WINDOW),
            (_, Family::Claude(_)) => listed_window().unwrap_or(200_000),
            (_, Family::Gemini(_)) => listed_window().unwrap_or(1_000_000),
            _ => listed_window().unwrap_or(128_000),
        });
        let usual = match family {
            Family::Claude(version) if version < (3, 5) => 4_096,
            Family::Claude(version) if version >= (3, 7) => 32_000,
            Family::Gpt((4, 0)) if profile.model.contains("4o") => 16_384,
            Family::Gpt(version) if version <= (4, 0) => 4_096,
            Family::Gpt(_) | Family::OSeries => 32_000,
            Family::Gemini(version) if version >= (2, 5) => 32_000,
            _ => 8_192,
        };
        Self { context_window, max_output: profile.max_output.unwrap_or(usual.min(context_window / 4)) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Listing {
    pub(crate) context_window: Option<u32>,
    pub(crate) price: Option<Price>,
    /// The price of a request whose prompt has at least this many tokens.
    long_prompt: Option<(u64, Price)>,
}

impl Listing {
    pub(crate) fn find(address: &Address, model: &str) -> Self {
        let lower = model.to_lowercase();
        let name = lower.replace('.', "-");
        let sold_here = PROVIDERS.iter().filter(|(host, _)| address.is_at(host));
        if let Some(listing) = look_up(sold_here, &name) {
            return listing;
        }
        let bare = name.rsplit('/').next().unwrap_or(&name);
        let listing = look_up(PROVIDERS[..MAKERS].iter(), bare).unwrap_or_default();
        // A closed model behind a gateway costs about what its maker asks. An open one may cost anything, or nothing.
        let is_closed = Family::of(&lower) != Family::Other || bare.starts_with("grok");
        if is_closed { listing } else { Self { context_window: listing.context_window, ..Self::default() } }
    }

    fn parse(fields: &str) -> Self {
        let numbers: Vec<f64> = fields.split(' ').filter_map(|field| field.parse().ok()).collect();
        let price = |start: usize| match *numbers.get(start..start + 4)? {
            [input, output, read, write] => {
                Some(Price { input, output, cache_read: Some(read), cache_write: Some(write) })
            }
            _ => None,
        };
        Self {
            context_window: numbers.first().map(|&window| window as u32).filter(|&window| window > 0),
            price: price(1),
            long_prompt: numbers.get(5).map(|&start| start as u64).zip(price(6)),
        }
    }

    pub(crate) fn price_for(&self, usage: Usage) -> Option<Price> {
        self.long_prompt.filter(|&(start, _)| usage.input >= start).map(|(_, price)| price).or(self.price)
    }
}

/// In US dollars.
pub(crate) fn cost(price: Price, usage: Usage) -> f64 {
    let uncached = usage.input.saturating_sub(usage.cached).saturating_sub(usage.cache_write);
    let charges = [
        (uncached, price.input),
        (usage.cached, price.cache_read.unwrap_or(price.input)),
        (usage.cache_write, price.cache_write.unwrap_or(price.input)),
        (usage.output, price.output),
    ];
    charges.iter().map(|&(tokens, rate)| tokens as f64 * rate).sum::<f64>() / 1e6
}

/// The entry of that very name, else the one with the shortest name among its other releases.
fn look_up<'a>(providers: impl Iterator<Item = &'a (&'a str, &'a str)>, name: &str) -> Option<Listing> {
    let wanted = stem(name);
    let lines = providers.flat_map(|(_, table)| table.lines()).filter(|line| line.starts_with(wanted));
    let releases = lines.filter_map(|line| line.split_once(' ')).filter(|(listed, _)| stem(listed) == wanted);
    releases.min_by_key(|&(listed, _)| (listed != name, listed.len())).map(|(_, fields)| Listing::parse(fields))
}

/// A name without the date or tag that marks one release of a model.
fn stem(name: &str) -> &str {
    let is_tag = |word: &str| {
        matches!(word, "latest" | "preview" | "codex" | "0")
            || (word.len() >= 2 && word.bytes().all(|byte| byte.is_ascii_digit()))
    };
    match name.rsplit_once(['-', '@', ':']) {
        Some((rest, word)) if is_tag(word) => stem(rest),
        _ => name,
    }
}
