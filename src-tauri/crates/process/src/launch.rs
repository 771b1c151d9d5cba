//! What to start and how, and the two ways to read it: live as text, or whole as bytes.

use std::ffi::{OsStr, OsString};
use std::io::{self, PipeReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use protocol::Exit;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};

use crate::transcript::Transcript;
use crate::tree::{self, Pipe, Switch, Tree};
use crate::{Child, Environment, shell};

/// Once a tree is gone its pipes are closed, unless it passed one to a process outside it.
const DRAIN_DEADLINE: Duration = Duration::from_millis(500);

#[must_use]
pub struct Launch {
    task: Task,
    folder: PathBuf,
    env: Environment,
    input: Vec<u8>,
    keep_input_open: bool,
    timeout: Duration,
    save_to: Option<PathBuf>,
    wrapper: Option<(PathBuf, Vec<OsString>)>,
    #[cfg(unix)]
    preparation: Option<std::sync::Arc<dyn Fn() -> io::Result<()> + Send + Sync>>,
}

enum Task {
    Shell(String),
    Program(OsString, Vec<OsString>),
}

/// A program as the system is asked for it.
pub(crate) struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// The arguments are quoted already, since cmd has rules of its own.
    #[cfg_attr(unix, expect(dead_code, reason = "only Windows passes arguments as one line"))]
    pub quoted: bool,
    pub env: Environment,
}

#[derive(Debug)]
pub struct Captured {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Standard output passed the limit. A program that was still running was stopped there.
    pub cut: bool,
}

impl Launch {
    pub fn shell(command: &str, folder: &Path, env: &Environment) -> Self {
        Self::new(Task::Shell(command.to_owned()), folder, env)
    }

    /// A program by its path, or by its name on the environment's PATH.
    pub fn program(
        name: impl AsRef<OsStr>,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        folder: &Path,
        env: &Environment,
    ) -> Self {
        let arguments = arguments.into_iter().map(|argument| argument.as_ref().to_owned()).collect();
        Self::new(Task::Program(name.as_ref().to_owned(), arguments), folder, env)
    }

    fn new(task: Task, folder: &Path, env: &Environment) -> Self {
        Self {
            task,
            folder: folder.to_owned(),
            env: env.clone(),
            input: Vec::new(),
            keep_input_open: false,
            timeout: Duration::MAX,
            save_to: None,
            wrapper: None,
            #[cfg(unix)]
            preparation: None,
        }
    }

    /// Starts `wrapper` in its place, with these arguments and then the command's own words.
    pub fn through(self, wrapper: PathBuf, arguments: Vec<OsString>) -> Self {
        Self { wrapper: Some((wrapper, arguments)), ..self }
    }

    /// Runs `preparation` in the new process before the command, which does not start if that fails.
    ///
    /// # Safety
    ///
    /// It runs in the fork of a process with threads, so it must not allocate, lock or panic.
    #[cfg(unix)]
    pub unsafe fn prepared_by(self, preparation: impl Fn() -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { preparation: Some(std::sync::Arc::new(preparation)), ..self }
    }

