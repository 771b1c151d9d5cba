//! Tiller's page, in its window or in a browser, driven through WebDriver as a person would use it. Elements are named
//! by CSS selectors.

use std::net::{Ipv4Addr, TcpListener};
use std::time::{Duration, Instant};

use fantoccini::error::CmdError;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use process::{Child, Launch};
use serde_json::Value;

pub(crate) const ENTER: &str = "\u{e007}";
/// Control stays down until the end of the call that presses it.
const SELECT_ALL: &str = "\u{e009}a";
pub(crate) const COMPOSER: &str = ".composer textarea";
/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Looks until `look` succeeds. Its last error is what the failed test says.
pub(crate) async fn until<T>(mut look: impl AsyncFnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match look().await {
            Ok(found) => return found,
            Err(seen) if start.elapsed() > PATIENCE => panic!("{seen}"),
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

/// Dropping it kills the driver and what that started.
pub(crate) struct Page {
    pub client: Client,
    pub driver: Child,
}

impl Page {
    /// `launch` is given the driver's `--port` argument.
    pub(crate) async fn open(launch: impl Fn(String) -> Launch, capabilities: Value) -> Self {
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(capabilities).unwrap());
        let start = || {
            let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
            (format!("http://127.0.0.1:{port}"), launch(format!("--port={port}")).spawn().unwrap())
        };
        let (mut address, mut driver) = start();
        let client = until(async || {
            // Another program can take the port before the driver does.
            if driver.exit().is_some() {
                eprintln!("The driver ended, saying: {}", driver.tail(4000));
                (address, driver) = start();
            }
            builder.connect(&address).await.map_err(|error| format!("No page opened: {error}\n{}", driver.tail(4000)))
        })
        .await;
        Self { client, driver }
    }

    pub(crate) async fn click(&self, css: &str) {
        self.when_ready(css, async |element| element.click().await).await;
    }

    /// Types over whatever is there.
    pub(crate) async fn fill(&self, css: &str, text: &str) {
        self.when_ready(css, async |element| {
            element.send_keys(SELECT_ALL).await?;
            element.send_keys(text).await
        })
        .await;
    }

    pub(crate) async fn choose(&self, css: &str, value: &str) {
        self.when_ready(css, async |element| element.select_by_value(value).await).await;
    }

    pub(crate) async fn send(&self, prompt: &str) {
        self.fill(COMPOSER, prompt).await;
        self.shows(".composer .send:enabled", "").await;
        self.when_ready(COMPOSER, async |element| element.send_keys(ENTER).await).await;
    }

    /// Waits for such an element with this in its text or value.
    pub(crate) async fn shows(&self, css: &str, text: &str) {
        self.wait_for(&format!("{css} with {text:?}"), css, |texts| texts.iter().any(|own| own.contains(text))).await;
    }

    pub(crate) async fn lacks(&self, css: &str) {
        self.wait_for(&format!("no {css}"), css, <[_]>::is_empty).await;
    }

    pub(crate) async fn evaluate(&self, script: &str) -> Value {
        self.client.execute(script, vec![]).await.unwrap()
    }

    pub(crate) async fn wait_for(&self, expected: &str, css: &str, holds: impl Fn(&[String]) -> bool) {
        until(async || match self.texts(css).await {
            Ok(texts) if holds(&texts) => Ok(()),
            found => Err(self.complaint(format!("Expected {expected}, found {found:?}.")).await),
        })
        .await;
    }

    /// An element may be missing, disabled, covered or replaced until the page has settled.
    pub(crate) async fn when_ready(
        &self,
        css: &str,
        act: impl AsyncFn(fantoccini::elements::Element) -> Result<(), CmdError>,
    ) {
        let enabled = format!("{css}:not(:disabled)");
        until(async || match async { act(self.client.find(Locator::Css(&enabled)).await?).await }.await {
            Ok(()) => Ok(()),
            Err(error) => Err(self.complaint(format!("Cannot use {css}: {error}.")).await),
        })
        .await;
    }

    async fn texts(&self, css: &str) -> Result<Vec<String>, CmdError> {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .filter((element) => element.checkVisibility())
            .map((element) => element.matches('input, textarea') ? element.value : element.innerText)";
        Ok(serde_json::from_value(self.client.execute(script, vec![css.into()]).await?)?)
    }

    async fn complaint(&self, problem: String) -> String {
        let page = self.texts("body").await.unwrap_or_default().concat();
        format!("{problem}\nThe page shows:\n{page}\nThe driver said:\n{}", self.driver.tail(4000))
    }
}
