//! Commands and jobs, and what a timeout, a stop and a kill leave behind.

use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::command::{self, HANG};
use crate::{assert_says, lines};

#[test]
fn a_failing_command_is_a_result_with_its_status() {
    let rig = Rig::connected();
    rig.model.script([Step::shell("exit 3")]);
    assert_eq!(rig.run("Go.", "--trust full").exits(0).statuses(), ["error"]);
    assert_says(&rig.model.last_request().results()[0].text, &["Exit status 3"]);
}

#[test]
fn the_middle_of_long_output_can_be_read_back_without_a_question() {
    let rig = Rig::connected();
    rig.write("long.txt", lines("long", 5_000));
    let [report] = rig.call([("shell", json!({ "command": command::print("long.txt") }))]);
    assert_says(&report, &["long line 1 ", "long line 5000 "]);
    assert!(!report.contains("long line 2500 "));

    let (path, _) = report.split_once("search ").and_then(|(_, rest)| rest.split_once(" or read")).expect(&report);
    rig.model.script([Step::call("read", json!({ "path": path, "offset": 2_500, "limit": 1 }))]);
    rig.resume("More. --trust read_only").exits(0);
    assert_says(&rig.model.last_request().results()[0].text, &["long line 2500 "]);
}

#[test]
fn a_timeout_ends_the_command_and_not_the_run() {
    let [told] = Rig::connected().call([("shell", json!({ "command": HANG, "timeout": 1 }))]);
    assert_says(&told, &["Timed out after 1 s"]);
}

#[test]
fn a_job_is_stopped_by_its_number_which_a_restart_does_not_reuse() {
    let rig = Rig::connected();
    let (start, stop) = (json!({ "command": HANG, "background": true }), json!({ "id": 1, "action": "stop" }));
    let [started, stopped] = rig.call([("shell", start.clone()), ("job", stop.clone())]);
    assert_says(&started, &["Job 1 is running"]);
    assert_says(&stopped, &["Job 1 has ended"]);

    rig.model.script([Step::call("shell", start).and_call("job", stop)]);
    assert_eq!(rig.resume("Again.").exits(0).statuses(), ["ok", "error"]);
    assert_says(&rig.model.last_request().results()[0].text, &["Job 2 is running"]);
}

#[test]
fn after_a_kill_a_started_command_is_not_repeated_and_the_next_one_is_left_to_the_model() {
    let rig = Rig::connected();
    rig.model.script([
        Step::shell(&command::mark_and_hang()).and_call("write", json!({ "path": "next.txt", "content": "" }))
    ]);
    let run = rig.run("Go.", "--trust full").start();
    command::await_mark(&rig);
    run.kill();

    assert_eq!(rig.resume("").exits(0).statuses(), ["interrupted", "interrupted"]);
    assert!(!rig.has("next.txt"));
    assert_says(&rig.model.last_request().results()[0].text, &["interrupted", "ran.txt"]);
    assert_eq!(rig.read("ran.txt").lines().count(), 1);
}

/// These need a Unix shell, signals and `/proc`.
#[cfg(target_os = "linux")]
mod unix {
    use tiller_tests::until;

    use super::*;

    /// Leaves a grandchild in a session of its own, with its id in `pid`.
    const SPREAD: &str = "setsid sh -c 'echo $$ > new; mv new pid; exec sleep 600' & sleep 600";

    fn await_grandchild(rig: &Rig) {
        until("the grandchild", || rig.has("pid").then_some(()));
    }

    fn assert_grandchild_ends(rig: &Rig) {
        let program = format!("/proc/{}/exe", rig.read("pid").trim());
        until("the grandchild's end", || std::fs::read_link(&program).err());
    }

    #[test]
    fn a_stop_ends_the_whole_tree_and_the_session_resumes() {
        for signal in ["INT", "TERM"] {
            let rig = Rig::connected();
            rig.model.script([Step::shell(SPREAD)]);
            let mut run = rig.run("Go.", "--trust full").start();
            await_grandchild(&rig);
            run.signal(signal);
            let run = run.exits(130);
            assert_eq!(run.statuses(), ["interrupted"]);
            assert_eq!(run.events().last().unwrap()["type"], "run.stopped");
            assert_grandchild_ends(&rig);
            assert!(rig.resume("").exits(0).statuses().is_empty());
        }
    }

    #[test]
    fn a_kill_ends_the_whole_tree() {
        let rig = Rig::connected();
        rig.model.script([Step::shell(SPREAD)]);
        let run = rig.run("Go.", "--trust full").start();
        await_grandchild(&rig);
        run.kill();
        assert_grandchild_ends(&rig);
    }

    #[test]
    fn a_job_ends_with_the_run_that_started_it() {
        let rig = Rig::connected();
        rig.call([
            ("shell", json!({ "command": SPREAD, "background": true })),
            ("shell", json!({ "command": "until test -e pid; do sleep 0.02; done" })),
        ]);
        assert_grandchild_ends(&rig);
    }

    #[test]
    fn a_job_takes_input_and_gives_each_piece_of_output_once() {
        let told = Rig::connected().call([
            ("shell", json!({ "command": "read name; echo \"hello $name\"; touch said", "background": true })),
            ("job", json!({ "id": 1, "action": "input", "text": "Ada\n" })),
            ("shell", json!({ "command": "until test -e said; do sleep 0.02; done" })),
            ("job", json!({ "id": 1, "action": "output" })),
            ("job", json!({ "id": 1, "action": "stop" })),
        ]);
        assert_eq!(told.concat().matches("hello Ada").count(), 1, "{told:#?}");
    }

    #[test]
    fn a_command_never_reads_tillers_own_input() {
        let rig = Rig::connected();
        rig.model.script([Step::shell("cat")]);
        rig.run("Go.", "--trust full").stdin("for the script").exits(0);
        assert_says(&rig.model.last_request().results()[0].text, &["no output"]);
    }

    #[test]
    fn a_stop_keeps_the_words_so_far() {
        let rig = Rig::connected();
        rig.model.script([Step::text("Once upon a time. ".repeat(500)).stalled_after(2_000)]);
        let mut run = rig.run("Go.", "").start();
        run.event("text.delta");
        run.signal("INT");
        run.exits(130);
        rig.resume("").exits(0);
        assert!(rig.model.last_request().messages[1].text.starts_with("Once"));
    }

    #[test]
    fn a_stop_cuts_the_wait_for_a_retry_short() {
        let rig = Rig::connected();
        rig.model.script([Step::error(429, "Slow down.").header("retry-after", "250")]);
        let mut run = rig.run("Go.", "").start();
        run.event("model.retrying");
        run.signal("INT");
        run.exits(130);
        assert_eq!(rig.model.requests().len(), 1);
    }
}
