//! Every request, reply, event, log entry and error, declared once. Types only: no I/O and no policy.
//! The UI's types are generated from these by `cargo xtask types`.

mod api;
mod approval;
mod changes;
mod checkpoint;
mod error;
mod event;
mod log;
mod model;
mod rule;
mod session;
mod session_requests;
mod settings;
mod tool;
mod typescript;
mod workspace;

pub use api::*;
pub use approval::*;
pub use changes::*;
pub use checkpoint::*;
pub use error::*;
pub use event::*;
pub use log::*;
pub use model::*;
pub use rule::*;
pub use session::*;
pub use session_requests::*;
pub use settings::*;
pub use tool::*;
pub use typescript::typescript;
pub use workspace::*;

/// Declares an enum of plain words, spelled the same in JSON, TOML, flags and TypeScript.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, ts_rs::TS)]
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

        impl std::str::FromStr for $name {
            type Err = String;

            /// Letter case, and `-` for `_`, are forgiven.
            fn from_str(given: &str) -> Result<Self, String> {
                let loosely = |word: &str| word.trim().replace('-', "_").to_ascii_lowercase();
                $(if [$word $(, $alias)*].iter().any(|word| loosely(word) == loosely(given)) {
                    return Ok(Self::$variant);
                })+
                Err(format!("\"{given}\" is not one of {}", [$($word),+].join(", ")))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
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
}

/// Milliseconds since the Unix epoch.
pub type Timestamp = u64;
/// The BLAKE3 hash, in hex, of content that the store holds once.
pub type BlobId = String;
pub type SessionId = String;
