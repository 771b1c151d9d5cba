//! The variables that a child starts with, and finding a program on their PATH.

use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::Launch;

/// A shorter key is a stand-in such as `none`, which unrelated values hold by chance.
const SHORTEST_SECRET: usize = 8;
const LOGIN_DEADLINE: Duration = Duration::from_secs(3);
const LOGIN_MARK: &str = "tiller-login-path";

/// What keeps programs from waiting for a person, and their output plain and prompt.
const UNATTENDED: &[(&str, &str)] = &[
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("EDITOR", "true"),
    ("GCM_INTERACTIVE", "never"),
    // Empty, it also overrides `core.askPass` and `SSH_ASKPASS`.
    ("GIT_ASKPASS", ""),
    ("GIT_EDITOR", "true"),
    ("GIT_PAGER", "cat"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("NO_COLOR", "1"),
    #[cfg(unix)]
    ("PAGER", "cat"),
    #[cfg(windows)]
    ("PYTHONIOENCODING", "utf-8"),
    ("PYTHONUNBUFFERED", "1"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("TERM", "dumb"),
    ("VISUAL", "true"),
];
/// These lead to the user's terminal, or to a dialog that nobody expects.
const ATTENDED: &[&str] = &["GPG_TTY", "MANPAGER", "SSH_ASKPASS", "SSH_TTY"];

/// Not `Debug`, since it may hold keys.
#[derive(Clone)]
pub struct Environment {
    variables: Arc<Vec<(OsString, OsString)>>,
    /// Those that were taken out. A command can still find one in a file, and print it.
    pub(crate) secrets: Vec<String>,
}

impl Environment {
    /// Tiller's own variables, set up for commands that nobody attends.
    pub fn inherited() -> Self {
        let kept = std::env::vars_os().filter(|(name, _)| !ATTENDED.iter().any(|other| same_name(name, other)));
        let own = Self { variables: Arc::new(kept.collect()), secrets: Vec::new() };
        UNATTENDED.iter().fold(own, |env, (name, value)| env.with(name, value))
    }

    /// Puts the PATH of the user's login shell first, which an app started from a desktop icon lacks.
    pub async fn with_login_path(self) -> Self {
        // On Windows the desktop gives every program the whole PATH.
        let Some(shell) = self.get("SHELL").filter(|_| cfg!(unix)) else { return self };
        // Version managers live in the interactive start-up files, and so does whatever hangs.
        for flags in [&["-i", "-l"][..], &["-l"]] {
            let Some(login) = self.ask_for_path(shell, flags).await else { continue };
            let mut folders: Vec<_> = split_paths(&login).collect();
            let further: Vec<_> = self.path().filter(|folder| !folders.contains(folder)).collect();
            folders.extend(further);
            if let Ok(path) = join_paths(folders) {
                return self.with("PATH", path);
            }
        }
        self
    }

    async fn ask_for_path(&self, shell: &OsStr, flags: &[&str]) -> Option<String> {
        // `printenv` gives the same form under every shell; fish would expand `$PATH` as a list.
        let script = format!("echo; echo {LOGIN_MARK}; printenv PATH");
        let arguments = flags.iter().copied().chain(["-c", &script]);
        let home = Path::new(self.get("HOME").unwrap_or("/".as_ref()));
        let child = Launch::program(shell, arguments, home, self).timeout(LOGIN_DEADLINE).spawn().ok()?;
        child.wait().await;
        let said = child.tail(40_000);
        let (_, answer) = said.rsplit_once(&format!("{LOGIN_MARK}\n"))?;
        answer.lines().find(|line| line.starts_with('/') || line.contains(":/")).map(str::to_owned)
    }

    /// Drops the named variables, and any whose value holds one of the secrets.
    pub fn without(mut self, names: &[String], secrets: &[&str]) -> Self {
        let holds = |value: &OsStr, secret: &str| match secret.len() {
            0 => false,
            1..SHORTEST_SECRET => value == secret,
            _ => value.to_string_lossy().contains(secret),
        };
        Arc::make_mut(&mut self.variables).retain(|(name, value)| {
            // A local server's customary key, such as `lm-studio`, is also the name of its folder.
            let leaks = !same_name(name, "PATH") && secrets.iter().any(|secret| holds(value, secret));
            !leaks && !names.iter().any(|other| same_name(name, other))
        });
        self.secrets
            .extend(secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET).map(|&secret| secret.into()));
        self
    }

    pub fn with(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        let variables = Arc::make_mut(&mut self.variables);
        variables.retain(|(other, _)| !same_name(other, &name));
        variables.push((name.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.variables().find(|(other, _)| same_name(other, name)).map(|(_, value)| value)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    pub fn path(&self) -> impl Iterator<Item = PathBuf> {
        split_paths(self.get("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin".as_ref()))
    }

    /// Relative entries of PATH are passed over: they would let a workspace supply its own `git`.
    pub fn find(&self, program: &OsStr, folder: &Path) -> io::Result<PathBuf> {
        let path = join_paths(self.path().filter(|entry| entry.is_absolute())).ok();
        which::which_in(program, path, folder).map_err(|_| {
            io::Error::new(io::ErrorKind::NotFound, format!("No program named {} was found.", program.display()))
        })
    }
}

fn same_name(one: &OsStr, other: impl AsRef<OsStr>) -> bool {
    if cfg!(windows) { one.eq_ignore_ascii_case(other) } else { one == other.as_ref() }
}
