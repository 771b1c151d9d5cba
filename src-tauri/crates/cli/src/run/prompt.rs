//! A prompt that comes through standard input.

use std::io::Read;

use protocol::{Error, ErrorCode, Result};

const LARGEST_MB: u64 = 32;

pub(super) fn read_standard_input() -> Result<String> {
    let unusable = |cause: &dyn std::fmt::Display| {
        let hint = format!("Pipe in text of at most {LARGEST_MB} MB.");
        Error::new(ErrorCode::InvalidInput, format!("Standard input cannot be the prompt: {cause}."), hint)
    };
    let mut bytes = Vec::new();
    std::io::stdin().take((LARGEST_MB << 20) + 1).read_to_end(&mut bytes).map_err(|error| unusable(&error))?;
    if bytes.len() as u64 > LARGEST_MB << 20 {
        return Err(unusable(&"it is too long"));
    }
    Ok(workspace::decode(&bytes).ok_or_else(|| unusable(&"it is not text"))?.replace("\r\n", "\n"))
}

/// No shell history holds such a prompt, so one that no session took is kept in a file. Gives a sentence that says so.
pub(super) fn rescue(prompt: &str, host: &host::Host) -> String {
    let kept = Some(prompt).filter(|prompt| !prompt.trim().is_empty()).and_then(|prompt| host.keep_unsent(prompt).ok());
    kept.map_or(String::new(), |path| format!(" Your prompt is kept in {}.", path.display()))
}
