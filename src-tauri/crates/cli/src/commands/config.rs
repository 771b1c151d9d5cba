//! `tiller config`.

use protocol::{Error, ErrorCode, KeyInput, Nothing, Result, SearchService, SetSetting, SetWebSearch, Settings};
use serde_json::{Value, json};

use super::Invocation;
use super::key::KeyFlags;
use crate::arguments::word;
use crate::print;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Show every setting
    Show,
    /// Print one setting
    Get { key: String },
    /// Change one setting
    Set { key: String, value: String },
    /// Restore one setting's default
    Unset { key: String },
    /// Choose the service that the model's web searches are sent to
    WebSearch {
        #[arg(value_parser = word::<SearchService>(), required_unless_present = "off")]
        service: Option<SearchService>,
        /// The address of your SearXNG, or another address for a service
        #[arg(long)]
        url: Option<String>,
        #[command(flatten)]
        key: KeyFlags,
        /// Offer the model no web search
        #[arg(long, conflicts_with = "service")]
        off: bool,
    },
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<()> {
    let host = &cli.host;
    let (settings, key) = match verb {
        Verb::Show => return show(cli).await,
        Verb::Get { key } => {
            let value = value_of(&host.get_settings(Nothing {}).await?, &key)?;
            cli.confirm(&value, spelled(&value));
            return Ok(());
        }
        Verb::Set { key, value } => (host.set_setting(SetSetting { key: key.clone(), value: Some(value) }).await?, key),
        Verb::Unset { key } => (host.set_setting(SetSetting { key: key.clone(), value: None }).await?, key),
        Verb::WebSearch { service, url, key, .. } => {
            let key = key.read()?.unwrap_or(KeyInput::Keep);
            (host.set_web_search(SetWebSearch { service, url, key }).await?, "web_search".into())
        }
    };
    cli.confirm(&settings, format!("{key} = {}", spelled(&value_of(&settings, &key)?)));
    Ok(())
}

async fn show(cli: &Invocation) -> Result<()> {
    cli.warn_of_setting_problems().await?;
    let settings = json!(cli.host.get_settings(Nothing {}).await?);
    let lines = settings.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {}", spelled(value)));
    if !cli.json {
        print::aside(print::FAINT, format!("# {}", cli.host.home().join("config.toml").display()));
    }
    cli.confirm(&settings, lines.collect::<Vec<_>>().join("\n"));
    Ok(())
}

fn value_of(settings: &Settings, key: &str) -> Result<Value> {
    json!(settings).pointer(&format!("/{}", key.replace('.', "/"))).cloned().ok_or_else(|| {
        Error::new(
            ErrorCode::InvalidInput,
            format!("There is no setting \"{key}\"."),
            "`tiller config show` lists them.",
        )
    })
}

fn spelled(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => "(not set)".into(),
        other => other.to_string(),
    }
}
