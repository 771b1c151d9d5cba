//! `tiller-desktop [PATH]`: the window and the tray around a host. The only crate that knows Tauri.

#![windows_subsystem = "windows"]

mod page;
mod tray;
mod window;

use std::path::Path;
use std::process::ExitCode;

use host::{Host, Origin};
use protocol::{Error, ErrorCode, Event, Result};
use tauri::async_runtime::{block_on, spawn};
use tauri::{AppHandle, Manager, RunEvent, WindowEvent};

use crate::page::Page;
use crate::tray::Tray;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    open_display()?;
    let host = Host::new(Origin::Desktop)?;
    let first_folder = std::env::args_os().nth(1).and_then(|path| absolute(path.as_ref()));

    let mut context = tauri::generate_context!();
    // The identifier tells a second launch which app is its own, so each home has one.
    let home = blake3::hash(host.home().as_os_str().as_encoded_bytes()).to_hex();
    context.config_mut().identifier += &format!(".home-{}", &home[..12]);

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(take_second_launch))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .manage(host.clone())
        .manage(Page::new(first_folder))
        .manage(Tray::default())
        .invoke_handler(tauri::generate_handler![
            page::call,
            page::subscribe,
            page::ready_to_quit,
            tray::set_tray_labels
        ])
        .build(context)
        .map_err(cannot_start)?;

    window::open(app.handle()).map_err(cannot_start)?;
    tray::add(app.handle());
    spawn(follow_host(app.handle().clone()));
    #[cfg(unix)]
    quit_on_signals(app.handle());

    app.run(move |app, event| match event {
        // `tiller workspaces` changes the list without an event.
        RunEvent::WindowEvent { event: WindowEvent::Focused(true), .. } => app.state::<Tray>().refresh(),
        RunEvent::WindowEvent { event: WindowEvent::CloseRequested { api, .. }, .. } => {
            api.prevent_close();
            page::quit(app);
        }
        RunEvent::Exit => block_on(host.shut_down()),
        _ => {}
    });
    Ok(ExitCode::SUCCESS)
}

fn open_display() -> Result<()> {
    host::check_display()?;
    // Tauri would panic on a display that is named but cannot be opened.
    #[cfg(target_os = "linux")]
    gtk::init().map_err(|_| {
        Error::new(
            ErrorCode::NoDisplay,
            "Tiller cannot open the display that DISPLAY or WAYLAND_DISPLAY names.",
            "Start it from a desktop session, or work without a window: tiller run \"your task\".",
        )
    })?;
    Ok(())
}

fn cannot_start(cause: tauri::Error) -> Error {
    let message = format!("Tiller's window could not start: {cause}.");
    Error::new(ErrorCode::Internal, message, "Quit any other Tiller window and try again, or use `tiller run`.")
}

fn take_second_launch(app: &AppHandle, arguments: Vec<String>, folder: String) {
    match arguments.get(1).and_then(|path| absolute(&Path::new(&folder).join(path))) {
        Some(folder) => page::open_folder(app, folder),
        None => window::bring_forward(app),
    }
}

fn absolute(path: &Path) -> Option<String> {
    Some(std::path::absolute(path).ok()?.to_string_lossy().into_owned())
}

async fn follow_host(app: AppHandle) {
    let host = app.state::<Host>();
    let mut events = host.subscribe();
    // It fails only with the store, which the page then reports with its first request.
    let _ = host.watch().await;
    while let Some(envelope) = events.recv().await {
        match envelope.event {
            Event::WorkspacesChanged => app.state::<Tray>().refresh(),
            Event::SettingsChanged => window::follow_theme(&app).await,
            _ => {}
        }
    }
}

/// Logging out or `kill` then leaves runs resumable, as quitting does.
#[cfg(unix)]
fn quit_on_signals(app: &AppHandle) {
    use tokio::signal::unix::{SignalKind, signal};

    for kind in [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()] {
        let app = app.clone();
        spawn(async move {
            if let Ok(mut signals) = signal(kind) {
                signals.recv().await;
                page::quit(&app);
            }
        });
    }
}
