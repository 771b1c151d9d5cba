//! The real window, on a private display with a real keychain. Only the model is scripted.

#![cfg(target_os = "linux")]

mod approvals;
mod changes;
mod coding_task;
mod desk;
#[path = "../driver/mod.rs"]
mod driver;
mod failures;
mod launching;
mod models;
mod processes;
mod rewinding;
mod sessions;
mod steering;
mod tools;
mod tray;
mod wait;
mod window;

use protocol::Protocol;
use tiller_tests::model::{ScriptedModel, Step};

use crate::desk::Desk;
use crate::window::Window;

/// A command that says `held-2`, and ends once the workspace has a file `go`.
const HELD: &str = "echo held-$((1 + 1)); until [ -e go ]; do sleep 0.1; done";

/// A desk with a connected model that follows this script, and an empty folder, `shop`.
async fn connected(script: impl IntoIterator<Item = Step>) -> (Desk, ScriptedModel) {
    let (desk, model) = (Desk::start().await, ScriptedModel::start());
    model.script(script);
    desk.add_model(&model.base_url(Protocol::Anthropic)).await;
    desk.folder("shop");
    (desk, model)
}

/// Fills in the first-run form, and presses its button.
async fn connect(window: &Window<'_>, model: &ScriptedModel, key: &str) {
    window.choose("[name=protocol]", "anthropic_messages").await;
    window.fill("[name=base_url]", &model.base_url(Protocol::Anthropic)).await;
    window.fill("[name=model]", "scripted").await;
    window.fill("[name=key]", key).await;
    window.click(".model-form .save").await;
}

/// A command that asks for the network, which the default trust level puts to the user.
fn online(command: &str) -> Step {
    Step::call("shell", serde_json::json!({ "command": command, "access": "network" }))
}
