//! Waiting for an answer, and trying again, within bounds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::fault::excerpt;
use crate::{Error, Fault, OpenOptions};

pub(crate) const POLL: Duration = Duration::from_millis(20);
/// A time-out is costly, so the second one ends a request.
const TIME_OUTS: u32 = 2;
/// A server may ask for a pause of this length, or of the time-out if that is longer.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Rates are limited by the minute, so the pauses after a 429 that names none add up to one.
const RATE_LIMIT_PATIENCE: u32 = 8;

/// Why an attempt ended without an answer.
pub(crate) enum Stop {
    Cancelled,
    /// With the end of a program's standard error.
    Failed(Fault, String),
}

/// How one proposer waits and tries again.
pub(crate) struct Retry {
    pub options: OpenOptions,
    proposer: String,
    attempts: u32,
    /// It doubles with each retry.
    first_pause: Duration,
    /// The last request used up its attempts. Later ones get one each until there is an answer.
    is_down: AtomicBool,
}

impl Retry {
    pub fn new(name: &str, options: &OpenOptions, attempts: u32, first_pause: Duration) -> Self {
        Self {
            options: options.clone(),
            proposer: format!("`{}`", excerpt(name)),
            attempts,
            first_pause,
            is_down: AtomicBool::new(false),
        }
    }

    /// Makes attempts until one succeeds, or no further one is worth making.
    pub fn run<T>(&self, mut attempt: impl FnMut() -> Result<T, Stop>) -> Result<T, Error> {
        let (mut attempts, mut time_outs) = (0, 0);
        loop {
            if self.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let (fault, stderr) = match attempt() {
                Ok(answer) => {
                    self.is_down.store(false, Ordering::Relaxed);
                    return Ok(answer);
                }
                Err(Stop::Cancelled) => return Err(Error::Cancelled),
                Err(Stop::Failed(fault, stderr)) => (fault, stderr),
            };
            let pause = self.pause(&fault, attempts);
            attempts += 1;
            time_outs += u32::from(matches!(fault, Fault::TimedOut(_)));
            let error = Error::Failed {
                proposer: self.proposer.clone(),
                fault,
                attempts,
                stderr,
            };
            let Some(pause) = pause else {
                return Err(error);
            };
            let is_spent = attempts == self.attempts || time_outs == TIME_OUTS;
            if self.is_down.fetch_or(is_spent, Ordering::Relaxed) || is_spent {
                return Err(error);
            }
            (self.options.on_retry)(&error, pause);
            let start = Instant::now();
            while start.elapsed() < pause && !self.is_cancelled() {
                thread::sleep(POLL);
            }
        }
    }

    /// Calls `poll`, which may block for the time that it is given, until it has a result.
    pub fn wait<T>(
        &self,
        limit: Duration,
        mut poll: impl FnMut(Duration) -> Option<Result<T, Fault>>,
    ) -> Result<T, Stop> {
        let start = Instant::now();
        loop {
            match poll(POLL) {
                _ if self.is_cancelled() => return Err(Stop::Cancelled),
                Some(result) => return Ok(result?),
                None if start.elapsed() >= limit => return Err(Fault::TimedOut(limit).into()),
                None => {}
            }
        }
    }

    /// The pause before the next attempt, unless that would fail in the same way.
    fn pause(&self, fault: &Fault, retries: u32) -> Option<Duration> {
        let back_off = self.first_pause * (1 << retries);
        match fault {
            Fault::Status {
                status: 429,
                retry_after: None,
                ..
            } => Some(back_off * RATE_LIMIT_PATIENCE),
            Fault::Status {
                status: 408 | 429 | 500..,
                retry_after,
                ..
            } => Some(retry_after.unwrap_or(back_off))
                .filter(|pause| *pause <= self.options.timeout.max(LONGEST_PAUSE)),
            Fault::Status { .. }
            | Fault::NotStarted(_)
            | Fault::CutOff
            | Fault::Declined(_)
            | Fault::OutOfTokens(_) => None,
            _ => Some(back_off),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.options.cancel.load(Ordering::Relaxed)
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Failed(fault, String::new())
    }
}
