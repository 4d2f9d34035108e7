//! What a server's answers have cost.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// The requests that a server has worked on, and their tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Those that it refused do not count.
    pub requests: u64,
    /// Read and written, as the server counts them. Where it does not say, three bytes count as one.
    pub tokens: u64,
}

/// Adds up the usage of requests that share one [limit](crate::OpenOptions::token_limit). Clones share their sums.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<Mutex<Usage>>);

impl Meter {
    /// The sums so far. A request that is under way counts with the most that it can cost.
    pub fn usage(&self) -> Usage {
        *self.0.lock()
    }

    /// Changes the sums in one step.
    pub fn update<T>(&self, change: impl FnOnce(&mut Usage) -> T) -> T {
        change(&mut self.0.lock())
    }
}
