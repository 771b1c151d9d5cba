//! What can go wrong, and how it is put to the user.

use std::fmt::Display;

use protocol::{Error, ErrorCode};

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) enum Fault {
    Stopped,
    /// Another process dropped the baseline that was being worked on.
    BaselineGone,
    Said(Error),
}

impl Fault {
    pub(crate) fn storage(cause: impl Display) -> Self {
        let message = format!("Checkpoints could not be read or written: {cause}.");
        Error::new(ErrorCode::Storage, message, "Check that Tiller's home is writable and its disk has room.").into()
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Said(error)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::storage(error)
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::storage(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Stopped => Self::new(ErrorCode::NothingToDo, "The call was stopped before it began.", "Resume."),
            Fault::BaselineGone => Fault::storage("another process keeps clearing them").into(),
            Fault::Said(error) => error,
        }
    }
}

pub(crate) fn go_on(stopped: crate::Stopped) -> Result<()> {
    if stopped() { Err(Fault::Stopped) } else { Ok(()) }
}
