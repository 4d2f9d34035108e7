//! A second chance for the likeliest candidates that a screen has rejected.
//!
//! A screen reproduces the unpatched failure, and yet may fail the right patch: for want of an earlier
//! test, of time or of a build tool's setting, or because another candidate has left state behind.

use std::time::{Duration, Instant};

use crate::Repair;

/// Most searches are over by then.
const FIRST_AFTER: Duration = Duration::from_secs(10);
/// The share of the search's time that one worker may spend on appeals.
const SHARE: f64 = 0.3;
/// Once no other candidate is left, they go on until appeals have taken this long in all.
const LAST: Duration = Duration::from_secs(60);
const MOST_WAITING: usize = 500;

#[derive(Debug)]
pub(crate) struct Appeals {
    start: Instant,
    /// The likeliest is last.
    waiting: Vec<Repair>,
    spent: Duration,
    being_heard: usize,
}

impl Appeals {
    pub fn new() -> Self {
        Self {
            start: Instant::now(),
            waiting: Vec::new(),
            spent: Duration::ZERO,
            being_heard: 0,
        }
    }

    pub fn lodge(&mut self, candidate: &Repair) {
        let place = self
            .waiting
            .partition_point(|other| other.score < candidate.score);
        if place > 0 || self.waiting.len() < MOST_WAITING {
            let appeal = Repair {
                is_appeal: true,
                delay: Some(0.0),
                ..candidate.clone()
            };
            self.waiting.insert(place, appeal);
            self.waiting
                .drain(..self.waiting.len().saturating_sub(MOST_WAITING));
        }
    }

    /// Whether any would still be heard if no other candidate were left.
    pub fn remain(&self) -> bool {
        !self.waiting.is_empty() && self.spent < LAST
    }

    /// The next, if it is due. Its hearing ends with [`close`](Self::close).
    pub fn next(&mut self, is_at_end: bool) -> Option<Repair> {
        let elapsed = self.start.elapsed();
        let has_time =
            self.being_heard == 0 && elapsed >= FIRST_AFTER && self.spent < elapsed.mul_f64(SHARE);
        let is_due = if is_at_end { self.remain() } else { has_time };
        let appeal = self.waiting.pop_if(|_| is_due)?;
        self.being_heard += 1;
        Some(appeal)
    }

    pub fn close(&mut self, taken: Duration) {
        self.being_heard -= 1;
        self.spent += taken;
    }
}
