//! The running app, driven through WebKitWebDriver.

use process::Launch;
use serde_json::json;
use tiller_tests::program;

use crate::desk::Desk;
pub(crate) use crate::driver::COMPOSER;
use crate::driver::Page;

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
}
