//! Lists the built UI's files for `src/page.rs` to embed. Without them the command still builds.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const UI: &str = "../../../ui";

fn main() -> io::Result<()> {
    let dist = Path::new(UI).join("dist");
    let mut rows = String::new();
    if dist.is_dir() {
        println!("cargo::rerun-if-changed={}", dist.display());
        list(&dist, "", &mut rows)?;
    } else {
        // Cargo takes a missing path as changed at every build, so its folder is watched until it appears.
        println!("cargo::rerun-if-changed={UI}");
    }
    fs::write(PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("ui.rs"), format!("&[{rows}]"))
}

fn list(folder: &Path, address: &str, rows: &mut String) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (path, address) = (entry.path(), format!("{address}/{}", entry.file_name().display()));
        if path.is_dir() {
            list(&path, &address, rows)?;
        } else {
            *rows += &format!("({address:?}, include_bytes!({:?})),\n", std::path::absolute(path)?);
        }
    }
    Ok(())
}
