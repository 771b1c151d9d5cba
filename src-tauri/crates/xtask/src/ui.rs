//! Installing, checking and building the UI with npm.

use std::path::Path;
use std::time::SystemTime;

use crate::step::{Result, Step, root, tool};

pub(crate) fn check() -> Result {
    install()?;
    ["run lint", "run typecheck", "test"].into_iter().try_for_each(npm)
}

/// A needless build would have cargo compile and link the desktop program again.
pub(crate) fn build() -> Result {
    install()?;
    let entries = root().join("ui").read_dir()?.flatten();
    let sources = entries.filter(|entry| !matches!(entry.file_name().to_str(), Some("dist" | "node_modules")));
    let changed = sources.map(|entry| entry.path()).chain([root().join("icons")]).map(|path| last_change(&path)).max();
    if changed.flatten() >= last_change(&root().join("ui/dist/index.html")) {
        npm("run build")?;
    }
    Ok(())
}

fn install() -> Result {
    // npm writes the second file as the last step of an install.
    let [wanted, installed] =
        ["ui/package-lock.json", "ui/node_modules/.package-lock.json"].map(|file| root().join(file));
    if last_change(&wanted) > last_change(&installed) {
        npm("ci --no-audit --no-fund")?;
    }
    Ok(())
}

fn npm(words: &str) -> Result {
    tool(if cfg!(windows) { "npm.cmd" } else { "npm" }, words).current_dir(root().join("ui")).run()
}

/// Of a file, or of a folder and all that it holds. None, for what is missing, is older than any time.
fn last_change(path: &Path) -> Option<SystemTime> {
    let own = path.metadata().and_then(|metadata| metadata.modified()).ok();
    let inside = path.read_dir().into_iter().flatten().flatten().filter_map(|entry| last_change(&entry.path()));
    inside.chain(own).max()
}
