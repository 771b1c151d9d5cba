//! Reviewing what the agent changed.

use std::fs;

use tiller_tests::model::Step;

use crate::connected;
use crate::window::Window;

fn prices(rope: &str, tar: &str) -> String {
    let between: String = (1..=8).map(|n| format!("NAIL_{n} = {n}\n")).collect();
    format!("def rope():\n    return {rope}\n\n{between}\ndef tar():\n    return {tar}\n")
}

#[tokio::test]
async fn a_review_reverts_a_hunk_follows_an_edit_and_sends_a_comment() {
    let edit = Step::write("shop/prices.py", &prices("price * 2", "price * 9"));
    let (desk, model) = connected([Step::read("shop/prices.py"), edit, "Raised.".into(), "Raised.".into()]).await;
    let file = desk.folder("shop/shop").join("prices.py");
    fs::write(&file, prices("price * 1", "price * 5")).unwrap();
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Raise the prices").await;
    window.shows(".session[data-status=completed]", "Raised.").await;
    window.shows("[data-tab=changes]", "1").await;

    window.click("[data-tab=changes]").await;
    window.click(".hunk-head[data-hunk='1'] .revert").await;
    window.lacks(".hunk-head[data-hunk='1']").await;
    assert_eq!(fs::read_to_string(&file).unwrap(), prices("price * 2", "price * 5"));

    window.click(".changes .diff-line.added .diff-number").await;
    window.fill(".comment textarea", "Make it three.").await;
    window.click(".comment .submit").await;
    window.shows(".comment", "Your comment on line 2").await;

    fs::write(&file, format!("# In guilders\n{}", prices("price * 2", "price * 5"))).unwrap();
    window.shows(".changes .diff-line.added", "# In guilders").await;
    window.shows(".comment", "Your comment on line 3").await;

    model.clear_script();
    model.script(["Three it is."]);
    window.click(".send-comments").await;
    window.shows(".row-text", "Three it is.").await;
    let sent = model.last_request();
    assert!(sent.all_text().contains("The user restored files"));
    for part in ["shop/prices.py:3", "return price * 2", "Make it three."] {
        assert!(sent.last_user_text().contains(part), "{}", sent.last_user_text());
    }
}
