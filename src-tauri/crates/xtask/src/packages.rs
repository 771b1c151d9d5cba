//! The system packages that each task needs, by their Debian and Ubuntu names, and installing the missing ones.

use crate::step::{Result, Step, tool};

pub(crate) const BUILD: &[&str] = &["build-essential", "pkg-config", "libwebkit2gtk-4.1-dev", "libdbus-1-dev", "git"];

pub(crate) const TEST: &[&str] = &[
    "bubblewrap",
    "chromium",
    "chromium-driver",
    "dbus",
    "fonts-dejavu-core",
    "fonts-noto-cjk",
    "gnome-keyring",
    "libsecret-tools",
    "procps",
    "python3",
    "tesseract-ocr",
    "tesseract-ocr-chi-sim",
    "webkit2gtk-driver",
    "xvfb",
];

pub(crate) const WINDOWS: &[&str] = &["gcc-mingw-w64-x86-64-posix", "wine", "wine64"];

pub(crate) fn install(groups: &[&[&str]]) -> Result {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let needed = groups.concat();
    let Ok(known) = tool("dpkg-query", "--show").arg("--showformat=${db:Status-Status} ${Package}\n").read() else {
        eprintln!("This is not Debian or Ubuntu. Have your system's equivalents of these: {}", needed.join(" "));
        return Ok(());
    };
    let installed: Vec<_> = known.lines().filter_map(|line| line.strip_prefix("installed ")).collect();
    // Ubuntu has both as one snap, under other names.
    let is_present = |package: &&str| {
        installed.contains(package)
            || package.starts_with("chromium") && tool("chromedriver", "--version").read().is_ok()
    };
    let missing: Vec<_> = needed.into_iter().filter(|package| !is_present(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }

    eprintln!("Installing missing system packages: {}", missing.join(" "));
    let is_root = tool("id", "-u").read()? == "0";
    let apt = |words| {
        let mut command = if is_root { tool("env", "") } else { tool("sudo", "env") };
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]).args(str::split_whitespace(words));
        command
    };
    // One unreachable source fails the update, yet the packages may come from another.
    if let Err(error) = apt("update").run() {
        eprintln!("{error} Trying the package lists that are here.");
    }
    apt("install --yes --no-install-recommends").args(&missing).run().map_err(|error| {
        format!("{error}\nInstall these packages as root, then try again: {}", missing.join(" ")).into()
    })
}
