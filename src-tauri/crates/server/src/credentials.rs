//! The secrets of one server, and which of them a request must show.
//!
//! A script shows the token. A browser trades it for a cookie and a key, and must show both: it sends its cookies to
//! every port of a host, so any other local server that it visits learns the cookie. The page keeps the key in its
//! own storage, which is separate for each port. A script with a cookie jar visits nothing else, so it gets a cookie
//! of another value, which is enough alone.

use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::http::header::{ACCEPT, AUTHORIZATION, COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use subtle::ConstantTimeEq;

use crate::guard;

const KEY_HEADER: &str = "x-tiller-key";

pub(crate) struct Credentials {
    token: String,
    ticket: Mutex<Option<String>>,
    browser_cookie: String,
    script_cookie: String,
    key: String,
}

/// What a browser is given for the token.
pub(crate) struct Pass<'a> {
    pub set_cookie: String,
    pub key: &'a str,
}

impl Credentials {
    pub(crate) fn new() -> Self {
        Self {
            token: secret(),
            ticket: Mutex::default(),
            browser_cookie: secret(),
            script_cookie: secret(),
            key: secret(),
        }
    }

    pub(crate) fn token(&self) -> &str {
        &self.token
    }

    /// A token that is good for one exchange, and not for the API.
    pub(crate) fn issue_ticket(&self) -> String {
        self.ticket().insert(secret()).clone()
    }

    pub(crate) fn exchange(&self, given: &str, headers: &HeaderMap) -> Option<Pass<'_>> {
        let has_token = same(given, &self.token);
        let valid = has_token || self.ticket().take_if(|ticket| same(given, ticket)).is_some();
        let cookie = if has_token && !is_from_browser(headers) { &self.script_cookie } else { &self.browser_cookie };
        valid.then(|| Pass {
            set_cookie: format!("{}={cookie}; Path=/api; HttpOnly; SameSite=Strict", cookie_name(headers)),
            key: &self.key,
        })
    }

    pub(crate) fn admit(&self, headers: &HeaderMap) -> bool {
        // Another local server's cookie may hold any bytes, or have the same name.
        let values = |name| headers.get_all(name).into_iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        let is_token = |value: &str| {
            value
                .split_once(' ')
                .is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && same(token.trim(), &self.token))
        };
        let has_cookie = |value: &str| {
            let cookie = format!("{}={value}", cookie_name(headers));
            values(COOKIE.as_str()).any(|line| line.split(';').any(|pair| same(pair.trim(), &cookie)))
        };
        values(AUTHORIZATION.as_str()).any(|value| is_token(&value))
            || has_cookie(&self.script_cookie)
            || has_cookie(&self.browser_cookie) && values(KEY_HEADER).any(|key| same(&key, &self.key))
    }

    fn ticket(&self) -> MutexGuard<'_, Option<String>> {
        self.ticket.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Current browsers say what a request is for, and older ones ask for HTML.
fn is_from_browser(headers: &HeaderMap) -> bool {
    let wants_html = |value: &HeaderValue| value.to_str().is_ok_and(|types| types.contains("text/html"));
    headers.contains_key("sec-fetch-dest") || headers.get(ACCEPT).is_some_and(wants_html)
}

/// By the port that the browser sees, so that two servers or tunnels do not sign each other out.
fn cookie_name(headers: &HeaderMap) -> String {
    format!("tiller-{}", guard::loopback_host(headers).and_then(|host| host.port_u16()).unwrap_or(80))
}

fn secret() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

fn same(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}
