//! The `models.*` methods.

use std::time::Duration;

use models::Model;
use protocol::{Error, ErrorCode, KeySource, ListModels, ModelDetails, ModelDraft, ModelName, ModelTest, Nothing};
use protocol::{OfferedModel, Preset, Profile, Result, Reviewer, SaveModel, SavedModel};
use secrecy::SecretString;
use serde::Serialize;

use crate::config::{Draft, ENVIRONMENT_PROFILE};
use crate::{Host, keys};

const DEFAULT_MODEL: &str = "default_model";
const LONGEST_NAME: usize = 64;

/// A profile as `config.toml` holds it.
#[derive(Serialize)]
struct Stored<'a> {
    #[serde(flatten)]
    profile: &'a Profile,
    key: &'a KeySource,
}

impl Host {
    pub async fn list_models(&self, ListModels { filter }: ListModels) -> Result<Vec<SavedModel>> {
        let filter = filter.unwrap_or_default().to_lowercase();
        let mut models = self.config()?.models;
        models.retain(|SavedModel { name, profile, .. }| {
            let fields = [name, &profile.model, &profile.base_url, &profile.protocol.to_string()];
            fields.iter().any(|field| field.to_lowercase().contains(&filter))
        });
        Ok(models)
    }

    pub async fn show_model(&self, ModelName { name }: ModelName) -> Result<ModelDetails> {
        let saved = self.config()?.model(&name)?.clone();
        let key = self.0.keys.read(&saved.key).await.ok().flatten();
        let model = self.build_model(saved.profile.clone(), None).ok();
        let limits = model.as_ref().map(Model::limits);
        Ok(ModelDetails {
            saved,
            masked_key: key.as_ref().map(keys::masked),
            effective_context_window: limits.as_ref().map(|limits| limits.context_window),
            effective_max_output: limits.map(|limits| limits.max_output),
            effective_price: model.and_then(|model| model.price()),
        })
    }

    pub async fn list_presets(&self, _: Nothing) -> Result<Vec<Preset>> {
        Ok(models::presets())
    }

    pub async fn discover_models(&self, draft: ModelDraft) -> Result<Vec<OfferedModel>> {
        self.draft_model(&draft).await?.discover().await
    }

    pub async fn test_model(&self, draft: ModelDraft) -> Result<ModelTest> {
        Ok(self.draft_model(&draft).await?.test().await)
    }

    pub async fn save_model(&self, SaveModel { name, draft, make_default, verify }: SaveModel) -> Result<SavedModel> {
        check_name(&name)?;
        let previous = draft.editing.as_deref().map(|name| self.editable_model(name)).transpose()?;
        let old_name = previous.as_ref().map(|previous| previous.name.as_str());
        let check_free = |names: Vec<String>| match names.contains(&name) && old_name != Some(&name) {
            true => Err(name_taken(&name)),
            false => Ok(()),
        };
        check_free(self.config()?.models.into_iter().map(|model| model.name).collect())?;
        let mut profile = models::check_profile(draft.profile.clone())?;
        if profile.model.is_empty() {
            return Err(Error::new(
                ErrorCode::InvalidInput,
                "No model is named.",
                "Give the id that its provider uses.",
            ));
        }
        if verify {
            prove(&self.draft_model(&draft).await?, &mut profile).await?;
        }

        let old_key = previous.as_ref().map(|previous| &previous.key);
        let key = self.0.keys.save(&draft.key, old_key, &name).await?;
        let written = self.edit_config(|file| {
            check_free(file.profile_names())?;
            let first = file.profile_names().is_empty();
            let old = previous.as_ref().map(|previous| Stored { profile: &previous.profile, key: &previous.key });
            file.set_profile(&name, &Stored { profile: &profile, key: &key }, old_name.zip(old.as_ref()))?;
            if old_name.is_some() && file.reviewer_model() == old_name {
                file.set("reviewer", &Reviewer::Model(name.clone()))?;
            }
            let was_default = old_name.is_some() && file.text(DEFAULT_MODEL) == old_name;
            if make_default || first || was_default { file.set(DEFAULT_MODEL, &name) } else { Ok(()) }
        });
        self.0.keys.tidy(old_key, Some(&key), written.is_ok()).await;
        written?;
        self.editable_model(&name)
    }

