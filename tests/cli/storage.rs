//! What a deletion leaves in the home, and a store that cannot be used.

use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::{assert_says, column, command, lines, text};

#[test]
fn a_deleted_sessions_text_is_in_no_file_even_while_another_process_has_the_store_open() {
    const WORD: &str = "swordfish";
    let rig = Rig::connected();
    rig.write("long.txt", lines(WORD, 2_000));
    let steps = [
        Step::write("a.txt", WORD),
        Step::shell(&format!("echo {WORD} > b.txt")),
        Step::shell(&command::print("long.txt")),
    ];
    rig.model.script(steps).script([WORD]);
    let id = rig.run(&format!("Mind the {WORD}."), "--trust full").exits(0).event("session.started")["session"].take();
    for verb in ["send", "rename"] {
        rig.query(&format!("sessions {verb} latest {WORD}"));
    }
    rig.query("sessions rewind latest --to 1");
    std::fs::remove_file(rig.workspace.join("long.txt")).unwrap();
    assert!(rig.stored_in(WORD).len() >= 2);

    rig.model.script([Step::write("c.txt", "")]);
    let mut other = rig.run("Stay.", "--trust ask --on-approval wait").start();
    let approval = other.event("approval.requested")["approval"].take();
    rig.query(&format!("sessions delete {}", text(&id)));
    assert_eq!(rig.stored_in(WORD), [""; 0]);
    assert_eq!(rig.query(&format!("sessions list --search {WORD}")), json!([]));
    assert_eq!(rig.refusal(&format!("sessions show {}", text(&id)), 2), "unknown_session");

    rig.query(&format!("approvals allow {}", text(&approval)));
    assert_eq!(other.exits(0).statuses(), ["ok"]);
    assert_eq!(column(&rig.query("sessions list"), "title"), ["Stay."]);
}

#[test]
fn a_store_from_a_newer_tiller_is_refused_and_left_as_it_is() {
    /// The last byte of `user_version` in SQLite's header.
    const VERSION_AT: usize = 63;
    let rig = Rig::connected();
    rig.run("Go.", "").exits(0);
    // A deletion empties the write-ahead log, which could hold another copy of the header.
    rig.query("sessions delete latest");
    let path = rig.home.join("tiller.db");
    let mut newer = std::fs::read(&path).unwrap();
    newer[VERSION_AT] = 200;
    rig.write(&path, &newer);
    assert_eq!(rig.run("Go.", "").exits(1).failure(), "store_too_new");
    assert_says(&rig.tiller("doctor").exits(1).stdout, &["newer Tiller"]);
    assert!(std::fs::read(&path).unwrap() == newer);
}

/// The home is a small tmpfs, in a namespace that lasts for both runs.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_stops_the_run_before_an_unrecorded_call_and_it_resumes_once_there_is_room() {
    const SCRIPT: &str = r#"
        cp ../home/config.toml .. && mount -t tmpfs -o size=4m tmpfs ../home && cp ../config.toml ../home || exit 9
        "$0" run Go. --trust full --json > ../full.json
        ls > ../files.txt
        rm ../home/filler
        "$0" run --resume latest --output-format jsonl"#;
    let rig = Rig::connected();
    let fill = Step::shell("echo filled >> filled.txt; cat /dev/zero > ../home/filler");
    rig.model.script([fill.and(Step::shell(command::LEAVE_MARK))]);
    let resumed = rig.invoke("unshare", "-Urm sh -c").arg(SCRIPT).arg(tiller_tests::program("tiller")).exits(0);
    assert_says(&rig.read("../full.json"), &["run.failed", "\"storage\"", "full"]);
    assert_eq!(rig.read("../files.txt"), "filled.txt\n");
    assert_eq!(resumed.event("run.completed")["text"], "Done.");
    assert_eq!(rig.read("filled.txt"), "filled\n");
}
