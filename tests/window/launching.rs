//! Starting and ending the app, and asking it for folders from outside its window.

use std::fs;
use std::time::Duration;

use process::Launch;
use protocol::Exit;
use serde_json::json;
use tiller_tests::model::Step;
use tiller_tests::program;

use crate::connected;
use crate::desk::Desk;
use crate::wait::{until, until_gone};
use crate::window::Window;

#[tokio::test]
async fn the_tray_lists_recent_workspaces_and_opens_the_one_that_is_clicked() {
    let (desk, _model) = connected([]).await;
    let window = Window::open(&desk, &[]).await;
    desk.tray.lists(&["Show Tiller", "No recent workspaces", "Quit"]).await;

    for folder in ["old/api", "R&D_笔记", "new/api"] {
        desk.folder(folder);
        desk.launch(folder).await;
        window.shows(".welcome", folder).await;
    }
    desk.tray.lists(&["Show Tiller", "new/api", "R&D__笔记", "old/api", "Quit"]).await;

    desk.tray.click("old/api").await;
    window.shows(".welcome", "old/api").await;
    desk.tray.lists(&["Show Tiller", "old/api", "new/api", "R&D__笔记", "Quit"]).await;
}

#[tokio::test]
async fn the_language_and_theme_reach_the_tray_and_outlast_a_restart() {
    let (desk, _model) = connected([]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.click(".open-settings").await;
    window.click("[data-tab=general]").await;
    window.choose("[name=theme]", "dark").await;
    window.shows("[data-theme=dark]", "").await;
    window.choose("[name=language]", "zh-CN").await;
    desk.tray.lists(&["显示 Tiller", "shop", "退出"]).await;
    window.crash().await;

    Window::open(&desk, &[]).await.shows("[data-theme=dark] .open-settings", "设置").await;
}

#[tokio::test]
async fn the_command_starts_the_app_on_its_folder_and_returns() {
    let (desk, _model) = connected([]).await;
    desk.launch("shop").await;
    desk.tray.lists(&["Show Tiller", "shop", "Quit"]).await;
}

#[tokio::test]
async fn a_launch_with_another_home_opens_its_own_window() {
    let (desk, _model) = connected([]).await;
    let _window = Window::open(&desk, &[]).await;
    desk.tray.lists(&["Show Tiller", "No recent workspaces", "Quit"]).await;

    let launch = Launch::program(program("tiller-desktop"), ["shop"], desk.home(), &desk.env);
    let other = launch.env("TILLER_HOME", desk.home().join("other-home")).spawn().unwrap();
    desk.tray.lists(&["Show Tiller", "shop", "Quit"]).await;
    assert_eq!(desk.tiller(&["workspaces", "list", "--json"]).await.trim(), "[]");
    desk.tray.click("Quit").await;
    assert_eq!(other.wait().await, Exit::Code { code: 0 });
}

#[tokio::test]
async fn the_app_runs_without_a_session_bus() {
    let (mut desk, _model) = connected([Step::text("Still here.")]).await;
    let nowhere = format!("unix:path={}", desk.home().join("no-bus").display());
    desk.env = desk.env.with("DBUS_SESSION_BUS_ADDRESS", nowhere);
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Hello").await;
    window.shows(".row-text", "Still here.").await;
}

#[tokio::test]
async fn a_display_that_is_missing_or_dead_gives_one_message() {
    let desk = Desk::start().await;
    let unset = desk.env.clone().without(&["DISPLAY".into()], &[]);
    for env in [unset.clone(), unset.with("WAYLAND_DISPLAY", "gone")] {
        let launch = Launch::program(program("tiller-desktop"), ["."], desk.home(), &env);
        let ended = launch.timeout(Duration::from_secs(90)).capture(10_000).await.unwrap();
        let said = String::from_utf8(ended.stderr).unwrap();
        assert_eq!((ended.exit, said.lines().count()), (Exit::Code { code: 1 }, 1), "{said}");
        assert!(said.contains("display") && said.contains("tiller run"), "{said}");
    }
}

#[tokio::test]
async fn being_told_to_end_stops_the_run_so_that_it_can_be_resumed() {
    let waiting = Step::call("shell", json!({ "command": "echo on-$((1 + 1)); sleep 600" }));
    let (desk, _model) = connected([waiting, Step::text("Carried on.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Wait").await;
    window.shows(".call[data-state=running] .fold-body", "on-2").await;
    let app = desk.tray.app_pid().await;
    desk.run("kill", &["-TERM", &app.to_string()]).await;
    until_gone(app).await;

    let window = Window::open(&desk, &[]).await;
    window.click(".session-link").await;
    window.click(".run-state[data-state=stopped] button").await;
    window.shows(".row-text", "Carried on.").await;
}

#[tokio::test]
async fn a_link_in_an_answer_goes_to_the_browser_and_a_local_file_does_not() {
    let (mut desk, _model) = connected([Step::text("See [the guide](https://example.com/a/b?c=d).")]).await;
    let (programs, opened) = (desk.folder("bin"), desk.home().join("opened"));
    fs::write(programs.join("xdg-open"), "#!/bin/sh\necho \"$1\" >> ~/opened").unwrap();
    desk.run("chmod", &["+x", "bin/xdg-open"]).await;
    desk.env = desk.env.with("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Where is the guide?").await;
    window.shows(".session[data-status=completed]", "the guide").await;

    let file = json!({ "url": format!("file://{}", desk.home().display()) });
    let ask = format!("return __TAURI_INTERNALS__.invoke('plugin:opener|open_url', {file}).catch(String)");
    let refusal = window.evaluate(&ask).await;
    assert!(refusal.to_string().contains("Not allowed"), "{refusal}");
    window.click(".row-text a").await;
    until(async || match fs::read_to_string(&opened).unwrap_or_default() {
        addresses if addresses == "https://example.com/a/b?c=d\n" => Ok(()),
        addresses => Err(format!("The browser was given {addresses:?}.")),
    })
    .await;
}

#[tokio::test]
async fn the_page_can_neither_leave_the_app_nor_load_from_elsewhere() {
    let (desk, model) = connected([]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.shows(".welcome", "shop").await;
    let elsewhere = json!(model.base_url(protocol::Protocol::Anthropic));
    window
        .evaluate(&format!(
            "window.refused = [];
             document.addEventListener('securitypolicyviolation', (event) => refused.push(event.effectiveDirective));
             new Image().src = {elsewhere};
             fetch({elsewhere}).catch(() => {{}});
             setTimeout(() => location.assign({elsewhere}));"
        ))
        .await;
    until(async || match window.evaluate("return window.refused?.sort()").await {
        refused if refused == json!(["connect-src", "img-src"]) => Ok(()),
        refused => Err(format!("Only {refused} was refused.")),
    })
    .await;
    window.send("Are you there?").await;
    window.shows(".row-text", "Done.").await;
}
