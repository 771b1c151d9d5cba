//! The workbench in a real Chromium, through `tiller serve`. Only the model is scripted.

#![cfg(target_os = "linux")]

mod accessibility;
mod connection;
#[path = "../driver/mod.rs"]
mod driver;
mod files;
mod navigation;
mod tunnel;
mod untrusted;

use process::{Environment, Launch};
use serde_json::json;
use tiller_tests::Rig;

use crate::driver::Page;

/// Its home is the folder around the workspace, and its downloads go to the workspace.
async fn chromium(rig: &Rig) -> Page {
    let home = rig.workspace.parent().unwrap();
    let env = Environment::inherited().with("HOME", home).with("TMPDIR", home);
    let arguments = [
        "--headless",
        // Chromium's own sandbox does not start for root, or in most containers.
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--lang=en-US",
        "--window-size=1440,1000",
    ];
    let options = json!({ "args": arguments, "prefs": { "download.default_directory": rig.workspace } });
    let capabilities = json!({ "goog:chromeOptions": options, "timeouts": { "script": 90_000 } });
    Page::open(|port| Launch::program("chromedriver", [port], home, &env), capabilities).await
}

async fn sign_in(page: &Page, port: u16, token: &str) {
    page.client.goto(&format!("http://127.0.0.1:{port}/?token={token}")).await.unwrap();
}

/// With a model, and the workspace in the list.
fn with_workspace() -> Rig {
    let rig = Rig::connected();
    rig.query("workspaces add");
    rig
}
