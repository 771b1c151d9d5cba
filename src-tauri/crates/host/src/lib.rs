//! The one API. Every request in `protocol` is handled here once; the window, the command line and any other client
//! only carry requests and events.

mod attachments;
mod changes;
mod config;
mod copies;
mod display;
mod events;
mod home;
mod keys;
mod markdown;
mod neighbours;
mod processes;
mod profiles;
mod queue;
mod rewinds;
mod runs;
mod sessions;
mod settings;
mod surroundings;
mod trust;
mod workspaces;

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use agent::internal;
use checkpoints::Checkpoints;
use protocol::*;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use store::Store;
use tokio::sync::OnceCell;
use tokio::sync::mpsc::UnboundedReceiver;

pub use display::check_display;
pub use workspaces::resolve_folder;

use crate::config::Config;

/// How the program was started.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Terminal,
    /// Perhaps from an icon, and so without the PATH that the user's shell has.
    Desktop,
}

#[derive(Clone)]
pub struct Host(Arc<State>);

struct State {
    origin: Origin,
    home: home::Home,
    events: events::Events,
    keys: keys::Keys,
    runs: runs::Runs,
    processes: processes::ProcessesBySession,
    watches: changes::Watches,
    /// Previews take a session's lease, so a client's quick second one waits instead of being refused.
    rewinding: tokio::sync::Mutex<()>,
    // These are made on first use, so that a command which needs none is instant and cannot fail for them.
    store: Mutex<Option<Arc<Store>>>,
    checkpoints: OnceLock<Arc<Checkpoints>>,
    environment: OnceCell<process::Environment>,
    /// Set once the sandbox is known to start. A failure is looked into again, since the user may have mended it.
    sandbox: OnceCell<()>,
}

impl Host {
    pub fn new(origin: Origin) -> Result<Self> {
        Ok(Self(Arc::new(State {
            origin,
            home: home::Home::find()?,
            events: Default::default(),
            keys: Default::default(),
            runs: Default::default(),
            processes: Default::default(),
            watches: Default::default(),
            rewinding: Default::default(),
            store: Default::default(),
            checkpoints: Default::default(),
            environment: Default::default(),
            sandbox: Default::default(),
        })))
    }

    pub fn home(&self) -> &Path {
        self.0.home.path()
    }

    /// Every event from now on.
    pub fn subscribe(&self) -> UnboundedReceiver<Envelope> {
        self.0.events.subscribe()
    }

    /// Starts a program that is the user's own to close, such as their editor. It gets no key.
    pub fn open_for_user(&self, program: &Path, arguments: &[OsString]) -> std::io::Result<()> {
        let _ = self.config();
        let inherited = process::Environment::inherited();
        let stripped = self.0.keys.strip_from(inherited.clone());
        let names = inherited.variables().map(|(name, _)| name);
        let withheld: Vec<OsString> =
            names.filter(|name| stripped.variables().all(|(kept, _)| kept != *name)).map(Into::into).collect();
        process::detach(program, arguments, &withheld)
    }

    /// Stops every run so that it can be resumed, ends every job, and closes the store.
    pub async fn shut_down(&self) {
        self.0.runs.stop_all().await;
        self.0.processes.end_all().await;
        lock(&self.0.store).take();
    }

    fn store(&self) -> Result<Arc<Store>> {
        let mut slot = lock(&self.0.store);
        if let Some(store) = &*slot {
            return Ok(Arc::clone(store));
        }
        let store = Arc::new(Store::open(&self.0.home.create()?)?);
        Ok(Arc::clone(slot.insert(store)))
    }

    /// None before its first use, and after shutting down.
    fn open_store(&self) -> Option<Arc<Store>> {
        lock(&self.0.store).clone()
    }

    fn checkpoints(&self) -> Result<Arc<Checkpoints>> {
        let checkpoints = match self.0.checkpoints.get() {
            Some(checkpoints) => checkpoints,
            None => {
                let (home, cap) = (self.0.home.create()?, self.config()?.settings.checkpoint_megabytes);
                self.0.checkpoints.get_or_init(|| Arc::new(Checkpoints::new(home, u64::from(cap) << 20)))
            }
        };
        Ok(Arc::clone(checkpoints))
    }

    /// For use outside a run, where the settings may not have been read yet. Unreadable ones name no key.
    fn known_secrets(&self) -> agent::Secrets {
        let _ = self.config();
        self.0.keys.secrets()
    }

    /// Read afresh each time, since people and other processes edit the file.
    fn config(&self) -> Result<Config> {
        let config = Config::load(&self.0.home)?;
        self.0.keys.notice(config.key_sources());
        Ok(config)
    }
}

macro_rules! dispatch {
    ($($name:literal $handler:ident($params:ty) -> $reply:ty;)+) => {
        impl Host {
            /// The API for transports that carry JSON.
            pub async fn call(&self, method: &str, params: Value) -> Result<Box<RawValue>> {
                let invalid = |problem: String| {
                    Error::new(ErrorCode::InvalidInput, problem, "The client and Tiller may be of different versions.")
                };
                match method {
                    $($name => {
                        let params: $params = serde_json::from_value(params)
                            .map_err(|error| invalid(format!("The parameters of {method} are wrong: {error}.")))?;
                        let reply: $reply = Box::pin(self.$handler(params)).await?;
                        to_raw_value(&reply).map_err(internal)
                    })+
                    _ => Err(invalid(format!("There is no method \"{method}\"."))),
                }
            }
        }
    };
}
for_each_method!(dispatch);

/// No lock here guards an invariant that a panic could break.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs slow file or image work off the runtime's threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(internal)?
}
