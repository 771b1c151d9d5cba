//! The sandbox on a system that has none: it says so, and starts nothing.

use std::io;
use std::path::PathBuf;

use process::{Environment, Launch};
use protocol::{Error, ErrorCode};

use crate::Grant;

const CAUSE: &str = "Tiller has no sandbox on Windows.";

pub async fn check(_: &Environment) -> Result<(), Error> {
    let hint = "Commands ask before they run. Add rules for those you trust, or run Tiller in WSL 2.";
    Err(Error::new(ErrorCode::SandboxUnavailable, CAUSE, hint))
}

pub struct Sandbox;

pub struct ProtectedPaths;

impl Sandbox {
    pub fn new(_root: PathBuf, _home: PathBuf) -> Self {
        Self
    }

    pub async fn shell(&self, _command: &str, _: &Environment, _: &Grant<'_>) -> io::Result<Launch> {
        Err(io::Error::new(io::ErrorKind::Unsupported, CAUSE))
    }

    pub fn protected_paths(&self, _: &Grant) -> ProtectedPaths {
        ProtectedPaths
    }

    pub async fn close(&self) {}
}

impl ProtectedPaths {
    pub fn created(&self) -> Vec<String> {
        Vec::new()
    }
}
