//! Queueing for, stopping and following a run from another process.

use std::sync::{Mutex, mpsc};

use serde_json::json;
use tiller_tests::model::Step;
use tiller_tests::{Rig, Running};

use crate::{assert_says, column, command, text};

/// A run whose model gives this first reply once the sender is dropped.
fn held(rig: &Rig, reply: Step) -> (Running, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    rig.model.script([Step::with(move |_| {
        let _ = released.lock().unwrap().recv();
        reply.clone()
    })]);
    let run = rig.run("Go.", "--trust full").start();
    rig.model.wait_for_requests(1);
    (run, release)
}

/// Gives the queued message's id.
fn send(rig: &Rig, words: &str) -> String {
    text(column(&rig.query(&format!("sessions send latest {words}"))["queue"], "id").last().unwrap()).into()
}

/// The newest thing that the user had said, at each request.
fn heard(rig: &Rig) -> Vec<String> {
    rig.model.requests().iter().map(|request| request.last_user_text().lines().last().unwrap().into()).collect()
}

#[test]
fn queued_messages_get_a_turn_each_and_one_sent_now_comes_at_the_next_step() {
    let rig = Rig::connected();
    let (run, release) = held(&rig, Step::call("list", json!({})));
    for words in ["First.", "Second.", "Urgent. --now"] {
        send(&rig, words);
    }
    drop(release);
    assert_eq!(run.exits(0).statuses(), ["ok"]);
    assert_eq!(heard(&rig), ["Go.", "Urgent.", "First.", "Second."]);
}

#[test]
fn a_message_can_be_edited_hurried_or_deleted_until_it_is_sent() {
    let rig = Rig::connected();
    let (run, release) = held(&rig, Step::call("list", json!({})));
    let ids = ["Typo.", "Needless.", "Hurried."].map(|words| send(&rig, words));
    for (id, change) in ids.iter().zip(["--edit Edited.", "--delete", "--now"]) {
        rig.query(&format!("sessions queue latest {id} {change}"));
    }
    drop(release);
    run.exits(0);
    assert_eq!(heard(&rig), ["Go.", "Hurried.", "Edited."]);
    assert_eq!(rig.refusal(&format!("sessions queue latest {} --delete", ids[0]), 1), "already_sent");
    rig.tiller("sessions send latest").arg(" ").exits(2);
}

#[test]
fn a_message_that_races_the_runs_end_is_taken_or_its_sender_is_told() {
    for delay in (0..40).step_by(if cfg!(windows) { 20 } else { 4 }) {
        let rig = Rig::connected();
        let (run, release) = held(&rig, Step::text("Over."));
        let sending = rig.tiller("sessions send latest Late.").start();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        drop(release);
        let said = sending.exits(0).stdout;
        run.exits(0);
        if heard(&rig).len() == 1 {
            assert_says(&said, &["--resume"]);
        }
        rig.resume("").exits(0);
        assert_eq!(heard(&rig), ["Go.", "Late."]);
    }
}

#[test]
fn the_queue_outlives_a_kill() {
    let rig = Rig::connected();
    let (run, _release) = held(&rig, Step::text("Never heard."));
    send(&rig, "Next.");
    run.kill();
    assert_says(&rig.tiller("sessions show latest").exits(0).stdout, &["interrupted", "Queued: Next."]);
    rig.resume("").exits(0);
    assert_eq!(heard(&rig), ["Go.", "Go.", "Next."]);
}

#[test]
fn a_message_sent_now_withdraws_the_question_that_a_run_waits_on() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "")]);
    let mut run = rig.run("Go.", "--trust ask --on-approval wait").start();
    run.event("approval.requested");
    rig.query("sessions send latest Leave-it. --now");
    assert_eq!(run.exits(0).statuses(), ["denied"]);
    assert_eq!(rig.query("approvals list"), json!([]));
}

#[test]
fn a_stop_from_elsewhere_ends_the_command_keeps_the_queue_and_holds_for_that_run_alone() {
    let rig = Rig::connected();
    rig.model.script([Step::shell(&command::mark_and_hang())]);
    let run = rig.run("Go.", "--trust full").start();
    command::await_mark(&rig);
    send(&rig, "Next.");
    assert_eq!(rig.query("sessions stop latest")["status"], "stopped");
    assert_eq!(column(&run.exits(130).event("files.changed")["files"], "path"), ["ran.txt"]);
    rig.model.script([Step::text("Slowly.").delayed(std::time::Duration::from_millis(150))]);
    rig.resume("").exits(0);
    assert_eq!(heard(&rig), ["Go.", "Go.", "Next."]);
}

