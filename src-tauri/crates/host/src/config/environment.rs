//! The profile that `TILLER_*` variables define, for CI and containers.

use std::fmt::Display;
use std::str::FromStr;

use protocol::{Error, ErrorCode, KeySource, Profile, Result, SavedModel};

pub(crate) const PROFILE_NAME: &str = "environment";
pub(super) const KEY_VARIABLE: &str = "TILLER_API_KEY";
const REQUIRED: [&str; 3] = ["TILLER_PROTOCOL", "TILLER_BASE_URL", "TILLER_MODEL"];

pub(super) fn profile() -> Result<Option<SavedModel>> {
    let mut profile = match (variable(REQUIRED[0])?, variable::<String>(REQUIRED[1])?, variable::<String>(REQUIRED[2])?)
    {
        (None, None, None) => return Ok(None),
        (Some(protocol), Some(base_url), Some(model)) => Profile::new(protocol, base_url, model),
        _ => {
            let missing: Vec<&str> = REQUIRED.into_iter().filter(|name| text(name).is_none()).collect();
            let message =
                format!("The environment defines only part of a model: {} must be set too.", missing.join(" and "));
            return Err(Error::new(
                ErrorCode::InvalidConfig,
                message,
                format!("Set all of {}, or none.", REQUIRED.join(", ")),
            ));
        }
    };
    profile.context_window = variable("TILLER_CONTEXT_WINDOW")?;
    profile.max_output = variable("TILLER_MAX_OUTPUT")?;
    let key = text(KEY_VARIABLE).map_or(KeySource::None, |_| KeySource::Env(KEY_VARIABLE.into()));
    Ok(Some(SavedModel { name: PROFILE_NAME.into(), default: true, from_environment: true, key, profile }))
}

fn text(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn variable<T: FromStr<Err: Display>>(name: &str) -> Result<Option<T>> {
    text(name).map(|value| value.parse()).transpose().map_err(|error| {
        Error::new(ErrorCode::InvalidConfig, format!("{name} cannot be used: {error}."), "Correct it or unset it.")
    })
}
