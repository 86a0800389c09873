//! As much HTTP as the preview needs: one GET to a connection, and streams of events.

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
const PATIENCE: Duration = Duration::from_secs(15);

pub enum Answer {
    Bytes(&'static str, Cow<'static, [u8]>),
    File(&'static str, File),
    Events(Receiver<Arc<str>>),
    Refusal(&'static str, String),
}

/// The hosts that a request may name. Any other is a foreign site's name that was pointed at us.
pub struct Hosts {
    pub any_address: bool,
    pub names: Vec<String>,
}

impl Hosts {
    fn allow(&self, host: &str) -> bool {
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host, |(name, _)| name);
        match name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || self.any_address,
            Err(_) => self
                .names
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|known| known.eq_ignore_ascii_case(name)),
        }
    }

    /// Only pages on this machine, or on a named host, may read us: a game's own server, say.
    fn trust_origin(&self, origin: &str) -> bool {
        let local = Self { any_address: false, names: self.names.clone() };
        origin.split_once("://").is_some_and(|(_, host)| local.allow(host))
    }
}

pub fn serve(listener: &TcpListener, hosts: &Hosts, answer: &(dyn Fn(&str) -> Answer + Sync)) {
    let open = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for stream in listener.incoming() {
            let Some(stream) = stream.ok().filter(|_| open.load(Relaxed) < MAX_CONNECTIONS) else {
                std::thread::sleep(Duration::from_millis(10));
                continue;
            };
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                open.fetch_add(1, Relaxed);
                // A browser that has gone away is nobody's error.
                let _ = converse(stream, hosts, answer);
                open.fetch_sub(1, Relaxed);
            });
        }
    });
}

fn converse(
    mut stream: TcpStream,
    hosts: &Hosts,
    answer: &dyn Fn(&str) -> Answer,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let (mut bytes, mut chunk) = (Vec::new(), [0; 4096]);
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
        let answer = match (request.method, request.path) {
            _ if !parsed.is_ok_and(|status| status.is_complete()) => {
                Answer::Refusal("400 Bad Request", "that is not a request".into())
            }
            _ if !header("host").is_some_and(|host| hosts.allow(host)) => Answer::Refusal(
                "403 Forbidden",
                "the preview does not answer to that name; `--allow-host NAME` adds one".into(),
            ),
            (Some("GET"), Some(target)) => answer(target),
            _ => Answer::Refusal("405 Method Not Allowed", "the preview only answers GET".into()),
        };
        return respond(
            &mut stream,
            answer,
            header("origin").filter(|origin| hosts.trust_origin(origin)),
        );
    }
}

fn respond(stream: &mut TcpStream, answer: Answer, origin: Option<&str>) -> io::Result<()> {
    let mut head = |status: &str, kind: &str, length: Option<u64>| {
        let mut head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nConnection: close\r\nCache-Control: no-cache\r\n\
             X-Content-Type-Options: nosniff\r\nContent-Security-Policy: default-src 'self'; img-src 'self' blob:\r\n"
        );
        head.extend(length.map(|length| format!("Content-Length: {length}\r\n")));
        head.extend(origin.map(|origin| format!("Access-Control-Allow-Origin: {origin}\r\n")));
        stream.write_all((head + "\r\n").as_bytes())
    };
    match answer {
        Answer::Bytes(kind, body) => {
            head("200 OK", kind, Some(body.len() as u64)).and_then(|()| stream.write_all(&body))
        }
        Answer::Refusal(status, why) => {
            head(status, "text/plain; charset=utf-8", Some(why.len() as u64))
                .and_then(|()| stream.write_all(why.as_bytes()))
        }
        Answer::File(kind, mut file) => {
            head("200 OK", kind, Some(file.metadata()?.len()))?;
            io::copy(&mut file, stream).map(drop)
        }
        Answer::Events(events) => {
            head("200 OK", "text/event-stream", None)?;
            stream.write_all(b"retry: 500\n\n")?;
            loop {
                match events.recv_timeout(PATIENCE) {
                    Ok(event) => stream.write_all(event.as_bytes())?,
                    // A comment, which finds out whether anyone is still there.
                    Err(RecvTimeoutError::Timeout) => stream.write_all(b":\n\n")?,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
        }
    }
}
