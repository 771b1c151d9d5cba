//! What goes wrong is explained, and costs the user nothing that they typed or were asked.

use std::net::{Ipv4Addr, TcpListener};

use tiller_tests::model::{ScriptedModel, Step};

use crate::desk::Desk;
use crate::window::{COMPOSER, Window};
use crate::{HELD, connect, connected, online};

#[tokio::test]
async fn a_wrong_key_is_explained_in_the_form_and_can_be_corrected_there() {
    let (desk, model) = (Desk::start().await, ScriptedModel::start().requiring_key("sk-the-right-one"));
    let window = Window::open(&desk, &[]).await;
    connect(&window, &model, "sk-the-wrong-one").await;
    window.shows("[data-code=key_refused]", "The server refused the key").await;
    window.shows("[data-code=key_refused]", "Check that the key").await;
    assert_eq!(desk.tiller(&["models", "list", "--json"]).await.trim(), "[]");

    model.script(Step::passing_trial());
    window.fill("[name=key]", "sk-the-right-one").await;
    window.click(".model-form .save").await;
    window.shows("main", "Choose a folder to work in").await;
}

#[tokio::test]
async fn a_dead_address_is_explained_and_the_prompt_is_answered_once_it_is_mended() {
    let (desk, model) = connected([Step::text("Here at last.")]).await;
    let dead = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().to_string();
    let move_to =
        async |url: String| desk.tiller(&["models", "edit", "scripted", "--no-verify", "--base-url", &url]).await;
    move_to(format!("http://{dead}")).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Explain 购物车").await;
    window.shows("[data-code=model_unreachable]", &dead).await;
    window.shows("[data-code=model_unreachable]", "Check the address").await;
    window.quit().await;

    move_to(model.base_url(protocol::Protocol::Anthropic)).await;
    let window = Window::open(&desk, &[]).await;
    window.click(".session-link").await;
    window.shows(".user-message", "Explain 购物车").await;
    window.click("[data-code=model_unreachable] button:last-child").await;
    window.shows(".row-text", "Here at last.").await;
    assert!(model.requests()[0].last_user_text().contains("Explain 购物车"));
}

#[tokio::test]
async fn a_prompt_that_no_model_can_take_stays_in_the_composer_across_a_restart() {
    let desk = Desk::start().await;
    desk.folder("shop");
    let window = Window::open(&desk, &["shop"]).await;
    window.click(".model-form .skip").await;
    window.send("Rename the cart").await;
    window.shows("[data-code=no_model]", "Connect a model").await;
    window.shows(COMPOSER, "Rename the cart").await;
    window.fill(COMPOSER, "Rename the cart to basket").await;
    window.quit().await;

    let window = Window::open(&desk, &[]).await;
    window.click(".model-form .skip").await;
    window.shows(COMPOSER, "Rename the cart to basket").await;
}

#[tokio::test]
async fn an_approval_outlives_a_crash_and_its_command_runs_once() {
    let command = "echo ran >> runs.txt";
    let (desk, _model) = connected([online(command), Step::text("It ran.")]).await;
    let runs = desk.home().join("shop/runs.txt");
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Leave a mark").await;
    window.shows(".approval", command).await;
    window.crash().await;

    let window = Window::open(&desk, &[]).await;
    window.click(".session-link").await;
    window.shows(".approval", command).await;
    assert!(!runs.exists());
    window.click(".approval .allow-once").await;
    window.shows(".row-text", "It ran.").await;
    assert_eq!(std::fs::read_to_string(runs).unwrap(), "ran\n");
}

#[tokio::test]
async fn a_command_cut_off_by_a_crash_is_shown_with_its_files_and_is_not_repeated_on_resume() {
    let command = Step::shell(&format!("echo ran >> runs.txt; {HELD}"));
    let (desk, model) = connected([command, Step::text("Carried on.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Leave a mark").await;
    window.shows(".call[data-state=running] .fold-body", "held-2").await;
    window.crash().await;

    let window = Window::open(&desk, &[]).await;
    window.shows(".cut-off", "echo ran").await;
    window.shows(".cut-off .changed-files", "runs.txt").await;
    window.picture("interrupted").await;
    window.click(".run-state[data-state=interrupted] button").await;
    window.shows(".session[data-status=completed]", "Carried on.").await;
    assert!(model.requests()[1].results()[0].text.contains("runs.txt"));
    assert_eq!(desk.read("shop/runs.txt").unwrap(), "ran\n");
}

#[tokio::test]
async fn a_locked_keychain_gives_an_error_and_the_form_keeps_its_values() {
    let (desk, model) = (Desk::start().await, ScriptedModel::start());
    model.script(Step::passing_trial());
    desk.lock_keychain().await;
    let window = Window::open(&desk, &[]).await;
    connect(&window, &model, "sk-never-stored").await;
    window.shows("[data-code=keychain_unavailable]", "Unlock it").await;
    window.shows("[name=key]", "sk-never-stored").await;
    assert_eq!(desk.tiller(&["models", "list", "--json"]).await.trim(), "[]");
}
