//! A model server on loopback that speaks all five protocols, answers from a script, and refuses what a real
//! provider would refuse.
//!
//! ```ignore
//! let model = ScriptedModel::start();
//! model.script([
//!     Step::call("read", json!({ "path": "a.txt" })).thinking("Look first."),
//!     Step::with(|request| Step::text(format!("It says {}", request.results()[0].text))),
//! ]);
//! run_tiller(model.profile(Protocol::Anthropic));
//! assert!(model.requests()[1].extends(&model.requests()[0]));
//! ```

mod answers;
mod events;
mod http;
mod parse;
mod request;
mod rules;
mod seal;
mod server;
mod step;

use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use protocol::{Profile, Protocol};

pub use request::{Image, Message, Request, Role, ToolCall, ToolResult};
pub use rules::violations;
use server::Shared;
pub use step::Step;

/// The models that the server lists. It answers to any name.
pub const MODELS: [&str; 2] = ["scripted", "scripted-mini"];
const PATIENCE: Duration = Duration::from_secs(60);

/// Dropping it stops the server, and fails the test if any request broke a rule.
pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl ScriptedModel {
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let model = Self { address: listener.local_addr().expect("a bound port"), shared: Arc::default() };
        let shared = model.shared.clone();
        std::thread::spawn(move || server::accept(&listener, &shared));
        model
    }

    /// Any other key, or none, gets the vendor's error.
    #[must_use]
    pub fn requiring_key(self, key: &str) -> Self {
        self.shared.state().key = Some(key.into());
        self
    }

    /// A longer prompt gets the vendor's error. A token is four bytes, and an image 1,000 tokens.
    #[must_use]
    pub fn with_context_window(self, tokens: u64) -> Self {
        self.shared.state().context_window = Some(tokens);
        self
    }

    /// Adds steps, one for each coming request. Once they run out, the answer is "Done.".
    pub fn script(&self, steps: impl IntoIterator<Item = impl Into<Step>>) -> &Self {
        self.shared.state().script.extend(steps.into_iter().map(Into::into));
        self
    }

    /// The answer to every request that has this `X-Tiller-Purpose`. Those take no step from the script.
    pub fn answer_purpose(&self, purpose: &str, step: impl Into<Step>) -> &Self {
        self.shared.state().purposes.insert(purpose.into(), step.into());
        self
    }

    /// The answer to every request for this path, such as `/v1/models`. A query, if given, must match too.
    pub fn answer_path(&self, path: &str, step: Step) -> &Self {
        self.shared.state().paths.insert(path.into(), step);
        self
    }

    pub fn base_url(&self, protocol: Protocol) -> String {
        let version = if matches!(protocol, Protocol::OpenAiChat | Protocol::OpenAiResponses) { "/v1" } else { "" };
        format!("http://{}{version}", self.address)
    }

    pub fn profile(&self, protocol: Protocol) -> Profile {
        Profile::new(protocol, self.base_url(protocol), MODELS[0])
    }

    /// The requests for a reply that have no purpose, refused ones too.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.shared.state().requests_for(None)
    }

    pub fn side_requests(&self, purpose: &str) -> Vec<Arc<Request>> {
        self.shared.state().requests_for(Some(purpose))
    }

    /// Blocks until [`Self::requests`] has this many.
    pub fn wait_for_requests(&self, count: usize) -> Vec<Arc<Request>> {
        let too_few = |state: &mut server::State| state.requests_for(None).len() < count;
        drop(self.shared.changed.wait_timeout_while(self.shared.state(), PATIENCE, too_few));
        let requests = self.requests();
        assert!(requests.len() >= count, "the model got {} requests, not {count}", requests.len());
        requests
    }

    pub fn last_request(&self) -> Arc<Request> {
        self.requests().pop().expect("the model got a request")
    }

    /// Drops the steps that no request has taken.
    pub fn clear_script(&self) {
        self.shared.state().script.clear();
    }

    pub fn steps_left(&self) -> usize {
        self.shared.state().script.len()
    }

    /// The rules broken so far, which then no longer fail the test.
    pub fn take_violations(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.state().violations)
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        let mut state = self.shared.state();
        state.is_stopped = true;
        for (_, connection) in state.connections.drain() {
            let _ = connection.shutdown(Shutdown::Both);
        }
        drop(state);
        // Wakes the thread that waits for connections.
        let _ = TcpStream::connect(self.address);
        let violations = self.take_violations();
        assert!(violations.is_empty() || std::thread::panicking(), "a provider would have refused: {violations:#?}");
    }
}
