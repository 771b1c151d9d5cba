//! What fetching and searching share: which addresses are taken, and the limits on one exchange.

use std::time::Duration;

use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

const MAX_URL: usize = 8192;
const MAX_ANSWER: usize = 1 << 20;
const DEADLINE: Duration = Duration::from_secs(30);

/// An `http` or `https` address without credentials.
pub fn parse_url(given: &str) -> Result<Url, String> {
    let parsed = Url::parse(given.trim());
    allowed(parsed.map_err(|error| format!("That is not a URL ({error}). Give a whole one, starting with https://."))?)
}

pub(crate) fn allowed(url: Url) -> Result<Url, String> {
    if url.as_str().len() > MAX_URL {
        Err(format!("The URL is over {MAX_URL} bytes. Give a shorter one."))
    } else if !matches!(url.scheme(), "http" | "https") {
        Err("Only URLs that start with http:// or https:// can be fetched.".into())
    } else if !url.username().is_empty() || url.password().is_some() {
        Err("A URL cannot carry a user name or password. Give it without them.".into())
    } else {
        Ok(url)
    }
}

pub(crate) async fn in_time<T>(exchange: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let late = |_| format!("The server did not finish answering in {} s. Try again later.", DEADLINE.as_secs());
    tokio::time::timeout(DEADLINE, exchange).await.map_err(late)?
}

pub(crate) fn failure(url: &Url, error: reqwest::Error) -> String {
    format!("No whole answer came from {}: {}.", url.authority(), net::root_cause(&error.without_url()))
}

/// The start of the body, and whether there was more.
pub(crate) async fn read_body(mut response: Response, limit: usize) -> Result<(Vec<u8>, bool), String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| failure(response.url(), error))? {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            body.truncate(limit);
            return Ok((body, true));
        }
    }
    Ok((body, false))
}

/// One exchange with a service that speaks JSON and takes a Bearer key.
pub async fn post_json(url: &Url, key: Option<&SecretString>, body: &Value) -> Result<Value, String> {
    let mut request = net::client(url).map_err(|error| failure(url, error))?.post(url.clone());
    if let Some(key) = key {
        request = request.bearer_auth(key.expose_secret());
    }
    let request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
    in_time(async {
        let response = request.send().await.map_err(|error| failure(url, error))?;
        let status = response.status();
        let (answer, _) = read_body(response, MAX_ANSWER).await?;
        if !status.is_success() {
            return Err(format!(
                "{} answered {status}: {}",
                url.authority(),
                crate::one_line(&String::from_utf8_lossy(&answer), 200)
            ));
        }
        serde_json::from_slice(&answer).map_err(|_| format!("{} did not answer in JSON.", url.authority()))
    })
    .await
}
