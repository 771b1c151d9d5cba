//! The tray icon, whose menu opens recent workspaces.

use std::path::Path;

use host::Host;
use protocol::{Nothing, Workspace};
use serde::Deserialize;
use tauri::async_runtime::spawn;
use tauri::menu::{Menu, MenuBuilder, MenuEvent, MenuItemBuilder};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager, State, Wry};
use tokio::sync::watch;

use crate::{page, window};

const RECENT_WORKSPACES: usize = 10;
const SHOW: &str = "show";
const QUIT: &str = "quit";
/// Followed by a workspace's path.
const OPEN: &str = "open:";

/// Any change to it, even to the same words, has the menu looked at again.
#[derive(Default)]
pub(crate) struct Tray(watch::Sender<Labels>);

/// The menu's own words, which the page translates.
#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Labels {
    show: String,
    quit: String,
    no_workspaces: String,
}

impl Default for Labels {
    fn default() -> Self {
        Self { show: "Show Tiller".into(), quit: "Quit".into(), no_workspaces: "No recent workspaces".into() }
    }
}

#[derive(PartialEq)]
struct Contents {
    labels: Labels,
    workspaces: Vec<String>,
}

impl Tray {
    pub(crate) fn refresh(&self) {
        self.0.send_modify(|_| {});
    }
}

#[tauri::command]
pub(crate) fn set_tray_labels(tray: State<Tray>, labels: Labels) {
    tray.0.send_replace(labels);
}

/// Tiller works without a tray, as it must where there is no session bus.
pub(crate) fn add(app: &AppHandle) {
    let icon = TrayIconBuilder::with_id("tiller")
        .icon(tauri::include_image!("../icons/tiller-64.png"))
        .tooltip("Tiller")
        .show_menu_on_left_click(false)
        .on_menu_event(choose)
        .on_tray_icon_event(|icon, event| {
            if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event {
                window::bring_forward(icon.app_handle());
            }
        })
        .build(app);
    match icon {
        Ok(icon) => drop(spawn(keep_menu_current(icon))),
        Err(cause) => eprintln!("Tiller runs without a tray icon: {cause}."),
    }
}

fn choose(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        SHOW => window::bring_forward(app),
        QUIT => page::quit(app),
        id => {
            if let Some(folder) = id.strip_prefix(OPEN) {
                page::open_folder(app, folder.to_owned());
            }
        }
    }
}

async fn keep_menu_current(icon: TrayIcon) {
    let app = icon.app_handle();
    let mut changes = app.state::<Tray>().0.subscribe();
    changes.mark_changed();
    let mut shown = None;
    while changes.changed().await.is_ok() {
        let labels = changes.borrow_and_update().clone();
        // A store that cannot be read is the page's to report.
        let workspaces = recent(app.state::<Host>().list_workspaces(Nothing {}).await.unwrap_or_default());
        let contents = Contents { labels, workspaces };
        // Replacing a menu closes it under the user's pointer.
        if shown.as_ref() != Some(&contents) && menu(app, &contents).and_then(|menu| icon.set_menu(Some(menu))).is_ok()
        {
            shown = Some(contents);
        }
    }
}

fn recent(mut workspaces: Vec<Workspace>) -> Vec<String> {
    workspaces.sort_by_key(|workspace| std::cmp::Reverse(workspace.opened_at));
    let present = workspaces.into_iter().filter(|workspace| workspace.exists);
    present.take(RECENT_WORKSPACES).map(|workspace| workspace.path).collect()
}

fn menu(app: &AppHandle, Contents { labels, workspaces }: &Contents) -> tauri::Result<Menu<Wry>> {
    let mut menu = MenuBuilder::new(app).text(SHOW, literal(&labels.show)).separator();
    for path in workspaces {
        menu = menu.text(format!("{OPEN}{path}"), literal(&shortest_name(path, workspaces)));
    }
    if workspaces.is_empty() {
        menu = menu.item(&MenuItemBuilder::new(literal(&labels.no_workspaces)).enabled(false).build(app)?);
    }
    menu.separator().text(QUIT, literal(&labels.quit)).build()
}

/// A folder's name, after as many of its parents as tell it from the others.
fn shortest_name(path: &str, all: &[String]) -> String {
    let whole = Path::new(path);
    let mut endings = whole.ancestors().skip(1).filter_map(|parent| whole.strip_prefix(parent).ok());
    let own = endings.find(|ending| all.iter().all(|other| other == path || !Path::new(other).ends_with(ending)));
    own.unwrap_or(whole).display().to_string()
}

/// In a menu `&` marks a mnemonic and a tab starts a shortcut. Tauri itself escapes Linux's `_`.
fn literal(text: &str) -> String {
    text.replace('&', "&&").replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_of_one_name_show_the_parents_that_tell_them_apart() {
        let all = ["/work/shop", "/work/a/api", "/work/b/api", "/old/b/api", "/api", "/"].map(String::from);
        let names = all.each_ref().map(|path| shortest_name(path, &all));
        assert_eq!(names, ["shop", "a/api", "work/b/api", "old/b/api", "/api", "/"]);
    }
}
