//! A small cache server on the loopback address, which a test can make misbehave.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::support::*;

/// In place of an answer: keep the connection open, and say nothing.
pub const HANG: &str = "";

pub struct Request<'a> {
    /// From 1.
    pub number: usize,
    pub head: &'a str,
    pub is_put: bool,
    /// Whether the server has the object that is named.
    pub is_stored: bool,
}

type Interceptor = Box<dyn FnMut(&Request<'_>) -> Option<String> + Send>;

#[derive(Default)]
pub struct State {
    /// By the target of the request, less its query.
    pub objects: BTreeMap<String, Vec<u8>>,
    /// The head of each request.
    pub requests: Vec<String>,
    pub connections: usize,
    pub delay: Duration,
    pub most_in_flight: usize,
    in_flight: usize,
    interceptor: Option<Interceptor>,
}

pub struct Server {
    /// With the port.
    pub host: String,
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                state.lock().unwrap().connections += 1;
                std::thread::spawn(move || serve(&stream, &state));
            }
        });
        Self { url: format!("http://{host}/cache"), host, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Forgets the requests so far. From now on, any text that `interceptor` gives is sent in place
    /// of the right answer, and ends the connection.
    pub fn intercept(
        &self,
        interceptor: impl FnMut(&Request<'_>) -> Option<String> + Send + 'static,
    ) {
        let mut state = self.state();
        state.requests.clear();
        state.interceptor = Some(Box::new(interceptor));
    }

    pub fn build(&self, project: &Project, flags: &str) -> Run {
        build_with(project, flags, &[("ASSETC_REMOTE_CACHE", &self.url)])
    }
}

/// Builds, and expects success whatever the remote cache does.
#[track_caller]
pub fn build_with(project: &Project, flags: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = project.command(PROGRAM, &["build", "--json", "--deny-warnings"]);
    let run = Run::of(command.args(flags.split_whitespace()).envs(variables.iter().copied()));
    assert_eq!(run.code, 0, "{}", run.stderr);
    run
}

/// A project whose build asks for its sprite, its layout and its page, one after another.
pub fn one_sprite() -> Project {
    let project = Project::new(PLAIN);
    project.paint("art/a.png", &noise(4, 4, 0));
    project
}

/// An answer for an interceptor to give. Each of the `headers` ends in CR LF.
pub fn reply(status: &str, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status}\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
}

fn read_request(input: &mut impl BufRead) -> Option<(String, Vec<u8>)> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if input.read_line(&mut head).ok()? == 0 {
            return None;
        }
    }
    let lowercase = head.to_lowercase();
    let length = lowercase.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = Vec::new();
    let length = length.map_or(0, |text| text.parse().unwrap());
    input.take(length).read_to_end(&mut body).ok()?;
    if body.len() as u64 == length { Some((head, body)) } else { None }
}

fn serve(mut stream: &TcpStream, shared: &Mutex<State>) -> Option<()> {
    let mut input = BufReader::new(stream);
    loop {
        let (head, body) = read_request(&mut input)?;
        let name = head.split([' ', '?']).nth(1)?.to_owned();
        let mut state = shared.lock().unwrap();
        state.requests.push(head.clone());
        state.in_flight += 1;
        state.most_in_flight = state.most_in_flight.max(state.in_flight);
        let request = Request {
            number: state.requests.len(),
            head: &head,
            is_put: head.starts_with("PUT"),
            is_stored: state.objects.contains_key(&name),
        };
        let intercepted = state.interceptor.as_mut().and_then(|intercept| intercept(&request));
        let answer = |status: &str, body: &[u8]| {
            let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len());
            [head.as_bytes(), body].concat()
        };
        let bytes = if let Some(text) = &intercepted {
            text.clone().into_bytes()
        } else if request.is_put {
            state.objects.insert(name, body);
            answer(if request.is_stored { "200 OK" } else { "201 Created" }, b"")
        } else if let Some(object) = state.objects.get(&name) {
            answer("200 OK", object)
        } else {
            answer("404 Not Found", b"")
        };
        let delay = state.delay;
        drop(state);
        std::thread::sleep(delay);
        shared.lock().unwrap().in_flight -= 1;
        if intercepted.as_deref() == Some(HANG) {
            std::thread::sleep(Duration::from_secs(60));
        }
        stream.write_all(&bytes).ok()?;
        if intercepted.is_some() {
            return Some(());
        }
    }
}
