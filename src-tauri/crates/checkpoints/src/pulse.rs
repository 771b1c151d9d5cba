//! Telling whether a command still runs, and when it ended if Tiller was killed. Later edits are then not its work.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use crate::home::Home;
use crate::state::{SECOND, Time, time};

const BEAT: Duration = Duration::from_millis(25);
/// How long after the last beat a command may still have written.
const AFTERLIFE: Time = SECOND / 6;

/// A marker that is locked, and written to at every beat, until this is dropped.
pub(crate) struct Pulse {
    _marker: Arc<File>,
    _running: mpsc::Sender<()>,
}

impl Pulse {
    pub(crate) fn start(home: &Home, id: &str) -> io::Result<Self> {
        let marker = Arc::new(File::create(path(home, id))?);
        marker.lock()?;
        let (running, ended) = mpsc::channel();
        let beating = Arc::downgrade(&marker);
        thread::Builder::new().name("pulse".into()).spawn(move || {
            while ended.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
                beat(&beating);
            }
        })?;
        Ok(Self { _marker: marker, _running: running })
    }
}

fn beat(marker: &Weak<File>) {
    if let Some(mut marker) = marker.upgrade() {
        marker.rewind().and_then(|()| marker.write_all(b".")).ok();
    }
}

/// The last moment at which the command can have written. `None` while it runs.
pub(crate) fn ended_at(home: &Home, id: &str, opened_at: Time) -> Option<Time> {
    let last_beat = match File::open(path(home, id)) {
        Ok(marker) if matches!(marker.try_lock_shared(), Err(TryLockError::WouldBlock)) => return None,
        Ok(marker) => marker.metadata().and_then(|marker| marker.modified()).map_or(opened_at, time),
        Err(_) => opened_at,
    };
    Some(last_beat + AFTERLIFE)
}

pub(crate) fn clear(home: &Home, id: &str) {
    fs::remove_file(path(home, id)).ok();
}

fn path(home: &Home, id: &str) -> PathBuf {
    home.marker("running", id)
}
