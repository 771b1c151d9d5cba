//! Commands as models write them for bash.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use protocol::Exit;
use tiller_process::{Environment, Launch};

use crate::{SUCCESS, eventually, finish, shell};

async fn said(command: &str) -> String {
    finish(shell(command, tempfile::tempdir().unwrap().path())).await.1
}

fn script(path: &Path, body: &str) {
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[tokio::test]
async fn both_streams_arrive_in_order_and_nothing_waits_for_a_person() {
    assert_eq!(said("echo a; echo b >&2; cat; $EDITOR x; echo c | $PAGER").await, "a\nb\nc\n");
    assert!(said("read -r line </dev/tty").await.contains("No such device"));
}

#[tokio::test]
async fn colours_go_and_a_redrawn_line_keeps_its_last_state() {
    let drawn = r"printf '\033[32mok\033[0m\r\n1%%\r50%%\r100%%\r\n-\b\\\b.\na\033[2K\033[1Gb\n\377'";
    assert_eq!(said(drawn).await, "ok\n100%\n.\nb\n\u{fffd}");
    assert_eq!(said(r"seq 300000 | tr '\n' '\r'; echo; echo done").await, "300000\ndone\n");
}

#[tokio::test]
async fn a_signal_is_reported_and_a_closed_pipe_ends_its_writer_quietly() {
    assert_eq!(finish(shell("kill -9 0", Path::new("/"))).await.0, Exit::Signal { signal: 9 });
    assert_eq!(said("yes | head -1").await, "y\n");
}

#[tokio::test]
async fn a_command_longer_than_one_argument_runs_unchanged() {
    let data = "'$1\" é`\\".repeat(50_000);
    assert_eq!(said(&format!("wc -c <<'END'\n{data}\nEND\necho $#")).await, format!("{}\n0\n", data.len() + 1));
}

#[tokio::test]
async fn descendants_that_ignore_signals_and_leave_the_session_are_ended() {
    let folder = tempfile::tempdir().unwrap();
    script(
        &folder.path().join("hide"),
        "trap '' TERM HUP; echo $$ >>ids; [ $1 = 0 ] || setsid ./hide $(($1-1)) & sleep 60",
    );
    let child = shell("(setsid ./hide 4 &); sleep 60", folder.path()).spawn().unwrap();
    let ids = || fs::read_to_string(folder.path().join("ids")).unwrap_or_default();
    eventually(|| ids().lines().count() == 5).await;
    child.stop();
    assert_eq!(child.wait().await, Exit::Stopped);
    assert!(ids().lines().all(|id| !Path::new("/proc").join(id).exists()));
}

#[tokio::test]
async fn a_running_command_keeps_none_of_tillers_locks_or_memory() {
    let folder = tempfile::tempdir().unwrap();
    let lock = fs::File::create(folder.path().join("lock")).unwrap();
    lock.lock().unwrap();
    let ballast = std::hint::black_box(vec![1u8; 100 << 20]);
    let child = shell("echo $PPID; sleep 60", folder.path()).spawn().unwrap();
    drop((lock, ballast));
    eventually(|| fs::File::open(folder.path().join("lock")).unwrap().try_lock().is_ok()).await;
    child.changed().await;
    let sizes = format!("/proc/{}/statm", child.tail(100).trim());
    let resident_pages = || fs::read_to_string(&sizes).unwrap().split(' ').nth(1).unwrap().parse::<u32>().unwrap();
    eventually(|| resident_pages() < 2500).await;
}

#[tokio::test]
async fn a_cut_report_accounts_for_every_line_and_the_private_file_has_them_all() {
    for (count, budget) in [(400, 1000), (30_000, 40_000), (600_000, 5000)] {
        let folder = tempfile::tempdir().unwrap();
        let saved = folder.path().join("output/1.txt");
        let child = shell(&format!("seq {count}"), folder.path()).save_output_to(saved.clone()).spawn().unwrap();
        child.wait().await;
        let report = child.take_report(budget);
        let (head, rest) = report.split_once('[').unwrap();
        let (notice, tail) = rest.split_once("]\n").unwrap();
        let whole: String = (1..=count).map(|number| format!("{number}\n")).collect();
        assert!(report.len() <= budget && whole.starts_with(head) && whole.ends_with(tail) && tail.len() > head.len());
        let (shown, bytes) = (head.lines().count(), whole.len() - head.len() - tail.len());
        assert!(notice.starts_with(&format!("{bytes} bytes in {} lines", count - shown - tail.lines().count())));
        assert!(notice.ends_with(&format!("{} or read it from offset {}.", saved.display(), shown + 1)), "{notice}");
        assert!(fs::read_to_string(&saved).unwrap() == whole);
        assert_eq!(fs::metadata(&saved).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[tokio::test]
async fn a_printed_secret_is_neither_saved_nor_left_half_visible_by_a_cut() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, env) = (folder.path().join("saved"), Environment::inherited().without(&[], &["QQQQQQQQQQQQQQQQQQQQ"]));
    let launch = Launch::shell("printf 'QQQQQQQQQQQQQQQQQQQQ %.0s' $(seq 5000)", folder.path(), &env);
    let (_, report) = finish(launch.save_output_to(saved.clone())).await;
    assert!(!report.replace(saved.to_str().unwrap(), "").contains('Q'));
    assert!(fs::read_to_string(saved).unwrap() == "[key hidden] ".repeat(5000));
}

#[tokio::test]
async fn a_flood_keeps_its_ends_and_a_capped_file() {
    for flood in ["yes 世界", "yes 世界 | tr -d '\\n'"] {
        let folder = tempfile::tempdir().unwrap();
        let saved = folder.path().join("saved");
        let command = format!("echo first; {flood} | head -c 30000000; echo; echo last");
        let (_, report) = finish(shell(&command, folder.path()).save_output_to(saved.clone())).await;
        assert!(report.starts_with("first\n") && report.ends_with("\nlast\n") && report.contains("first 10 MB"));
        assert!((9_999_990..=10_000_000).contains(&fs::metadata(saved).unwrap().len()));
    }
}

#[tokio::test]
async fn a_flood_of_control_characters_is_cut_like_any_other() {
    let report = said("echo first; head -c 30000000 /dev/zero; echo last").await;
    assert!(report.starts_with("first\n[") && report.ends_with("]\nlast\n"), "{report}");
}

#[tokio::test]
async fn a_finished_command_leaves_no_zombie() {
    let keeper = Path::new("/proc").join(said("echo $PPID").await.trim());
    eventually(|| !keeper.exists()).await;
}

#[tokio::test]
async fn each_report_holds_only_what_is_new_and_short_output_makes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved");
    let launch = shell(r"printf 'Name? \344\270'; read -r name; printf '\226 %s\n' $name", folder.path());
    let child = launch.keep_input_open().save_output_to(saved.clone()).spawn().unwrap();
    child.changed().await;
    assert_eq!((child.tail(100), child.take_report(1000)), ("Name? ".into(), "Name? ".into()));
    child.feed("Ada\n").await.unwrap();
    child.wait().await;
    assert_eq!((child.take_report(1000), child.take_report(1000)), ("世 Ada\n".into(), String::new()));
    assert_eq!(child.tail(100), "Name? 世 Ada\n");
    assert!(!saved.exists());
}

#[tokio::test]
async fn a_capture_keeps_the_streams_apart_and_stops_at_its_limit() {
    let input = vec![0xff; 1 << 20];
    let copied = shell("cat; echo warned >&2", Path::new("/")).stdin(input.clone()).capture(1 << 20).await.unwrap();
    assert!(copied.exit == SUCCESS && copied.stdout == input && copied.stderr == b"warned\n" && !copied.cut);
    let endless = shell("yes", Path::new("/")).capture(6).await.unwrap();
    assert!(endless.exit == Exit::Stopped && endless.stdout == b"y\ny\ny\n" && endless.cut);
}

#[tokio::test]
async fn keys_reach_no_child_under_any_name() {
    let env = [("A", "x"), ("B", "Bearer sk-12345678"), ("C", "none"), ("D", "nonesuch")]
        .iter()
        .fold(Environment::inherited(), |env, (name, value)| env.with(name, value))
        .without(&["A".into()], &["sk-12345678", "none", "", "/usr/bin"]);
    let (_, seen) = finish(Launch::shell("echo $A,$B,$C,$D; printenv PATH", Path::new("/"), &env)).await;
    assert_eq!(seen, format!(",,,nonesuch\n{}\n", std::env::var("PATH").unwrap()));
}

#[tokio::test]
async fn a_workspace_cannot_supply_a_program_through_a_relative_path_entry() {
    let folder = tempfile::tempdir().unwrap();
    script(&folder.path().join("echo"), "exit 9");
    let env = Environment::inherited().with("PATH", ".::/usr/bin:/bin");
    assert_eq!(finish(Launch::program("echo", ["real"], folder.path(), &env)).await, (SUCCESS, "real\n".into()));
}

#[tokio::test]
async fn the_login_path_is_found_past_noisy_and_hanging_start_up_files() {
    for (interactive, first) in [("PATH=/rc:$PATH; sleep 60 &", "/rc:/profile:"), ("sleep 60", "/profile:")] {
        let home = tempfile::tempdir().unwrap();
        let profile = format!(
            "printf 'Hi /there'; trap 'echo bye' EXIT; PATH=/profile:$PATH; case $- in *i*) {interactive}\nesac"
        );
        fs::write(home.path().join(".bash_profile"), profile).unwrap();
        let env = Environment::inherited().with("HOME", home.path()).with("SHELL", "/bin/bash");
        let env = env.with("PATH", "/own:/usr/bin:/bin").with_login_path().await;
        let (_, path) = finish(Launch::shell("echo $PATH", home.path(), &env)).await;
        assert!(path.starts_with(first) && path.contains("/own"), "{path}");
    }
}
