//! `config.toml`, as values: the settings, the model profiles, and what is wrong with the rest.

mod environment;
mod file;

use protocol::{Error, ErrorCode, KeySource, Mode, Profile, Result, Reviewer, SavedModel, Settings, Setup};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(crate) use self::environment::PROFILE_NAME as ENVIRONMENT_PROFILE;
pub(crate) use self::file::{Draft, FILE_NAME, edit};
use crate::home::Home;

pub(crate) struct Config {
    pub settings: Settings,
    pub models: Vec<SavedModel>,
    /// Profiles that cannot be used, and why. They spoil no other.
    broken: Vec<(String, Error)>,
    /// What the file says to no effect.
    oddities: Vec<Error>,
    key_sources: Vec<KeySource>,
}

impl Config {
    pub(crate) fn load(home: &Home) -> Result<Self> {
        let mut config = Self::understand(&file::read(home)?)?;
        if let Some(model) = environment::profile()? {
            config.settings.default_model = Some(model.name.clone());
            config.models.insert(0, model);
        }
        let first = config.models.first().map(|model| model.name.clone());
        config.settings.default_model = config.settings.default_model.or(first);
        for model in &mut config.models {
            model.default = Some(&model.name) == config.settings.default_model.as_ref();
        }
        Ok(config)
    }

    fn understand(file: &file::Source) -> Result<Self> {
        let mut values = file.values()?;
        let profiles = values.shift_remove("models").unwrap_or(Value::Object(Map::new()));
        let mut oddities = Vec::new();
        let settings: Settings = typed(file, &[], values.into(), &mut oddities)?;
        for (key, value) in [
            ("max_steps", settings.max_steps),
            ("checkpoint_megabytes", settings.checkpoint_megabytes),
            ("model_idle_timeout_seconds", settings.model_idle_timeout_seconds),
        ] {
            if value == 0 {
                return Err(file.problem(&[key], "it must be at least 1"));
            }
        }

        let mut key_sources = vec![KeySource::Env(environment::KEY_VARIABLE.into())];
        key_sources.extend(settings.web_search.iter().map(|search| search.key.clone()));
        if let Some(Reviewer::Jev { key, .. }) = &settings.reviewer {
            key_sources.push(key.clone());
        }
        let (mut models, mut broken) = (Vec::new(), Vec::new());
        for (name, mut fields) in typed::<Map<String, Value>>(file, &["models"], profiles, &mut oddities)? {
            // The usual message would quote the value, which here is likely to be the key itself.
            let misplaced = |field| {
                file.problem(&["models", &name, field], "a key cannot be kept here; write key = { env = \"VARIABLE\" }")
            };
            let key = match fields.as_object_mut().and_then(|fields| fields.shift_remove("key")) {
                Some(key) => serde_json::from_value::<KeySource>(key).map_err(|_| misplaced("key")),
                None if fields.get("api_key").is_some() => Err(misplaced("api_key")),
                None => Ok(KeySource::None),
            };
            key_sources.extend(key.iter().cloned());
            match (typed::<Profile>(file, &["models", &name], fields, &mut oddities), key) {
                (Ok(profile), Ok(key)) => {
                    models.push(SavedModel { name, default: false, from_environment: false, key, profile })
                }
                (Err(error), _) | (_, Err(error)) => broken.push((name, error)),
            }
        }
        let mut config = Self { settings, models, broken, oddities, key_sources };
        match config.settings.default_model.as_deref().map(|name| config.model(name)) {
            Some(Ok(model)) => config.settings.default_model = Some(model.name.clone()),
            Some(Err(error)) if error.code == ErrorCode::UnknownModel => {
                config.oddities.push(file.problem(&["default_model"], "there is no profile of that name"));
            }
            _ => {}
        }
        Ok(config)
    }

    pub(crate) fn problems(&self) -> Vec<Error> {
        self.broken.iter().map(|(_, error)| error).chain(&self.oddities).cloned().collect()
    }

    pub(crate) fn is_broken(&self, name: &str) -> bool {
        self.broken.iter().any(|(broken, _)| broken == name)
    }

    pub(crate) fn key_sources(&self) -> &[KeySource] {
        &self.key_sources
    }

    pub(crate) fn model(&self, name: &str) -> Result<&SavedModel> {
        if let Some((_, error)) = self.broken.iter().find(|(broken, _)| broken == name) {
            return Err(error.clone());
        }
        let alike = || self.models.iter().find(|model| model.name.eq_ignore_ascii_case(name));
        self.models.iter().find(|model| model.name == name).or_else(alike).ok_or_else(|| {
            let names: Vec<&str> = self.models.iter().map(|model| model.name.as_str()).collect();
            let hint = match names[..] {
                [] => ADD_A_MODEL.into(),
                _ => format!("Choose one of these, in the window or with --model: {}.", names.join(", ")),
            };
            Error::new(ErrorCode::UnknownModel, format!("There is no model profile \"{name}\"."), hint)
        })
    }

    /// What a new session starts with.
    pub(crate) fn new_setup(&self, model: String) -> Setup {
        let trust = self.settings.default_trust;
        Setup { model, trust, effort: None, mode: Mode::Build, folders: Vec::new(), rules: Vec::new() }
    }

    pub(crate) fn default_model(&self) -> Result<&str> {
        self.settings.default_model.as_deref().ok_or_else(|| match self.broken.first() {
            Some((_, error)) => error.clone(),
            None => Error::new(ErrorCode::NoModel, "No model is connected.", ADD_A_MODEL),
        })
    }
}

const ADD_A_MODEL: &str = "Connect one in the window's Settings, or with `tiller models add`.";

/// Reads the value found at `path` in the file.
fn typed<T: DeserializeOwned>(file: &file::Source, path: &[&str], value: Value, unknown: &mut Vec<Error>) -> Result<T> {
    let below = |inner: &str, problem: &str| {
        let keys = inner.split('.').filter(|key| !matches!(*key, "" | "?"));
        file.problem(&path.iter().copied().chain(keys).collect::<Vec<_>>(), problem)
    };
    let mut note = |key: serde_ignored::Path| {
        unknown.push(below(&key.to_string(), "Tiller has no such setting, so it is ignored"))
    };
    serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut note))
        .map_err(|error| below(&error.path().to_string(), &error.inner().to_string()))
}
