//! Living beside other processes that use the same home.
//!
//! They reach a run by appending to its log, which the run's listener notices. They follow a run through the log too,
//! and through a small file that holds what it has shown but not yet logged.

use std::collections::HashMap;
use std::convert::Infallible;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agent::{Controls, internal};
use notify::{RecursiveMode, Watcher};
use protocol::{Entry, Event, Result, SessionId};
use store::Store;
use tokio::sync::Notify;

use crate::Host;
use crate::config::FILE_NAME as CONFIG_FILE;
use crate::events::Shown;

/// Short enough for a stop from another process to take effect within 200 ms.
const LISTEN_INTERVAL: Duration = Duration::from_millis(40);
const LISTENS_PER_PUBLICATION: u32 = 3;
const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

impl Host {
    /// Runs beside a run: acts on what others append after `known`, and publishes the run's live state.
    pub(crate) async fn listen(&self, store: &Store, session: &str, mut known: u64, controls: &Controls) -> Infallible {
        let (mut version, mut published) = (None, Shown::default());
        let mut tick = 0;
        loop {
            tick = (tick + 1) % LISTENS_PER_PUBLICATION;
            tokio::time::sleep(LISTEN_INTERVAL).await;
            // A store that fails here fails the run at its next entry, with the cause.
            let now = store.foreign_version().ok();
            if std::mem::replace(&mut version, now) != now {
                let records = store.records_after(session, known).unwrap_or_default();
                if records.iter().any(|record| record.entry == Entry::StopRequested) {
                    controls.stop();
                }
                if let Some(last) = records.last() {
                    let _ = self.0.events.announce(store, session, known);
                    known = last.seq;
                }
                // Even with nothing new in this log, a saved rule may answer what the run is asking.
                controls.wake();
            }
            if tick == 0 {
                self.publish(session, &mut published);
            }
        }
    }

    /// Only a follower's view depends on it, so a failure is passed over and a torn read is tried again.
    fn publish(&self, session: &str, published: &mut Shown) {
        let shown = self.0.events.shown(session);
        if shown != *published {
            let path = self.live_file(session);
            let _ = path.parent().map(fs::create_dir_all);
            let _ = serde_json::to_vec(&shown).map(|json| fs::write(&path, json));
            *published = shown;
        }
    }

    pub(crate) fn unpublish(&self, session: &str) {
        let _ = fs::remove_file(self.live_file(session));
    }

    fn live_file(&self, session: &str) -> PathBuf {
        self.home().join("live").join(session)
    }

    /// From now on, what other processes do reaches this host's clients as events too. It also puts right what a crash
    /// left behind. While no other process runs a session, it sleeps until a file changes.
    pub async fn watch(&self) -> Result<()> {
        let store = self.store()?;
        let (changed, host) = (Arc::new(Notify::new()), self.clone());
        let signal = Arc::clone(&changed);
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                return;
            }
            if event.is_ok_and(|event| event.paths.iter().any(|path| path.ends_with(CONFIG_FILE))) {
                host.0.events.emit(Event::SettingsChanged);
            }
            signal.notify_one();
        })
        .map_err(internal)?;
        // Where no watch can be had, looking at intervals does the same.
        let watched = watcher.watch(self.home(), RecursiveMode::NonRecursive).is_ok();

        let mut follower = Follower { host: self.clone(), mark: store.mark()?, followed: HashMap::new() };
        for session in store.sessions_in_a_run()? {
            follower.followed.insert(session.id.clone(), store.last_seq(&session.id)?.saturating_sub(1));
        }
        follower.announce_followed(&store);
        tokio::spawn(async move {
            let _watcher = watcher;
            follower.host.finish_rewinds().await;
            while let Some(store) = follower.host.open_store() {
                follower.look(&store).await;
                drop(store);
                if follower.followed.is_empty() && watched {
                    changed.notified().await;
                }
                // A commit also becomes visible a moment after its write.
                tokio::time::sleep(FOLLOW_INTERVAL).await;
            }
        });
        Ok(())
    }
}

struct Follower {
    host: Host,
    mark: i64,
    /// The sessions that other processes are running, each with an entry from which to tell of it.
    followed: HashMap<SessionId, u64>,
}

impl Follower {
    fn announce_followed(&self, store: &Store) {
        for (id, known) in &self.followed {
            let _ = self.host.0.events.announce(store, id, *known);
        }
    }

    async fn look(&mut self, store: &Store) {
        let host = &self.host;
        for (id, known) in store.changed_since(&mut self.mark).unwrap_or_default() {
            if host.0.runs.has(&id) {
                continue;
            }
            let live = host.0.events.announce(store, &id, known).is_ok_and(|session| session.status.is_live());
            // A run may be in a folder that is new to the list.
            if (live && self.followed.insert(id, known).is_none()) || known == 0 {
                host.0.events.emit(Event::WorkspacesChanged);
            }
        }
        for (id, known) in self.followed.clone() {
            match store.session(&id) {
                Ok(session) if session.status.is_live() && !host.0.runs.has(&id) => {
                    let published =
                        fs::read(host.live_file(&id)).ok().and_then(|json| serde_json::from_slice(&json).ok());
                    published.into_iter().for_each(|shown| host.0.events.mirror(&id, shown));
                }
                ended => {
                    self.followed.remove(&id);
                    if let Ok(session) = ended {
                        host.recover_if_interrupted(&session).await;
                        let _ = host.0.events.announce(store, &id, known);
                    }
                }
            }
        }
    }
}
