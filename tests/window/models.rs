//! Profiles, and what a model is sent.

use protocol::Protocol;
use tiller_tests::model::{ScriptedModel, Step};

use crate::window::{COMPOSER, Window};
use crate::{connect, connected};

#[tokio::test]
async fn a_profile_is_tested_edited_and_removed_in_settings() {
    let (desk, model) = connected(Step::passing_trial()).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.open_settings("models").await;
    window.click(".model-card .test").await;
    window.shows(".model-card [data-ability=calls_tools][data-state=proven]", "").await;
    window.picture("settings-models").await;

    model.script(Step::passing_trial());
    window.click(".model-card .edit").await;
    window.fill("[name=context_window]", "64000").await;
    window.click(".advanced > button").await;
    window.picture("settings-model-form").await;
    window.click(".model-form .save").await;
    window.shows(".model-card", "scripted").await;
    assert!(desk.tiller(&["models", "show", "scripted", "--json"]).await.contains("64000"));

    window.click(".model-card .remove").await;
    window.click(".model-card .confirm-remove").await;
    window.lacks(".model-card").await;
    window.click(".close-settings").await;
    window.shows(".composer .connect-model", "").await;
}

#[tokio::test]
async fn a_model_added_in_settings_takes_over_in_the_middle_of_a_session() {
    let (desk, first) = connected([Step::text("It sells rope.").thinking("Let me see.")]).await;
    let second = ScriptedModel::start().requiring_key("sk-the-second-one");
    second.script(Step::passing_trial()).script(["Three guilders."]);
    let window = Window::open(&desk, &["shop"]).await;
    window.send("What is sold?").await;
    window.shows(".session[data-status=completed]", "It sells rope.").await;

    window.open_settings("models").await;
    window.click(".add-model").await;
    window.fill("[name=name]", "second").await;
    connect(&window, &second, "sk-the-second-one").await;
    window.shows(".model-card[aria-label=second] .masked-key", "keychain").await;
    window.click(".close-settings").await;
    window.pick("model", "second").await;
    window.shows(".row-setup", "Model: second").await;
    window.send("For how much?").await;
    window.shows(".row-text", "Three guilders.").await;
    assert!(second.last_request().all_text().contains("It sells rope."));
    assert_eq!(first.requests().len(), 1);
}

#[tokio::test]
async fn a_retry_counts_down_and_can_be_stopped_and_resumed() {
    let busy = Step::error(429, "Too many requests.").header("retry-after", "55");
    let (desk, _model) = connected([busy, Step::text("Here now.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Hello").await;
    window.shows(".retrying", "Trying again in").await;
    window.shows(".retrying", "Too many requests.").await;
    window.picture("retry").await;
    window.click(".composer .stop").await;
    window.lacks(".retrying").await;
    window.click(".run-state[data-state=stopped] button").await;
    window.shows(".row-text", "Here now.").await;
}

#[tokio::test]
async fn compact_now_replaces_the_history_with_a_summary_on_the_focus() {
    let (desk, model) = connected([Step::text("Rope is long. ".repeat(500)), Step::text("Tar is black.")]).await;
    model.answer_purpose("compaction", "We spoke of **rope**.");
    desk.tiller(&["run", "--workspace", "shop", "Tell me of rope"]).await;
    desk.tiller(&["run", "--workspace", "shop", "--resume", "latest", "And of tar"]).await;
    let window = Window::open(&desk, &[]).await;
    window.click("[data-tab=context]").await;
    window.fill(".context-overview input", "the lengths").await;
    window.click(".context-overview .submit").await;
    window.shows(".context-section", "Summary").await;
    window.picture("context").await;
    assert!(model.side_requests("compaction")[0].all_text().contains("the lengths"));

    window.click("[data-tab=conversation]").await;
    window.click(".compaction button").await;
    window.shows(".compaction strong", "rope").await;
    window.send("Go on").await;
    window.shows(".row-text", "Done.").await;
    let sent = model.last_request().all_text();
    assert!(sent.contains("We spoke of") && !sent.contains("Rope is long."), "{sent}");
}

#[tokio::test]
async fn a_pasted_image_reaches_the_model_and_a_broken_one_is_refused() {
    let (desk, model) = connected([Step::text("A teal square.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.shows(COMPOSER, "").await;
    // WebDriver has no clipboard.
    let paste = format!(
        "const canvas = Object.assign(document.createElement('canvas'), {{ width: 200, height: 200 }});
         Object.assign(canvas.getContext('2d'), {{ fillStyle: 'teal' }}).fillRect(0, 0, 200, 200);
         canvas.toBlob((png) => {{
           const clipboardData = new DataTransfer();
           clipboardData.items.add(new File([png.slice(0, 40)], 'cut.png'));
           clipboardData.items.add(new File([png], 'square.png'));
           const event = new ClipboardEvent('paste', {{ clipboardData, bubbles: true }});
           document.querySelector('{COMPOSER}').dispatchEvent(event);
         }})"
    );
    window.evaluate(&paste).await;
    window.shows("[data-code=invalid_attachment]", "cut.png").await;
    window.shows(".composer .attachment:only-child:has(img)", "square.png").await;
    window.picture("attach").await;
    window.send("What is this?").await;
    window.shows(".row-text", "A teal square.").await;
    window.shows(".user-message .attachment img", "").await;
    window.lacks(".composer .attachment").await;
    assert_eq!(model.last_request().images().len(), 1);
}

#[tokio::test]
async fn a_search_service_chosen_in_settings_is_offered_to_the_model_and_used() {
    let search = Step::call("web_search", serde_json::json!({ "query": "carts" }));
    let ((desk, _model), service) = (connected([search]).await, ScriptedModel::start());
    let results = r#"{"results": [{"title": "All about carts", "url": "https://docs.invalid/carts", "content": ""}]}"#;
    service.answer_path("/search", Step::raw(200, results));
    let address = service.base_url(Protocol::Ollama);
    let window = Window::open(&desk, &["shop"]).await;
    window.open_settings("search").await;
    window.choose("[name=service]", "searxng").await;
    window.fill("[name=url]", &address).await;
    window.click(".settings .save").await;
    window.shows(".settings [role=status]", "Saved").await;
    window.shows(".settings .hint", &address).await;
    window.picture("settings-search").await;

    window.click(".close-settings").await;
    window.send("Look up carts").await;
    window.click(".call[data-tool=web_search][data-state=ok] button").await;
    window.shows(".call .fold-body", "All about carts").await;
}
