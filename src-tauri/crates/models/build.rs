//! Distils `genai-prices` into text that `catalog.rs` scans in place. Decoding the library's own data takes tens
//! of milliseconds, which is more than a whole run may spend on starting.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use genai_prices::{Calculator, PriceRequest, Usage, UsageKey};

const SHORT_PROMPT: u32 = 1_000;
const LONG_PROMPT: u32 = 1_000_000;
const PROVIDERS: &[(&str, &str)] = &[
    ("api.anthropic.com", "anthropic"),
    ("api.openai.com", "openai"),
    ("googleapis.com", "google"),
    ("api.deepseek.com", "deepseek"),
    ("api.x.ai", "x-ai"),
    ("api.mistral.ai", "mistral"),
    ("api.moonshot.ai", "moonshotai"),
    ("api.z.ai", "zai"),
    ("open.bigmodel.cn", "zhipuai"),
    ("api.minimax.io", "minimax"),
    ("api.cerebras.ai", "cerebras"),
    ("api.fireworks.ai", "fireworks"),
    ("api.groq.com", "groq"),
    ("api.novita.ai", "novita"),
    ("api.together.xyz", "together"),
    ("openrouter.ai", "openrouter"),
];

struct Listing<'a> {
    provider: &'a str,
    model: &'a str,
    at: SystemTime,
}

impl Listing<'_> {
    /// Dollars per million tokens of one kind, in a request whose prompt is this long.
    fn rate(&self, kind: UsageKey, prompt: u32) -> Option<f64> {
        let tokens = f64::from(prompt);
        let usage = Usage::from([(UsageKey::INPUT_TOKENS, tokens), (kind.clone(), tokens)]);
        let request = PriceRequest::new(self.model, &usage).with_provider_id(self.provider).with_timestamp(self.at);
        let price = Calculator::bundled().calculate(&request).ok().filter(|price| price.model_id == self.model)?;
        let dollars = if kind == UsageKey::OUTPUT_TOKENS { price.output_price } else { price.input_price };
        Some((dollars / tokens * 1e12).round() / 1e6)
    }

    fn rates(&self, prompt: u32) -> Option<String> {
        let kinds = [
            UsageKey::INPUT_TOKENS,
            UsageKey::OUTPUT_TOKENS,
            UsageKey::CACHE_READ_TOKENS,
            UsageKey::CACHE_WRITE_TOKENS,
        ];
        kinds.into_iter().map(|kind| Some(format!(" {}", self.rate(kind, prompt)?))).collect()
    }

    /// The shortest prompt that is charged at a higher tier.
    fn long_prompt_start(&self) -> Option<u32> {
        let input = |prompt| self.rate(UsageKey::INPUT_TOKENS, prompt);
        let base = input(SHORT_PROMPT);
        if input(LONG_PROMPT) <= base {
            return None;
        }
        let (mut short, mut long) = (SHORT_PROMPT, LONG_PROMPT);
        while long - short > 1 {
            let middle = short.midpoint(long);
            if input(middle) > base { long = middle } else { short = middle }
        }
        Some(long)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Some providers are cheaper at night. Taking a daytime hour keeps the estimate from being too low.
    let today = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() / 86_400;
    let at = UNIX_EPOCH + Duration::from_secs(today * 86_400 + 8 * 3_600);
    let mut source = String::from("&[\n");
    for &(host, provider) in PROVIDERS {
        let info = Calculator::bundled().providers().find(|info| info.id() == provider);
        let mut table = String::new();
        for model in info.ok_or_else(|| format!("genai-prices has no provider {provider}"))?.models() {
            let listing = Listing { provider, model: model.id(), at };
            let name = model.id().to_lowercase().replace(['.', ' '], "-");
            let (window, rates) = (model.context_window().unwrap_or(0), listing.rates(SHORT_PROMPT));
            write!(table, "{name} {window}{}", rates.unwrap_or_default())?;
            if let Some(start) = listing.long_prompt_start() {
                write!(table, " {start}{}", listing.rates(start).unwrap_or_default())?;
            }
            table.push('\n');
        }
        writeln!(source, "({host:?}, {table:?}),")?;
    }
    std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("catalog.rs"), source + "]")?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
