//! Prepares what Tauri embeds: the configuration, the capabilities and the built UI.

const UI: &str = "../ui/dist";

fn main() {
    // Without this, a file that is new in the UI's build would be left out.
    println!("cargo::rerun-if-changed={UI}");
    if !std::path::Path::new(UI).join("index.html").exists() {
        println!("cargo::error=The UI is not built. Run `cargo xtask run`, or `npm ci` and `npm run build` in ui/.");
        return;
    }
    tauri_build::build();
}
