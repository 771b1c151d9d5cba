//! Reads a model's maker and generation from its name, since the settings it accepts depend on them.

pub(crate) type Version = (u8, u8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Family {
    Claude(Version),
    Gpt(Version),
    /// OpenAI's `o1`, `o3` and so on.
    OSeries,
    Gemini(Version),
    Other,
}

impl Family {
    /// `name` is in lower case, and may have a gateway's prefix such as `anthropic/`.
    pub(crate) fn of(name: &str) -> Self {
        let after = |maker: &str| name.split_once(maker).map(|(_, rest)| rest);
        let past_tier = |rest: &str| version(rest).or_else(|| version(rest.split_once('-')?.1));
        let bare = name.rsplit('/').next().unwrap_or(name);
        if let Some(version) = after("claude-").and_then(past_tier) {
            Self::Claude(version)
        } else if let Some(version) = after("gemini-").and_then(version) {
            Self::Gemini(version)
        } else if name.contains("gemini-") && name.ends_with("-latest") {
            // These aliases follow the newest generation.
            Self::Gemini((3, 1))
        } else if let Some(version) = after("gpt-").and_then(version) {
            // Azure spells 3.5 as `gpt-35`.
            Self::Gpt(if version.0 == 35 { (3, 5) } else { version })
        } else if matches!(bare.as_bytes(), [b'o', b'1'..=b'9'] | [b'o', b'1'..=b'9', b'-', ..]) {
            Self::OSeries
        } else {
            Self::Other
        }
    }

    pub(crate) fn is_openai_reasoner(self) -> bool {
        matches!(self, Self::Gpt((5.., _)) | Self::OSeries)
    }
}

/// `4-5-20251001` and `4.5` are (4, 5); `4-20250514` and `4o` are (4, 0).
fn version(text: &str) -> Option<Version> {
    fn number(text: &str) -> Option<(u8, &str)> {
        let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        Some((digits.parse().ok().filter(|_| digits.len() <= 2)?, rest))
    }
    let (major, rest) = number(text)?;
    Some((major, rest.strip_prefix(['.', '-']).and_then(number).map_or(0, |(minor, _)| minor)))
}
