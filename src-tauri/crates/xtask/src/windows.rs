//! Checking Windows from Linux: lints for the whole workspace, then the core and command-line tests under Wine.
//!
//! What it sets up is kept in `target/windows`. The window is not tested, since Wine has no WebView2.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::step::{Result, Step, cargo, root, target_folder, tool};
use crate::{packages, ui};

const TARGET: &str = "x86_64-pc-windows-gnu";
/// How cargo's variables for `TARGET` begin.
const CARGO_TARGET: &str = "CARGO_TARGET_X86_64_PC_WINDOWS_GNU";

type Variables = Vec<(String, OsString)>;

pub(crate) fn test() -> Result {
    if !cfg!(target_os = "linux") {
        return Err("`--windows` is for Linux. On Windows itself, run `cargo xtask test`.".into());
    }
    let cache = target_folder().join("windows");
    if cache.to_string_lossy().contains(' ') {
        return Err("MinGW cannot build under a path with a space. Set CARGO_TARGET_DIR to one without.".into());
    }
    packages::install(&[packages::BUILD, packages::WINDOWS])?;
    let mut variables = standard_library(&cache)?;
    variables.extend(start_wine(&cache.join("wine"))?);
    ui::build()?;

    let for_windows = |words: &str| {
        let mut command = cargo(words);
        command.env("CARGO_BUILD_TARGET", TARGET).envs(variables.clone());
        command
    };
    for_windows("clippy --locked --workspace --all-targets -- -D warnings").run()?;
    let core = "--locked --workspace --exclude xtask --exclude tiller-desktop --tests";
    for_windows(&format!("build {core} --bins")).run()?;
    for_windows(&format!("test {core} --no-fail-fast")).run()
}

/// Takes the toolchain's own library for Windows where rustup can add it, and otherwise builds one.
fn standard_library(cache: &Path) -> Result<Variables> {
    let about = tool("rustc", "--version").read()?;
    let version = about.split(' ').nth(1).ok_or("rustc did not say its version.")?;
    let folder = cache.join(format!("rust-{version}"));
    let sysroot = folder.join("sysroot");
    if !sysroot.exists() {
        let installed = tool("rustc", "--print target-libdir --target").arg(TARGET).read()?;
        if Path::new(&installed).exists() || tool("rustup", "target add").arg(TARGET).run().is_ok() {
            return Ok(Variables::new());
        }
        eprintln!("Building the standard library for {TARGET} from source, once.");
        build_sysroot(&library_source(&folder, version)?, &sysroot)?;
    }
    Ok(vec![(format!("{CARGO_TARGET}_RUSTFLAGS"), format!("--sysroot={}", sysroot.display()).into())])
}

fn library_source(folder: &Path, version: &str) -> Result<PathBuf> {
    const LIBRARY: &str = "lib/rustlib/src/rust/library";
    let fetched = folder.join("source");
    let toolchain = PathBuf::from(tool("rustc", "--print sysroot").read()?);
    if let Some(source) = [&toolchain, &fetched].map(|base| base.join(LIBRARY)).into_iter().find(|path| path.exists()) {
        return Ok(source);
    }
    tool("micromamba", "create --yes --quiet --no-deps --channel conda-forge --prefix")
        .arg(&fetched)
        .arg(format!("rust-src={version}"))
        .run()
        .map_err(|error| format!("{error}\nGive this toolchain the {TARGET} target or the rust-src component."))?;
    Ok(fetched.join(LIBRARY))
}

fn build_sysroot(source: &Path, sysroot: &Path) -> Result {
    let (build, unfinished) = (sysroot.with_file_name("build"), sysroot.with_file_name("unfinished"));
    let libraries = unfinished.join("lib/rustlib").join(TARGET).join("lib");
    fs::create_dir_all(&libraries)?;
    // The standard library uses unstable features, which a stable compiler allows only under this variable.
    let unstable = ("RUSTC_BOOTSTRAP", "1");
    cargo(&format!("build --release --locked --target {TARGET} --features backtrace,panic-unwind --manifest-path"))
        .arg(source.join("sysroot/Cargo.toml"))
        .env("CARGO_TARGET_DIR", &build)
        .envs([unstable, ("RUSTFLAGS", "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes --cap-lints allow")])
        .run()?;
    for entry in build.join(TARGET).join("release/deps").read_dir()? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|kind| kind == "rlib" || kind == "rmeta") {
            fs::copy(entry.path(), libraries.join(entry.file_name()))?;
        }
    }
    for object in ["rsbegin", "rsend"] {
        tool("rustc", &format!("--target {TARGET} --emit obj -o"))
            .args([libraries.join(format!("{object}.o")), source.join(format!("rtstartup/{object}.rs"))])
            .envs([unstable])
            .run()?;
    }
    fs::rename(unfinished, sysroot)?;
    Ok(fs::remove_dir_all(build)?)
}

fn start_wine(prefix: &Path) -> Result<Variables> {
    let variables: Variables = vec![
        ("WINEPREFIX".into(), prefix.into()),
        ("WINEDEBUG".into(), "-all".into()),
        // No offer to download Mono or Gecko, and no entries in the user's menus.
        ("WINEDLLOVERRIDES".into(), "mscoree,mshtml,winemenubuilder.exe=".into()),
        // Wine reads file names in the locale's encoding.
        ("LC_ALL".into(), "C.UTF-8".into()),
        (format!("{CARGO_TARGET}_RUNNER"), "wine".into()),
    ];
    fs::create_dir_all(prefix)?;
    // Wine's services stay up for a minute after each program. Started by a test, they would hold its pipes open.
    let unattached = |program, words| {
        tool(program, words)
            .envs(variables.clone())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
    };
    // This fails when the server is already up.
    unattached("wineserver", "--persistent=60")?;
    if !unattached("wine", "cmd /c exit")?.success() {
        return Err(format!("Wine does not start. Delete {} and try again.", prefix.display()).into());
    }

    let random_bytes = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if !random_bytes.exists() {
        let source = root().join("src-tauri/crates/xtask/src/process_prng.c");
        tool("x86_64-w64-mingw32-gcc", "-shared").arg(source).args(["-ladvapi32", "-o"]).arg(random_bytes).run()?;
    }
    Ok(variables)
}
