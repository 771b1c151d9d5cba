//! The `settings.*` methods.

use agent::internal;
use protocol::{
    Error, ErrorCode, Event, KeyInput, KeySource, Nothing, Result, SetSetting, SetWebSearch, Settings, WebSearch,
};
use serde_json::{Value, json};

use crate::Host;
use crate::config::{self, Draft};

const WEB_SEARCH: &str = "web_search";

impl Host {
    pub async fn get_settings(&self, _: Nothing) -> Result<Settings> {
        Ok(self.config()?.settings)
    }

    pub async fn list_setting_problems(&self, _: Nothing) -> Result<Vec<Error>> {
        Ok(self.config()?.problems())
    }

    pub async fn set_setting(&self, SetSetting { key, value }: SetSetting) -> Result<Settings> {
        let defaults = serde_json::to_value(Settings::default()).map_err(internal)?;
        for (whole, command) in [(WEB_SEARCH, "config web-search"), ("reviewer", "reviewer setup")] {
            if key.starts_with(whole) {
                let hint = format!("Use Settings in the window, or `tiller {command}`.");
                return Err(Error::new(ErrorCode::InvalidInput, format!("{whole} is set as a whole."), hint));
            }
        }
        let Some(default) = defaults.get(&key) else {
            let keys: Vec<&str> = defaults.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
            let hint = format!("The settings are: {}.", keys.join(", "));
            return Err(Error::new(ErrorCode::InvalidInput, format!("There is no setting \"{key}\"."), hint));
        };
        let value = value.map(|value| typed_value(&key, default, &value)).transpose()?;
        if let ("default_model", Some(Value::String(name))) = (key.as_str(), &value) {
            self.editable_model(name)?;
        }
        self.edit_config(|draft| draft.replace(&key, value.as_ref()))?;
        self.get_settings(Nothing {}).await
    }

    pub async fn set_web_search(&self, SetWebSearch { service, url, key }: SetWebSearch) -> Result<Settings> {
        let old = self.config()?.settings.web_search;
        let mut search = None;
        if let Some(service) = service {
            // One service's key is never sent to another.
            let kept = old.as_ref().filter(|old| old.service == service).map(|old| &old.key);
            let url = url.map(|url| url.trim().to_owned()).filter(|url| !url.is_empty());
            let has_key = match key {
                KeyInput::Keep => kept.is_some_and(|source| *source != KeySource::None),
                _ => !matches!(key, KeyInput::None),
            };
            let unkeyed = WebSearch { service, url, key: KeySource::None };
            web::check_search(&unkeyed, has_key)?;
            search = Some(WebSearch { key: self.0.keys.save(&key, kept, WEB_SEARCH).await?, ..unkeyed });
        }
        let written = self.edit_config(|draft| draft.replace(WEB_SEARCH, search.as_ref()));
        self.0.keys.tidy(old.as_ref().map(|old| &old.key), search.as_ref().map(|new| &new.key), written.is_ok()).await;
        written?;
        self.get_settings(Nothing {}).await
    }

    pub(crate) fn edit_config(&self, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        config::edit(&self.0.home, change)?;
        self.0.events.emit(Event::SettingsChanged);
        Ok(())
    }
}

/// What a person typed, as the file should spell it.
fn typed_value(key: &str, default: &Value, typed: &str) -> Result<Value> {
    let invalid = |problem: String| {
        Error::new(ErrorCode::InvalidInput, format!("{key} cannot be set: {problem}."), "Nothing was changed.")
    };
    let value = if default.is_number() {
        let number = typed.trim().parse::<std::num::NonZeroU32>();
        json!(number.map_err(|_| invalid(format!("\"{typed}\" is not a whole number from 1 up")))?)
    } else {
        json!(typed)
    };
    let settings: Settings =
        serde_json::from_value(json!({ key: value })).map_err(|error| invalid(error.to_string()))?;
    Ok(serde_json::to_value(settings).map_err(internal)?[key].take())
}
