//! Getting and putting objects, with retries.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use ureq::http::{Method, StatusCode};

use super::client::{Client, Response, server_time};
use super::failure::{Failure, RAISE_TIMEOUT};
use super::retry::{Backoff, is_transient, retry_after};
use super::s3::Refusal;
use super::settings::{Backend, RemoteCache};
use super::{TRANSFERS, lock};

/// A server that takes a fifth of the time-out over this many small objects is of no help.
const MAX_SLOW_ANSWERS: usize = 3 * TRANSFERS;
const MAX_SMALL_OBJECT: usize = 64 << 10;
/// S3 takes a signature for ten minutes, so a smaller difference is not why it refuses one.
const MAX_CLOCK_SKEW: Duration = Duration::from_secs(300);

pub struct Server {
    pub cache: RemoteCache,
    client: Result<Client, Failure>,
    backoff: Backoff,
    /// If this machine's clock is wrong, a time that S3 gave and when it did, to sign by.
    s3_clock: Mutex<Option<(SystemTime, Instant)>>,
    /// Whether the server itself has been heard from.
    has_answered: AtomicBool,
    slow_answers: AtomicUsize,
    /// How many GETs gave an object, a plain miss, and a denial that may be a miss.
    hits: AtomicUsize,
    misses: AtomicUsize,
    denials: AtomicUsize,
}

impl Server {
    pub fn new(cache: &RemoteCache) -> Self {
        let client = match &cache.proxy {
            Ok(proxy) => Ok(Client::new(cache.backend.base_url(), proxy.as_ref(), cache.timeout)),
            Err(failure) => Err(failure.clone()),
        };
        Self {
            cache: cache.clone(),
            client,
            backoff: Backoff::new(cache.timeout),
            s3_clock: Mutex::new(None),
            has_answered: AtomicBool::new(false),
            slow_answers: AtomicUsize::new(0),
            hits: AtomicUsize::new(0),
            misses: AtomicUsize::new(0),
            denials: AtomicUsize::new(0),
        }
    }

    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        let response = self.send(&Method::GET, name, &[])?;
        if response.status() == StatusCode::OK {
            self.hits.fetch_add(1, Relaxed);
            return Ok(Some(response.into_body()));
        }
        match self.refusal(&Method::GET, &response) {
            Refusal::Absent => self.misses.fetch_add(1, Relaxed),
            Refusal::AbsentOrDenied => self.denials.fetch_add(1, Relaxed),
            Refusal::Failed(failure) => return Err(failure),
        };
        Ok(None)
    }

    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        let response = self.send(&Method::PUT, name, bytes)?;
        if response.status().is_success() {
            return Ok(());
        }
        match self.refusal(&Method::PUT, &response) {
            Refusal::Failed(failure) => Err(failure),
            _ => Err(Failure::of_status(&Method::PUT, response.status())),
        }
    }

    pub fn has_answered(&self) -> bool {
        self.has_answered.load(Relaxed)
    }

    /// How far this machine's clock is from S3's, if that made S3 refuse a request.
    pub fn clock_skew(&self) -> Option<Duration> {
        let (time, seen) = (*lock(&self.s3_clock))?;
        Some(distance_from_now(time + seen.elapsed()))
    }

    /// How many GETs were denied, unless the other answers show that those were only misses.
    pub fn unexplained_denials(&self) -> usize {
        // Credentials that can read an object, and are never told that one is absent, lack only
        // the right to list the bucket.
        let are_misses = self.hits.load(Relaxed) > 0 && self.misses.load(Relaxed) == 0;
        if are_misses { 0 } else { self.denials.load(Relaxed) }
    }

    fn refusal(&self, method: &Method, response: &Response) -> Refusal {
        match &self.cache.backend {
            Backend::S3(folder) => folder.refusal(method, response),
            Backend::Http { .. } if response.status() == StatusCode::NOT_FOUND => Refusal::Absent,
            Backend::Http { .. } => Refusal::Failed(Failure::of_status(method, response.status())),
        }
    }

    fn send(&self, method: &Method, name: &str, body: &[u8]) -> Result<Response, Failure> {
        let client = self.client.as_ref().map_err(Failure::clone)?;
        let mut retries = 0;
        loop {
            sleep(self.backoff.shared_pause());
            let began = Instant::now();
            let outcome = self.send_once(client, method, name, body);
            let mut requested = None;
            if let Ok(response) = &outcome {
                // These come from a gateway whose server is down.
                if !matches!(response.status().as_u16(), 502 | 504) {
                    self.has_answered.store(true, Relaxed);
                }
                self.check_speed(began.elapsed(), body.len() + response.body().len())?;
                requested = retry_after(response);
            }
            let describe = |error| Failure::of_error(&error, self.cache.backend.address_hint());
            if !is_transient(&outcome) {
                return outcome.map_err(describe);
            }
            let now = Instant::now();
            let Some(pause) = self.backoff.next_pause(retries, requested, self.has_answered(), now)
            else {
                let status = outcome.map_err(describe)?.status();
                let mut failure = Failure::of_status(method, status);
                if let Some(requested) = requested {
                    failure.reason +=
                        &format!(", and asked for a wait of {} s", requested.as_secs());
                }
                return Err(failure);
            };
            sleep(pause);
            retries += 1;
        }
    }

    fn check_speed(&self, took: Duration, bytes: usize) -> Result<(), Failure> {
        let is_slow = took > self.cache.timeout / 5 && bytes < MAX_SMALL_OBJECT;
        if is_slow && self.slow_answers.fetch_add(1, Relaxed) >= MAX_SLOW_ANSWERS {
            return Err(Failure::new("it is too slow to be of help", RAISE_TIMEOUT));
        }
        Ok(())
    }

    fn send_once(
        &self,
        client: &Client,
        method: &Method,
        name: &str,
        body: &[u8],
    ) -> Result<Response, ureq::Error> {
        match &self.cache.backend {
            Backend::Http { folder, authorization } => {
                let mut url = folder.clone();
                url.set_path(&format!("{}/{name}", folder.path().trim_end_matches('/')));
                client.send(method, &url, authorization.as_deref(), body)
            }
            Backend::S3(folder) => {
                let send =
                    |now| client.send(method, &folder.signed_url(method, name, now), None, body);
                let s3_clock = *lock(&self.s3_clock);
                if let Some((time, seen)) = s3_clock {
                    return send(time + seen.elapsed());
                }
                let response = send(SystemTime::now())?;
                if !folder.has_credentials() {
                    return Ok(response);
                }
                let Some(time) = time_if_skewed(&response) else { return Ok(response) };
                *lock(&self.s3_clock) = Some((time, Instant::now()));
                send(time)
            }
        }
    }
}

/// The server's time, if it refused a request and this machine's clock may be why.
fn time_if_skewed(response: &Response) -> Option<SystemTime> {
    let time = server_time(response)?;
    let is_refused = matches!(response.status(), StatusCode::BAD_REQUEST | StatusCode::FORBIDDEN);
    if is_refused && distance_from_now(time) > MAX_CLOCK_SKEW { Some(time) } else { None }
}

fn distance_from_now(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_else(|ahead| ahead.duration())
}
