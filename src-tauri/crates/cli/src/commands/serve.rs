//! `tiller serve`: the workbench in a browser, until a signal ends it.

use std::ffi::OsString;
use std::path::Path;

use protocol::{Folder, Result};
use server::Server;

use super::Invocation;
use crate::print::{self, ATTENTION, FAINT};
use crate::run::signals::Signals;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 7455)]
    port: u16,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub(crate) async fn execute(cli: &Invocation, Flags { port, no_open }: Flags) -> Result<()> {
    let mut signals = Signals::listen();
    let server = Server::bind(cli.host.clone(), port).await?;
    if let Some(path) = cli.workspace.clone() {
        cli.host.add_workspace(Folder { path }).await?;
    }
    let (address, port) = (server.address(), server.port());
    cli.confirm(&serde_json::json!({ "url": address, "port": port }), &address);
    print::aside(FAINT, "Whoever has this address can act as you. Ctrl+C stops Tiller, and its runs can be resumed.");
    print::aside(FAINT, format!("From another machine, first: ssh -L {port}:127.0.0.1:{port} THIS_MACHINE"));
    if !no_open
        && host::check_display().is_ok()
        && let Err(error) = open_browser(&cli.host, &server.single_use_address())
    {
        print::aside(ATTENTION, format!("warning: No browser was opened: {error}. Open the address yourself."));
    }
    tokio::select! {
        () = server.run() => {}
        _ = signals.next() => {}
    }
    Ok(())
}

fn open_browser(host: &host::Host, address: &str) -> std::io::Result<()> {
    let (program, arguments) = if cfg!(windows) {
        ("rundll32", vec!["url.dll,FileProtocolHandler", address])
    } else {
        ("xdg-open", vec![address])
    };
    host.open_for_user(Path::new(program), &Vec::from_iter(arguments.into_iter().map(OsString::from)))
}
