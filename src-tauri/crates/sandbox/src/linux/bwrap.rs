//! Finding bubblewrap, proving that it starts here, and its command line.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use process::{Environment, Launch};
use protocol::{Error, ErrorCode, Exit};

use super::mounts::Mounts;
use super::namespaces::Namespaces;
use super::{home, resolved};

pub(super) const START_DEADLINE: Duration = Duration::from_secs(10);

/// No `--new-session` or `--die-with-parent`: the tree's keeper has no terminal, and ends it with time to clean up.
const ISOLATION: &[&str] = &["--unshare-user", "--unshare-pid", "--cap-drop", "ALL"];

/// Starts an empty command the way that a session would.
pub async fn check(env: &Environment) -> Result<(), Error> {
    let bwrap = find(env, std::env::current_dir().ok().as_slice())?;
    let namespaces = Namespaces::create(&bwrap, env).await?;
    let mounts = Mounts::programs().into_arguments().map_err(cannot_start)?;
    let arguments = ISOLATION.iter().map(OsString::from).chain(mounts).chain(["/bin/sh", "-c", ":"].map(Into::into));
    let launch = Launch::program(&bwrap, arguments, Path::new("/"), &without_loader_settings(env).0);
    let tried = namespaces.join(launch, false).timeout(START_DEADLINE).capture(4096).await.map_err(cannot_start)?;
    match tried.exit {
        Exit::Code { code: 0 } => Ok(()),
        _ => Err(cannot_start(String::from_utf8_lossy(&tried.stderr))),
    }
}

/// It runs outside the sandbox, so it is never taken from a folder that a command can write to.
pub(super) fn find(env: &Environment, workspaces: &[PathBuf]) -> Result<PathBuf, Error> {
    let home = home::locate(env);
    // Where the workspace holds the home folder, the folders on PATH are read-only.
    let is_writable =
        |path: &Path| workspaces.iter().any(|folder| path.starts_with(folder) && !home.starts_with(folder));
    let runs = |path: &Path| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    let folders = env.path().filter(|folder| folder.is_absolute() && !is_writable(&resolved(folder)));
    folders.map(|folder| resolved(&folder.join("bwrap"))).find(|path| runs(path) && !is_writable(path)).ok_or_else(
        || {
            let hint =
                "Install the bubblewrap package, such as with `sudo apt install bubblewrap`, and restart Tiller.";
            Error::new(ErrorCode::SandboxUnavailable, "The sandbox needs bubblewrap, and no bwrap is on PATH.", hint)
        },
    )
}

pub(super) fn cannot_start(cause: impl ToString) -> Error {
    let is_set = |name: &str, value: &str| {
        std::fs::read_to_string(Path::new("/proc/sys").join(name)).is_ok_and(|found| found.trim() == value)
    };
    let hint = if is_set("kernel/apparmor_restrict_unprivileged_userns", "1") {
        "AppArmor restricts user namespaces here. Give bwrap a profile with the `userns` permission in \
         /etc/apparmor.d, as docs/sandbox.md shows, and restart Tiller."
    } else if is_set("kernel/unprivileged_userns_clone", "0") {
        "User namespaces are turned off. Run `sudo sysctl kernel.unprivileged_userns_clone=1` and restart Tiller."
    } else if is_set("user/max_user_namespaces", "0") {
        "User namespaces are turned off. Run `sudo sysctl user.max_user_namespaces=15000` and restart Tiller."
    } else {
        "bubblewrap needs unprivileged user namespaces, which containers often forbid. Allow them and restart Tiller."
    };
    let cause = cause.to_string();
    let cause = cause.lines().next().unwrap_or("bwrap gave no reason").trim_end_matches('.');
    Error::new(ErrorCode::SandboxUnavailable, format!("The sandbox cannot start: {cause}."), hint)
}

pub(super) fn shell(bwrap: &Path, mounts: Vec<OsString>, command: &str, root: &Path, env: Environment) -> Launch {
    let (env, restoring) = without_loader_settings(&env);
    let mut arguments: Vec<_> = ISOLATION.iter().map(OsString::from).chain(mounts).chain(restoring).collect();
    arguments.extend(["--chdir".into(), root.into(), "--".into()]);
    Launch::shell(command, root, &env).through(bwrap.to_owned(), arguments)
}

/// `LD_LIBRARY_PATH` and its like could load the workspace's code into bwrap. The arguments set them again inside.
pub(super) fn without_loader_settings(env: &Environment) -> (Environment, Vec<OsString>) {
    let settings = || env.variables().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"LD_"));
    let names: Vec<_> = settings().map(|(name, _)| name.to_string_lossy().into_owned()).collect();
    let arguments = settings().flat_map(|(name, value)| ["--setenv".into(), name.into(), value.into()]);
    (env.clone().without(&names, &[]), arguments.collect())
}
