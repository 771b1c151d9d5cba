//! One session seen from the window and from the command line, whichever of them runs it.

use std::time::Duration;

use protocol::Exit;
use tiller_tests::model::Step;

use crate::desk::line_from;
use crate::window::Window;
use crate::{HELD, connected, online};

/// Sends its first words, and then nothing more.
fn unfinished_reply() -> Step {
    Step::text("Thinking aloud. ".repeat(400)).stalled_after(2_000).paced(Duration::from_millis(20))
}

#[tokio::test]
async fn the_window_follows_steers_answers_and_stops_a_run_of_the_command_line() {
    let (desk, model) = connected([Step::shell(HELD), online("touch ran"), unfinished_reply()]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.shows(".welcome", "shop").await;
    let run = desk.start_tiller(&["run", "--workspace", "shop", "--on-approval", "wait", "Count the stock"]);
    window.click(".session-link[data-status=running]").await;
    window.shows(".held-note", "another Tiller process").await;
    window.shows(".call[data-state=running] .fold-body", "held-2").await;

    window.send("And the tar").await;
    window.click(".queued .send-now").await;
    window.shows(".queued[data-now=true]", "And the tar").await;
    window.picture("held").await;
    desk.write("shop/go", "");
    window.click(".approval .allow-once").await;
    window.shows(".row-text", "Thinking aloud.").await;
    assert!(model.requests()[1].last_user_text().contains("And the tar"));
    assert!(desk.read("shop/ran").is_some());

    window.click(".composer .stop").await;
    window.shows(".run-state[data-state=stopped]", "").await;
    window.lacks(".held-note").await;
    assert_eq!(run.wait().await, Exit::Code { code: 130 });
}

#[tokio::test]
async fn the_command_line_follows_steers_answers_and_stops_a_run_of_the_window() {
    let (desk, _model) = connected([Step::shell(HELD), online("touch ran"), unfinished_reply()]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Count the stock").await;
    window.shows(".call[data-state=running] .fold-body", "held-2").await;
    window.lacks(".held-note").await;
    let follower = desk.start_tiller(&["sessions", "follow", "latest", "--workspace", "shop"]);

    desk.sessions(&["send", "latest", "And the tar", "--now"]).await;
    window.shows(".queued[data-now=true]", "And the tar").await;
    desk.write("shop/go", "");
    window.shows(".user-message", "And the tar").await;
    window.shows(".approval", "touch ran").await;
    line_from(&follower, |line| line.contains("touch ran")).await;
    let open: serde_json::Value = serde_json::from_str(&desk.tiller(&["approvals", "list", "--json"]).await).unwrap();
    desk.tiller(&["approvals", "allow", open[0]["id"].as_str().unwrap()]).await;
    window.shows(".row-text", "Thinking aloud.").await;
    window.lacks(".approval").await;

    desk.sessions(&["stop", "latest"]).await;
    window.shows(".run-state[data-state=stopped]", "").await;
    follower.wait().await;
    assert!(desk.read("shop/ran").is_some());
}

#[tokio::test]
async fn a_run_whose_process_is_killed_is_shown_as_interrupted_and_goes_on_in_the_window() {
    let (desk, _model) = connected([Step::shell(HELD), Step::text("Carried on.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.shows(".welcome", "shop").await;
    let _run = desk.start_tiller(&["run", "--workspace", "shop", "Count the stock"]);
    window.click(".session-link[data-status=running]").await;
    window.shows(".call[data-state=running] .fold-body", "held-2").await;
    desk.run("kill", &["-KILL", desk.read("tiller.pid").unwrap().trim()]).await;
    window.shows(".run-state .cut-off", "until").await;
    window.click(".run-state[data-state=interrupted] button").await;
    window.shows(".session[data-status=completed]", "Carried on.").await;
}
