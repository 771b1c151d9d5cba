//! Accepts connections, and decides how each request is answered.

use std::collections::{HashMap, VecDeque};
use std::io::BufReader;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use protocol::{Protocol, Usage};

use super::http::{self, Incoming, Outgoing};
use super::step::{Delivery, Source};
use super::{Request, Step, answers, events, rules};

/// How many of the latest prompts count as cached.
const CACHE_DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct Shared {
    state: Mutex<State>,
    /// A request has come.
    pub(super) changed: Condvar,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) key: Option<String>,
    pub(super) context_window: Option<u64>,
    pub(super) script: VecDeque<Step>,
    pub(super) purposes: HashMap<String, Step>,
    pub(super) paths: HashMap<String, Step>,
    pub(super) violations: Vec<String>,
    pub(super) connections: HashMap<usize, TcpStream>,
    pub(super) is_stopped: bool,
    requests: Vec<Arc<Request>>,
}

impl Shared {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    pub(super) fn requests_for(&self, purpose: Option<&str>) -> Vec<Arc<Request>> {
        self.requests.iter().filter(|request| request.purpose() == purpose).cloned().collect()
    }

    fn admits(&self, protocol: Protocol, incoming: &Incoming) -> bool {
        let (header, scheme) = match protocol {
            Protocol::Anthropic => ("x-api-key", ""),
            Protocol::Gemini => ("x-goog-api-key", ""),
            _ => ("authorization", "Bearer "),
        };
        self.key.as_ref().is_none_or(|key| incoming.headers.get(header) == Some(&format!("{scheme}{key}")))
    }

    fn next_step(&mut self, request: &Request, mut violations: Vec<String>) -> Step {
        if let Some(first) = violations.first() {
            let refusal = Step::error(400, first);
            self.violations.append(&mut violations);
            return refusal;
        }
        if self.context_window.is_some_and(|window| request.tokens() > window) {
            return Step::overflow();
        }
        match request.purpose() {
            Some(purpose) => self.purposes.get(purpose).cloned(),
            None => self.script.pop_front(),
        }
        .unwrap_or_else(|| Step::text("Done."))
    }
}

pub(super) fn accept(listener: &TcpListener, shared: &Arc<Shared>) {
    for (connection, stream) in listener.incoming().flatten().enumerate() {
        let mut state = shared.state();
        if state.is_stopped {
            return;
        }
        state.connections.extend(stream.try_clone().map(|handle| (connection, handle)));
        let shared = shared.clone();
        std::thread::spawn(move || {
            let _ = stream.set_nodelay(true);
            let mut reader = BufReader::new(&stream);
            while let Some(incoming) = http::read(&mut reader) {
                let (outgoing, delivery) = respond(&shared, incoming, connection);
                if http::write(&stream, &outgoing, &delivery).is_err() {
                    break;
                }
            }
            let _ = stream.shutdown(Shutdown::Both);
            shared.state().connections.remove(&connection);
        });
    }
}

/// The protocol that a request is in, and whether it asks for a reply.
fn route(incoming: &Incoming) -> Option<(Protocol, bool)> {
    Some(match incoming.path() {
        "/v1/chat/completions" => (Protocol::OpenAiChat, true),
        "/v1/responses" => (Protocol::OpenAiResponses, true),
        "/v1/messages" => (Protocol::Anthropic, true),
        "/api/chat" => (Protocol::Ollama, true),
        "/v1/models" if incoming.headers.contains_key("anthropic-version") => (Protocol::Anthropic, false),
        "/v1/models" => (Protocol::OpenAiChat, false),
        "/v1beta/models" => (Protocol::Gemini, false),
        "/api/tags" | "/api/show" => (Protocol::Ollama, false),
        path => gemini_model(path).map(|_| (Protocol::Gemini, true))?,
    })
}

fn gemini_model(path: &str) -> Option<&str> {
    path.strip_prefix("/v1beta/models/")?.strip_suffix(":streamGenerateContent")
}

fn respond(shared: &Shared, incoming: Incoming, connection: usize) -> (Outgoing, Delivery) {
    let mut state = shared.state();
    let route = route(&incoming);
    let protocol = route.map_or(Protocol::OpenAiChat, |(protocol, _)| protocol);
    let is_admitted = state.admits(protocol, &incoming);
    let fixed = state.paths.get(&incoming.target).or(state.paths.get(incoming.path())).cloned();
    match (route, &fixed) {
        (_, Some(_)) | (Some((_, true)), _) => {}
        (None, _) => return (answers::error(protocol, 404, "No such path."), Delivery::default()),
        (Some(_), _) if !is_admitted => return (answers::bad_key(protocol), Delivery::default()),
        (Some(_), _) => return (answers::listing(incoming.path(), state.context_window), Delivery::default()),
    }
    let (mut request, violations) = rules::check(protocol, &incoming.body);
    request.model = gemini_model(incoming.path()).map_or(request.model, String::from);
    let request = Arc::new(Request { target: incoming.target, headers: incoming.headers, connection, ..request });
    let earlier = state.requests.iter().rev().take(CACHE_DEPTH).find(|earlier| request.extends(earlier));
    let usage =
        Usage { input: request.tokens(), cached: earlier.map_or(0, |earlier| earlier.tokens()), ..Usage::default() };
    if fixed.is_none() {
        state.requests.push(request.clone());
        shared.changed.notify_all();
    }
    if !is_admitted {
        return (answers::bad_key(protocol), Delivery::default());
    }
    let mut step = fixed.unwrap_or_else(|| state.next_step(&request, violations));
    let window = state.context_window;
    drop(state);
    loop {
        let outgoing = match &step.source {
            Source::Model => events::reply(&request, &step, usage),
            Source::Error(status, message) => answers::error(protocol, *status, message),
            Source::Overflow => answers::overflow(protocol, usage.input, window.unwrap_or(usage.input * 9 / 10)),
            Source::Raw(status, body) => Outgoing { content_type: "text/plain", ..Outgoing::json(*status, body) },
            Source::Closure(decide) => {
                step = catch_unwind(AssertUnwindSafe(|| decide(&request))).unwrap_or_else(|_| {
                    shared.state().violations.push("a step's closure panicked".into());
                    Step::error(400, "The script failed.")
                });
                continue;
            }
        };
        return (outgoing, step.delivery);
    }
}
