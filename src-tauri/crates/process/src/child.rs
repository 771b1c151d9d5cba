//! The handle to a running command: its output, its input and its end.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use protocol::Exit;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};

use crate::launch::Running;
use crate::transcript::Transcript;
use crate::tree::Switch;

/// The most input that may wait for a command to read it.
const MAX_UNREAD: usize = 1 << 20;
const PIPE_BYTES: usize = 64 << 10;

/// Clones share one command. Dropping the last one ends its tree.
#[derive(Clone)]
pub struct Child {
    switch: Arc<Switch>,
    output: Arc<Output>,
    exit: watch::Receiver<Option<Exit>>,
    input: mpsc::UnboundedSender<Fed>,
    input_room: Arc<Semaphore>,
}

struct Output {
    transcript: Mutex<Transcript>,
    /// Whether anything has arrived since the last `tail`.
    unseen: watch::Sender<bool>,
}

/// Input on its way to the command.
pub(crate) struct Fed {
    pub text: String,
    _room: OwnedSemaphorePermit,
}

impl Output {
    fn transcript(&self) -> MutexGuard<'_, Transcript> {
        self.transcript.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn read(&self, mut pipe: ChildStdout) {
        let mut buffer = Vec::with_capacity(PIPE_BYTES);
        while let Ok(1..) = pipe.read_buf(&mut buffer).await {
            self.transcript().push(&buffer);
            self.unseen.send_if_modified(|unseen| !std::mem::replace(unseen, true));
            buffer.clear();
            // A flood must not keep the runtime from its other work.
            tokio::task::yield_now().await;
        }
    }
}

impl Child {
    /// Follows the command until it is gone. The receiver yields what is fed to it.
    pub(crate) fn watch(
        running: Running,
        switch: Switch,
        pipe: ChildStdout,
        transcript: Transcript,
    ) -> (Self, mpsc::UnboundedReceiver<Fed>) {
        let output = Arc::new(Output { transcript: Mutex::new(transcript), unseen: watch::Sender::new(false) });
        let (announce, exit) = watch::channel(None);
        let (input, fed) = mpsc::unbounded_channel();
        let filled = Arc::clone(&output);
        tokio::spawn(async move {
            let exit = running.finish(filled.read(pipe)).await;
            filled.transcript().close();
            announce.send_replace(Some(exit));
        });
        let input_room = Arc::new(Semaphore::new(MAX_UNREAD));
        (Self { switch: Arc::new(switch), output, exit, input, input_room }, fed)
    }

    /// Returns once the command has exited, what it left behind has been ended and its output has been read.
    pub async fn wait(&self) -> Exit {
        let announced = self.exit.clone().wait_for(Option::is_some).await.ok().and_then(|exit| *exit);
        announced.unwrap_or(Exit::Stopped)
    }

    pub fn exit(&self) -> Option<Exit> {
        *self.exit.borrow()
    }

    /// Ends the whole tree, whether or not the runtime gets to run again.
    pub fn stop(&self) {
        self.switch.end();
    }

    /// Queues text for the command's standard input.
    pub async fn feed(&self, text: &str) -> io::Result<()> {
        let closed = |reason| io::Error::new(io::ErrorKind::BrokenPipe, reason);
        if self.exit().is_some() {
            return Err(closed("The command has ended, so it takes no input."));
        }
        let bytes = u32::try_from(text.len()).unwrap_or(u32::MAX);
        let room = Arc::clone(&self.input_room).try_acquire_many_owned(bytes).map_err(|_| {
            let full = "Nothing was sent: at most 1 MB of input can wait for the command to read it.";
            io::Error::new(io::ErrorKind::WouldBlock, full)
        })?;
        self.input
            .send(Fed { text: text.to_owned(), _room: room })
            .map_err(|_| closed("The command's input is closed."))
    }

    /// Returns when there is output that `tail` has not shown. The command's end is not output: see `wait`.
    pub async fn changed(&self) {
        // It cannot fail, since this handle keeps the sender.
        let _ = self.output.unseen.subscribe().wait_for(|&unseen| unseen).await;
    }

    /// The end of the output as clean text, whether reported or not.
    pub fn tail(&self, bytes: usize) -> String {
        self.output.unseen.send_replace(false);
        self.output.transcript().tail(bytes)
    }

    /// The output since the last report as clean text: all of it, or its two ends and where to read the rest.
    pub fn take_report(&self, budget: usize) -> String {
        self.output.transcript().take_report(budget)
    }
}
