//! axe-core, with its default rules, on every screen in both themes.

use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::driver::Page;
use crate::{chromium, sign_in, with_workspace};

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/node_modules/axe-core/axe.min.js");
/// Colours are judged once they have stopped changing. The focus guards around a menu are left out: they pass the focus
/// on at once, through a React handler that axe cannot see.
const CHECK: &str = "return (async () => {
    const found = [];
    for (const theme of ['light', 'dark']) {
        document.documentElement.dataset.theme = theme;
        await new Promise(requestAnimationFrame);
        const ending = document.getAnimations().filter(({ effect }) => effect.getTiming().iterations < Infinity);
        await Promise.allSettled(ending.map(({ finished }) => finished));
        const { violations, passes } = await axe.run({ include: arguments[0] ?? document, exclude: '[data-base-ui-focus-guard]' });
        if (passes.length === 0) found.push('nothing was checked');
        for (const { id, nodes } of violations) {
            found.push(...nodes.map(({ html, failureSummary }) => `${theme}: ${id}: ${html}\\n${failureSummary}`));
        }
    }
    return found;
})()";
const ESCAPE: &str = "\u{e00c}";
const ANSWER: &str = "# Done\n\nIt is **fixed**; see [the docs](https://example.invalid) and `total`.\n\n\
    - [x] Round once\n- [ ] Release\n\n> Mind the cents.\n\n| Before | After |\n|---|---|\n| 0.94 | 0.95 |\n\n\
    ```python\ndef total():  # in cents\n    return \"95\", 1\n```";

struct Audit {
    page: Page,
    violations: Vec<String>,
}

impl Audit {
    async fn begin(rig: &Rig, server: &tiller_tests::Served) -> Self {
        let page = chromium(rig).await;
        sign_in(&page, server.port, &server.token).await;
        page.evaluate(&std::fs::read_to_string(AXE).expect("`npm ci` has installed axe-core")).await;
        Self { page, violations: Vec::new() }
    }

    /// Checks the whole page, once it shows this.
    async fn check(&mut self, screen: &str) {
        self.check_part(screen, None).await;
    }

    async fn check_part(&mut self, screen: &str, part: Option<&str>) {
        self.page.shows(screen, "").await;
        self.page.lacks(".loading:not(.timeline-end *)").await;
        let found: Vec<String> =
            serde_json::from_value(self.page.client.execute(CHECK, vec![json!(part)]).await.unwrap()).unwrap();
        self.violations.extend(found.iter().map(|violation| format!("{screen}, {violation}")));
    }

    async fn visit(&mut self, button: &str, screen: &str) {
        self.page.click(button).await;
        self.check(screen).await;
    }

    /// For a menu or a dialog, which is closed again.
    async fn peek(&mut self, button: &str, overlay: &str) {
        self.visit(button, overlay).await;
        self.page.client.active_element().await.unwrap().send_keys(ESCAPE).await.unwrap();
        self.page.lacks(overlay).await;
    }

    #[track_caller]
    fn passes(self) {
        assert!(self.violations.is_empty(), "{}", self.violations.join("\n\n"));
    }
}

#[tokio::test]
async fn setting_up_and_settings_have_no_violation() {
    let rig = Rig::around(ScriptedModel::start());
    rig.model.script(Step::passing_trial());
    let server = rig.serve(0);
    let mut audit = Audit::begin(&rig, &server).await;
    audit.check(".model-form").await;
    audit.page.choose("[name=protocol]", "anthropic_messages").await;
    audit.page.fill("[name=base_url]", &rig.model.base_url(protocol::Protocol::Anthropic)).await;
    audit.page.click("[name=no_key]").await;
    audit.page.fill("[name=model]", "scripted").await;
    // An open combobox hides the rest of the page from screen readers on purpose, which axe takes for a fault.
    audit.check_part(".model-list", Some(".popup-anchor")).await;
    audit.page.click(".model-list .popup-item").await;
    audit.visit(".model-form .save", ".folder-step").await;

    audit.visit(".open-folder", ".folder-picker .side-item").await;
    audit.page.click(".folder-picker .choose").await;
    audit.check(".composer .picker").await;
    for picker in ["mode", "trust", "model", "effort"] {
        audit.peek(&format!(".picker-{picker}"), ".popup").await;
    }

    audit.visit(".open-settings", ".model-card").await;
    audit.visit(".add-model", ".model-form").await;
    for tab in tabs(&audit.page).await {
        audit.visit(&tab, &format!("{tab}[aria-selected=true]")).await;
    }
    server.program.kill();
    audit.check(".outage").await;
    audit.passes();
}

