//! The UI's types, generated from the protocol crate.

use std::fs;

use crate::step::{Result, root};

const FILE: &str = "ui/src/generated/protocol.ts";

pub(crate) fn write() -> Result {
    fs::write(root().join(FILE), protocol::typescript())
        .map_err(|cause| format!("Cannot write {FILE}: {cause}.").into())
}

pub(crate) fn check() -> Result {
    if fs::read_to_string(root().join(FILE)).is_ok_and(|types| types == protocol::typescript()) {
        return Ok(());
    }
    Err(format!("{FILE} does not match the protocol crate. Run `cargo xtask types`.").into())
}
