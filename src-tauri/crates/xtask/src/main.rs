//! `cargo xtask`: builds, runs and tests Tiller, installing what that needs.
//!
//! It must itself build on a machine that has only Rust, so it links no system library.

mod packages;
mod step;
mod types;
mod ui;
mod windows;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::step::{Result, Step, cargo, command, target_folder};

const USAGE: &str = "\
cargo xtask run [ARGS]       build Tiller, then run `tiller ARGS`
cargo xtask test             check formatting, lints and types, and run every test
cargo xtask test --windows   lint for Windows, and run the core and command-line tests under Wine
cargo xtask types [--check]  generate the UI's types from the protocol crate, or check that they are current";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let words: Vec<&str> = arguments.iter().map(|argument| argument.to_str().unwrap_or_default()).collect();
    let outcome = match words[..] {
        ["run", ..] => run(&arguments[1..]),
        ["test"] => test(),
        ["test", "--windows"] => windows::test(),
        ["types"] => types::write(),
        ["types", "--check"] => types::check(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("There is no such task. These exist:\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = outcome {
        eprintln!("xtask: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(arguments: &[OsString]) -> Result {
    packages::install(&[packages::BUILD])?;
    ui::build()?;
    cargo("build --release --package tiller --package tiller-desktop").run()?;
    command(target_folder().join("release/tiller")).current_dir(std::env::current_dir()?).args(arguments).take_over()
}

/// The quick checks come first.
fn test() -> Result {
    packages::install(&[packages::BUILD, packages::TEST])?;
    cargo("fmt --all --check").run()?;
    types::check()?;
    ui::check()?;
    ui::build()?;
    cargo("clippy --locked --workspace --all-targets -- -D warnings").run()?;
    // `cargo test` alone would not build the programs that the end-to-end tests start. Both commands take the same
    // packages with their dev-dependencies, so features unify alike and the second compiles nothing. Windows could not
    // replace this running program, hence its exclusion.
    cargo("build --locked --workspace --exclude xtask --bins --tests").run()?;
    cargo("test --locked --workspace --exclude xtask --tests --no-fail-fast").run()
}
