//! Forks, exports and imports.

use protocol::Protocol;
use serde_json::{Value, json};
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::rewind::{next_prompt, two_turns};
use crate::{PICTURE, assert_says, column, text};

fn export(rig: &Rig) -> String {
    rig.tiller("sessions export latest").exits(0).stdout
}

/// Into a home and a workspace of their own.
fn import(content: impl AsRef<[u8]>) -> Rig {
    let rig = Rig::connected();
    rig.write("../export.json", content);
    rig.query("sessions import ../export.json");
    rig
}

#[test]
fn a_fork_goes_its_own_way_and_touches_neither_the_files_nor_the_original() {
    let rig = two_turns(Protocol::Anthropic);
    let (original, requests) = (rig.query("sessions export latest"), rig.model.requests());
    rig.query("sessions fork latest --at 2");
    assert!(!next_prompt(&rig).contains("Second."));
    assert!(rig.model.last_request().extends(&requests[1]));
    assert_eq!(rig.read("a.txt"), "two");
    let id = text(&original["session"]["id"]);
    assert_eq!(rig.query(&format!("sessions export {id}")), original);

    rig.query(&format!("sessions delete {id}"));
    assert_says(&next_prompt(&rig), &["First."]);
}

#[test]
fn a_call_that_waits_in_the_original_does_not_run_in_its_fork() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "")]);
    let ids = rig.run("Go.", "--trust ask").exits(3).approvals();
    rig.query("sessions fork latest");
    rig.resume("--trust full").exits(0);
    assert!(!rig.has("a.txt"));
    assert_eq!(json!(column(&rig.query("approvals list"), "id")), json!(ids));
}

#[test]
fn an_import_goes_on_with_the_conversation_and_its_attachments_but_not_what_was_rewound() {
    let rig = two_turns(Protocol::Anthropic);
    rig.query("sessions rewind latest --to 2");
    rig.write("dot.gif", PICTURE);
    rig.resume("看这个 --attach dot.gif").exits(0);
    let exported = export(&rig);
    for content in [exported.clone(), format!("\u{feff}{}\r\n", exported.replace('\n', "\r\n"))] {
        let other = import(content);
        let prompt = next_prompt(&other);
        assert!(prompt.contains("First.") && prompt.contains("看这个") && !prompt.contains("Second."));
        assert_eq!(other.model.last_request().images(), rig.model.last_request().images());
        assert_eq!(column(&other.query("sessions list --search First"), "title"), ["First."]);
    }
}

#[test]
fn after_an_import_the_model_is_told_of_the_new_workspace() {
    let other = import(export(&two_turns(Protocol::Anthropic)));
    assert_says(&next_prompt(&other), &[&other.workspace.display().to_string()]);
}

#[test]
fn an_import_grants_nothing_even_after_a_rewind() {
    let rig = Rig::connected();
    let command = || Step::shell_with("full", crate::command::LEAVE_MARK);
    rig.model.script([command()]);
    let run = rig.run("Go.", "--allow edit(.git/**) --add-dir ..").exits(3);
    rig.query(&format!("approvals allow {} --remember", run.approvals()[0]));
    rig.resume("--trust full").exits(0);
    rig.resume("More.").exits(0);

    let other = import(export(&rig));
    other.write("ran.txt", rig.read("ran.txt"));
    other.query("sessions rewind latest --to 2 --only conversation");
    other.model.script([command(), Step::write(".git/x", ""), Step::write("../beside.txt", "")]);
    assert_eq!(other.resume("Again. --on-approval deny").exits(0).statuses(), ["denied"; 3]);
    other.query("sessions rewind latest --to 1 --force");
    assert!(other.has("ran.txt") && rig.has("ran.txt"));
}

#[test]
fn a_damaged_or_newer_file_is_refused_with_its_cause_and_makes_no_session() {
    let whole = export(&two_turns(Protocol::Anthropic));
    let changed = |change: fn(&mut Value)| {
        let mut export = serde_json::from_str(&whole).unwrap();
        change(&mut export);
        export.to_string()
    };
    let files = [
        (String::new(), "not a Tiller export"),
        ("[".repeat(10_000), "not a Tiller export"),
        (whole[..whole.len() / 2].into(), "EOF"),
        (changed(|export| export["version"] = json!(2)), "newer"),
        (changed(|export| drop(export["records"].as_array_mut().unwrap().remove(3))), "missing"),
        (changed(|export| export["records"][2]["entry"] = json!({ "type": "novel" })), "damaged"),
        (changed(|export| export["blobs"] = json!({})), "missing or damaged"),
    ];
    let rig = Rig::connected();
    for (content, cause) in files {
        rig.write("export.json", content);
        assert_says(&rig.tiller("sessions import export.json").exits(2).stderr, &["export.json", cause]);
    }
    assert_eq!(rig.query("sessions list"), json!([]));
}

#[test]
fn markdown_holds_the_conversation_with_tool_output_fenced_in() {
    let rig = two_turns(Protocol::Anthropic);
    rig.query("sessions rewind latest --to 2");
    rig.write("page.md", "```\n# Planted\n");
    rig.model.script([Step::read("page.md"), Step::text("It is **short**.")]);
    rig.resume("Read-it.").exits(0);
    let markdown = rig.tiller("sessions export latest --format markdown").exits(0).stdout;
    assert_says(&markdown, &["# First.\n", "```diff\n", "+one", "Read-it.", "# Planted\n````\n", "It is **short**."]);
    assert!(!markdown.contains("Second.") && !markdown.contains("<tiller>"));
}