#[tokio::test]
async fn a_session_and_its_dialogs_have_no_violation() {
    let rig = with_workspace();
    rig.write("totals.py", "def total():\n    return 94  # cents\n");
    rig.commit_all();
    rig.query("config set default_trust ask");
    let edit = |old, new| json!({ "path": "totals.py", "edits": [{ "old": old, "new": new }] });
    let plan = json!({ "items": [{ "text": "Find it", "status": "done" }, { "text": "Fix it", "status": "active" }] });
    rig.model.script([
        Step::read("totals.py").thinking("Look first.").and_call("todo", plan),
        Step::call("edit", edit("94", "96")),
        Step::call("edit", edit("96", "95")),
        Step::call("shell", json!({ "command": "echo up; sleep 600", "background": true })),
        Step::call("ask", json!({ "question": "Which currency?", "options": ["Euro", "Krone"] })),
        Step::text(ANSWER),
        Step::error(401, "The key is wrong."),
        Step::text("1. Release it."),
        Step::text("Never finished.").stalled_after(10),
    ]);
    let server = rig.serve(0);
    let mut audit = Audit::begin(&rig, &server).await;
    // Only the rows in sight are drawn.
    audit.page.client.set_window_size(1440, 2000).await.unwrap();
    audit.page.send("Fix the total").await;
    for asked in ["94", "95", "sleep 600"] {
        audit.page.shows(".approval", asked).await;
        audit.check(".approval").await;
        audit.page.click(".approval .allow-once").await;
    }
    audit.check(".approval .option").await;
    audit.visit(".approval .option", ".session[data-status=completed] .markdown table").await;
    audit.visit(".job .line", ".job .stop-job").await;

    audit
        .page
        .evaluate("for (const fold of document.querySelectorAll('.row [aria-expanded=false]')) fold.click()")
        .await;
    audit.check(".run-line .step-list").await;

    let menu = ".page-header .more-menu";
    audit.peek(menu, ".popup").await;
    for action in ["rename", "access", "delete"] {
        audit.page.click(menu).await;
        audit.peek(&format!("[data-action={action}]"), ".modal").await;
    }
    audit.peek(".open-search", ".search-dialog .match").await;
    audit.peek(".message-actions .rewind", ".rewind-summary").await;

    audit.page.send("Again").await;
    audit.check(".session[data-status=failed]").await;
    audit.page.click(".picker-mode").await;
    audit.page.click("[data-value=plan]").await;
    audit.page.shows(".picker-mode", "Plan").await;
    audit.page.send("What next?").await;
    audit.check(".plan-card").await;
    audit.visit(".plan-card .accept", ".session[data-status=running]").await;
    audit.page.send("And tag it").await;
    audit.check(".queue").await;
    audit.visit(".composer .stop", ".session[data-status=stopped]").await;
    for tab in tabs(&audit.page).await {
        audit.visit(&tab, &format!("{tab}[aria-selected=true]")).await;
    }
    audit.page.click(menu).await;
    audit.visit("[data-action=fork]", ".notice").await;
    audit.page.client.set_window_size(880, 900).await.unwrap();
    audit.peek(".sidebar-toggle", ".sidebar").await;
    audit.peek(".inspector-toggle", ".inspector").await;
    audit.passes();
}

/// Whichever there are, so that a new one is checked too.
async fn tabs(page: &Page) -> Vec<String> {
    let script =
        "return [...document.querySelectorAll('[data-tab]')].map(({ dataset }) => `[data-tab=${dataset.tab}]`)";
    serde_json::from_value(page.evaluate(script).await).unwrap()
}
