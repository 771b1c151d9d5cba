//! Just enough HTTP/1.1 to serve one client, and to misbehave on request.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::net::TcpStream;
use std::thread::sleep;

use super::step::Delivery;

pub(super) struct Incoming {
    /// The path and query.
    pub(super) target: String,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) body: Vec<u8>,
}

impl Incoming {
    pub(super) fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }
}

pub(super) struct Outgoing {
    pub(super) status: u16,
    pub(super) content_type: &'static str,
    pub(super) frames: Vec<String>,
}

impl Outgoing {
    pub(super) fn json(status: u16, body: impl ToString) -> Self {
        Self { status, content_type: "application/json", frames: vec![body.to_string()] }
    }
}

pub(super) fn read(reader: &mut impl BufRead) -> Option<Incoming> {
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let target = lines.next()?.split(' ').nth(1)?.to_owned();
    let header =
        |line: String| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
    let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(Some(0), |length| length.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    Some(Incoming { target, headers, body })
}

/// An error means that the connection is over, by accident or by script.
pub(super) fn write(mut stream: &TcpStream, outgoing: &Outgoing, delivery: &Delivery) -> io::Result<()> {
    sleep(delivery.delay);
    if delivery.hangs_up {
        return Err(io::ErrorKind::ConnectionAborted.into());
    }
    let Outgoing { status, content_type, frames } = outgoing;
    let mut head =
        format!("HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked\r\n");
    for (name, value) in &delivery.headers {
        head += &format!("{name}: {value}\r\n");
    }
    stream.write_all((head + "\r\n").as_bytes())?;
    let body = frames.concat();
    let mut rest = &body.as_bytes()[..delivery.cut_after.unwrap_or(usize::MAX).min(body.len())];
    let sizes = if delivery.chunk_sizes.is_empty() {
        frames.iter().map(String::len).collect()
    } else {
        delivery.chunk_sizes.clone()
    };
    for size in sizes.into_iter().cycle() {
        if rest.is_empty() {
            break;
        }
        sleep(delivery.pace);
        let chunk;
        (chunk, rest) = rest.split_at(size.clamp(1, rest.len()));
        stream.write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
    }
    if delivery.stalls {
        io::copy(&mut stream, &mut io::sink())?;
    }
    match delivery.cut_after {
        Some(_) => Err(io::ErrorKind::ConnectionAborted.into()),
        None => stream.write_all(b"0\r\n\r\n"),
    }
}
