//! Which requests are tried again, and after how long.

use std::io::ErrorKind;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use ureq::http::StatusCode;

use super::client::{Response, header, server_time};
use super::failure::tunnel_status;
use super::lock;

const MAX_RETRIES: u32 = 5;
/// A server that has never answered is more likely absent than restarting.
const MAX_RETRIES_BEFORE_CONTACT: u32 = 3;
/// A request's first pauses hold up no other, since a busy server drops a few as a matter of course.
const QUICK_RETRIES: u32 = 2;
const MAX_FIRST_PAUSE: Duration = Duration::from_millis(250);
/// How many time-outs all of a build's transfers may spend paused.
const MAX_PAUSED_TIMEOUTS: u32 = 6;

/// Whether the same request might succeed later.
pub fn is_transient(outcome: &Result<Response, ureq::Error>) -> bool {
    let is_busy = |status: StatusCode| match status.as_u16() {
        // Not implemented, the wrong version of HTTP, and a full disk.
        501 | 505 | 507 => false,
        408 | 429 | 500..600 => true,
        _ => false,
    };
    match outcome {
        Ok(response) => is_busy(response.status()),
        // A certificate that is refused comes as invalid data.
        Err(ureq::Error::Io(error)) => error.kind() != ErrorKind::InvalidData,
        Err(ureq::Error::HostNotFound | ureq::Error::BodyStalled) => true,
        Err(error @ ureq::Error::ConnectProxyFailed(_)) => tunnel_status(error).is_none_or(is_busy),
        Err(_) => false,
    }
}

/// The wait that an answer asks for, in seconds or as a date.
pub fn retry_after(response: &Response) -> Option<Duration> {
    let text = header(response, "Retry-After")?;
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(text).ok()?;
    // The date is by the server's clock, which need not agree with ours.
    date.duration_since(server_time(response).unwrap_or_else(SystemTime::now)).ok()
}

/// The pauses of one build's transfers.
pub struct Backoff {
    first_pause: Duration,
    shared: Mutex<SharedPause>,
}

struct SharedPause {
    end: Instant,
    time_left: Duration,
}

impl Backoff {
    pub fn new(timeout: Duration) -> Self {
        let shared = SharedPause { end: Instant::now(), time_left: MAX_PAUSED_TIMEOUTS * timeout };
        Self { first_pause: MAX_FIRST_PAUSE.min(timeout / 20), shared: Mutex::new(shared) }
    }

    /// What is left of the pause that holds up every transfer.
    pub fn shared_pause(&self) -> Duration {
        lock(&self.shared).end.saturating_duration_since(Instant::now())
    }

    /// The pause for a request that has had so many retries, or None if it is time to give up.
    pub fn next_pause(
        &self,
        retries: u32,
        retry_after: Option<Duration>,
        has_answered: bool,
        now: Instant,
    ) -> Option<Duration> {
        let max_retries = if has_answered { MAX_RETRIES } else { MAX_RETRIES_BEFORE_CONTACT };
        if retries >= max_retries {
            return None;
        }
        let pause = (self.first_pause * (1 << retries)).max(retry_after.unwrap_or_default());
        if retries < QUICK_RETRIES && retry_after.is_none() {
            return Some(pause);
        }
        // Transfers that wait at the same time are charged once.
        let mut shared = lock(&self.shared);
        let added = pause.saturating_sub(shared.end.saturating_duration_since(now));
        shared.time_left = shared.time_left.checked_sub(added)?;
        shared.end = shared.end.max(now + pause);
        Some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(5);

    /// The pauses of a request that always fails, in milliseconds.
    fn pauses(retry_after: Option<u64>, has_answered: bool) -> Vec<u128> {
        let backoff = Backoff::new(TIMEOUT);
        let retry_after = retry_after.map(Duration::from_secs);
        let mut now = Instant::now();
        let mut pauses = Vec::new();
        for retries in 0.. {
            let Some(pause) = backoff.next_pause(retries, retry_after, has_answered, now) else {
                break;
            };
            pauses.push(pause.as_millis());
            now += pause;
        }
        pauses
    }

    #[test]
    fn pauses_double_and_obey_the_server_within_a_limit() {
        assert_eq!(pauses(None, true), [250, 500, 1000, 2000, 4000]);
        assert_eq!(pauses(None, false), [250, 500, 1000]);
        assert_eq!(pauses(Some(1), true), [1000, 1000, 1000, 2000, 4000]);
        assert_eq!(pauses(Some(12), true), [12_000, 12_000]);
        assert!(pauses(Some(31), true).is_empty());
        assert!(pauses(Some(u64::MAX), true).is_empty());
    }

    #[test]
    fn the_limit_is_on_the_time_that_the_whole_build_is_paused() {
        let backoff = Backoff::new(TIMEOUT);
        let start = Instant::now();
        let requested = Duration::from_secs(10);
        for round in 0..4 {
            for _transfer in 0..16 {
                let pause = backoff.next_pause(0, Some(requested), true, start + round * requested);
                assert_eq!(pause.is_some(), round < 3);
            }
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_by_the_servers_clock() {
        for (text, seconds) in [
            ("7", Some(7)),
            ("Sun, 06 Nov 1994 08:49:40 GMT", Some(3)),
            ("Sun, 06 Nov 1994 08:49:30 GMT", None),
            ("-1", None),
            ("soon", None),
        ] {
            let response = ureq::http::Response::builder()
                .header("Date", "Sun, 06 Nov 1994 08:49:37 GMT")
                .header("Retry-After", text);
            let found = retry_after(&response.body(Vec::new()).unwrap());
            assert_eq!(found, seconds.map(Duration::from_secs), "{text}");
        }
    }
}
