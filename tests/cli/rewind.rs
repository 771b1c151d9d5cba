//! Taking a session's files and conversation back, and taking that back.

use protocol::{Protocol, Words};
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::command::LEAVE_MARK;
use crate::{assert_says, column};

fn plan(step: &str) -> Step {
    Step::call("todo", json!({ "items": [{ "text": step, "status": "active" }] }))
}

/// `a.txt` goes from `zero` to `one` to `two`, and the second turn's command makes `ran.txt`.
pub(crate) fn two_turns(protocol: Protocol) -> Rig {
    let rig = Rig::around(ScriptedModel::start());
    rig.connect("main", protocol, "--no-key");
    rig.write("a.txt", "zero");
    rig.model.script([Step::edit("a.txt", "zero", "one").and(plan("Begin")).thinking("Hm.")]);
    rig.run("First.", "--trust full").exits(0);
    rig.model.script([Step::edit("a.txt", "one", "two").and(plan("Go on")).thinking("Ah."), Step::shell(LEAVE_MARK)]);
    rig.resume("Second.").exits(0);
    rig
}

/// All that the model reads at one more turn.
pub(crate) fn next_prompt(rig: &Rig) -> String {
    rig.resume("Next.").exits(0);
    rig.model.last_request().all_text()
}

#[track_caller]
fn assert_files(rig: &Rig, content: &str, has_mark: bool) {
    assert_eq!((&*rig.read("a.txt"), rig.has("ran.txt")), (content, has_mark));
}

#[test]
fn on_every_protocol_the_prompt_goes_on_from_where_it_was_and_an_undo_brings_the_rest_back() {
    for &protocol in Protocol::ALL {
        let rig = two_turns(protocol);
        let before = rig.model.requests();
        rig.query("sessions rewind latest --to 2");
        assert_files(&rig, "one", false);
        rig.model.script([Step::write("b.txt", "").thinking("So.")]);
        assert!(!next_prompt(&rig).contains("Second."));
        assert!(rig.model.last_request().extends(&before[1]), "{protocol}");

        assert_eq!(rig.refusal("sessions rewind latest --undo", 1), "rewind_refused");
        rig.query("sessions rewind latest --undo --force");
        assert_files(&rig, "two", true);
        assert!(!rig.has("b.txt"));
        assert_eq!(next_prompt(&rig).matches("Next.").count(), 1);
        assert!(rig.model.last_request().extends(before.last().unwrap()), "{protocol}");
    }
}

#[test]
fn a_dry_run_names_the_files_and_their_commands_and_changes_nothing() {
    let rig = two_turns(Protocol::Anthropic);
    let preview = rig.query("sessions rewind latest --to 1 --dry-run");
    assert_eq!((&preview["turns"], &preview["message"]["text"]), (&json!(2), &json!("First.")));
    assert_eq!(column(&preview["files"], "path"), ["a.txt", "ran.txt"]);
    assert_eq!(column(&preview["files"], "commands"), [json!([]), json!([LEAVE_MARK])]);
    for turn in [0, 3] {
        assert_eq!(rig.refusal(&format!("sessions rewind latest --to {turn}"), 2), "invalid_input");
    }
    assert_eq!(rig.refusal("sessions rewind latest --undo", 1), "nothing_to_do");
    assert_files(&rig, "two", true);
}

#[test]
fn files_or_conversation_can_go_back_alone_and_the_model_is_told() {
    let rig = two_turns(Protocol::Anthropic);
    rig.query("sessions rewind latest --to 2 --only files");
    assert_files(&rig, "one", false);
    assert_says(&next_prompt(&rig), &["Second.", "restored files"]);

    let rig = two_turns(Protocol::Anthropic);
    rig.query("sessions rewind latest --to 2 --only conversation");
    assert_files(&rig, "two", true);
    let prompt = next_prompt(&rig);
    assert!(prompt.contains("kept the files") && !prompt.contains("Second."));
    rig.query("sessions rewind latest --to 1");
    assert_files(&rig, "zero", false);
}

#[test]
fn a_conflict_refuses_all_of_it_until_the_file_is_left_out() {
    let rig = two_turns(Protocol::Anthropic);
    rig.write("a.txt", "mine");
    rig.write("notes.txt", "mine");
    assert_eq!(rig.refusal("sessions rewind latest --to 2", 1), "rewind_refused");
    assert_files(&rig, "mine", true);
    assert_eq!(rig.logged("rewound").len(), 0);
    rig.query("sessions rewind latest --to 2 --leave-out a.txt");
    assert_files(&rig, "mine", false);
    assert_eq!(rig.read("notes.txt"), "mine");
}

