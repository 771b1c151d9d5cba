//! The host's events as server-sent events, each holding a batch.
//!
//! Nothing is replayed. A client takes snapshots once its stream is open, and those say which events they hold already.
//! So a client that falls too far behind can simply be let go.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{Stream, StreamExt, stream};
use protocol::Envelope;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::Site;

/// A page draws no more often than this.
const FRAME: Duration = Duration::from_millis(16);
/// The page takes a longer silence for a dead tunnel.
const HEARTBEAT: Duration = Duration::from_secs(15);
const LARGEST_BACKLOG: usize = 8 << 20;

pub(crate) async fn stream(State(site): State<Arc<Site>>) -> impl IntoResponse {
    // The empty batch tells that the stream is open, through whatever buffers lie between.
    let batches = stream::iter(["[]".to_owned()]).chain(batches(site.host.subscribe()));
    Sse::new(batches.map(|batch| Ok::<_, Infallible>(Event::default().data(batch))))
        .keep_alive(KeepAlive::new().interval(HEARTBEAT))
}

/// Takes events from the host whether or not the client reads, and ends once too many are unread.
fn batches(mut events: UnboundedReceiver<Envelope>) -> impl Stream<Item = String> {
    let (backlog, mut unread) = unbounded_channel();
    let room = Arc::new(Semaphore::new(LARGEST_BACKLOG));
    tokio::spawn(async move {
        loop {
            let mut batch = Vec::new();
            tokio::select! {
                1.. = events.recv_many(&mut batch, usize::MAX) => {}
                () = backlog.closed() => return,
            }
            let text = serde_json::to_string(&batch).expect("events are JSON");
            // A batch of any size may pass when nothing else waits.
            let size = text.len().min(LARGEST_BACKLOG) as u32;
            let Ok(share) = Arc::clone(&room).try_acquire_many_owned(size) else { return };
            let _ = backlog.send((text, share));
            tokio::time::sleep(FRAME).await;
        }
    });
    stream::poll_fn(move |context| unread.poll_recv(context)).map(|(text, _share)| text)
}
