//! Whether a window can be shown.

use protocol::{Error, ErrorCode, Result};

pub fn check_display() -> Result<()> {
    let named = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    if cfg!(windows) || named("DISPLAY") || named("WAYLAND_DISPLAY") {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::NoDisplay,
        "There is no display to open Tiller's window on: neither DISPLAY nor WAYLAND_DISPLAY is set.",
        "Start it from a desktop session, or work here with `tiller run \"your task\"`.",
    ))
}
