//! The flags that describe a model profile.

use std::collections::BTreeMap;

use protocol::{EditFormat, Effort, Error, ErrorCode, Preset, Price, Profile, Protocol, Result, ToolCalls};

use crate::arguments::word;

/// Where a model is served.
#[derive(clap::Args)]
pub(crate) struct EndpointFlags {
    /// Fill in the protocol and address of a provider from `tiller models presets`
    #[arg(long, value_name = "PROVIDER")]
    preset: Option<String>,
    #[arg(long, value_parser = word::<Protocol>())]
    protocol: Option<Protocol>,
    /// The server's address, as its provider gives it
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
}

impl EndpointFlags {
    /// The saved profile with these flags applied, or a new one without a model.
    pub(super) fn apply(self, saved: Option<Profile>, presets: &[Preset]) -> Result<Profile> {
        let find = |name: String| {
            presets.iter().find(|preset| preset.name.eq_ignore_ascii_case(&name)).ok_or_else(|| {
                let hint = "`tiller models presets` shows the ones there are.";
                Error::new(ErrorCode::InvalidInput, format!("There is no preset \"{name}\"."), hint)
            })
        };
        let preset = self.preset.map(find).transpose()?;
        let protocol = self.protocol.or(preset.map(|preset| preset.protocol));
        let base_url = self.base_url.or(preset.map(|preset| preset.base_url.clone()));
        match (saved, protocol, base_url) {
            (Some(saved), protocol, base_url) => Ok(Profile {
                protocol: protocol.unwrap_or(saved.protocol),
                base_url: base_url.unwrap_or(saved.base_url),
                ..saved
            }),
            (None, Some(protocol), Some(base_url)) => Ok(Profile::new(protocol, base_url, "")),
            (None, ..) => Err(Error::new(
                ErrorCode::InvalidInput,
                "The server is not named.",
                "Give --protocol and --base-url, or --preset.",
            )),
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct ModelFlags {
    /// The model's id at that server; `tiller models available` lists them
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// In tokens [default: from the server or the price data]
    #[arg(long, value_name = "N")]
    context_window: Option<u32>,
    /// The longest reply, in tokens
    #[arg(long, value_name = "N")]
    max_output: Option<u32>,
    /// `json` is for models without tool calls
    #[arg(long, value_parser = word::<ToolCalls>())]
    tool_calls: Option<ToolCalls>,
    #[arg(long, value_parser = word::<EditFormat>())]
    edit_format: Option<EditFormat>,
    /// The model cannot see images, so `read` gives it their text by OCR
    #[arg(long)]
    no_vision: bool,
    /// The model can see images, as is assumed at first
    #[arg(long, conflicts_with = "no_vision")]
    vision: bool,
    /// How hard the model thinks [default: its own choice]
    #[arg(long, value_parser = word::<Effort>())]
    effort: Option<Effort>,
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// An extra request header, where {key} stands for the key; may be repeated
    #[arg(long, value_name = "NAME: VALUE", value_parser = header)]
    header: Vec<(String, String)>,
    /// A JSON object of extra fields for each request
    #[arg(long, value_name = "JSON", value_parser = body)]
    body: Option<BTreeMap<String, serde_json::Value>>,
    /// US dollars per million tokens [default: from the price data]
    #[arg(long, value_name = "INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]", value_parser = price)]
    price: Option<Price>,
}

impl ModelFlags {
    pub(super) fn apply(self, profile: Profile) -> Profile {
        let headers: BTreeMap<_, _> = profile.headers.into_iter().flatten().chain(self.header).collect();
        Profile {
            model: self.model.unwrap_or(profile.model),
            context_window: self.context_window.or(profile.context_window),
            max_output: self.max_output.or(profile.max_output),
            tool_calls: self.tool_calls.unwrap_or(profile.tool_calls),
            edit_format: self.edit_format.unwrap_or(profile.edit_format),
            vision: self.vision || (profile.vision && !self.no_vision),
            effort: self.effort.or(profile.effort),
            temperature: self.temperature.or(profile.temperature),
            headers: Some(headers).filter(|headers| !headers.is_empty()),
            body: self.body.or(profile.body),
            price: self.price.or(profile.price),
            protocol: profile.protocol,
            base_url: profile.base_url,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum OptionalField {
    ContextWindow,
    MaxOutput,
    Effort,
    Temperature,
    Headers,
    Body,
    Price,
}

impl OptionalField {
    pub(super) fn unset(self, profile: &mut Profile) {
        match self {
            Self::ContextWindow => profile.context_window = None,
            Self::MaxOutput => profile.max_output = None,
            Self::Effort => profile.effort = None,
            Self::Temperature => profile.temperature = None,
            Self::Headers => profile.headers = None,
            Self::Body => profile.body = None,
            Self::Price => profile.price = None,
        }
    }
}

fn header(given: &str) -> Result<(String, String), &'static str> {
    let (name, value) = given.split_once(':').ok_or("a header is written NAME: VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn body(given: &str) -> serde_json::Result<BTreeMap<String, serde_json::Value>> {
    serde_json::from_str(given)
}

fn price(given: &str) -> Result<Price, &'static str> {
    match given.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[input, output, ref cache @ ..]) if cache.len() <= 2 => {
            Ok(Price { input, output, cache_read: cache.first().copied(), cache_write: cache.get(1).copied() })
        }
        _ => Err("a price is two to four numbers, such as 3,15,0.3"),
    }
}
