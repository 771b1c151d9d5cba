//! The running app, driven through WebKitWebDriver.

use std::path::Path;
use std::time::Duration;

use fantoccini::Locator;
use fantoccini::actions::{InputSource, MouseActions, PointerAction};
use fantoccini::error::CmdError;
use process::Launch;
use serde_json::json;
use tiller_tests::program;

use crate::desk::Desk;
use crate::driver::Page;
pub(crate) use crate::driver::{COMPOSER, ENTER};

/// Dropping it kills the app.
pub(crate) struct Window<'a> {
    desk: &'a Desk,
    page: Page,
}

impl std::ops::Deref for Window<'_> {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl<'a> Window<'a> {
    pub(crate) async fn open(desk: &'a Desk, arguments: &[&str]) -> Self {
        let launch = |port| {
            Launch::program("WebKitWebDriver", [port], desk.home(), &desk.env).env("TAURI_WEBVIEW_AUTOMATION", "true")
        };
        let app = json!({ "binary": program("tiller-desktop"), "args": arguments });
        Self { desk, page: Page::open(launch, json!({ "webkitgtk:browserOptions": app })).await }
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
}
