//! Each tool is wired to the model, the workspace and the terminal. Their crates test the details.

use protocol::Protocol;
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::{PICTURE, assert_says, lines};

const CART: &str = "class Cart:\n    def total(self):\n        return 0\n";

fn shop() -> Rig {
    let rig = Rig::connected();
    rig.write("src/cart.py", CART);
    rig
}

#[test]
fn read_search_list_and_symbols_describe_the_workspace() {
    let rig = shop();
    let [read, search, list, outline, definition] = rig.call([
        ("read", json!({ "path": "src/cart.py", "offset": 2, "limit": 1 })),
        ("search", json!({ "pattern": "return \\d", "glob": "*.py" })),
        ("list", json!({ "glob": "**/*.py" })),
        ("symbols", json!({ "path": "src/cart.py" })),
        ("symbols", json!({ "name": "total" })),
    ]);
    assert_says(&read, &["2\t    def total(self):", "offset=3"]);
    assert_says(&search, &["src/cart.py", "3:", "return 0"]);
    assert_says(&list, &["src/cart.py"]);
    assert_says(&outline, &["class Cart", "def total"]);
    assert_says(&definition, &["src/cart.py", "def total"]);
    let rows = ["✓ read src/cart.py  lines 2–2", "✓ search return \\d *.py  1 found", "✓ list", "✓ symbols total"];
    assert_says(&rig.tiller("sessions show latest").exits(0).stdout, &rows);
}

#[test]
fn an_edit_shows_its_diff_and_reports_the_syntax_error_it_made() {
    let rig = shop();
    let edits = json!([{ "old": "return 0", "new": "return (0" }]);
    let [edited] = rig.call([("edit", json!({ "path": "src/cart.py", "edits": edits }))]);
    assert_says(&edited, &["syntax error"]);
    let shown = rig.tiller("sessions show latest").exits(0).stdout;
    assert_says(&shown, &["-        return 0", "+        return (0", "syntax error at line"]);
}

#[test]
fn write_replaces_only_content_that_the_session_has_seen_even_across_a_restart() {
    let rig = Rig::connected();
    rig.write("a.txt", "mine\n");
    rig.model.script([Step::write("a.txt", "blind\n"), Step::read("a.txt")]);
    assert_eq!(rig.run("Go.", "").exits(0).statuses(), ["error", "ok"]);

    rig.model.script([Step::write("a.txt", "seen\n")]);
    assert_eq!(rig.resume("Again.").exits(0).statuses(), ["ok"]);

    rig.write("a.txt", "mine again\n");
    rig.model.script([Step::write("a.txt", "stale\n")]);
    assert_eq!(rig.resume("Again.").exits(0).statuses(), ["error"]);
    assert_eq!(rig.read("a.txt"), "mine again\n");
}

#[test]
fn apply_patch_takes_the_place_of_edit_and_write() {
    let rig = shop();
    rig.tiller("models edit main --no-verify --edit-format patch").exits(0);
    let patch = "*** Begin Patch\n*** Update File: src/cart.py\n*** Move to: basket.py\n@@\n-        return 0\n\
                 +        return 1\n*** Add File: new.txt\n+new\n*** End Patch";
    let [_, write] = rig.call([("apply_patch", json!({ "input": patch })), ("write", json!({}))]);
    assert_eq!((rig.read("basket.py"), rig.read("new.txt")), (CART.replace('0', "1"), "new\n".into()));
    assert!(!rig.has("src/cart.py"));
    assert_says(&write, &["There is no tool", "apply_patch"]);
}

/// Wine has no git.
#[cfg(unix)]
#[test]
fn git_answers_and_the_snapshot_tells_its_state() {
    let rig = shop();
    rig.commit_all();
    rig.write("src/cart.py", CART.replace('0', "1"));
    let [diff, log] = rig.call([("git", json!({ "query": "diff" })), ("git", json!({ "query": "log" }))]);
    assert_says(&diff, &["+        return 1"]);
    assert_says(&log, &["Begin"]);
    assert_says(&rig.model.requests()[0].all_text(), &["Git status:", "main", "Python"]);
}