#[test]
fn a_file_is_left_out_however_its_path_is_spelled_and_a_mistyped_one_stops_the_rewind() {
    let rig = two_turns(Protocol::Anthropic);
    assert_eq!(rig.refusal("sessions rewind latest --to 2 --leave-out a.text", 2), "invalid_input");
    for path in ["./a.txt".into(), rig.workspace.join("a.txt")] {
        let preview = rig.tiller("sessions rewind latest --to 2 --dry-run --json --leave-out").arg(path).exits(0);
        assert_eq!(column(&preview.json()["files"], "path"), ["ran.txt"]);
    }
}

#[test]
fn what_force_overwrote_comes_back_with_an_undo_which_can_itself_be_undone() {
    let rig = two_turns(Protocol::Anthropic);
    rig.write("a.txt", "mine");
    rig.query("sessions rewind latest --to 1 --force");
    assert_files(&rig, "zero", false);
    rig.query("sessions rewind latest --undo");
    assert_files(&rig, "mine", true);
    rig.query("sessions rewind latest --undo");
    assert_files(&rig, "zero", false);
    assert!(!next_prompt(&rig).contains("First."));
}

#[test]
fn the_plan_and_a_summarised_context_go_back_while_the_users_choices_stay() {
    let rig = two_turns(Protocol::Anthropic);
    rig.model.script([crate::lines("long", 300)]).answer_purpose("compaction", "All went well.");
    rig.resume("Third. --trust read_only").exits(0);
    rig.query("sessions compact latest");
    rig.query("sessions rename latest Kept");
    rig.query("sessions send latest Queued.");
    rig.query("sessions rewind latest --to 2");
    let session = rig.query("sessions show latest");
    assert_eq!(column(&session["plan"], "text"), ["Begin"]);
    assert_eq!((&session["title"], &session["trust"]), (&json!("Kept"), &json!("read_only")));
    let prompt = next_prompt(&rig);
    assert!(prompt.contains("Queued.") && !prompt.contains("All went well."));
}

#[test]
fn a_question_that_was_rewound_away_can_never_run_its_call() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "")]);
    let id = rig.run("Go.", "--trust ask").exits(3).approvals().remove(0);
    rig.query("sessions rewind latest --to 1");
    assert_eq!(rig.refusal(&format!("approvals allow {id}"), 1), "already_answered");
    rig.query("sessions rewind latest --undo");
    rig.resume("--trust full").exits(0);
    assert!(!rig.has("a.txt"));
}

#[cfg(unix)]
#[test]
fn a_rewind_that_is_killed_half_way_is_finished_by_the_next_look_or_run() {
    const FILES: usize = 400;
    for next in ["sessions show latest", "run Other."] {
        let rig = Rig::connected();
        rig.write("many/kept", "");
        rig.call([("shell", json!({ "command": format!("cd many; for n in $(seq {FILES}); do echo $n > $n; done") }))]);
        let id = rig.query("sessions show latest")["id"].take();
        let count = || rig.workspace.join("many").read_dir().unwrap().count() - 1;
        let rewind = rig.tiller("sessions rewind latest --to 1").start();
        // Without a pause between looks, since the files go within milliseconds.
        tiller_tests::until("the first file to go", || (0..50).any(|_| count() < FILES).then_some(()));
        rewind.kill();

        rig.tiller(next).exits(0);
        assert_eq!(count(), 0, "{next}");
        rig.query(&format!("sessions rewind {} --undo", crate::text(&id)));
        assert_eq!((count(), rig.read("many/7")), (FILES, "7\n".into()));
    }
}

#[test]
fn an_undo_takes_later_turns_back_only_by_force() {
    let rig = Rig::connected();
    rig.model.script([Step::write("first.txt", "1"), Step::text("Done."), Step::write("later.txt", "2")]);
    rig.run("First.", "").exits(0);
    rig.query("sessions rewind latest --to 1");
    rig.run("Later.", "--resume latest").exits(0);
    assert_eq!(rig.refusal("sessions rewind latest --undo", 1), "rewind_refused");
    assert_eq!((rig.has("first.txt"), rig.has("later.txt")), (false, true));
    rig.query("sessions rewind latest --undo --force");
    assert_eq!((rig.has("first.txt"), rig.has("later.txt")), (true, false));
}
