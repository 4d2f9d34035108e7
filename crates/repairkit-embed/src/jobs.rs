//! Shares the batches of each epoch among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::Settings;

/// How far training has come, in batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Batches finished.
    pub done: usize,
    /// Batches in all epochs together.
    pub total: usize,
}

/// Calls `work(epoch, batch)` for every batch of every epoch: in order, if there is one thread.
pub(crate) fn run<B: Sync>(
    batches: &[B],
    settings: &Settings,
    progress: &mut dyn FnMut(Progress),
    work: impl Fn(usize, &B) + Sync,
) {
    let total = batches.len() * settings.epochs;
    let (next, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let step = || {
        let job = next.fetch_add(1, Ordering::Relaxed);
        (job < total).then(|| {
            work(job / batches.len(), &batches[job % batches.len()]);
            finished.fetch_add(1, Ordering::Relaxed) + 1
        })
    };
    thread::scope(|scope| {
        // More threads than batches would run several epochs at once.
        for _ in 1..settings.threads.min(batches.len()) {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, || while step().is_some() {});
        }
        while let Some(done) = step().filter(|&done| done < total) {
            progress(Progress { done, total });
        }
    });
    progress(Progress { done: total, total });
}
