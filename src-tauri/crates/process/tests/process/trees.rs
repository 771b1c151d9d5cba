//! Every way for a tree to end, on every system. The test program plays the processes of the tree itself.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use protocol::Exit;
use tiller_process::{Environment, Launch, detach};

use crate::{SUCCESS, eventually, finish};

const ROLE: &str = "TILLER_TEST_ROLE";
const CAST: [&str; 3] = ["--exact", "trees::killing_tiller_ends_the_tree", "--nocapture"];

fn launch(role: &str, folder: &Path) -> Launch {
    Launch::program(std::env::current_exe().unwrap(), CAST, folder, &Environment::inherited()).env(ROLE, role)
}

#[expect(clippy::disallowed_methods, reason = "these processes stand for what Tiller does not start")]
fn command(role: &str, folder: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(CAST).env(ROLE, role).current_dir(folder);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

async fn play(role: &str) {
    let here = std::env::current_dir().unwrap();
    let _kept = match role {
        "tiller" => Some(launch("parent", &here).spawn().unwrap()),
        "opener" => return detach(&std::env::current_exe().unwrap(), &CAST.map(Into::into), &[]).unwrap(),
        "echo" => return print!("got {}", std::io::stdin().lines().next().unwrap().unwrap()),
        "parent" | "leaver" => {
            let mut grandchild = command("grandchild", &here).spawn().unwrap();
            std::thread::spawn(move || grandchild.wait());
            started(&here).await;
            if role == "leaver" {
                return;
            }
            None
        }
        _ => {
            let lock = File::create("lock").unwrap();
            lock.lock().unwrap();
            File::create("started").unwrap();
            return eventually(|| Path::new("release").exists()).await;
        }
    };
    tokio::time::sleep(Duration::from_secs(60)).await;
}

async fn started(folder: &Path) {
    eventually(|| folder.join("started").exists()).await;
}

fn grandchild_lives(folder: &Path) -> bool {
    File::options().write(true).open(folder.join("lock")).unwrap().try_lock().is_err()
}

#[tokio::test]
async fn killing_tiller_ends_the_tree() {
    if let Ok(role) = std::env::var(ROLE) {
        // What the opener lets go inherits its role.
        let opened = role == "opener" && File::create_new("opened").is_err();
        return play(if opened { "grandchild" } else { &role }).await;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut tiller = command("tiller", folder.path()).spawn().unwrap();
    started(folder.path()).await;
    assert!(grandchild_lives(folder.path()));
    // SAFETY: it takes no pointer, and the group is the one started above.
    #[cfg(unix)]
    assert_eq!(unsafe { libc::killpg(tiller.id() as i32, libc::SIGKILL) }, 0);
    tiller.kill().unwrap();
    tiller.wait().unwrap();
    ends_soon(folder.path()).await;
}

/// Sooner than the grandchild would give up by itself.
async fn ends_soon(folder: &Path) {
    tokio::time::timeout(Duration::from_secs(15), eventually(|| !grandchild_lives(folder))).await.unwrap();
}

#[tokio::test]
async fn a_stop_ends_the_tree_before_the_wait_returns() {
    let folder = tempfile::tempdir().unwrap();
    let child = launch("parent", folder.path()).spawn().unwrap();
    started(folder.path()).await;
    assert_eq!(child.exit(), None);
    child.stop();
    assert_eq!(child.wait().await, Exit::Stopped);
    assert!(!grandchild_lives(folder.path()));
}

#[tokio::test]
async fn the_commands_own_end_takes_what_it_left_behind() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(finish(launch("leaver", folder.path())).await.0, SUCCESS);
    assert!(!grandchild_lives(folder.path()));
}

#[tokio::test]
async fn a_timeout_is_told_from_a_stop() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(finish(launch("parent", folder.path()).timeout(Duration::from_millis(300))).await.0, Exit::TimedOut);
}

#[tokio::test]
async fn the_tree_lives_until_its_last_handle_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let last = launch("parent", folder.path()).spawn().unwrap().clone();
    started(folder.path()).await;
    assert!(grandchild_lives(folder.path()));
    drop(last);
    ends_soon(folder.path()).await;
}

#[tokio::test]
async fn an_abandoned_capture_ends_its_tree() {
    let folder = tempfile::tempdir().unwrap();
    let capture = tokio::spawn(launch("parent", folder.path()).capture(1000));
    started(folder.path()).await;
    capture.abort();
    ends_soon(folder.path()).await;
}

#[tokio::test]
async fn a_job_is_fed_while_it_runs_and_not_after() {
    let child = launch("echo", &std::env::temp_dir()).keep_input_open().spawn().unwrap();
    child.feed("ping 世界\n").await.unwrap();
    assert_eq!(child.wait().await, SUCCESS);
    assert!(child.take_report(1000).contains("got ping 世界"));
    assert!(child.feed("late\n").await.unwrap_err().to_string().contains("has ended"));
}

#[tokio::test]
async fn feeding_a_job_that_never_reads_is_refused_rather_than_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let child = launch("grandchild", folder.path()).keep_input_open().spawn().unwrap();
    started(folder.path()).await;
    let mut fed = 0;
    while child.feed(&"x".repeat(100_000)).await.is_ok() {
        fed += 1;
        tokio::task::yield_now().await;
    }
    assert!((10..20).contains(&fed), "{fed}");
}

#[tokio::test]
async fn what_the_user_opens_outlives_tiller_and_holds_none_of_its_streams() {
    let folder = tempfile::tempdir().unwrap();
    assert!(command("opener", folder.path()).output().unwrap().status.success());
    started(folder.path()).await;
    assert!(grandchild_lives(folder.path()));
    File::create(folder.path().join("release")).unwrap();
    ends_soon(folder.path()).await;
}
