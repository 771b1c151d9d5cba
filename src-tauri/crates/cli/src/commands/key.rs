//! The flags that say where a key comes from. No flag takes the key itself, since others can see a command line.

use std::io::{IsTerminal, Read};

use protocol::{Error, ErrorCode, KeyInput, KeySource, Result};

const LONGEST_INPUT: u64 = 64 * 1024;

#[derive(clap::Args)]
#[group(multiple = false)]
pub(crate) struct KeyFlags {
    /// Read the key from standard input, and keep it in the system keychain
    #[arg(long)]
    key_stdin: bool,
    /// Read the key from this environment variable at each run
    #[arg(long, value_name = "VAR")]
    key_env: Option<String>,
    /// Send no key
    #[arg(long)]
    no_key: bool,
}

impl KeyFlags {
    /// None if no flag was given.
    pub(super) fn read(self) -> Result<Option<KeyInput>> {
        if !self.key_stdin {
            return Ok(self.key_env.map(KeyInput::Env).or(self.no_key.then_some(KeyInput::None)));
        }
        let key = match std::io::stdin() {
            stdin if stdin.is_terminal() => rpassword::prompt_password("Key (not shown): "),
            stdin => std::io::read_to_string(stdin.take(LONGEST_INPUT)),
        };
        key.map(|key| Some(KeyInput::Secret(key))).map_err(|error| {
            Error::new(ErrorCode::InvalidInput, format!("The key could not be read: {error}."), "Pipe it in as UTF-8.")
        })
    }
}

pub(super) fn describe(source: &KeySource) -> String {
    match source {
        KeySource::None => "none".into(),
        KeySource::Keychain(_) => "keychain".into(),
        KeySource::Env(name) => format!("${name}"),
    }
}
