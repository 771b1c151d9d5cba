//! A desktop's tray, as far as an app can tell: it takes an icon's registration, reads its menu and clicks in it.

use std::collections::HashMap;

use tokio::sync::watch;
use zbus::Connection;
use zbus::zvariant::{OwnedObjectPath, OwnedValue, Value};

use crate::wait::until;

pub(crate) struct Tray {
    bus: Connection,
    /// The bus name of the icon that registered last.
    icon: watch::Receiver<String>,
}

struct Watcher(watch::Sender<String>);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, name: String) {
        self.0.send_replace(name);
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

/// An id, properties and children.
type Layout = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);

impl Tray {
    pub(crate) async fn serve(bus: &Connection) -> Self {
        let (registered, icon) = watch::channel(String::new());
        bus.object_server().at("/StatusNotifierWatcher", Watcher(registered)).await.unwrap();
        bus.request_name("org.kde.StatusNotifierWatcher").await.unwrap();
        Self { bus: bus.clone(), icon }
    }

    /// Waits for exactly this menu, in which a doubled `_` stands for one.
    pub(crate) async fn lists(&self, labels: &[&str]) {
        until(async || {
            let items = self.items().await.map_err(|error| format!("The tray has no menu: {error}"))?;
            let listed: Vec<_> = items.into_iter().map(|(_, label)| label).collect();
            if listed == labels { Ok(()) } else { Err(format!("The tray lists {listed:?}, not {labels:?}.")) }
        })
        .await;
    }

    pub(crate) async fn click(&self, label: &str) {
        until(async || {
            let items = self.items().await.map_err(|error| format!("The tray has no menu: {error}"))?;
            let (id, _) = items.iter().find(|(_, own)| own == label).ok_or(format!("No {label:?} in {items:?}."))?;
            let event = (id, "clicked", Value::from(""), 0u32);
            // The id is unknown if the menu has just been replaced.
            let sent = async { self.menu().await?.call::<_, _, ()>("Event", &event).await };
            sent.await.map_err(|error| format!("The tray took no click on {label:?}: {error}"))
        })
        .await;
    }

    /// The process that owns the icon.
    pub(crate) async fn app_pid(&self) -> u32 {
        let bus = zbus::fdo::DBusProxy::new(&self.bus).await.unwrap();
        until(async || {
            let name = self.icon.borrow().clone().try_into().map_err(|_| "No icon has registered.")?;
            bus.get_connection_unix_process_id(name).await.map_err(|error| format!("The icon has no owner: {error}"))
        })
        .await
    }

    async fn items(&self) -> zbus::Result<Vec<(i32, String)>> {
        let everything = (0, -1, Vec::<String>::new());
        let (_revision, (_, _, children)): (u32, Layout) = self.menu().await?.call("GetLayout", &everything).await?;
        let mut items = Vec::new();
        for child in children {
            let (id, mut properties, _) = Layout::try_from(child)?;
            if let Some(label) = properties.remove("label") {
                items.push((id, label.try_into()?));
            }
        }
        Ok(items)
    }

    async fn menu(&self) -> zbus::Result<zbus::Proxy<'_>> {
        let name = self.icon.borrow().clone();
        let icon =
            zbus::Proxy::new(&self.bus, name.clone(), "/StatusNotifierItem", "org.kde.StatusNotifierItem").await?;
        let path: OwnedObjectPath = icon.get_property("Menu").await?;
        zbus::Proxy::new(&self.bus, name, path, "com.canonical.dbusmenu").await
    }
}
