//! Folders on the server's machine, and files on the browser's.

use fantoccini::Locator;
use serde_json::json;
use tiller_tests::Rig;

use crate::driver::{Page, until};
use crate::{chromium, sign_in, with_workspace};

/// Does what the browser's file dialog would, after this click has asked for it.
async fn upload(page: &Page, button: &str, file: &std::path::Path) {
    // A headless browser would cancel its dialog at once.
    page.evaluate("addEventListener('click', (event) => event.target.type === 'file' && event.preventDefault())").await;
    page.click(button).await;
    let input = page.client.wait().for_element(Locator::Css("input[type=file]")).await.unwrap();
    input.send_keys(file.to_str().unwrap()).await.unwrap();
}

#[tokio::test]
async fn folders_on_the_server_are_picked_for_a_workspace_and_from_within_a_dialog() {
    let rig = Rig::connected();
    rig.write("docs/a.txt", "");
    let (server, page) = (rig.serve(0), chromium(&rig).await);
    sign_in(&page, server.port, &server.token).await;
    page.click(".folder-step .primary").await;
    page.click(".folder-picker [title='my shop']").await;
    page.shows(".folder-picker", "docs").await;
    page.click(".folder-picker .choose").await;
    page.shows(".workspace-name", "my shop").await;
    assert_eq!(rig.query("workspaces list")[0]["path"], json!(rig.workspace));

    page.send("Hello").await;
    page.click(".session[data-status=completed] .page-header .more-menu").await;
    page.click("[data-action=access]").await;
    page.click(".add-folder").await;
    page.shows(".folder-picker", "my shop").await;
    page.fill(".folder-picker [name=path]", "/no/such/folder").await;
    page.click(".folder-picker .choose").await;
    page.shows(".folder-picker .error-notice", "does not exist").await;
    let further = tempfile::tempdir().unwrap();
    page.fill(".folder-picker [name=path]", further.path().to_str().unwrap()).await;
    page.click(".folder-picker .choose").await;
    page.shows(".access-dialog .further-folder", further.path().to_str().unwrap()).await;
}

#[tokio::test]
async fn files_are_attached_as_content_and_a_session_is_downloaded_and_uploaded() {
    let rig = with_workspace();
    rig.write("chosen.txt", "chosen-content");
    rig.model.script(["All read."]);
    let (server, page) = (rig.serve(0), chromium(&rig).await);
    sign_in(&page, server.port, &server.token).await;
    upload(&page, ".composer .attach", &rig.workspace.join("chosen.txt")).await;
    page.shows(".attachment", "chosen.txt").await;
    for (way, event, field) in [("drop", "DragEvent", "dataTransfer"), ("paste", "ClipboardEvent", "clipboardData")] {
        page.evaluate(&format!(
            "const {field} = new DataTransfer();
            {field}.items.add(new File(['{way}-content'], '{way}.txt'));
            document.querySelector('.composer textarea').dispatchEvent(new {event}('{way}', {{ {field}, bubbles: true }}))"
        ))
        .await;
        page.shows(".attachment", &format!("{way}.txt")).await;
    }
    page.send("Read").await;
    page.click(".session[data-status=completed] .page-header .more-menu").await;
    let sent = format!("{:?}", rig.model.last_request().messages);
    assert!(["chosen", "drop", "paste"].iter().all(|way| sent.contains(&format!("{way}-content"))), "{sent}");

    page.click("[data-action=export_json]").await;
    until(async || rig.has("tiller-Read.json").then_some(()).ok_or("Nothing was downloaded.".into())).await;
    page.evaluate("document.querySelector('.workspace-head button').focus()").await;
    page.click(".workspace-actions .more-menu").await;
    upload(&page, "[data-action=import]", &rig.workspace.join("tiller-Read.json")).await;
    page.shows(".session-row + .session-row", "Read").await;
    page.shows(".row-text", "All read.").await;
}
