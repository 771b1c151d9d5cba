//! `tiller [PATH]`: starts the desktop app, which hands the folder to its running self if there is one.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;

use protocol::{Error, ErrorCode, Result};

pub(crate) fn open(path: Option<String>) -> Result<()> {
    let folder = path.as_deref().map(host::resolve_folder).transpose().map_err(|error| Error {
        hint: "Check the path. For a task use `tiller run \"…\"`, and for the commands `tiller --help`.".into(),
        ..error
    })?;
    host::check_display()?;
    let program = std::env::current_exe().unwrap_or_default().with_file_name(format!("tiller-desktop{EXE_SUFFIX}"));
    // It needs the keys, being Tiller too.
    process::detach(&program, &Vec::from_iter(folder.map(OsString::from)), &[]).map_err(|error| {
        Error::new(
            ErrorCode::DesktopMissing,
            format!("The desktop app, {}, did not start: {error}.", program.display()),
            "Build it with `cargo xtask run`, or work here with `tiller run \"your task\"`.",
        )
    })
}
