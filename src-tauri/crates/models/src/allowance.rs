//! Changes to a request that a server turns out to need. Each is learnt from a refusal and tried once.

use crate::failure::{Failure, Kind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Allowances {
    /// `max_tokens` where `max_completion_tokens` was expected, or the reverse.
    pub(crate) other_limit_name: bool,
    /// Every message with calls needs `reasoning_content`, even one that another model wrote.
    pub(crate) reasoning_on_calls: bool,
    pub(crate) no_stream_options: bool,
    pub(crate) no_thinking_settings: bool,
    pub(crate) no_images: bool,
    /// The server no longer accepts its own signed reasoning, as after a change of account.
    pub(crate) no_replay: bool,
}

pub(crate) struct Lesson {
    /// Sets one allowance.
    pub(crate) apply: fn(&mut Allowances),
    /// It holds for the server, not just for this conversation as it stands.
    pub(crate) is_lasting: bool,
    pub(crate) warning: Option<&'static str>,
}

pub(crate) fn lesson(failure: &Failure) -> Option<Lesson> {
    if !matches!(failure.kind, Kind::Rejected | Kind::Broken | Kind::NotFound) {
        return None;
    }
    let words = failure.words.to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
    let unsupported = says(&["support", "unknown", "unrecognized", "not permitted", "must be verified"]);
    let lasting = |apply, warning| Some(Lesson { apply, is_lasting: true, warning });
    let passing = |apply| Some(Lesson { apply, is_lasting: false, warning: None });
    if unsupported && says(&["max_completion_tokens"]) && !says(&["too large"]) {
        lasting(|allow| allow.other_limit_name = true, None)
    } else if says(&["stream_options"]) {
        lasting(|allow| allow.no_stream_options = true, None)
    } else if says(&["reasoning_content"]) && says(&["passed back", "missing"]) {
        lasting(|allow| allow.reasoning_on_calls = true, None)
    } else if says(&["must start with a thinking block"]) {
        passing(|allow| allow.no_thinking_settings = true)
    } else if says(&["signature", "encrypted content for", "reasoning_content", "redacted_thinking"]) {
        passing(|allow| allow.no_replay = true)
    } else if unsupported && says(&["think", "reasoning", "effort", "encrypted content"]) {
        let warning = "The server does not accept thinking settings for this model, so its own defaults apply.";
        lasting(|allow| allow.no_thinking_settings = true, Some(warning))
    } else if says(&["image", "vision", "multimodal"]) && !says(&["provision", "revision"]) {
        let warning = "The server refused an image, so images were left out. If this model cannot see, turn vision off in its profile.";
        lasting(|allow| allow.no_images = true, Some(warning))
    } else {
        None
    }
}
