//! What a session's commands share, what they can reach, and how they start and end.

use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::time::Duration;

use process::Child;
use protocol::{ErrorCode, Exit};
use tiller_sandbox::{Grant, Sandbox, check};

use crate::user::{User, count};

async fn start(user: &User, command: &str) -> Child {
    let launch = user.sandbox.shell(command, &user.env, &Grant::default()).await.unwrap();
    let child = launch.timeout(Duration::from_secs(60)).spawn().unwrap();
    child.changed().await;
    child
}

fn connect(family: &str, address: &str) -> String {
    format!("/usr/bin/python3 -c 'import socket; socket.socket(socket.{family}).connect({address})'")
}

#[tokio::test]
async fn a_sessions_commands_share_a_loopback_and_a_temporary_folder_and_others_do_not() {
    let (user, other) = (User::new(), User::new());
    let serve =
        "import socket, time; s = socket.create_server((\"127.0.0.1\", 8123)); print(flush=True); time.sleep(60)";
    let _server = start(&user, &format!("touch $TMPDIR/note; /usr/bin/python3 -c '{serve}'")).await;
    let uses = [&connect("AF_INET", "(\"127.0.0.1\", 8123)"), "ls /tmp/note"];
    user.run(&uses.join(" && ")).await;
    other.refuses(&uses, &Grant::default()).await;
}

#[tokio::test]
async fn network_access_reaches_ports_and_none_of_the_users_sockets() {
    let user = User::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let by_port = connect("AF_INET", &format!("(\"127.0.0.1\", {})", port.local_addr().unwrap().port()));
    let name = user.top.to_str().unwrap();
    let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(name).unwrap()).unwrap();
    let _files = ["bus", "home/agent", "my project/db"].map(|path| UnixListener::bind(user.top.join(path)).unwrap());
    let addresses = [format!("\\0{name}"), format!("{name}/bus"), format!("{name}/home/agent"), "db".into()];
    let network = Grant { network: true, ..Grant::default() };
    for address in addresses {
        let by_socket = connect("AF_UNIX", &format!("\"{address}\""));
        user.prepare(&format!("cd 'my project' && {by_socket}")).await;
        user.refuses(&[&by_socket], &Grant::default()).await;
        user.refuses(&[&by_socket], &network).await;
    }
    user.refuses(&[&by_port], &Grant::default()).await;
    user.run_with(&by_port, &network).await;
}

#[tokio::test]
async fn stopping_a_command_lets_it_clean_up_and_ends_all_that_it_started() {
    let user = User::new();
    let lock = user.put("my project/lock", "");
    let escape = "setsid flock lock sh -c 'trap \"\" TERM; echo started; sleep 600' &";
    let child = start(&user, &format!("trap ': > cleaned' TERM; {escape} wait")).await;
    let lock = std::fs::File::open(lock).unwrap();
    assert!(lock.try_lock().is_err());
    child.stop();
    assert_eq!(child.wait().await, Exit::Stopped);
    assert!(lock.try_lock().is_ok() && user.get("my project/cleaned").is_some());
}

#[tokio::test]
async fn the_temporary_folder_is_made_late_removed_at_close_and_swept_after_a_kill() {
    let user = User::new();
    assert!(!user.top.join("home/.tiller").exists());
    let sessions = user.top.join("home/.tiller/sandbox/sessions");
    user.put("home/.tiller/sandbox/sessions/killed/tmp/a", "");
    user.run("mkdir -p /tmp/a/b && chmod 0 /tmp/a && touch /tmp/kept").await;
    let second = Sandbox::new(user.top.join("my project"), user.top.join("home/.tiller"));
    second.shell("true", &user.env, &Grant::default()).await.unwrap().capture(100).await.unwrap();
    assert_eq!(count(&sessions), 2);
    second.close().await;
    user.run("ls /tmp/kept").await;
    user.sandbox.close().await;
    assert_eq!((count(&sessions), count(&user.top.join("my project"))), (0, 0));
}

#[tokio::test]
async fn a_missing_or_failing_bwrap_is_explained_and_nothing_runs() {
    let mut user = User::new();
    check(&user.env).await.unwrap();
    user.put("broken/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n");
    for (folder, cause) in [("empty", "no bwrap is on PATH"), ("broken", "setting up uid map")] {
        user.env = user.env.with("PATH", user.top.join(folder));
        let error = check(&user.env).await.unwrap_err();
        assert!(error.code == ErrorCode::SandboxUnavailable && error.message.contains(cause), "{error}");
        let refusal = user.sandbox.shell("true", &user.env, &Grant::default()).await.err().unwrap();
        assert!(refusal.to_string().contains(cause));
    }
}

#[tokio::test]
async fn bwrap_is_never_taken_from_the_workspace() {
    let mut user = User::new();
    user.put("my project/bin/bwrap", "#!/bin/sh\nexit 1\n");
    let first = ["bin".into(), user.top.join("my project/bin")];
    let path = std::env::join_paths(first.into_iter().chain(user.env.path())).unwrap();
    user.env = user.env.with("PATH", path);
    assert_eq!(user.run("echo real").await, "real");
}
