//! A minimal HTTP server: one GET per connection, and server-sent events. `httparse` parses requests.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::io::{Read, Write};
use std::net::{IpAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

const MAX_CONNECTIONS: usize = 256;
/// Browsers send `localhost` the cookies of every other server that has run there.
const MAX_REQUEST_SIZE: usize = 64 << 10;
const TIMEOUT: Duration = Duration::from_secs(15);

pub enum Response {
    /// A content type and a body.
    Bytes(&'static str, Cow<'static, [u8]>),
    File(&'static str, File),
    Events(Receiver<Arc<str>>),
    /// A status line and a message.
    Error(&'static str, String),
}

/// The hosts that a request may name. Rejecting all others prevents DNS rebinding, in which another
/// site points its own name at this server.
pub struct Hosts {
    pub any_address: bool,
    pub names: Vec<String>,
}

impl Hosts {
    fn allows_host(&self, host: &str) -> bool {
        self.allows(host, self.any_address)
    }

    /// Only pages on this machine or on a named host, such as a game's own server, may read responses.
    fn allows_origin(&self, origin: &str) -> bool {
        origin.split_once("://").is_some_and(|(_, host)| self.allows(host, false))
    }

    fn allows(&self, host: &str, any_address: bool) -> bool {
        let name = match host.rsplit_once(':') {
            Some((name, port)) if port.parse::<u16>().is_ok() => name,
            _ => host,
        };
        if let Ok(address) = name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
            return address.is_loopback() || any_address;
        }
        name.eq_ignore_ascii_case("localhost")
            || self.names.iter().any(|known| known.eq_ignore_ascii_case(name))
    }
}

pub fn serve(listener: &TcpListener, hosts: &Hosts, route: &(dyn Fn(&str) -> Response + Sync)) {
    let open = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for stream in listener.incoming() {
            let stream = match stream {
                Ok(stream) if open.load(Relaxed) < MAX_CONNECTIONS => stream,
                _ => {
                    drop(stream);
                    std::thread::sleep(Duration::from_millis(10));
                    continue;
                }
            };
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                open.fetch_add(1, Relaxed);
                // An error here only means that the browser has gone away.
                let _ = handle_connection(stream, hosts, route);
                open.fetch_sub(1, Relaxed);
            });
        }
    });
}

fn handle_connection(
    mut stream: TcpStream,
    hosts: &Hosts,
    route: &dyn Fn(&str) -> Response,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    let mut bytes = Vec::new();
    let mut chunk = [0; 4096];
    loop {
        match stream.read(&mut chunk)? {
            0 => return Ok(()),
            count => bytes.extend_from_slice(&chunk[..count]),
        }
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = httparse::Request::new(&mut headers);
        let parsed = request.parse(&bytes);
        if parsed.is_ok_and(|status| status.is_partial()) && bytes.len() < MAX_REQUEST_SIZE {
            continue;
        }
        let header = |name: &str| {
            let header =
                request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            str::from_utf8(header.value).ok()
        };
        let response = if !parsed.is_ok_and(|status| status.is_complete()) {
            Response::Error("400 Bad Request", "that is not a request".into())
        } else if !header("host").is_some_and(|host| hosts.allows_host(host)) {
            let message = "the preview does not answer to that name; `--allow-host NAME` adds one";
            Response::Error("403 Forbidden", message.into())
        } else if let (Some("GET"), Some(target)) = (request.method, request.path) {
            route(target)
        } else {
            Response::Error("405 Method Not Allowed", "the preview only answers GET".into())
        };
        let origin = header("origin").filter(|origin| hosts.allows_origin(origin));
        return respond(&mut stream, response, origin);
    }
}

fn respond(stream: &mut TcpStream, response: Response, origin: Option<&str>) -> io::Result<()> {
    let mut head = |status: &str, kind: &str, length: Option<u64>| {
        let mut head = format!(
            "HTTP/1.1 {status}\r\n\
             Content-Type: {kind}\r\n\
             Connection: close\r\n\
             Cache-Control: no-cache\r\n\
             X-Content-Type-Options: nosniff\r\n\
             Content-Security-Policy: default-src 'self'; img-src 'self' blob:\r\n"
        );
        if let Some(length) = length {
            head += &format!("Content-Length: {length}\r\n");
        }
        if let Some(origin) = origin {
            head += &format!("Access-Control-Allow-Origin: {origin}\r\n");
        }
        stream.write_all((head + "\r\n").as_bytes())
    };
    match response {
        Response::Bytes(kind, body) => {
            head("200 OK", kind, Some(body.len() as u64))?;
            stream.write_all(&body)
        }
        Response::Error(status, message) => {
            head(status, "text/plain; charset=utf-8", Some(message.len() as u64))?;
            stream.write_all(message.as_bytes())
        }
        Response::File(kind, mut file) => {
            head("200 OK", kind, Some(file.metadata()?.len()))?;
            io::copy(&mut file, stream).map(drop)
        }
        Response::Events(events) => {
            head("200 OK", "text/event-stream", None)?;
            stream.write_all(b"retry: 500\n\n")?;
            loop {
                match events.recv_timeout(TIMEOUT) {
                    Ok(event) => stream.write_all(event.as_bytes())?,
                    // Sending a comment detects a connection that has closed.
                    Err(RecvTimeoutError::Timeout) => stream.write_all(b":\n\n")?,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
        }
    }
}
