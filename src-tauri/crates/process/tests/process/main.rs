//! Real processes, started as Tiller starts them.

#[cfg(unix)]
mod bash;
mod text;
mod trees;

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use protocol::Exit;
use tiller_process::{Environment, Launch};

const SUCCESS: Exit = Exit::Code { code: 0 };

fn shell(command: &str, folder: &Path) -> Launch {
    Launch::shell(command, folder, &Environment::inherited())
}

async fn finish(launch: Launch) -> (Exit, String) {
    let child = launch.spawn().unwrap();
    (child.wait().await, child.take_report(40_000))
}

async fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("it never came true");
}

#[tokio::test]
async fn the_shell_keeps_quotes_and_any_script_in_a_folder_of_any_name() {
    let folder = tempfile::Builder::new().prefix("工作 区").tempdir().unwrap();
    let (exit, said) = finish(shell("echo \"héllo  世界\"", folder.path())).await;
    assert_eq!((exit, said.trim().trim_matches('"')), (SUCCESS, "héllo  世界"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_exit_code_is_the_commands_own() {
    let exit = tokio::spawn(finish(shell("exit 73", &std::env::temp_dir()))).await.unwrap().0;
    assert_eq!(exit, Exit::Code { code: 73 });
}

#[tokio::test]
async fn what_cannot_start_says_why() {
    let (folder, env) = (tempfile::tempdir().unwrap(), Environment::inherited());
    let failure = |launch: Launch| launch.spawn().err().unwrap();
    assert!(failure(shell("echo \0", folder.path())).to_string().contains("NUL"));
    assert!(failure(shell(&"x".repeat(1_000_001), folder.path())).to_string().contains("to a file"));
    assert!(failure(shell("echo", &folder.path().join("gone"))).to_string().contains("does not exist"));
    assert_eq!(failure(Launch::program("no-such-program", [""], folder.path(), &env)).kind(), ErrorKind::NotFound);
}
