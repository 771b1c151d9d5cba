//! Watching and steering a run.

use std::fs;

use serde_json::json;
use tiller_tests::model::Step;

use crate::desk::Desk;
use crate::wait::{until, until_gone};
use crate::window::Window;
use crate::{HELD, connected};

/// Says `listening-2`, and waits for ever.
const SERVER: &str = "echo listening-$((1 + 1)); sleep 600";

/// A sandbox numbers its processes afresh, so the server is known by its program and its folder.
async fn server_pid(desk: &Desk) -> u32 {
    let shop = desk.home().join("shop");
    let is_server = |pid: &u32| {
        let link = |name: &str| fs::read_link(format!("/proc/{pid}/{name}")).unwrap_or_default();
        link("cwd") == shop && link("exe").ends_with("sleep")
    };
    let pids = || fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    until(async || pids().find(is_server).ok_or_else(|| "The server does not run.".to_owned())).await
}

#[tokio::test]
async fn stop_ends_a_command_whose_output_is_showing() {
    let (desk, model) = connected([Step::call("shell", json!({ "command": SERVER }))]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Serve it").await;
    window.shows(".call[data-state=running] .fold-body", "listening-2").await;

    let server = server_pid(&desk).await;
    window.click(".composer .stop").await;
    window.shows(".run-state", "The run was stopped.").await;
    window.shows(".call[data-state=interrupted]", "sleep 600").await;
    until_gone(server).await;
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn a_background_job_is_read_and_stopped_after_its_run_has_ended() {
    let start = Step::call("shell", json!({ "command": SERVER, "background": true }));
    let (desk, _model) = connected([start, Step::text("It is up.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Serve it").await;
    window.shows(".session[data-status=completed]", "It is up.").await;

    window.click(".job[data-running=true] .line").await;
    window.shows(".job", "listening-2").await;
    let server = server_pid(&desk).await;
    window.click(".job .stop-job").await;
    window.shows(".job[data-running=false]", "stopped").await;
    until_gone(server).await;
}

#[tokio::test]
async fn the_option_chosen_for_a_question_reaches_the_model() {
    let question = Step::call("ask", json!({ "question": "Which database?", "options": ["SQLite", "Postgres"] }));
    let (desk, model) = connected([question, Step::text("So be it.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Add storage").await;
    window.shows(".approval", "Which database?").await;
    window.click(".approval .option:last-child").await;
    window.shows(".row-text", "So be it.").await;
    window.lacks(".approval").await;

    let answer = model.requests()[1].results()[0].text.clone();
    assert!(answer.contains("Postgres") && !answer.contains("SQLite"), "{answer}");
}

#[tokio::test]
async fn a_session_from_the_command_line_is_shown_with_what_its_model_is_sent() {
    let (desk, model) = connected([Step::text("It sells **rope**.")]).await;
    fs::write(desk.home().join("shop/AGENTS.md"), "Prices are in guilders.").unwrap();
    desk.tiller(&["run", "--workspace", "shop", "What does this shop sell?"]).await;

    let window = Window::open(&desk, &[]).await;
    window.shows(".session-link", "What does this shop sell?").await;
    window.shows(".row-text strong", "rope").await;

    window.click("[data-tab=context]").await;
    window.shows(".context-kinds", "System prompt").await;
    window.click(".context-request button").await;
    let sent = &model.requests()[0];
    let opening: String = sent.system.chars().take(30).collect();
    for text in [&opening, &sent.tools[0].name, "Prices are in guilders.", "It sells **rope**."] {
        window.shows(".context-request .fold-body", text).await;
    }
}

#[tokio::test]
async fn queued_messages_are_edited_deleted_and_sent_now_or_when_the_model_is_done() {
    let (desk, model) = connected([Step::shell(HELD), Step::text("Counted."), Step::text("Swept.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Count the stock").await;
    window.shows(".call[data-state=running] .fold-body", "held-2").await;
    for message in ["Then mop", "Never mind", "Tar too"] {
        window.send(message).await;
        window.shows(".queued", message).await;
    }
    window.click_in(".queued", "Then mop", ".edit").await;
    window.fill(".queued textarea", "Then sweep").await;
    window.click(".queued .submit").await;
    window.shows(".queued .line", "Then sweep").await;
    window.click_in(".queued", "Never mind", ".delete").await;
    window.lacks_text(".queued", "Never mind").await;
    window.click_in(".queued", "Tar too", ".send-now").await;
    window.shows(".queued[data-now=true]:first-child", "Tar too").await;
    window.picture("queue").await;

    desk.write("shop/go", "");
    window.shows(".session[data-status=completed]", "Swept.").await;
    window.lacks(".queued").await;
    let requests = model.requests();
    assert_eq!([requests[1].last_user_text(), requests[2].last_user_text()], ["Tar too", "Then sweep"]);
    assert!(!requests[2].all_text().contains("Never mind"));
}
