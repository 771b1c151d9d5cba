//! Taking turns back.

use tiller_tests::model::{ScriptedModel, Step};

use crate::connected;
use crate::desk::Desk;
use crate::window::{COMPOSER, Window};

/// The first turn writes `prices.txt`. The second changes it by a tool, and `stock.txt` and `old.txt` by a command.
async fn after_two_turns() -> (Desk, ScriptedModel) {
    let (desk, model) = connected([
        Step::write("prices.txt", "rope 3\n"),
        Step::shell("cat prices.txt"),
        Step::text("Priced."),
        Step::write("prices.txt", "rope 4\n"),
        Step::shell("echo 'rope 9' > stock.txt && rm old.txt"),
        Step::text("Raised."),
    ])
    .await;
    desk.write("shop/stock.txt", "rope 1\n");
    desk.write("shop/old.txt", "tar\n");
    desk.tiller(&["run", "--workspace", "shop", "Set the prices"]).await;
    desk.tiller(&["run", "--workspace", "shop", "--resume", "latest", "Raise them"]).await;
    (desk, model)
}

fn files(desk: &Desk) -> [String; 3] {
    ["prices", "stock", "old"].map(|name| desk.read(&format!("shop/{name}.txt")).unwrap_or_else(|| "absent".into()))
}

#[tokio::test]
async fn a_turn_is_rewound_through_its_preview_with_a_conflict_left_out_and_then_brought_back() {
    let (desk, _model) = after_two_turns().await;
    desk.write("shop/stock.txt", "my own count\n");
    let window = Window::open(&desk, &[]).await;
    window.shows(".call .files-changed", "2 files changed").await;
    window.click_in(".row-user", "Raise them", ".rewind").await;
    window.shows(".restored[data-path='prices.txt'] .diff-line.added", "rope 3").await;
    window.shows(".restored[data-path='old.txt']", "comes back").await;
    window.shows(".restored[data-conflict=true]", "stock.txt").await;
    window.shows(".rewind-dialog .confirm:disabled", "Rewind").await;
    window.picture("rewind").await;

    window.click(".restored[data-conflict=true] input").await;
    window.click(".rewind-dialog .confirm").await;
    window.shows(COMPOSER, "Raise them").await;
    window.lacks_text(".row", "Raised.").await;
    window.shows(".row-text", "Priced.").await;
    window.picture("rewound").await;
    assert_eq!(files(&desk), ["rope 3\n", "my own count\n", "tar\n"]);

    window.click(".run-state[data-state=rewound] button").await;
    window.shows(".row-text", "Raised.").await;
    window.lacks_text(COMPOSER, "Raise them").await;
    window.picture("undone").await;
    assert_eq!(files(&desk), ["rope 4\n", "my own count\n", "absent"]);
}

#[tokio::test]
async fn an_edited_message_is_sent_in_place_of_its_turn() {
    let (desk, model) = after_two_turns().await;
    model.script(["Lowered."]);
    let window = Window::open(&desk, &[]).await;
    window.click_in(".row-user", "Raise them", ".edit").await;
    window.fill(".user-message textarea", "Lower them").await;
    window.picture("resend").await;
    window.click(".user-message .submit").await;
    window.shows(".rewind-summary", "3 files").await;
    window.click(".rewind-dialog .confirm").await;

    window.shows(".row-text", "Lowered.").await;
    window.shows(".user-message p", "Lower them").await;
    window.lacks_text(".row", "Raise").await;
    assert_eq!(files(&desk), ["rope 3\n", "rope 1\n", "tar\n"]);
    let sent = model.last_request().all_text();
    assert!(sent.contains("Priced.") && sent.contains("Lower them") && !sent.contains("Raise"), "{sent}");
}

#[tokio::test]
async fn the_trace_keeps_what_a_rewind_left_behind_with_the_request_of_each_reply() {
    let (desk, _model) = after_two_turns().await;
    let window = Window::open(&desk, &[]).await;
    window.shows(".row-text", "Raised.").await;
    desk.sessions(&["rewind", "latest", "--to", "2"]).await;
    window.lacks_text(".row", "Raised.").await;

    window.click("[data-tab=trace]").await;
    window.shows(".trace-row[data-type=rewound]", "Rewind").await;
    window.picture("trace").await;
    window.click(".trace-filter[data-kind=checkpoints]").await;
    window.shows(".trace-row[data-type=checkpoint]", "stock.txt").await;
    window.lacks(".trace-row[data-type=reply]").await;
    window.click(".trace-filter[data-kind=requests]").await;
    window.click_in(".trace-row[data-type=reply]", "Raised.", "button").await;
    window.shows(".trace-row .fold-body", "\"usage\"").await;
    window.click(".trace-request button").await;
    window.shows(".trace-request .fold-body", "Raise them").await;
}
