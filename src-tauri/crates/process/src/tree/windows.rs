//! A process tree on Windows: a Job Object, which the system ends when Tiller's handle to it closes.

use std::ffi::OsString;
use std::io;
pub(crate) use std::os::windows::io::OwnedHandle as Pipe;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use protocol::Exit;
use tokio::process::{ChildStdin, Command};
use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, NTSTATUS, SetHandleInformation};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED, DETACHED_PROCESS,
};

use crate::launch::Invocation;

/// A process stuck in the kernel is not waited for past this.
const PATIENCE: Duration = Duration::from_secs(2);

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library keeps the handle of the first thread, which `ResumeThread` would need, to itself.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

struct Job {
    handle: OwnedHandle,
    /// The exit code of an ended process does not tell that it was ended.
    stopped: AtomicBool,
}

/// Ends the tree when told to, or when dropped.
pub(crate) struct Switch(Arc<Job>);

pub(crate) struct Tree {
    command: tokio::process::Child,
    exit: Option<Exit>,
    switch: Switch,
}

pub(crate) fn start(mut command: Command, invocation: &Invocation) -> io::Result<(Tree, Switch, Option<ChildStdin>)> {
    let job = Arc::new(Job::new()?);
    for argument in &invocation.arguments {
        match invocation.quoted {
            true => command.raw_arg(argument),
            false => command.arg(argument),
        };
    }
    // Suspended, it can start nothing before it is in the job. Its hidden console is not the user's.
    command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW);
    let mut command = command.env_clear().envs(invocation.env.variables()).kill_on_drop(true).spawn()?;
    let process = command.raw_handle().ok_or(io::ErrorKind::NotFound)?;
    // SAFETY: both handles are open.
    succeeded(unsafe { AssignProcessToJobObject(job.handle.as_raw_handle(), process) })?;
    // SAFETY: the handle is open.
    if unsafe { NtResumeProcess(process) } < 0 {
        return Err(io::Error::other("Windows created the process but would not let it run."));
    }
    let stdin = command.stdin.take();
    Ok((Tree { command, exit: None, switch: Switch(Arc::clone(&job)) }, Switch(job), stdin))
}

impl Job {
    fn new() -> io::Result<Self> {
        // SAFETY: both arguments are optional.
        let raw = unsafe { CreateJobObjectW(null(), null()) };
        succeeded((!raw.is_null()).into())?;
        // SAFETY: the handle is new, and nothing else owns it.
        let handle = unsafe { OwnedHandle::from_raw_handle(raw) };
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // The second keeps a crash from waiting behind an error dialog.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the structure and its size are those of the class.
        succeeded(unsafe { SetInformationJobObject(raw, class, (&raw const limits).cast(), size) })?;
        Ok(Self { handle, stopped: AtomicBool::new(false) })
    }

    fn is_empty(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&counts) as u32);
        // SAFETY: the structure and its size are those of the class.
        unsafe {
            QueryInformationJobObject(self.handle.as_raw_handle(), class, (&raw mut counts).cast(), size, null_mut())
        };
        counts.ActiveProcesses == 0
    }
}

impl Switch {
    pub(crate) fn end(&self) {
        self.0.stopped.store(true, Ordering::SeqCst);
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.handle.as_raw_handle(), 1) };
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
        let code = self.command.wait().await.ok().and_then(|status| status.code()).unwrap_or(1);
        let job = &self.switch.0;
        let stopped = job.stopped.load(Ordering::SeqCst);
        let exit = *self.exit.get_or_insert(if stopped { Exit::Stopped } else { Exit::Code { code } });
        self.switch.end();
        // Until they are really gone, the processes keep their files and folders locked.
        let emptied = async {
            while !job.is_empty() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        let _ = tokio::time::timeout(PATIENCE, emptied).await;
        exit
    }
}

/// Starts a program that the user opens for themselves, and that outlives Tiller and its terminal. It gets
/// Tiller's own variables, less those that are `withheld`.
pub fn detach(program: &Path, arguments: &[OsString], withheld: &[OsString]) -> io::Result<()> {
    // Were Tiller's own streams inherited, whoever reads them would wait for that program too.
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: a handle that is not open makes the call fail, and nothing more.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    #[expect(clippy::disallowed_methods, reason = "this is the one place that lets a process go")]
    let mut command = std::process::Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    withheld.iter().fold(&mut command, |command, name| command.env_remove(name));
    let apart = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    // A terminal may hold Tiller in a job, which may or may not let a process leave.
    let started = command.creation_flags(apart | CREATE_BREAKAWAY_FROM_JOB).spawn();
    started.or_else(|_| command.creation_flags(apart).spawn()).map(drop)
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
