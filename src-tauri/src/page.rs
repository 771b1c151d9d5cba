//! The line to the page in the window: its calls to the host, the host's events, folders for it to open, and notice
//! that the app is quitting.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use host::Host;
use protocol::{Envelope, Result};
use serde_json::Value;
use tauri::async_runtime::{JoinHandle, spawn};
use tauri::ipc::{Channel, Response};
use tauri::{AppHandle, Manager, State};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::window;

/// The page can draw no more often than this, and each message to it has a fixed cost.
const FRAME: Duration = Duration::from_millis(16);
/// A page that has hung must not keep the app from quitting.
const TIME_TO_SAVE: Duration = Duration::from_secs(3);

pub(crate) struct Page(Mutex<Line>);

struct Line {
    subscription: Option<Subscription>,
    /// Asked for while no page was listening.
    waiting_folders: Vec<String>,
}

struct Subscription {
    folders: Channel<String>,
    quitting: Channel<()>,
    forwarding: JoinHandle<()>,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.forwarding.abort();
    }
}

impl Page {
    pub(crate) fn new(first_folder: Option<String>) -> Self {
        Self(Mutex::new(Line { subscription: None, waiting_folders: first_folder.into_iter().collect() }))
    }

    /// The page is being replaced, so folders must wait for the next one.
    pub(crate) fn unsubscribe(&self) {
        self.line().subscription = None;
    }

    fn line(&self) -> MutexGuard<'_, Line> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Line {
    fn deliver_folders(&mut self) {
        if let Some(subscription) = &self.subscription {
            self.waiting_folders.retain(|folder| subscription.folders.send(folder.clone()).is_err());
        }
    }
}

pub(crate) fn open_folder(app: &AppHandle, folder: String) {
    window::bring_forward(app);
    let mut line = app.state::<Page>().inner().line();
    line.waiting_folders.push(folder);
    line.deliver_folders();
}

/// Quits once the page has saved what was being typed, which it says by calling `ready_to_quit`.
pub(crate) fn quit(app: &AppHandle) {
    let told = app.state::<Page>().line().subscription.as_ref().is_some_and(|page| page.quitting.send(()).is_ok());
    let app = app.clone();
    spawn(async move {
        if told {
            tokio::time::sleep(TIME_TO_SAVE).await;
        }
        app.exit(0);
    });
}

#[tauri::command]
pub(crate) fn ready_to_quit(app: AppHandle) {
    app.exit(0);
}

#[tauri::command]
pub(crate) async fn call(host: State<'_, Host>, method: String, params: Value) -> Result<Response> {
    let reply = host.call(&method, params).await?;
    Ok(Response::new(Box::<str>::from(reply).into_string()))
}

#[tauri::command]
pub(crate) fn subscribe(
    host: State<Host>,
    page: State<Page>,
    events: Channel<Vec<Envelope>>,
    folders: Channel<String>,
    quitting: Channel<()>,
) {
    let forwarding = spawn(forward(host.subscribe(), events));
    let mut line = page.line();
    line.subscription = Some(Subscription { folders, quitting, forwarding });
    line.deliver_folders();
}

async fn forward(mut events: UnboundedReceiver<Envelope>, page: Channel<Vec<Envelope>>) {
    let mut batch = Vec::new();
    while events.recv_many(&mut batch, usize::MAX).await > 0 && page.send(std::mem::take(&mut batch)).is_ok() {
        tokio::time::sleep(FRAME).await;
    }
}
