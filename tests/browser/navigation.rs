//! Getting around by keyboard: what needs the user, the palette, slash commands, earlier prompts and find.

use serde_json::json;
use tiller_tests::model::Step;

use crate::driver::{COMPOSER, ENTER, Page};
use crate::{chromium, sign_in, with_workspace};

const CONTROL: &str = "\u{e009}";
const HOME: &str = "\u{e011}";
const UP: &str = "\u{e013}";
const DOWN: &str = "\u{e015}";

async fn press(page: &Page, css: &str, keys: &str) {
    page.when_ready(css, async |element| element.send_keys(keys).await).await;
}

#[tokio::test]
async fn a_waiting_question_commands_earlier_prompts_and_old_text_are_all_within_reach() {
    let rig = with_workspace();
    rig.model.script([
        Step::call("ask", json!({ "question": "Which host?", "options": ["Alpha", "Beta"] })),
        Step::text("The hosts file is mended."),
    ]);
    let (server, page) = (rig.serve(0), chromium(&rig).await);
    sign_in(&page, server.port, &server.token).await;
    page.send("/etc/hosts is wrong").await;
    page.shows(".approval", "Which host?").await;

    press(&page, COMPOSER, &format!("{CONTROL}p")).await;
    page.fill(".palette [name=command]", "settings shortcuts").await;
    page.shows(".palette [aria-selected=true]", "Shortcuts").await;
    press(&page, ".palette [name=command]", ENTER).await;
    page.shows(".shortcuts", "Ctrl P").await;

    page.shows(".need-count", "1").await;
    page.click(".open-inbox").await;
    page.shows(".need", "Which host?").await;
    page.click(".need").await;
    page.click(".approval .option").await;
    page.shows(".session[data-status=completed] .row-text", "mended").await;
    page.lacks(".need-count").await;

    page.fill(COMPOSER, "/pl").await;
    page.shows(".composer [aria-selected=true]", "/plan").await;
    press(&page, COMPOSER, ENTER).await;
    page.shows(".picker-mode", "Plan").await;

    page.fill(COMPOSER, "Half a thought").await;
    press(&page, COMPOSER, &format!("{HOME}{UP}")).await;
    page.shows(COMPOSER, "/etc/hosts is wrong").await;
    press(&page, COMPOSER, DOWN).await;
    page.shows(COMPOSER, "Half a thought").await;

    press(&page, COMPOSER, &format!("{CONTROL}f")).await;
    page.fill("[name=find]", "HOSTS").await;
    page.shows(".find-bar", "2 of 2").await;
    press(&page, "[name=find]", ENTER).await;
    page.shows(".find-bar", "1 of 2").await;
}
