//! The real window, on a private display with a real keychain. Only the model is scripted.

#![cfg(target_os = "linux")]

mod changes;
mod coding_task;
mod desk;
#[path = "../driver/mod.rs"]
mod driver;
mod failures;
mod launching;
mod steering;
mod tray;
mod wait;
mod window;

use protocol::Protocol;
use tiller_tests::model::{ScriptedModel, Step};

use crate::desk::Desk;
use crate::window::Window;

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

/// What a model says to pass the test that it gets before it is saved.
fn passing_trial() -> [Step; 2] {
    [
        Step::text("One, two, three, four, five, six, seven, eight."),
        Step::call("get_time", serde_json::json!({ "city": "Oslo" })),
    ]
}
