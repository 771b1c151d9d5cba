//! A process tree on Linux: a keeper holds it, and one socket ties the keeper to Tiller.

#[path = "keeper.rs"]
mod keeper;

use std::ffi::OsString;
use std::io;
use std::net::Shutdown;
use std::os::fd::AsRawFd;
pub(crate) use std::os::fd::OwnedFd as Pipe;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use protocol::Exit;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStdin, Command};

use crate::launch::Invocation;

/// Ends the tree when told to, or when dropped.
pub(crate) struct Switch(UnixStream);

pub(crate) struct Tree {
    /// Never waited for, so that its own exit delays nothing. tokio reaps it once this is dropped.
    _keeper: tokio::process::Child,
    lifeline: tokio::net::UnixStream,
    /// What the keeper has sent: the command's process id, then its status.
    heard: Vec<u8>,
    switch: Switch,
}

pub(crate) fn start(mut command: Command, invocation: &Invocation) -> io::Result<(Tree, Switch, Option<ChildStdin>)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let (switch, own_switch) = (Switch(ours.try_clone()?), Switch(ours.try_clone()?));
    let lifeline = tokio::net::UnixStream::from_std(ours)?;
    let charge = keeper::Charge::new(invocation, theirs.as_raw_fd())?;
    // SAFETY: the keeper neither allocates nor locks, so it is sound in the fork of a process with threads.
    unsafe { command.pre_exec(move || Err(charge.keep())) };
    let mut keeper = command.spawn()?;
    let stdin = keeper.stdin.take();
    Ok((Tree { _keeper: keeper, lifeline, heard: Vec::new(), switch: own_switch }, switch, stdin))
}

impl Switch {
    pub(crate) fn end(&self) {
        // To the keeper this looks the same as Tiller's death. It fails only if the keeper is gone.
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

impl Drop for Switch {
    fn drop(&mut self) {
        self.end();
    }
}

impl Tree {
    pub(crate) fn end(&self) {
        self.switch.end();
    }

    /// Waits until no process of the tree is left. It can be cancelled and called again.
    pub(crate) async fn gone(&mut self) -> Exit {
        while self.heard.len() < size_of::<[i32; 2]>()
            && matches!(self.lifeline.read_buf(&mut self.heard).await, Ok(1..))
        {}
        let mut words = self.heard.as_chunks().0.iter().map(|&word| i32::from_ne_bytes(word));
        match (words.next(), words.next()) {
            (_, Some(keeper::STOPPED)) => Exit::Stopped,
            (_, Some(status)) => {
                let status = ExitStatus::from_raw(status);
                status
                    .signal()
                    .map_or(Exit::Code { code: status.code().unwrap_or(1) }, |signal| Exit::Signal { signal })
            }
            // Something killed the keeper. The command's own group can still be reached.
            (group, None) => {
                if let Some(group) = group {
                    keeper::signal(-group, libc::SIGKILL);
                }
                Exit::Signal { signal: libc::SIGKILL }
            }
        }
    }
}

/// Starts a program that the user opens for themselves, and that outlives Tiller and its terminal. It gets
/// Tiller's own variables, less those that are `withheld`.
pub fn detach(program: &Path, arguments: &[OsString], withheld: &[OsString]) -> io::Result<()> {
    #[expect(clippy::disallowed_methods, reason = "this is the one place that lets a process go")]
    let mut command = std::process::Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    withheld.iter().fold(&mut command, |command, name| command.env_remove(name));
    // SAFETY: `setsid` is async-signal-safe.
    unsafe { command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }) };
    let mut child = command.spawn()?;
    // Unreaped, it would stay a zombie for as long as Tiller runs.
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}
