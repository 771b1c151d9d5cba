//! The whole job: connect a model, have a bug fixed, and find the conversation again.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tiller_tests::model::{ScriptedModel, Step};

use crate::connect;
use crate::desk::Desk;
use crate::window::Window;

const KEY: &str = "sk-window-7f3a91c2e5d8";
const TASK: &str = "Invoice totals are a cent off when a line has a discount. Find the cause and fix it.";
const RUN_TESTS: &str = "python3 -B -m unittest";
const FETCH: &str = "git ls-remote origin main";
const TOTALS: &str = r#""""Invoice arithmetic."""

from decimal import ROUND_HALF_UP, Decimal


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def line_total(price: Decimal, quantity: int, discount: Decimal) -> Decimal:
    gross = to_cents(price * quantity)
    return gross - to_cents(gross * discount)
"#;
const WRONG: &str = "    gross = to_cents(price * quantity)\n    return gross - to_cents(gross * discount)";
const RIGHT: &str = "    gross = price * quantity\n    return to_cents(gross * (1 - discount))";
const TEST: &str = r#"import unittest
from decimal import Decimal

from billing.totals import line_total


class Totals(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(line_total(Decimal("0.35"), 3, Decimal("0.1")), Decimal("0.95"))
"#;

fn plan(done: usize) -> Value {
    let steps = ["Find where totals are rounded", "Round once in line_total", "Run the tests"];
    let status = |index: usize| ["done", "active", "pending"][(index + 1).saturating_sub(done).min(2)];
    let items: Vec<_> =
        (0..).zip(steps).map(|(index, text)| json!({ "text": text, "status": status(index) })).collect();
    json!({ "items": items })
}

fn fixing_the_bug() -> [Step; 7] {
    let edit = json!({ "path": "billing/totals.py", "edits": [{ "old": WRONG, "new": RIGHT }] });
    [
        Step::call("search", json!({ "pattern": "to_cents" })),
        Step::call("read", json!({ "path": "billing/totals.py" }))
            .and_call("read", json!({ "path": "test_totals.py" })),
        Step::text("The discount is rounded before it is taken off. `line_total` should round once, at the end.")
            .and_call("todo", plan(1))
            .and_call("edit", edit),
        Step::call("todo", plan(2)).and_call("shell", json!({ "command": RUN_TESTS })),
        Step::text("The tests pass. I will check whether `main` has moved upstream.")
            .and_call("shell", json!({ "command": FETCH, "access": "network" })),
        Step::call("todo", plan(3)),
        Step::text("Totals are now **exact to the cent**, and the tests pass."),
    ]
}

async fn assert_the_work_is_shown(window: &Window<'_>) {
    window.shows(".user-message", TASK).await;
    window.shows(".lookups", "earched once").await;
    window.shows(".lookups", "2 files").await;
    window.shows(".diff-line.removed", "return gross - to_cents(gross * discount)").await;
    window.shows(".diff-line.added", "return to_cents(gross * (1 - discount))").await;
    window.shows(".inspector .plan [data-status=done]", "Round once in line_total").await;
}

fn files_holding(text: &str, path: &Path) -> Vec<String> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| files_holding(text, &entry.unwrap().path())).collect();
    }
    let holds = path.is_file() && String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text);
    holds.then(|| path.display().to_string()).into_iter().collect()
}

#[tokio::test]
async fn a_bug_is_fixed_from_the_first_run_on_and_the_conversation_is_there_after_a_restart() {
    let (desk, model) = (Desk::start().await, ScriptedModel::start().requiring_key(KEY));
    let totals = desk.folder("billing-api/billing").join("totals.py");
    fs::write(&totals, TOTALS).unwrap();
    fs::write(desk.home().join("billing-api/test_totals.py"), TEST).unwrap();
    desk.run("git", &["init", "--initial-branch=main", "billing-api"]).await;
    desk.run("git", &["-C", "billing-api", "remote", "add", "origin", "."]).await;
    desk.run("sh", &["-c", &format!("cd billing-api && ! {RUN_TESTS}")]).await;
    model.script(Step::passing_trial()).script(fixing_the_bug());

    let window = Window::open(&desk, &[]).await;
    connect(&window, &model, KEY).await;
    window.shows("main", "Choose a folder to work in").await;
    desk.launch("billing-api").await;
    window.shows(".welcome", "billing-api").await;
    window.send(TASK).await;

    window.shows(".approval[data-concern=command_network]", FETCH).await;
    window.shows(".call[data-state=ok] .sandboxed", "sandboxed").await;
    assert_the_work_is_shown(&window).await;
    window.picture("conversation").await;
    window.click(".approval .allow-once").await;
    window.shows(".row-text strong", "exact to the cent").await;
    window.shows(".session[data-status=completed]", "").await;
    assert_eq!(fs::read_to_string(&totals).unwrap(), TOTALS.replace(WRONG, RIGHT));
    window.quit().await;

    let window = Window::open(&desk, &[]).await;
    window.shows(".session-link", "Invoice totals").await;
    window.click(".session-link").await;
    assert_the_work_is_shown(&window).await;
    window.shows(".row-text strong", "exact to the cent").await;
    window.click(".call[data-tool=shell][data-state=ok] button").await;
    window.shows(".call[data-tool=shell] .fold-body", "Ran 1 test").await;

    // The model takes no request without the key, which can now come only from the keychain.
    model.script(["You are welcome."]);
    window.send("Thanks.").await;
    window.shows(".row-text", "You are welcome.").await;
    window.quit().await;
    assert!(desk.run("secret-tool", &["lookup", "service", "tiller"]).await.contains(KEY));
    assert_eq!(files_holding(KEY, desk.home()), [""; 0]);
}
