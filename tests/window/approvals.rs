//! Who decides what runs: the user, a rule, the reviewer, and plan mode.

use serde_json::json;
use tiller_tests::model::Step;

use crate::window::{COMPOSER, ENTER, Window};
use crate::{connected, online};

#[tokio::test]
async fn typing_and_enter_cannot_answer_an_approval() {
    let (desk, model) = connected([online("touch ran"), Step::text("I will leave it.")]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Leave a mark").await;
    window.shows(".approval", "touch ran").await;

    window.press(&format!("{ENTER}y 1 yes")).await;
    window.shows(COMPOSER, "y 1 yes").await;
    window.shows(".approval", "touch ran").await;
    window.press(ENTER).await;
    window.shows(".row-text", "I will leave it.").await;
    window.lacks(".approval").await;
    assert!(model.last_request().last_user_text().contains("y 1 yes"));
    assert_eq!(desk.read("shop/ran"), None);
}

#[tokio::test]
async fn an_edited_rule_answers_later_calls_until_it_is_removed_in_settings() {
    let script = [online("git init one"), online("git --version"), Step::text("Both ran."), online("git --version")];
    let (desk, _model) = connected(script).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Set up git").await;
    window.shows(".approval[data-concern=command_network]", "git init one").await;
    window.click(".approval .allow-always").await;
    window.shows(".always-rules textarea", "shell(git init):network").await;
    window.fill(".always-rules textarea", "shell(git").await;
    window.click(".always-rules .submit").await;
    window.shows(".always-rules [data-code]", "shell(git").await;
    window.picture("rule").await;
    window.fill(".always-rules textarea", "shell(git):network").await;
    window.click(".always-rules .submit").await;
    window.shows(".session[data-status=completed]", "Both ran.").await;

    window.open_settings("trust").await;
    window.shows(".rule-group[data-workspace$=shop] .rule[data-kind=allow]", "shell(git):network").await;
    window.picture("settings-trust").await;
    window.click(".rule .remove").await;
    window.lacks(".rule").await;
    window.click(".close-settings").await;
    window.send("Once more").await;
    window.shows(".approval", "git --version").await;
}

#[tokio::test]
async fn one_of_several_calls_is_denied_with_a_reason_and_the_rest_are_allowed_together() {
    let calls = online("touch first")
        .and_call("shell", json!({ "command": "touch second", "access": "network" }))
        .and_call("write", json!({ "path": ".mcp.json", "content": "{}\n" }));
    let (desk, model) = connected([calls]).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.send("Make three files").await;
    window.shows(".approval", "2 more waiting").await;
    window.click(".approval .deny").await;
    window.fill(".approval input", "Not that one").await;
    window.click(".approval .submit").await;

    window.shows(".approval", "1 more waiting").await;
    window.click(".approval .together").await;
    window.shows(".approval-request", "touch second").await;
    window.shows(".approval-request", ".mcp.json").await;
    window.picture("together").await;
    window.click(".approval .allow-all").await;
    window.shows(".session[data-status=completed] .call[data-state=denied]", "Not that one").await;
    let made = ["shop/first", "shop/second", "shop/.mcp.json"].map(|path| desk.read(path).is_some());
    assert_eq!(made, [false, true, true]);
    assert!(model.requests()[1].results()[0].text.contains("Not that one"));
}

#[tokio::test]
async fn a_reviewer_chosen_in_settings_answers_first_and_its_verdicts_are_in_the_timeline() {
    let (desk, model) = connected(["touch fine", "touch harmful", "touch doubtful"].map(online)).await;
    let review = Step::with(|request| {
        let (decision, reason) = match request.last_user_text() {
            case if case.contains("harmful") => ("deny", "You did not ask for this."),
            case if case.contains("doubtful") => ("ask", "It is hard to tell."),
            _ => ("allow", "An ordinary step."),
        };
        Step::text(json!({ "decision": decision, "reason": reason }).to_string())
    });
    model.answer_purpose("review", review);
    let window = Window::open(&desk, &["shop"]).await;
    window.pick("trust", "reviewed").await;
    window.choose("[name=reviewer]", "model").await;
    window.click(".settings .save").await;
    window.click(".settings .test").await;
    window.shows(".reviewer-result", "An ordinary step.").await;
    window.picture("settings-reviewer").await;
    window.click(".close-settings").await;

    window.pick("trust", "reviewed").await;
    window.send("Make the files").await;
    window.shows(".approval", "touch doubtful").await;
    window.shows(".call[data-state=ok] .review[data-ruling=allow]", "An ordinary step.").await;
    window.shows(".call[data-state=denied] .review[data-ruling=deny]", "You did not ask for this.").await;
    window.shows(".review[data-ruling=ask]", "It is hard to tell.").await;
    window.picture("reviewed").await;
    assert_eq!(["shop/fine", "shop/harmful"].map(|path| desk.read(path).is_some()), [true, false]);
}

#[tokio::test]
async fn plan_mode_changes_nothing_until_a_plan_that_was_sent_back_and_edited_is_accepted() {
    let write = Step::write("cart.txt", "rope\n");
    let script = [write.clone(), Step::text("1. Add a cart"), Step::text("1. Add a cart\n2. Add a till"), write];
    let (desk, model) = connected(script).await;
    let window = Window::open(&desk, &["shop"]).await;
    window.pick("mode", "plan").await;
    window.send("Plan a shop").await;
    window.shows(".plan-card", "The plan is ready").await;
    window.shows(".call[data-state=denied]", "cart.txt").await;
    window.click(".plan-card .send-back").await;
    window.fill(".plan-card textarea", "How do people pay?").await;
    window.picture("plan").await;
    window.click(".plan-card .submit").await;
    window.shows(".session[data-status=completed]", "Add a till").await;
    assert!(model.last_request().last_user_text().contains("How do people pay?"));
    assert_eq!(desk.read("shop/cart.txt"), None);

    window.click(".plan-card .edit").await;
    window.shows(".plan-card textarea", "2. Add a till").await;
    window.fill(".plan-card textarea", "Only the cart").await;
    window.click(".plan-card .submit").await;
    window.shows(".session[data-status=completed] .diff-line.added", "rope").await;
    window.shows(".picker-mode", "Build").await;
    window.lacks(".plan-card").await;
    assert!(model.requests()[3].last_user_text().contains("Only the cart"));
    assert_eq!(desk.read("shop/cart.txt").unwrap(), "rope\n");
}
