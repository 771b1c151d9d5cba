use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{KeySource, Reviewer, Trust, words};

/// The effective values of `config.toml`, less the model profiles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Settings {
    pub default_model: Option<String>,
    pub default_trust: Trust,
    pub max_steps: u32,
    pub model_idle_timeout_seconds: u32,
    pub theme: Theme,
    pub language: Language,
    /// The cap on all checkpoints together.
    pub checkpoint_megabytes: u32,
    /// The name or path of the program that opens files; null looks for a well-known one.
    pub editor: Option<String>,
    pub web_search: Option<WebSearch>,
    pub reviewer: Option<Reviewer>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_model: None,
            default_trust: Trust::default(),
            max_steps: 500,
            model_idle_timeout_seconds: 300,
            theme: Theme::System,
            language: Language::System,
            checkpoint_megabytes: 2048,
            editor: None,
            web_search: None,
            reviewer: None,
        }
    }
}

words! {
    Theme {
        System = "system",
        Light = "light",
        Dark = "dark",
    }
}

words! {
    Language {
        System = "system",
        English = "en",
        Chinese = "zh-CN",
    }
}

words! {
    SearchService {
        /// The user's own instance; needs its address.
        Searxng = "searxng",
        /// api.search.brave.com; needs a key.
        Brave = "brave",
        /// mcp.exa.ai; needs no key.
        Exa = "exa",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct WebSearch {
    pub service: SearchService,
    /// In place of the service's own address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(default)]
    pub key: KeySource,
}
