//! What the window shows of a project, and of each tool that works on it.

use protocol::Protocol;
use serde_json::json;
use tiller_tests::model::{ScriptedModel, Step};

use crate::connected;
use crate::window::Window;

const CART: &str = "def total(prices):\n    return sum(prices)\n";

#[tokio::test]
async fn diagnostics_show_what_kind_of_project_a_workspace_is() {
    let (desk, _model) = connected([]).await;
    desk.write("shop/Cargo.toml", "[package]\nname = \"shop\"\n");
    desk.folder("shop/src");
    desk.write("shop/src/main.rs", "fn main() {}\n");
    let window = Window::open(&desk, &["shop"]).await;
    window.open_settings("diagnostics").await;
    for (fact, text) in [("languages", "Rust"), ("entry_points", "src/main.rs"), ("test_commands", "cargo test")] {
        window.shows(&format!("[data-fact={fact}]"), text).await;
    }
    window.picture("settings-diagnostics").await;
}

#[tokio::test]
async fn each_tool_has_a_row_that_says_what_it_did() {
    let site = ScriptedModel::start();
    site.answer_path("/guide", Step::raw(200, "Push the cart."));
    let edit = json!({ "path": "cart.py", "edits": [{ "old": "sum(prices)", "new": "sum(prices" }] });
    let (desk, _model) = connected([
        Step::read("cart.py")
            .thinking("Look first.")
            .and_call("search", json!({ "pattern": "prices" }))
            .and_call("list", json!({}))
            .and_call("symbols", json!({ "name": "total" }))
            .and_call("git", json!({ "query": "status" }))
            .and_call("read", json!({ "path": "absent.py" })),
        Step::call("todo", json!({ "items": [{ "text": "Mend the cart", "status": "active" }] }))
            .and_call("edit", edit)
            .and_call("write", json!({ "path": "notes.md", "content": "Carts.\n" })),
        Step::shell("echo broken >&2; exit 3")
            .and_call("shell", json!({ "command": "cat", "background": true }))
            .and_call("job", json!({ "id": 1, "action": "input", "text": "hello\n" }))
            .and_call("job", json!({ "id": 1, "action": "stop" })),
        Step::call("web_fetch", json!({ "url": format!("{}/guide", site.base_url(Protocol::Ollama)) })),
        Step::call("ask", json!({ "question": "Which colour?", "options": ["Teal", "Amber"] })),
    ])
    .await;
    desk.write("shop/cart.py", CART);
    desk.run("git", &["init", "shop"]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Use everything").await;
    window.shows(".approval[data-concern=network]", "/guide").await;
    window.click(".approval .allow-once").await;
    window.fill(".approval[data-concern=question] input", "Green").await;
    window.picture("question").await;
    window.click(".approval .submit").await;
    window.shows(".session[data-status=completed]", "").await;

    let row = async |tool: &str, text: &str| window.shows(&format!(".call[data-tool={tool}]"), text).await;
    row("todo", "0 of 1").await;
    row("edit", "1 syntax error").await;
    row("write", "new file").await;
    row("shell", "exit 3").await;
    row("shell", "in the background as job 1").await;
    row("job", "Send to job 1").await;
    row("job", "Stop job 1").await;
    row("ask", "Green").await;
    window.click(".call[data-tool=web_fetch] button").await;
    row("web_fetch", "Push the cart.").await;
    window.shows(".lookups", "1 failed").await;
    window.click(".lookups > button").await;
    row("read", "lines 1–2").await;
    row("search", "2 results").await;
    row("list", "1 result").await;
    row("symbols", "total").await;
    row("git", "git status").await;
    window.picture("tools").await;
}

#[tokio::test]
async fn a_patch_shows_the_diff_of_each_file() {
    let patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n-    return sum(prices)\n+    return sum(prices, 0)\n\
                 *** Add File: till.py\n+OPEN = True\n*** End Patch";
    let (desk, _model) = connected([Step::read("cart.py"), Step::call("apply_patch", json!({ "input": patch }))]).await;
    desk.tiller(&["models", "edit", "scripted", "--no-verify", "--edit-format", "patch"]).await;
    desk.write("shop/cart.py", CART);
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Patch it").await;
    window.shows(".call[data-tool=apply_patch] .diff-line.added", "sum(prices, 0)").await;
    window.shows(".call[data-tool=apply_patch] .diff-line.added", "OPEN = True").await;
}

#[tokio::test]
async fn opening_a_row_keeps_it_in_sight_and_offers_the_way_back_to_the_end() {
    let answer = Step::text("A paragraph.\n\n".repeat(40)).and_call("shell", json!({ "command": "seq 100" }));
    let (desk, _model) = connected([answer]).await;
    desk.tiller(&["run", "--workspace", "shop", "Count"]).await;
    let window = Window::open(&desk, &[]).await;
    window.shows(".row-text", "Done.").await;
    window.click(".call button").await;
    window.shows(".call .fold-body", "100").await;
    window.click(".jump-to-latest").await;
    window.lacks(".jump-to-latest").await;
}
