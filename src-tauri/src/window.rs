//! The one window: its size, its colours before the page has drawn, and its confinement to the app.

use host::Host;
use protocol::Nothing;
use tauri::async_runtime::block_on;
use tauri::webview::{Color, NewWindowResponse, PageLoadEvent};
use tauri::{AppHandle, Manager, Theme, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder};

use crate::page::Page;

const LABEL: &str = "main";

/// The UI's `--surface` in each theme.
const LIGHT_SURFACE: Color = Color(0xff, 0xff, 0xff, 0xff);
const DARK_SURFACE: Color = Color(0x17, 0x1a, 0x1a, 0xff);

pub(crate) fn open(app: &AppHandle) -> tauri::Result<()> {
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Tiller")
        .inner_size(1440.0, 900.0)
        .min_inner_size(720.0, 480.0)
        .prevent_overflow()
        .center()
        .theme(block_on(chosen_theme(app)))
        // The system's theme can be asked only of a window, which must not show before it has that colour.
        .visible(false)
        .on_navigation(is_the_app)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                window.state::<Page>().unsubscribe();
            }
        })
        .build()?;
    paint(&window)?;
    window.show()
}

pub(crate) fn bring_forward(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(LABEL) {
        // A desktop may decline any of these, and then there is nothing more to try.
        let _ = (window.unminimize(), window.show(), window.set_focus());
    }
}

/// Keeps the title bar, the file picker and the background in the page's theme.
pub(crate) async fn follow_theme(app: &AppHandle) {
    let theme = chosen_theme(app).await;
    if let Some(window) = app.get_webview_window(LABEL) {
        let _ = (window.set_theme(theme), paint(&window));
    }
}

/// None follows the system. Settings that cannot be read are the page's to report.
async fn chosen_theme(app: &AppHandle) -> Option<Theme> {
    match app.state::<Host>().get_settings(Nothing {}).await.ok()?.theme {
        protocol::Theme::System => None,
        protocol::Theme::Light => Some(Theme::Light),
        protocol::Theme::Dark => Some(Theme::Dark),
    }
}

fn paint(window: &WebviewWindow) -> tauri::Result<()> {
    window.set_background_color(Some(if window.theme()? == Theme::Dark { DARK_SURFACE } else { LIGHT_SURFACE }))
}

fn is_the_app(url: &Url) -> bool {
    let origin = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == origin && url.port().is_none() && matches!(url.path(), "" | "/" | "/index.html")
}
