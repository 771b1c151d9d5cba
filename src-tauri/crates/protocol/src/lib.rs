//! Every request, reply, event, log entry and error, declared once. Types only: no I/O and no policy.
//! The UI's types are generated from these by `cargo xtask types`.

mod api;
mod approval;
mod error;
mod event;
mod log;
mod model;
mod session;
mod settings;
mod tool;
mod typescript;
mod workspace;

pub use api::*;
pub use approval::*;
pub use error::*;
pub use event::*;
pub use log::*;
pub use model::*;
pub use session::*;
pub use settings::*;
pub use tool::*;
pub use typescript::typescript;
pub use workspace::*;

/// Declares an enum of plain words, spelled the same in JSON, TOML, flags and TypeScript.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $crate::Words for $name {
            const ALL: &[Self] = &[$(Self::$variant),+];

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::Words::word(*self))
            }
        }
    };
}
use words;

/// An enum whose values are plain words.
pub trait Words: Copy + 'static {
    const ALL: &[Self];

    fn word(self) -> &'static str;

    /// Letter case and `-` for `_` are forgiven.
    fn from_word(word: &str) -> Option<Self> {
        let word = word.trim().replace('-', "_");
        Self::ALL.iter().copied().find(|value| value.word().replace('-', "_").eq_ignore_ascii_case(&word))
    }

    fn choices() -> String {
        Self::ALL.iter().map(|value| value.word()).collect::<Vec<_>>().join(", ")
    }
}

/// Milliseconds since the Unix epoch.
pub type Timestamp = u64;
/// The BLAKE3 hash, in hex, of content that the store holds once.
pub type BlobId = String;
pub type SessionId = String;