#[test]
fn todo_publishes_the_plan() {
    let rig = Rig::connected();
    let items = json!([{ "text": "Read", "status": "done" }, { "text": "Fix", "status": "active" }]);
    rig.model.script([Step::call("todo", json!({ "items": items }))]);
    assert_eq!(rig.run("Go.", "--trust read_only").exits(0).event("plan.updated")["items"], items);
    assert_says(&rig.tiller("sessions show latest").exits(0).stdout, &["[x] Read", "[>] Fix"]);
}

#[test]
fn web_fetch_gives_markdown_and_leaves_another_host_to_another_call() {
    let (rig, site) = (Rig::connected(), ScriptedModel::start());
    let (address, elsewhere) = (site.base_url(Protocol::Ollama), rig.model.base_url(Protocol::Ollama));
    site.answer_path("/guide", Step::raw(200, "# Carts\n\nAdd things."));
    site.answer_path("/moved", Step::raw(302, "").header("location", &elsewhere));
    let [page, moved] =
        rig.call(["guide", "moved"].map(|path| ("web_fetch", json!({ "url": format!("{address}/{path}") }))));
    assert_says(&page, &["# Carts"]);
    assert_says(&moved, &["another host", &elsewhere]);
}

#[test]
fn web_search_is_offered_only_while_a_service_is_chosen() {
    let (rig, service) = (Rig::connected(), ScriptedModel::start());
    let results = json!({ "results": [{ "title": "Carts", "url": "https://docs.invalid/carts", "content": "How." }] });
    service.answer_path("/search?q=carts&format=json", Step::raw(200, results.to_string()));
    let search = || rig.call([("web_search", json!({ "query": "carts" }))]).concat();

    rig.tiller("config web-search searxng --url").arg(service.base_url(Protocol::Ollama)).exits(0);
    assert_says(&search(), &["Carts", "https://docs.invalid/carts"]);
    rig.tiller("config web-search --off").exits(0);
    assert_says(&search(), &["There is no tool"]);
}

#[test]
fn read_shows_an_image_only_to_a_model_that_sees() {
    let rig = Rig::connected();
    rig.write("dot.gif", PICTURE);
    rig.call([("read", json!({ "path": "dot.gif" }))]);
    assert_eq!(rig.model.last_request().images().len(), 1);

    rig.tiller("models edit main --no-verify --no-vision").exits(0);
    let [told] = rig.call([("read", json!({ "path": "dot.gif" }))]);
    assert!(told.contains("OCR") || told.to_lowercase().contains("tesseract"), "{told}");
    assert!(rig.model.last_request().images().is_empty());
}

#[test]
fn calls_in_one_reply_take_effect_in_order_and_a_broken_one_spoils_no_other() {
    let rig = Rig::connected();
    let calls = Step::write("a.txt", "fresh").and_raw_call("write", r#"{"path": "b.t"#).and_call("read", json!({}));
    rig.model.script([calls.and_call("read", json!({ "path": "a.txt" }))]);
    assert_eq!(rig.run("Go.", "").exits(0).statuses(), ["ok", "error", "error", "ok"]);
    let request = rig.model.last_request();
    for (result, phrase) in request.results()[1..].iter().zip(["JSON", "path", "fresh"]) {
        assert_says(&result.text, &[phrase]);
    }
}

#[test]
fn no_result_exceeds_its_share_of_the_window() {
    for (window, most) in [(8_000, 4_800), (1_000_000, 40_000)] {
        let rig = Rig::connected();
        rig.tiller(&format!("models edit main --no-verify --context-window {window}")).exits(0);
        rig.write("long.txt", lines("long", 5_000));
        let results = rig.call([
            ("read", json!({ "path": "long.txt" })),
            ("search", json!({ "pattern": "line" })),
            ("shell", json!({ "command": crate::command::print("long.txt") })),
        ]);
        for result in results {
            assert!((2_000..=most).contains(&result.len()), "{} bytes in a window of {window}", result.len());
        }
    }
}

#[test]
fn a_read_in_the_same_reply_does_not_count_as_having_seen_the_file() {
    let rig = Rig::connected();
    rig.write("notes.txt", "precious");
    rig.model.script([Step::read("notes.txt").and(Step::write("notes.txt", "blind"))]);
    assert_eq!(rig.run("Go.", "").exits(0).statuses(), ["ok", "error"]);
    assert_eq!(rig.read("notes.txt"), "precious");
}
