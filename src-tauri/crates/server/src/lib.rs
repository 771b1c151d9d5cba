//! The workbench in a browser: the page, and the host's API over HTTP and server-sent events, on loopback.
//!
//! It carries requests and events, and decides only who may send them.

mod api;
mod credentials;
mod events;
mod guard;
mod page;
mod refusal;

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use host::Host;
use protocol::{Error, ErrorCode, Result};
use tokio::net::TcpListener;

use crate::credentials::Credentials;

pub struct Server {
    listener: TcpListener,
    port: u16,
    site: Arc<Site>,
}

/// What every request is handled with.
struct Site {
    host: Host,
    credentials: Credentials,
    policy: axum::http::HeaderValue,
}

impl Server {
    /// Port 0 takes any free one.
    pub async fn bind(host: Host, port: u16) -> Result<Self> {
        let unavailable = |error| {
            let hint = "Choose another with --port, or any free one with --port 0.";
            Error::new(ErrorCode::InvalidInput, format!("Port {port} cannot be used: {error}."), hint)
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(unavailable)?;
        let port = listener.local_addr().map_err(unavailable)?.port();
        host.watch().await?;
        let site = Site { host, credentials: Credentials::new(), policy: page::content_security_policy() };
        Ok(Self { listener, port, site: Arc::new(site) })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Signs in any number of browsers.
    pub fn address(&self) -> String {
        self.address_with(self.site.credentials.token())
    }

    /// Signs in one browser, once. It is for a command line, which other users of the machine can read.
    pub fn single_use_address(&self) -> String {
        self.address_with(&self.site.credentials.issue_ticket())
    }

    fn address_with(&self, token: &str) -> String {
        format!("http://127.0.0.1:{}/?token={token}", self.port)
    }

    /// Serves until it is dropped.
    pub async fn run(self) {
        let routes = Router::new()
            .route("/api/events", get(events::stream))
            .route("/api/import", post(api::import))
            .route("/api/{method}", post(api::call))
            .route_layer(from_fn_with_state(Arc::clone(&self.site), guard::signed_in))
            .route("/", get(page::workbench))
            .route("/sessions/{id}", get(page::workbench))
            .fallback(get(page::file))
            .layer(from_fn_with_state(Arc::clone(&self.site), guard::local))
            .with_state(self.site);
        // Events are small, and must not wait for the last one's acknowledgement.
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, routes).await.expect("axum retries a failed accept for ever");
    }
}

/// A parameter in an address.
fn parameter(uri: &axum::http::Uri, name: &str) -> Option<String> {
    url::form_urlencoded::parse(uri.query()?.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
}
