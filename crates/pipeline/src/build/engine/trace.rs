//! When each part of a build ran and on which thread, and what each step's key was made of.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::memo::{Step, key};
use crate::cache::{Digest, encode};
use crate::gathered::Gathered;

#[derive(Clone, Debug)]
pub struct Span {
    /// The stage of a cached step. Empty for a phase of the build, which steps lie within.
    pub stage: &'static str,
    pub name: String,
    pub thread: usize,
    pub start: Duration,
    pub length: Duration,
}

/// A step that a build needed, whether it ran or was cached.
#[derive(Clone, Debug, Serialize)]
pub struct LoggedStep {
    pub stage: &'static str,
    pub name: String,
    pub key: Digest,
    pub inputs: serde_json::Value,
}

/// Records only what it has been asked to.
#[derive(Default)]
pub struct Trace {
    began: Option<Instant>,
    pub spans: Gathered<Span>,
    pub steps: Option<Gathered<LoggedStep>>,
}

impl Trace {
    pub fn new(began: Option<Instant>, logs_steps: bool) -> Self {
        Self { began, spans: Gathered::default(), steps: logs_steps.then(Gathered::default) }
    }

    pub fn log<S: Step>(&self, name: &str, inputs: &S) {
        if let Some(log) = &self.steps {
            let key = key::<S>(&encode(inputs));
            let inputs = serde_json::to_value(inputs).unwrap_or_default();
            log.push(LoggedStep { stage: S::STAGE, name: name.to_owned(), key, inputs });
        }
    }

    pub fn phase<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        self.step("", name, work)
    }

    pub fn step<T>(&self, stage: &'static str, name: &str, work: impl FnOnce() -> T) -> T {
        let Some(began) = self.began else { return work() };
        let start = began.elapsed();
        let value = work();
        let thread = rayon::current_thread_index().unwrap_or(0);
        self.spans.push(Span {
            stage,
            name: name.to_owned(),
            thread,
            start,
            length: began.elapsed() - start,
        });
        value
    }
}
