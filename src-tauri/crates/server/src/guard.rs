//! Who may ask: nobody by a foreign name or from another page, and for the API only those who are signed in.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::Site;
use crate::refusal::Refusal;

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const HINT: &str = "Open the address that `tiller serve` printed.";
const PROTECTIONS: [(&str, &str); 4] = [
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// Stands before every request.
pub(crate) async fn local(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = match check_source(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(problem) => Refusal::new(StatusCode::FORBIDDEN, problem, HINT).into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, site.policy.clone());
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    for (name, value) in PROTECTIONS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Stands before the API, and before any of a body is read.
pub(crate) async fn signed_in(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    if site.credentials.admit(request.headers()) {
        return next.run(request).await;
    }
    let refusal = Refusal::new(StatusCode::UNAUTHORIZED, "The token is missing, or is not this server's.", HINT);
    ([(WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

/// A site can point its own name at loopback, so the name counts. The port does not, since a tunnel may change it.
pub(crate) fn loopback_host(headers: &HeaderMap) -> Option<Authority> {
    let host = Authority::try_from(headers.get(HOST)?.as_bytes()).ok()?;
    LOOPBACK_NAMES.iter().any(|name| host.host().eq_ignore_ascii_case(name)).then_some(host)
}

fn check_source(headers: &HeaderMap) -> Result<(), &'static str> {
    let host = loopback_host(headers).ok_or("Tiller answers only as 127.0.0.1, localhost or [::1].")?;
    let own = format!("http://{host}");
    if headers.get_all(ORIGIN).iter().all(|origin| origin.as_bytes().eq_ignore_ascii_case(own.as_bytes())) {
        Ok(())
    } else {
        Err("Tiller takes no request from another page.")
    }
}
