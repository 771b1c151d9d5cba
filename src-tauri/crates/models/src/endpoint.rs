//! One server: its connection pool, the headers it needs, and reading from it with a deadline.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use protocol::{Error, Profile, Protocol, Result};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use crate::address::Address;
use crate::failure::{Failure, Kind, title};
use crate::profile::{KEY_PLACEHOLDER, invalid};

const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_DOCUMENT_BYTES: usize = 32 << 20;
/// For what needs no model to produce it: an error's body, or a list.
const SHORT_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Endpoint {
    pub(crate) address: Address,
    pub(crate) idle_timeout: Duration,
    headers: HeaderMap,
    key: Option<SecretString>,
    /// Made at first use, since loading certificates reads files.
    client: OnceLock<Result<Client, String>>,
    has_answered: AtomicBool,
}

impl Endpoint {
    pub(crate) fn new(profile: &Profile, key: Option<SecretString>, idle_timeout: Duration) -> Result<Self> {
        let key = key.as_ref().map(|key| key.expose_secret().trim_start_matches('\u{feff}').trim());
        let key = key.filter(|key| !key.is_empty());
        Ok(Self {
            address: Address::parse(profile.protocol, &profile.base_url)?,
            idle_timeout,
            headers: headers(profile, key)?,
            key: key.map(SecretString::from),
            client: OnceLock::new(),
            has_answered: AtomicBool::new(false),
        })
    }

    pub(crate) fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    pub(crate) fn explain(&self, failure: &Failure) -> Error {
        let server = format!("The server at {}", self.address.root().authority());
        failure.explain(&server, self.key.as_ref().map(ExposeSecret::expose_secret))
    }

    /// A POST if there is a body. The response has a status of success.
    pub(crate) async fn send(
        &self,
        url: Url,
        body: Option<Vec<u8>>,
        purpose: Option<&str>,
    ) -> Result<Response, Failure> {
        let client = self.client.get_or_init(|| net::client(&url).map_err(|error| net::root_cause(&error)));
        let client = client.as_ref().map_err(|cause| Failure::new(Kind::Unreachable, cause))?;
        let mut request = match body {
            Some(body) => client.post(url).header(CONTENT_TYPE, "application/json").body(body),
            None => client.get(url),
        };
        if let Some(purpose) = purpose {
            request = request.header("x-tiller-purpose", purpose);
        }
        let request = request.headers(self.headers.clone());
        // A pooled connection may be closed just as it is used again, as llama.cpp's are after a stream.
        let spare = request.try_clone().filter(|_| self.has_answered());
        let sent = timeout(self.idle_timeout, async {
            match (request.send().await, spare) {
                (Err(error), Some(spare)) if !error.is_connect() => spare.send().await,
                (outcome, _) => outcome,
            }
        });
        let mut response = sent.await.map_err(|_| silence(self.idle_timeout))?.map_err(|error| {
            let kind = if error.is_connect() || !self.has_answered() { Kind::Unreachable } else { Kind::Cut };
            Failure {
                is_final: error.is_timeout() && !self.has_answered(),
                ..Failure::new(kind, net::root_cause(&error))
            }
        })?;
        self.has_answered.store(true, Ordering::Relaxed);
        if response.status().is_success() {
            return Ok(response);
        }
        let mut body = Vec::new();
        // The status says enough when the body is lost.
        let _ = timeout(self.short_timeout(), read_into(&mut body, &mut response, MAX_ERROR_BYTES)).await;
        Err(Failure::from_response(response.status().as_u16(), response.headers(), &String::from_utf8_lossy(&body)))
    }

    /// Fetches one JSON document.
    pub(crate) async fn document(&self, url: Url, body: Option<Value>) -> Result<Value, Failure> {
        let mut bytes = Vec::new();
        let fetch = async {
            let mut response = self.send(url, body.map(|body| body.to_string().into()), None).await?;
            read_into(&mut bytes, &mut response, MAX_DOCUMENT_BYTES).await
        };
        timeout(self.short_timeout(), fetch).await.map_err(|_| silence(self.short_timeout()))??;
        serde_json::from_slice(&bytes)
            .map_err(|_| Failure::new(Kind::Unintelligible, title(&String::from_utf8_lossy(&bytes))))
    }

    fn short_timeout(&self) -> Duration {
        SHORT_TIMEOUT.min(self.idle_timeout)
    }
}

/// The next bytes of a body, or `None` at its end.
pub(crate) async fn read(
    response: &mut Response,
    within: Duration,
) -> Result<Option<impl Deref<Target = [u8]> + use<>>, Failure> {
    let chunk = timeout(within, response.chunk()).await.map_err(|_| silence(within))?;
    chunk.map_err(|error| Failure::new(Kind::Cut, net::root_cause(&error)))
}

async fn read_into(body: &mut Vec<u8>, response: &mut Response, limit: usize) -> Result<(), Failure> {
    while body.len() < limit
        && let Some(chunk) = read(response, SHORT_TIMEOUT).await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(())
}

fn silence(waited: Duration) -> Failure {
    Failure::new(Kind::Silent, format!("nothing came for {} s", waited.as_secs_f32()))
}

fn headers(profile: &Profile, key: Option<&str>) -> Result<HeaderMap> {
    let extra = profile.headers.iter().flatten().map(|(name, value)| (name.as_str(), value.as_str()));
    let usual_place = match profile.protocol {
        Protocol::Anthropic if !key.is_some_and(|key| key.starts_with("sk-ant-oat")) => ("x-api-key", "{key}"),
        Protocol::Gemini => ("x-goog-api-key", "{key}"),
        _ => ("authorization", "Bearer {key}"),
    };
    let is_placed = extra.clone().any(|(_, value)| value.contains(KEY_PLACEHOLDER));
    let version = (profile.protocol == Protocol::Anthropic).then_some(("anthropic-version", "2023-06-01"));
    let unusable = || {
        invalid(
            "The key has a line break or another character that no key has.",
            "Copy it again into Settings, or into the variable that --key-env names.",
        )
    };
    if key.is_some_and(|key| !key.is_ascii()) {
        return Err(unusable());
    }
    let mut headers = HeaderMap::new();
    for (name, template) in version.into_iter().chain((!is_placed).then_some(usual_place)).chain(extra) {
        if key.is_none() && template.contains(KEY_PLACEHOLDER) {
            continue;
        }
        let value = template.replace(KEY_PLACEHOLDER, key.unwrap_or_default());
        let mut value = HeaderValue::try_from(value).map_err(|_| unusable())?;
        value.set_sensitive(template.contains(KEY_PLACEHOLDER));
        headers.insert(HeaderName::try_from(name).expect("the profile was checked"), value);
    }
    Ok(headers)
}
