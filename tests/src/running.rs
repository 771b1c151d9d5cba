//! A program before, while and after it runs.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(90);
/// What a program needs of the test's own environment, on Linux, on Windows and under Wine.
const INHERITED: &[&str] =
    &["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "LC_ALL", "WINEPREFIX", "WINEDEBUG"];

/// Looks until `look` finds something.
#[track_caller]
pub fn until<T>(awaited: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "Waited in vain for {awaited}.");
        std::thread::sleep(Duration::from_millis(4));
    }
}

#[must_use]
pub struct Invocation {
    command: Command,
    input: Vec<u8>,
    scratch: PathBuf,
}

impl Invocation {
    pub(crate) fn new(program: &Path, words: &str, folder: &Path, scratch: &Path) -> Self {
        #[expect(clippy::disallowed_methods, reason = "ending the tree for Tiller would hide that it failed to")]
        let mut command = Command::new(program);
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(words.split_whitespace()).current_dir(folder).env_clear().envs(inherited).env("HOME", scratch);
        Self { command, input: Vec::new(), scratch: scratch.into() }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Its streams are files, so it never waits for a reader.
    pub fn start(mut self) -> Running {
        let streams = tempfile::tempdir_in(&self.scratch).expect("a folder").keep();
        fs::write(streams.join("stdin"), &self.input).expect("a file");
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(streams.join(name)).expect("a file"));
        self.command.stdin(File::open(streams.join("stdin")).expect("a file")).stdout(stdout).stderr(stderr);
        Running { child: self.command.spawn().expect("the program starts"), streams }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Ended {
        self.start().exits(status)
    }
}

/// Dropping it kills the program.
pub struct Running {
    child: Child,
    streams: PathBuf,
}

impl Running {
    /// Waits for the first event of this type.
    #[track_caller]
    pub fn event(&mut self, kind: &str) -> Value {
        self.wait_for(|events| events.iter().any(|event| event["type"] == kind));
        self.so_far(None).event(kind)
    }

    /// Waits until the events so far are enough, or the program has ended.
    #[track_caller]
    pub fn wait_for(&mut self, enough: impl Fn(&[Value]) -> bool) {
        until("an event", || (self.has_ended() || enough(&self.so_far(None).events())).then_some(()));
    }

    /// Waits for the first whole line of standard output.
    #[track_caller]
    pub fn first_line(&mut self) -> String {
        until("a line", || {
            let (ended, so_far) = (self.has_ended(), self.so_far(None));
            let line = so_far.stdout.split_once('\n').map(|(line, _)| line.to_owned());
            assert!(line.is_some() || !ended, "It ended without a line: {so_far:#?}");
            line
        })
    }

    /// Sends a signal, named as `kill` names it, to the program alone.
    #[cfg(unix)]
    pub fn signal(&mut self, name: &str) {
        // Until it is waited for, its id cannot pass to another process.
        if !self.has_ended() {
            let kill = format!("kill -{name} {}", self.child.id());
            Invocation::new(Path::new("sh"), "-c", &self.streams, &self.streams).arg(kill).exits(0);
        }
    }

    /// Ends the program alone, and gives it no chance to tidy up.
    pub fn kill(mut self) -> Ended {
        let _ = self.child.kill();
        self.finish()
    }

    #[track_caller]
    pub fn finish(mut self) -> Ended {
        let status = until("the program's end", || self.child.try_wait().expect("a status"));
        self.so_far(status.code())
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Ended {
        let ended = self.finish();
        assert_eq!(ended.status, Some(status), "\n{}\n{}", ended.stdout, ended.stderr);
        ended
    }

    fn has_ended(&mut self) -> bool {
        self.child.try_wait().expect("a status").is_some()
    }

    fn so_far(&self, status: Option<i32>) -> Ended {
        let read = |name| String::from_utf8_lossy(&fs::read(self.streams.join(name)).expect("a file")).into_owned();
        Ended { status, stdout: read("stdout"), stderr: read("stderr") }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Debug)]
pub struct Ended {
    /// None after a signal that it did not catch.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// One for each whole line.
    pub fn events(&self) -> Vec<Value> {
        let lines = self.stdout.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
    }

    pub fn all(&self, kind: &str) -> Vec<Value> {
        self.events().into_iter().filter(|event| event["type"] == kind).collect()
    }

    /// The first of this type.
    #[track_caller]
    pub fn event(&self, kind: &str) -> Value {
        self.all(kind).into_iter().next().unwrap_or_else(|| panic!("No {kind} event: {self:#?}"))
    }

    /// The approvals that a paused run waits for.
    #[track_caller]
    pub fn approvals(&self) -> Vec<String> {
        serde_json::from_value(self.event("run.paused")["approvals"].take()).expect("a list of ids")
    }

    /// The code of the error that a run failed with.
    #[track_caller]
    pub fn failure(&self) -> Value {
        self.event("run.failed")["error"]["code"].take()
    }

    /// How each call ended.
    pub fn statuses(&self) -> Vec<Value> {
        self.all("tool.finished").into_iter().map(|mut event| event["status"].take()).collect()
    }
}