    pub async fn use_model(&self, ModelName { name }: ModelName) -> Result<SavedModel> {
        let name = self.editable_model(&name)?.name;
        self.edit_config(|file| file.set(DEFAULT_MODEL, &name))?;
        self.editable_model(&name)
    }

    /// A profile that cannot be read can still be removed.
    pub async fn remove_model(&self, ModelName { name }: ModelName) -> Result<ModelName> {
        let (name, key) = match self.editable_model(&name) {
            Ok(model) => (model.name, model.key),
            Err(_) if self.config()?.is_broken(&name) => (name, KeySource::None),
            Err(error) => return Err(error),
        };
        self.edit_config(|file: &mut Draft| {
            if file.text(DEFAULT_MODEL).is_some_and(|default| default.eq_ignore_ascii_case(&name)) {
                file.remove(DEFAULT_MODEL);
            }
            file.remove_profile(&name)
        })?;
        // People copy a profile by hand, key and all.
        if !self.config()?.key_sources().contains(&key) {
            self.0.keys.tidy(Some(&key), None, true).await;
        }
        Ok(ModelName { name })
    }

    pub(crate) fn editable_model(&self, name: &str) -> Result<SavedModel> {
        let model = self.config()?.model(name)?.clone();
        if model.from_environment {
            let message = format!("The profile \"{name}\" comes from TILLER_* variables.");
            return Err(Error::new(ErrorCode::InvalidInput, message, "Change or unset those instead."));
        }
        Ok(model)
    }

    pub(crate) fn build_model(&self, profile: Profile, key: Option<SecretString>) -> Result<Model> {
        let idle = self.config()?.settings.model_idle_timeout_seconds;
        Model::new(profile, key, Duration::from_secs(idle.into()))
    }

    /// For what can be learnt without asking its server.
    pub(crate) fn keyless_model(&self, name: &str) -> Result<Model> {
        self.build_model(self.config()?.model(name)?.profile.clone(), None)
    }

    async fn draft_model(&self, draft: &ModelDraft) -> Result<Model> {
        let config = self.config()?;
        let saved = draft.editing.as_deref().map(|name| config.model(name)).transpose()?;
        let key = self.0.keys.read_input(&draft.key, saved.map(|saved| &saved.key)).await?;
        self.build_model(draft.profile.clone(), key)
    }
}

/// Tests the model, and takes the limits that the profile leaves open from its server.
async fn prove(model: &Model, profile: &mut Profile) -> Result<()> {
    if let Some(mut error) = model.test().await.error {
        error.hint += match error.code {
            ErrorCode::ModelTestFailed => " Nothing was saved; --no-verify saves it untested.",
            _ => " Nothing was saved.",
        };
        return Err(error);
    }
    if profile.context_window.is_none() {
        // Many servers have no list; the limits then come from the price data.
        let offered = model.discover().await.unwrap_or_default();
        if let Some(offer) = offered.iter().find(|offer| is_named(&offer.id, &profile.model)) {
            let suggested = Profile {
                context_window: offer.context_window,
                max_output: profile.max_output.or(offer.max_output),
                ..profile.clone()
            };
            *profile = models::check_profile(suggested).unwrap_or(profile.clone());
        }
    }
    Ok(())
}

/// Ollama lists `NAME:latest` for the model that people call `NAME`.
fn is_named(offered: &str, model: &str) -> bool {
    offered == model || offered.strip_suffix(":latest") == Some(model)
}

fn check_name(name: &str) -> Result<()> {
    if name == ENVIRONMENT_PROFILE {
        return Err(name_taken(name));
    }
    let allowed = |character: char| character.is_alphanumeric() || "._-:/ ".contains(character);
    if name.is_empty() || name.trim() != name || name.chars().count() > LONGEST_NAME || !name.chars().all(allowed) {
        let hint = format!("Use up to {LONGEST_NAME} letters, digits and any of . _ - : /");
        return Err(Error::new(ErrorCode::InvalidInput, format!("\"{name}\" cannot name a profile."), hint));
    }
    Ok(())
}

fn name_taken(name: &str) -> Error {
    let hint = "Choose another name, or edit that profile.";
    Error::new(ErrorCode::NameTaken, format!("There is a model profile named \"{name}\" already."), hint)
}
