//! The page's files, which are built into the program, and signing a browser in. The files are no secret.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde_json::Value;

use crate::{Site, parameter};

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/ui.rs"));
const WINDOW_CONFIG: &str = include_str!("../../../tauri.conf.json");

/// The window's own, but for how the page reaches the host. No other page may frame it.
pub(crate) fn content_security_policy() -> HeaderValue {
    let mut config: Value = serde_json::from_str(WINDOW_CONFIG).expect("the window's configuration is JSON");
    let policy = &mut config["app"]["security"]["csp"];
    policy["connect-src"] = "'self'".into();
    policy["frame-ancestors"] = "'none'".into();
    let directives = policy.as_object().into_iter().flatten();
    let directives = directives.map(|(name, sources)| format!("{name} {}", sources.as_str().expect("they are text")));
    directives.collect::<Vec<_>>().join("; ").try_into().expect("a policy fits in a header")
}

/// A token is taken out of the address whether or not it is right. A page that is not signed in says so itself.
pub(crate) async fn workbench(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Response {
    let Some(token) = parameter(&uri, "token") else {
        let unbuilt = || (StatusCode::SERVICE_UNAVAILABLE, Html(include_str!("unbuilt.html"))).into_response();
        return embedded("/index.html").unwrap_or_else(unbuilt);
    };
    match site.credentials.exchange(&token, &headers) {
        Some(pass) => {
            ([(SET_COOKIE, pass.set_cookie)], Redirect::to(&format!("{}#key={}", uri.path(), pass.key))).into_response()
        }
        None => Redirect::to(uri.path()).into_response(),
    }
}

pub(crate) async fn file(uri: Uri) -> Response {
    embedded(uri.path()).unwrap_or_else(|| (StatusCode::NOT_FOUND, "There is no such page.").into_response())
}

fn embedded(path: &str) -> Option<Response> {
    let (_, content) = FILES.iter().find(|(name, _)| *name == path)?;
    let media_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    };
    // An asset's name holds the hash of its content.
    let caching = if path.starts_with("/assets/") { "max-age=31536000, immutable" } else { "no-store" };
    Some(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, caching)], *content).into_response())
}
