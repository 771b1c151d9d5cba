//! A running `tiller serve`.

use crate::{Rig, Running};

pub struct Served {
    pub program: Running,
    pub port: u16,
    pub token: String,
}

impl Rig {
    /// On any free port if `port` is 0.
    #[track_caller]
    pub fn serve(&self, port: u16) -> Served {
        let mut program = self.tiller(&format!("serve --no-open --port {port}")).start();
        Served::at(&program.first_line(), program)
    }
}

impl Served {
    #[track_caller]
    pub fn at(address: &str, program: Running) -> Self {
        let parts = address.strip_prefix("http://127.0.0.1:").and_then(|rest| rest.split_once("/?token="));
        let (port, token) = parts.unwrap_or_else(|| panic!("This is no address: {address}"));
        Self { port: port.parse().expect("a port"), token: token.into(), program }
    }
}