#[test]
fn a_follower_sees_the_open_question_and_the_rest_of_the_run() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", ""), Step::text("Written.")]);
    let mut run = rig.run("Go.", "--trust ask --on-approval wait").start();
    run.event("approval.requested");
    let mut follower = rig.tiller("sessions follow latest --json").start();
    rig.query(&format!("approvals allow {}", text(&follower.event("approval.requested")["approval"])));
    let followed = follower.exits(0);
    assert_eq!(followed.statuses(), ["ok"]);
    assert_eq!(followed.event("run.completed"), run.exits(0).event("run.completed"));
    assert_eq!(rig.refusal("sessions follow latest", 1), "nothing_to_do");
}

#[test]
fn a_follower_sees_words_that_are_not_logged_yet_and_the_runners_death() {
    let rig = Rig::connected();
    rig.model.script([Step::text("Once upon a time. ".repeat(500)).stalled_after(2_000)]);
    let mut run = rig.run("Go.", "").start();
    run.event("text.delta");
    let mut follower = rig.tiller("sessions follow latest --json").start();
    assert!(text(&follower.event("text.delta")["text"]).starts_with("Once"));
    run.kill();
    assert_says(&follower.exits(1).event("run.failed").to_string(), &["died"]);
}

#[test]
fn a_running_session_is_not_rewound_or_deleted() {
    let rig = Rig::connected();
    let (run, release) = held(&rig, Step::text("Over."));
    for words in ["sessions rewind latest --to 1", "sessions delete latest"] {
        assert_eq!(rig.refusal(words, 1), "session_busy");
    }
    drop(release);
    run.exits(0);
}

#[test]
fn after_a_kill_the_session_shows_what_the_cut_off_call_had_changed_and_can_take_it_back() {
    let rig = Rig::connected();
    rig.model.script([Step::shell(&command::mark_and_hang())]);
    let run = rig.run("Go.", "--trust full").start();
    command::await_mark(&rig);
    run.kill();
    assert_says(&rig.tiller("sessions show latest").exits(0).stdout, &["interrupted", "began (1): ran.txt"]);
    rig.write("mine.txt", "");
    rig.query("sessions rewind latest --to 1");
    assert!(rig.has("mine.txt") && !rig.has("ran.txt"));
}

#[test]
fn calls_that_were_planned_after_an_interrupted_one_do_not_run() {
    let rig = Rig::connected();
    rig.model.script([Step::shell(&command::mark_and_hang()).and(Step::write("later.txt", "x"))]);
    let run = rig.run("Go.", "--trust full").start();
    command::await_mark(&rig);
    run.kill();
    assert_eq!(rig.resume("").exits(0).statuses(), ["interrupted", "interrupted"]);
    assert!(!rig.has("later.txt"));
}

#[test]
fn a_message_to_a_paused_session_withdraws_its_question_at_once() {
    let rig = Rig::connected();
    rig.model.script([Step::write("a.txt", "x")]);
    let asked = rig.run("Go.", "--trust ask").exits(3).approvals();
    send(&rig, "Forget-it.");
    assert_eq!(rig.refusal(&format!("approvals allow {}", asked[0]), 1), "already_answered");
    assert_eq!(rig.resume("").exits(0).statuses(), ["denied"]);
    assert_eq!((heard(&rig).pop().unwrap().as_str(), rig.has("a.txt")), ("Forget-it.", false));
}

#[cfg(unix)]
#[test]
fn a_run_whose_reader_has_stalled_can_still_be_stopped() {
    let rig = Rig::connected();
    rig.model.script([Step::text("word ".repeat(60_000)).and(Step::shell(&command::mark_and_hang()))]);
    // A pipe that the run itself holds open for reading, so that nothing ever drains it.
    let script = "mkfifo ../pipe; exec \"$0\" run Go. --trust full --output-format jsonl 1<>../pipe";
    let mut stalled = rig.invoke("sh", "-c").arg(script).arg(tiller_tests::program("tiller")).start();
    command::await_mark(&rig);
    assert_eq!(rig.query("sessions stop latest")["status"], "stopped");
    stalled.signal("TERM");
    stalled.exits(130);
}