    pub fn env(self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        Self { env: self.env.with(name, value), ..self }
    }

    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: bytes.into(), ..self }
    }

    /// Lets [`Child::feed`] write to the command, which otherwise finds its input at an end.
    pub fn keep_input_open(self) -> Self {
        Self { keep_input_open: true, ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Where output that does not fit in a report goes. The file and its folder are made only then.
    pub fn save_output_to(self, path: PathBuf) -> Self {
        Self { save_to: Some(path), ..self }
    }

    /// Starts the command with both its streams in one pipe, so that they keep their order. Needs a tokio runtime.
    pub fn spawn(self) -> io::Result<Child> {
        let (output, writer) = io::pipe()?;
        let output = readable(output)?;
        let (running, switch, stdin) = self.start(writer.try_clone()?.into(), writer.into())?;
        let (child, writing) = Child::watch(running, switch, output, Transcript::new(self.save_to, self.env.secrets));
        let queue = self.keep_input_open.then_some(writing);
        if let Some(mut stdin) = stdin {
            tokio::spawn(async move {
                send(&mut stdin, &self.input).await?;
                let Some(mut queue) = queue else { return io::Result::Ok(()) };
                while let Some(fed) = queue.recv().await {
                    send(&mut stdin, fed.text.as_bytes()).await?;
                }
                Ok(())
            });
        }
        Ok(child)
    }

    /// Runs to the end and keeps up to `max_bytes` of each stream. Dropping the future ends the tree.
    pub async fn capture(self, max_bytes: usize) -> io::Result<Captured> {
        let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
        let (mut out, mut err) = (readable(out)?, readable(err)?);
        let (running, switch, stdin) = self.start(out_writer.into(), err_writer.into())?;
        let (mut stdout, mut stderr, mut cut) = (Vec::new(), Vec::new(), false);
        let write = async {
            match stdin {
                Some(mut stdin) => send(&mut stdin, &self.input).await,
                None => Ok(()),
            }
        };
        let read_out = async {
            (&mut out).take(max_bytes as u64).read_to_end(&mut stdout).await?;
            cut = out.read(&mut [0]).await? > 0;
            if cut {
                switch.end();
            }
            io::Result::Ok(())
        };
        let read_err = async {
            (&mut err).take(max_bytes as u64).read_to_end(&mut stderr).await?;
            tokio::io::copy(&mut err, &mut tokio::io::sink()).await
        };
        let exit = running.finish(async { drop(tokio::join!(write, read_out, read_err)) }).await;
        Ok(Captured { exit, stdout, stderr, cut })
    }

    fn start(&self, stdout: Stdio, stderr: Stdio) -> io::Result<(Running, Switch, Option<ChildStdin>)> {
        if !self.folder.is_dir() {
            let missing = format!("The folder {} does not exist.", self.folder.display());
            return Err(io::Error::new(io::ErrorKind::NotADirectory, missing));
        }
        let env = if cfg!(unix) { self.env.clone().with("PWD", &self.folder) } else { self.env.clone() };
        let mut invocation = match &self.task {
            Task::Shell(command) => shell::invocation(command, env)?,
            Task::Program(name, arguments) => {
                Invocation { program: env.find(name, &self.folder)?, arguments: arguments.clone(), quoted: false, env }
            }
        };
        if let Some((wrapper, arguments)) = &self.wrapper {
            let wrapped = std::mem::replace(&mut invocation.program, wrapper.clone());
            invocation.arguments.splice(..0, arguments.iter().cloned().chain([wrapped.into()]));
        }
        let stdin = if self.keep_input_open || !self.input.is_empty() { Stdio::piped() } else { Stdio::null() };
        #[expect(clippy::disallowed_methods, reason = "this is the one place that starts a tree")]
        let mut command = tokio::process::Command::new(&invocation.program);
        command.current_dir(&self.folder).stdin(stdin).stdout(stdout).stderr(stderr);
        #[cfg(unix)]
        if let Some(preparation) = self.preparation.clone() {
            // SAFETY: the caller of `prepared_by` vouches for it.
            unsafe { command.pre_exec(move || preparation()) };
        }
        let (tree, switch, stdin) = tree::start(command, &invocation)?;
        Ok((Running { tree, timeout: self.timeout }, switch, stdin))
    }
}

pub(crate) struct Running {
    tree: Tree,
    timeout: Duration,
}

impl Running {
    /// Drives `reading` until the tree is gone and what it wrote has been read.
    pub(crate) async fn finish(mut self, reading: impl Future<Output = ()>) -> Exit {
        let ending = async {
            if let Ok(exit) = tokio::time::timeout(self.timeout, self.tree.gone()).await {
                return exit;
            }
            self.tree.end();
            match self.tree.gone().await {
                Exit::Stopped => Exit::TimedOut,
                own => own,
            }
        };
        tokio::pin!(ending, reading);
        tokio::select! {
            () = &mut reading => ending.await,
            exit = &mut ending => {
                let _ = tokio::time::timeout(DRAIN_DEADLINE, reading).await;
                exit
            }
        }
    }
}

fn readable(pipe: PipeReader) -> io::Result<ChildStdout> {
    ChildStdout::from_std(Pipe::from(pipe).into())
}

async fn send(stdin: &mut ChildStdin, bytes: &[u8]) -> io::Result<()> {
    stdin.write_all(bytes).await?;
    stdin.flush().await
}
