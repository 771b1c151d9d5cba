//! The ways in which a person or a system asks a process to end.

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

/// Listens from the moment it is made.
pub(crate) struct Signals(
    #[cfg(unix)] [Signal; 2],
    #[cfg(windows)] (tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlBreak),
);

impl Signals {
    /// A hang-up keeps its default, so that `nohup` works; a run that it kills resumes like any other.
    #[cfg(unix)]
    pub(crate) fn listen() -> Self {
        Self([SignalKind::interrupt(), SignalKind::terminate()].map(|kind| signal(kind).expect("these can be caught")))
    }

    #[cfg(windows)]
    pub(crate) fn listen() -> Self {
        use tokio::signal::windows::{ctrl_break, ctrl_c};
        Self((ctrl_c().expect("it can be caught"), ctrl_break().expect("it can be caught")))
    }

    pub(crate) async fn next(&mut self) -> Option<()> {
        #[cfg(unix)]
        let [first, second] = &mut self.0;
        #[cfg(windows)]
        let (first, second) = &mut self.0;
        tokio::select! {
            signal = first.recv() => signal,
            signal = second.recv() => signal,
        }
    }
}
