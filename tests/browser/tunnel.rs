//! What SSH does for a remote user: another local port that leads to the server, and can break.

use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub(crate) struct Tunnel {
    pub port: u16,
    line: Arc<Mutex<Line>>,
}

#[derive(Default)]
struct Line {
    /// None while it is broken.
    server: Option<u16>,
    connections: Vec<TcpStream>,
}

impl Tunnel {
    pub(crate) fn to(server: u16) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let tunnel = Self { port: listener.local_addr().unwrap().port(), line: Arc::default() };
        tunnel.lead_to(server);
        let line = Arc::clone(&tunnel.line);
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let mut line = line.lock().unwrap();
                if let Some(far) = line.server.and_then(|port| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()) {
                    carry(&near, &far);
                    carry(&far, &near);
                    line.connections.push(near);
                }
            }
        });
        tunnel
    }

    pub(crate) fn lead_to(&self, server: u16) {
        self.line.lock().unwrap().server = Some(server);
    }

    pub(crate) fn cut(&self) {
        for connection in std::mem::take(&mut *self.line.lock().unwrap()).connections {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }
}

fn carry(from: &TcpStream, to: &TcpStream) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Both);
    });
}
