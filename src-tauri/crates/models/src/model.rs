//! A model that can be asked for replies: one attempt, and the attempts after a failure.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use protocol::{Price, Profile, Progress, Reply, Result, Retry, ToolCalls};
use secrecy::SecretString;

use crate::allowance::{self, Allowances};
use crate::catalog::{self, Limits, Listing};
use crate::draft::Stage;
use crate::endpoint::{self, Endpoint};
use crate::failure::Failure;
use crate::family::Family;
use crate::profile::{check_profile, invalid};
use crate::request::Request;
use crate::retry::{self, Patience};
use crate::stream::Stream;
use crate::usage;
use crate::wire::{self, Prompt};

/// How long a whole reply waits for the usage that may follow it.
const USAGE_GRACE: Duration = Duration::from_secs(3);
/// How long an ended stream waits for the end of its body, without which the connection cannot be used again.
const DRAIN_GRACE: Duration = Duration::from_millis(100);
const TRUNCATED: &str = "The server seems to have dropped part of the prompt. Set the profile's context window to what \
    the server allows. For Ollama, use the protocol ollama_native_chat, which sets the window itself.";

pub struct Model {
    profile: Profile,
    /// The model's id in lower case.
    name: String,
    pub(crate) endpoint: Endpoint,
    listing: OnceLock<Listing>,
    allowances: Mutex<Allowances>,
    has_warned_of_truncation: AtomicBool,
}

pub(crate) struct Answer {
    pub(crate) reply: Reply,
    pub(crate) is_streamed: bool,
}

impl Model {
    /// Does no I/O. `idle_timeout` is how long the server may send nothing.
    pub fn new(profile: Profile, key: Option<SecretString>, idle_timeout: Duration) -> Result<Self> {
        let profile = check_profile(profile)?;
        Ok(Self {
            name: profile.model.to_lowercase(),
            endpoint: Endpoint::new(&profile, key, idle_timeout)?,
            listing: OnceLock::new(),
            allowances: Mutex::default(),
            has_warned_of_truncation: AtomicBool::new(false),
            profile,
        })
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The profile's, else what is known of the model's name, else a cautious guess.
    pub fn limits(&self) -> Limits {
        Limits::of(&self.profile, Family::of(&self.name), || self.listing().context_window)
    }

    pub fn price(&self) -> Option<Price> {
        self.profile.price.or_else(|| self.listing().price)
    }

    /// The bytes that [`Self::reply`] would send.
    pub fn body(&self, request: &Request) -> Vec<u8> {
        let allow = *self.allowances();
        self.body_with(request, allow)
    }

    /// Retries by itself, and stops when the future is dropped.
    pub async fn reply(&self, request: &Request<'_>, progress: &mut (dyn FnMut(Progress) + Send)) -> Result<Reply> {
        Ok(self.answer(request, Patience::Long, progress).await?.reply)
    }

    pub(crate) async fn answer(
        &self,
        request: &Request<'_>,
        patience: Patience,
        progress: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Answer> {
        if self.name.is_empty() {
            return Err(invalid("No model is named.", "Choose one from the list in Settings, or give --model ID."));
        }
        let started = Instant::now();
        let mut allow = *self.allowances();
        let mut lessons = Vec::new();
        let mut attempts = 1;
        loop {
            let failure = match self.attempt(request, allow, started, progress).await {
                Ok(answer) => {
                    // A lesson counts only once it has worked.
                    for allowance::Lesson { apply, is_lasting, warning } in lessons {
                        if is_lasting {
                            apply(&mut self.allowances());
                        }
                        warning.into_iter().for_each(|message| progress(Progress::Warning { message: message.into() }));
                    }
                    return Ok(answer);
                }
                Err(failure) => failure,
            };
            // Only a refusal with a status is sure to come before any output.
            if let Some(lesson) = allowance::lesson(&failure).filter(|_| failure.status.is_some()) {
                let before = allow;
                (lesson.apply)(&mut allow);
                if self.body_with(request, allow) != self.body_with(request, before) {
                    lessons.push(lesson);
                    continue;
                }
            }
            let error = self.endpoint.explain(&failure);
            let backoff = retry::after(&failure, attempts, self.endpoint.has_answered());
            let Some(backoff) = backoff.filter(|_| patience == Patience::Long) else { return Err(error) };
            attempts += 1;
            let at = (SystemTime::now() + backoff.wait).duration_since(UNIX_EPOCH).unwrap_or_default();
            progress(Progress::Retrying(Retry {
                attempt: attempts,
                max_attempts: backoff.max_attempts,
                at: at.as_millis() as u64,
                reason: error.message,
            }));
            tokio::time::sleep(backoff.wait).await;
        }
    }

    async fn attempt(
        &self,
        request: &Request<'_>,
        allow: Allowances,
        started: Instant,
        progress: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Answer, Failure> {
        let body = self.body_with(request, allow);
        let body_bytes = body.len();
        let url = self.endpoint.address.generate(&self.profile.model);
        let mut response = self.endpoint.send(url, Some(body), request.purpose).await?;
        let as_actions = self.profile.tool_calls == ToolCalls::Json;
        let mut stream = Stream::new(self.profile.protocol, request.tools, request.max_output, as_actions);
        let mut first_output = None;
        let mut deadline = None;
        loop {
            let within = deadline.map_or(self.endpoint.idle_timeout, |at: Instant| at.duration_since(Instant::now()));
            let stage = stream.draft.stage;
            match endpoint::read(&mut response, within).await {
                Ok(Some(bytes)) if !within.is_zero() => stream.push(&bytes, progress)?,
                Err(failure) if stage == Stage::Open => return Err(failure),
                _ => break,
            }
            if first_output.is_none() && !stream.draft.pieces.is_empty() {
                first_output = Some(started.elapsed());
            }
            if stream.draft.stage > stage {
                let grace = if stream.draft.stage == Stage::Ended { DRAIN_GRACE } else { USAGE_GRACE };
                deadline = Some(Instant::now() + grace);
            }
        }
        let is_streamed = stream.is_streamed();
        let draft = stream.finish(progress)?;
        let usage = usage::complete(&draft, request, body_bytes);
        if usage::suggests_truncation(usage, request) && !self.has_warned_of_truncation.swap(true, Ordering::Relaxed) {
            progress(Progress::Warning { message: TRUNCATED.into() });
        }
        let duration = started.elapsed();
        let reply = Reply {
            stop: draft.stop(),
            parts: draft.into_parts(),
            usage,
            cost: self
                .profile
                .price
                .or_else(|| self.listing().price_for(usage))
                .map(|price| catalog::cost(price, usage)),
            first_output_ms: first_output.unwrap_or(duration).as_millis() as u64,
            duration_ms: duration.as_millis() as u64,
        };
        Ok(Answer { reply, is_streamed })
    }

    fn body_with(&self, request: &Request, allow: Allowances) -> Vec<u8> {
        wire::body(&Prompt {
            request,
            profile: &self.profile,
            address: &self.endpoint.address,
            name: &self.name,
            family: Family::of(&self.name),
            context_window: self.limits().context_window,
            allow,
        })
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| Listing::find(&self.endpoint.address, &self.profile.model))
    }

    fn allowances(&self) -> MutexGuard<'_, Allowances> {
        self.allowances.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
