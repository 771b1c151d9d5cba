//! Running one program as a step of a task: announced, in the user's terminal, and fatal if it fails.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("xtask is at src-tauri/crates/xtask")
}

/// Wherever cargo was told to put it: this program is in its `debug` folder.
pub(crate) fn target_folder() -> PathBuf {
    let program = std::env::current_exe().expect("the system knows this program's path");
    program.ancestors().nth(2).expect("cargo built this program").to_owned()
}

pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    #[expect(clippy::disallowed_methods, reason = "build tools and sudo need the user's terminal")]
    let mut command = Command::new(program);
    // These describe xtask. Build scripts that watch them would run again after each plain `cargo` command.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command.current_dir(root());
    command
}

pub(crate) fn tool(program: &str, words: &str) -> Command {
    let mut command = command(program);
    command.args(words.split_whitespace());
    command
}

pub(crate) fn cargo(words: &str) -> Command {
    tool(env!("CARGO"), words)
}

pub(crate) trait Step {
    /// Its output goes to standard error, which leaves standard output to the program that `run` starts.
    fn run(&mut self) -> Result;
    /// Its standard output, if it succeeds.
    fn read(&mut self) -> Result<String>;
    /// Gives it the terminal, and ends with its exit status.
    fn take_over(&mut self) -> Result;
}

impl Step for Command {
    fn run(&mut self) -> Result {
        eprintln!("$ {}", line(self));
        let status = self.stdout(std::io::stderr()).status().map_err(|cause| cannot_start(self, &cause))?;
        if status.success() { Ok(()) } else { Err(format!("`{}` failed ({status}).", line(self)).into()) }
    }

    fn read(&mut self) -> Result<String> {
        let output = self.output().map_err(|cause| cannot_start(self, &cause))?;
        if !output.status.success() {
            return Err(format!("`{}` failed: {}", line(self), String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    #[cfg(unix)]
    fn take_over(&mut self) -> Result {
        let cause = std::os::unix::process::CommandExt::exec(self);
        Err(cannot_start(self, &cause).into())
    }

    #[cfg(windows)]
    fn take_over(&mut self) -> Result {
        let status = self.status().map_err(|cause| cannot_start(self, &cause))?;
        std::process::exit(status.code().unwrap_or(1))
    }
}

fn line(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    std::iter::once(program).chain(command.get_args()).map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}

fn cannot_start(command: &Command, cause: &std::io::Error) -> String {
    format!("Cannot start {}: {cause}. Install it, or put it on the PATH.", command.get_program().display())
}
