use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and what to do next. Clients translate and branch by `code`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "TillerError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub hint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// A request, flag or value that makes no sense.
    InvalidInput,
    /// `config.toml` or a `TILLER_*` variable cannot be understood.
    InvalidConfig,
    NoModel,
    UnknownModel,
    UnknownSession,
    UnknownApproval,
    UnknownJob,
    FolderMissing,
    NameTaken,
    /// The variable or keychain entry that should hold a key is empty.
    KeyMissing,
    /// The keychain is absent, locked or not answering.
    KeychainUnavailable,
    /// The model's server refused the key.
    KeyRefused,
    QuotaExhausted,
    /// No connection could be made to the model's address.
    ModelUnreachable,
    /// The server stayed busy, broken or silent through every retry.
    ModelUnavailable,
    /// The server knows no such model or path.
    ModelNotFound,
    /// The server rejected the request, or the model declined to answer.
    ModelRefused,
    /// The server's answer is not in the profile's protocol.
    ModelUnintelligible,
    ModelTestFailed,
    ContextOverflow,
    MessageTooLarge,
    InvalidAttachment,
    StepLimit,
    CostLimit,
    /// The model kept making the same failing call.
    RepeatedFailure,
    /// A run is under way, here or in another process.
    SessionBusy,
    NothingToDo,
    AlreadyAnswered,
    /// The queued message was sent or deleted meanwhile.
    AlreadySent,
    InvalidRule,
    NoReviewer,
    /// The reviewer gave no usable verdict on a test call.
    ReviewerFailed,
    SandboxUnavailable,
    /// Files were changed by someone else, HEAD has moved, or checkpoints have expired. Nothing was touched.
    RewindRefused,
    /// A file is no longer as it was shown, or cannot be restored. Nothing was touched.
    ChangeRefused,
    NoRepository,
    GitFailed,
    NoEditor,
    InvalidImport,
    /// Tiller's home or store cannot be read or written.
    Storage,
    StoreTooNew,
    NoDisplay,
    DesktopMissing,
    Internal,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into() }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.message, self.hint)
    }
}

impl std::error::Error for Error {}
