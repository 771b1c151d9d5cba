//! API keys: read from the OS keychain or a named variable, and remembered so that they can be kept out of sight.

use std::sync::Mutex;
use std::time::Duration;

use agent::Secrets;
use keyring::Entry;
use process::Environment;
use protocol::{Error, ErrorCode, KeyInput, KeySource, Result};
use secrecy::{ExposeSecret, SecretString};

use crate::lock;

const SERVICE: &str = "tiller";
/// A locked keychain waits for ever on its password prompt. This is time enough to type one.
const KEYCHAIN_DEADLINE: Duration = Duration::from_secs(20);
const LONGEST_KEY: usize = 8192;

#[derive(Default)]
pub(crate) struct Keys {
    secrets: Mutex<Secrets>,
    variables: Mutex<Vec<String>>,
}

impl Keys {
    /// A variable that any profile names holds a key, whether or not that profile is in use.
    pub(crate) fn notice(&self, sources: &[KeySource]) {
        for source in sources {
            let KeySource::Env(name) = source else { continue };
            let mut variables = lock(&self.variables);
            if !variables.contains(name) {
                variables.push(name.clone());
                lock(&self.secrets).add(std::env::var(name).unwrap_or_default().trim());
            }
        }
    }

    pub(crate) fn secrets(&self) -> Secrets {
        lock(&self.secrets).clone()
    }

    pub(crate) fn strip_from(&self, environment: Environment) -> Environment {
        environment.without(&lock(&self.variables), &self.secrets().keys())
    }

    pub(crate) async fn read(&self, source: &KeySource) -> Result<Option<SecretString>> {
        let key = match source {
            KeySource::None => return Ok(None),
            KeySource::Env(name) => std::env::var(name).ok().filter(|key| !key.trim().is_empty()).ok_or_else(|| {
                Error::new(
                    ErrorCode::KeyMissing,
                    format!("The variable {name}, which should hold the key, is not set."),
                    "Set it where Tiller is started, or give the profile another key.",
                )
            })?,
            KeySource::Keychain(account) => keychain(account, |entry| entry.get_password()).await?,
        };
        self.accept(&key).map(Some)
    }

    /// The key that a form stands for. `saved` is where `keep` looks.
    pub(crate) async fn read_input(&self, input: &KeyInput, saved: Option<&KeySource>) -> Result<Option<SecretString>> {
        match input {
            KeyInput::Secret(key) => self.accept(key).map(Some),
            _ => self.read(&source_of(input, saved)?).await,
        }
    }

    /// Each key gets a keychain entry of its own, so that profiles can be renamed, homes do not collide, and the old key
    /// stays until the settings point to the new one.
    pub(crate) async fn save(&self, input: &KeyInput, saved: Option<&KeySource>, label: &str) -> Result<KeySource> {
        let KeyInput::Secret(key) = input else { return source_of(input, saved) };
        let (key, account) = (self.accept(key)?, format!("{label}-{}", agent::new_id()));
        keychain(&account, move |entry| entry.set_password(key.expose_secret())).await?;
        Ok(KeySource::Keychain(account))
    }

    /// After settings were written, or failed to be: deletes whichever keychain entry they do not point to.
    pub(crate) async fn tidy(&self, old: Option<&KeySource>, new: Option<&KeySource>, written: bool) {
        if old != new
            && let Some(KeySource::Keychain(account)) = if written { old } else { new }
        {
            // An entry that stays behind does no harm, and must not fail a change that is already made.
            let _ = keychain(account, |entry| entry.delete_credential()).await;
        }
    }

    fn accept(&self, key: &str) -> Result<SecretString> {
        let key = key.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
        if key.is_empty() || key.len() > LONGEST_KEY || !key.chars().all(|character| matches!(character, ' '..='~')) {
            let message = "The key is empty, or has line breaks or other characters that no key has.";
            return Err(Error::new(ErrorCode::InvalidInput, message, "Copy it again, alone."));
        }
        lock(&self.secrets).add(key);
        Ok(key.into())
    }
}

fn source_of(input: &KeyInput, saved: Option<&KeySource>) -> Result<KeySource> {
    match input {
        KeyInput::Env(name) => {
            let name = name.trim().trim_start_matches('$');
            if name.is_empty() || !name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
                // Not quoted, since the usual slip is to give the key itself.
                let hint = "Give the variable's name, such as MY_API_KEY, and not its value.";
                return Err(Error::new(ErrorCode::InvalidInput, "That is not the name of a variable.", hint));
            }
            Ok(KeySource::Env(name.into()))
        }
        KeyInput::Keep => Ok(saved.cloned().unwrap_or_default()),
        KeyInput::None | KeyInput::Secret(_) => Ok(KeySource::None),
    }
}

pub(crate) fn masked(key: &SecretString) -> String {
    let key = key.expose_secret();
    format!("••••{}", if key.len() >= 16 { &key[key.len() - 4..] } else { "" })
}

/// Runs on a thread of its own, which is left behind if the keychain never answers.
async fn keychain<T: Send + 'static>(
    account: &str,
    operation: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let account = account.to_owned();
    std::thread::spawn(move || sender.send(Entry::new(SERVICE, &account).and_then(operation).map_err(explain)));
    match tokio::time::timeout(KEYCHAIN_DEADLINE, receiver).await {
        Ok(Ok(outcome)) => outcome,
        _ => Err(unavailable("did not answer; it is probably locked".into(), "Unlock it and try again")),
    }
}

fn explain(error: keyring::Error) -> Error {
    match (error, Entry::store_status()) {
        (keyring::Error::NoEntry, _) => Error::new(
            ErrorCode::KeyMissing,
            "The key is no longer in the keychain.",
            "Enter it again in Settings, or with `tiller models edit NAME --key-stdin`.",
        ),
        (_, Err(cause)) => unavailable(
            format!("is not available ({cause})"),
            "Start one, such as GNOME Keyring, and then Tiller again",
        ),
        (keyring::Error::NoStorageAccess(cause), _) => {
            unavailable(format!("is locked or not set up ({cause})"), "Unlock it and try again")
        }
        (error, _) => unavailable(format!("refused the key ({error})"), "Try again"),
    }
}

fn unavailable(state: String, remedy: &str) -> Error {
    let hint = format!("{remedy}, or keep the key in an environment variable and name that with --key-env.");
    Error::new(ErrorCode::KeychainUnavailable, format!("The system keychain {state}."), hint)
}
