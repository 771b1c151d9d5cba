//! The running app, driven through WebKitWebDriver as a person would use it. Elements are named by CSS selectors.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

use fantoccini::actions::{InputSource, MouseActions, PointerAction};
use fantoccini::error::CmdError;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use process::{Child, Launch};
use serde_json::json;
use tiller_tests::program;

use crate::desk::Desk;
use crate::wait::until;

pub(crate) const ENTER: &str = "\u{e007}";
/// Control stays down until the end of the call that presses it.
const SELECT_ALL: &str = "\u{e009}a";
pub(crate) const COMPOSER: &str = ".composer textarea";

/// Dropping it kills the app.
pub(crate) struct Window<'a> {
    desk: &'a Desk,
    client: Client,
    driver: Child,
}

impl<'a> Window<'a> {
    pub(crate) async fn open(desk: &'a Desk, arguments: &[&str]) -> Self {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        let launch = Launch::program("WebKitWebDriver", [format!("--port={port}")], desk.home(), &desk.env);
        let driver = launch.env("TAURI_WEBVIEW_AUTOMATION", "true").spawn().unwrap();
        let app = json!({ "binary": program("tiller-desktop"), "args": arguments });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities([("webkitgtk:browserOptions".to_owned(), app)].into_iter().collect());
        let address = format!("http://127.0.0.1:{port}");
        let connect =
            async || builder.connect(&address).await.map_err(|error| format!("The app did not start: {error}"));
        let client = until(connect).await;
        Self { desk, client, driver }
    }

    /// Quits from the tray.
    pub(crate) async fn quit(self) {
        let pid = self.desk.tray.app_pid().await;
        self.desk.tray.click("Quit").await;
        crate::wait::until_gone(pid).await;
    }

    /// Ends the app with no chance to tidy up.
    pub(crate) async fn crash(self) {
        self.desk.run("kill", &["-KILL", &self.desk.tray.app_pid().await.to_string()]).await;
        self.driver.stop();
        self.driver.wait().await;
    }

    pub(crate) async fn click(&self, css: &str) {
        self.when_ready(css, async |element| element.click().await).await;
    }

    /// Points at the `row` that has this text, which reveals its buttons, and clicks `css` in it.
    pub(crate) async fn click_in(&self, row: &str, text: &str, css: &str) {
        self.when_ready(row, async |_| {
            for element in self.client.find_all(Locator::Css(row)).await? {
                // WebDriver's own idea of an element's text leaves out whatever is clipped.
                let words = self.client.execute("return arguments[0].innerText", vec![json!(element)]).await?;
                if words.as_str().is_some_and(|words| words.contains(text)) {
                    let target = element.find(Locator::Css(&format!("{css}:not(:disabled)"))).await?;
                    let point = PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 };
                    self.client.perform_actions(MouseActions::new("mouse".into()).then(point)).await?;
                    return target.click().await;
                }
            }
            Err(CmdError::InvalidArgument(text.into(), "no row has this text".into()))
        })
        .await;
    }

    /// Chooses from one of the composer's menus.
    pub(crate) async fn pick(&self, picker: &str, value: &str) {
        self.click(&format!(".picker-{picker}")).await;
        self.click(&format!("[data-value={value}]")).await;
        self.lacks(".popup").await;
    }

    pub(crate) async fn session_menu(&self, action: &str) {
        self.click(".session .more-menu").await;
        self.click(&format!("[data-action={action}]")).await;
    }

    pub(crate) async fn open_settings(&self, tab: &str) {
        self.click(".open-settings").await;
        self.click(&format!("[data-tab={tab}]")).await;
    }

    pub(crate) async fn resize(&self, width: u32) {
        self.client.set_window_size(width, 900).await.unwrap();
    }

    /// Types into whatever has the focus.
    pub(crate) async fn press(&self, keys: &str) {
        self.client.active_element().await.unwrap().send_keys(keys).await.unwrap();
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

    pub(crate) async fn lacks_text(&self, css: &str, text: &str) {
        self.wait_for(&format!("no {css} with {text:?}"), css, |texts| !texts.concat().contains(text)).await;
    }

    /// Under `WINDOW_PICTURES=FOLDER`, saves the window for a person to look at: as it is, and narrow, dark and in Chinese.
    pub(crate) async fn picture(&self, name: &str) {
        let Some(folder) = std::env::var_os("WINDOW_PICTURES") else { return };
        for (width, theme, language) in [(900, "dark", "zh-CN"), (1440, "light", "en")] {
            self.desk.tiller(&["config", "set", "theme", theme]).await;
            self.desk.tiller(&["config", "set", "language", language]).await;
            self.resize(width).await;
            self.evaluate("dispatchEvent(new Event('focus'))").await;
            self.shows(&format!("[data-theme={theme}][lang={language}]"), "").await;
            tokio::time::sleep(Duration::from_millis(700)).await;
            let path = Path::new(&folder).join(format!("{name}-{language}.png"));
            std::fs::write(path, self.client.screenshot().await.unwrap()).unwrap();
        }
    }

    pub(crate) async fn evaluate(&self, script: &str) -> serde_json::Value {
        self.client.execute(script, vec![]).await.unwrap()
    }

    async fn wait_for(&self, expected: &str, css: &str, holds: impl Fn(&[String]) -> bool) {
        until(async || match self.texts(css).await {
            Ok(texts) if holds(&texts) => Ok(()),
            found => Err(self.complaint(format!("Expected {expected}, found {found:?}.")).await),
        })
        .await;
    }

    /// An element may be missing, disabled, covered or replaced until the page has settled.
    async fn when_ready(&self, css: &str, act: impl AsyncFn(fantoccini::elements::Element) -> Result<(), CmdError>) {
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
        format!("{problem}\nThe window shows:\n{page}\nThe app said:\n{}", self.driver.tail(4000))
    }
}
