//! Finding and tidying sessions.

use tiller_tests::model::Step;

use crate::connected;
use crate::window::{COMPOSER, ENTER, Window};

#[tokio::test]
async fn search_finds_what_was_said_in_english_and_in_chinese() {
    let answers = ["The discounts were rounded twice.", "购物车的数量没有校验。", "Nothing is slow."];
    let (desk, _model) = connected(answers.map(Step::text)).await;
    for prompt in ["Why is the total off?", "为什么下单失败", "Is the export slow?"] {
        desk.tiller(&["run", "--workspace", "shop", prompt]).await;
    }
    let window = Window::open(&desk, &[]).await;
    window.click(".open-search").await;
    window.shows(".match", "Is the export slow?").await;
    window.fill("[name=search]", "ROUND discount").await;
    window.shows(".match:only-child .excerpt", "discounts were rounded").await;
    window.picture("search").await;
    window.press(ENTER).await;
    window.shows(".row-text", "rounded twice").await;

    window.click(".open-search").await;
    window.fill("[name=search]", "\"no* (such").await;
    window.shows(".search-dialog", "No session found.").await;
    window.fill("[name=search]", "数量").await;
    window.shows(".match:only-child mark", "数量").await;
    window.click(".match").await;
    window.shows(".row-text", "没有校验").await;
}

#[tokio::test]
async fn a_session_is_renamed_archived_found_again_and_deleted() {
    let (desk, _model) = connected([Step::text("It sells rope.")]).await;
    desk.tiller(&["run", "--workspace", "shop", "What is sold?"]).await;
    let window = Window::open(&desk, &[]).await;
    window.session_menu("rename").await;
    window.fill(".rename-dialog input", "Stock 库存").await;
    window.click(".rename-dialog .confirm").await;
    window.shows(".session-link", "Stock 库存").await;

    window.session_menu("archive").await;
    window.lacks(".session-link").await;
    window.click(".new-session").await;
    window.click(".open-search").await;
    window.click(".search-dialog [name=archived]").await;
    window.click_in(".search-dialog", "Stock 库存", ".match").await;
    window.click(".run-state[data-state=archived] button").await;
    window.shows(".session-link", "Stock 库存").await;

    window.session_menu("delete").await;
    window.picture("delete").await;
    window.click(".delete-dialog .confirm").await;
    window.shows(".welcome", "shop").await;
    window.lacks(".session-link").await;
    assert_eq!(desk.sessions(&["list", "--search", "rope", "--json"]).await.trim(), "[]");
}

#[tokio::test]
async fn a_fork_goes_its_own_way_from_before_a_message() {
    let (desk, model) = connected(["It sells rope.", "Three guilders.", "Hemp."].map(Step::text)).await;
    desk.tiller(&["run", "--workspace", "shop", "What is sold?"]).await;
    desk.tiller(&["run", "--workspace", "shop", "--resume", "latest", "For how much?"]).await;
    let window = Window::open(&desk, &[]).await;
    window.click_in(".row-user", "For how much?", ".fork").await;
    window.shows(COMPOSER, "For how much?").await;
    window.picture("fork").await;
    window.send("Made of what?").await;
    window.shows(".row-text", "Hemp.").await;
    let sent = model.last_request().all_text();
    assert!(sent.contains("It sells rope.") && !sent.contains("guilders"), "{sent}");

    window.click(".session-link[aria-current=false]").await;
    window.shows(".row-text", "Three guilders.").await;
    window.lacks_text(".row", "Hemp.").await;
}

#[tokio::test]
async fn the_side_columns_are_drawers_in_a_narrow_window_and_come_back_when_it_widens() {
    let (desk, _model) = connected([Step::text("It sells rope.")]).await;
    desk.tiller(&["run", "--workspace", "shop", "What is sold?"]).await;
    let window = Window::open(&desk, &[]).await;
    window.shows(".row-text", "It sells rope.").await;
    window.resize(900).await;
    window.lacks(".sidebar, .inspector").await;
    window.resize(1440).await;
    window.shows(".sidebar", "What is sold?").await;
    window.shows(".inspector", "Context").await;

    window.resize(900).await;
    window.click(".sidebar-toggle").await;
    window.click(".sidebar .new-session").await;
    window.shows(".welcome", "shop").await;
    window.lacks(".sidebar").await;
}
