//! Losing the server and finding it again, and the addresses of sessions.

use std::time::Duration;

use serde_json::json;
use tiller_tests::model::Step;

use crate::driver::{COMPOSER, Page, until};
use crate::tunnel::Tunnel;
use crate::{chromium, sign_in, with_workspace};

async fn answers(page: &Page) -> Vec<String> {
    let script = "return [...document.querySelectorAll('.row-text .markdown')].map((row) => row.innerText)";
    serde_json::from_value(page.evaluate(script).await).unwrap()
}

#[tokio::test]
async fn a_reconnect_during_a_run_loses_and_doubles_nothing() {
    let rig = with_workspace();
    let counting = (1..=400).map(|number| format!("n{number}")).collect::<Vec<_>>().join(" ");
    rig.model.script([
        Step::text("Before.").and_call("shell", json!({ "command": "until [ -e go ]; do sleep 0.05; done" })),
        Step::text("Meanwhile.").and_call("write", json!({ "path": "a.txt", "content": "rope\n" })),
        Step::text(&counting).in_chunks([100]).paced(Duration::from_millis(40)),
    ]);
    rig.query("config set default_trust full");
    let server = rig.serve(0);
    let (tunnel, page) = (Tunnel::to(server.port), chromium(&rig).await);
    sign_in(&page, tunnel.port, &server.token).await;
    page.send("Count").await;
    page.shows(".call[data-state=running]", "until").await;

    tunnel.cut();
    page.shows(".outage", "Not connected").await;
    page.fill(COMPOSER, "Typed offline").await;
    rig.write("go", "");
    rig.model.wait_for_requests(3);
    tunnel.lead_to(server.port);
    page.lacks(".outage").await;

    // While the reply streams, the snapshot and the events after it must join up.
    until(async || match &answers(&page).await[..] {
        [_, _, so_far] => {
            assert!(counting.starts_with(so_far.trim()), "{so_far}");
            (*so_far == counting).then_some(()).ok_or(format!("It has only {so_far}"))
        }
        other => Err(format!("{other:?}")),
    })
    .await;
    page.shows(".session[data-status=completed] .diff-line.added", "rope").await;
    assert_eq!(answers(&page).await, ["Before.", "Meanwhile.", &counting]);
    assert_eq!(rig.model.requests().len(), 3);

    page.client.refresh().await.unwrap();
    page.shows(COMPOSER, "Typed offline").await;
}

#[tokio::test]
async fn a_tab_outlives_its_server_once_the_browser_has_signed_in_to_the_next() {
    let rig = with_workspace();
    rig.model.script(["First.", "Second."]);
    let old = rig.serve(0);
    let (tunnel, page) = (Tunnel::to(old.port), chromium(&rig).await);
    sign_in(&page, tunnel.port, &old.token).await;
    page.send("One").await;
    page.shows(".session[data-status=completed]", "First.").await;

    old.program.kill();
    let new = rig.serve(0);
    tunnel.lead_to(new.port);
    page.shows(".outage", "not signed in").await;
    let (first_tab, second_tab) = (page.client.window().await.unwrap(), page.client.new_window(true).await.unwrap());
    page.client.switch_to_window(second_tab.handle).await.unwrap();
    sign_in(&page, tunnel.port, &new.token).await;
    page.shows(".row-text", "First.").await;

    page.client.switch_to_window(first_tab).await.unwrap();
    page.lacks(".outage").await;
    page.send("Two").await;
    page.shows(".session[data-status=completed]", "Second.").await;
    assert_eq!(answers(&page).await, ["First.", "Second."]);
}

#[tokio::test]
async fn a_session_has_an_address_that_holds_no_secret() {
    let rig = with_workspace();
    rig.model.script(["About rope.", "About sails."]);
    let [rope, sails] = ["Rope?", "Sails?"].map(|prompt| {
        rig.run(prompt, "").exits(0);
        rig.query("sessions list")[0]["id"].as_str().unwrap().to_owned()
    });
    let (server, page) = (rig.serve(0), chromium(&rig).await);
    let address = |id: &str| format!("http://127.0.0.1:{}/sessions/{id}", server.port);
    page.client.goto(&format!("{}?token={}", address(&rope), server.token)).await.unwrap();
    page.shows(".row-text", "About rope.").await;
    assert_eq!(page.evaluate("return [location.href, document.cookie]").await, json!([address(&rope), ""]));

    page.click(".session-link:not([aria-current=page])").await;
    page.shows(".row-text", "About sails.").await;
    assert_eq!(page.evaluate("return location.href").await, address(&sails));
    page.client.back().await.unwrap();
    page.shows(".row-text", "About rope.").await;

    page.client.goto(&address("gone")).await.unwrap();
    page.shows(".notice [data-code=unknown_session]", "gone").await;
}
