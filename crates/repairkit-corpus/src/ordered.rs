//! Parallel work with results in order and bounded memory.

use rayon::prelude::*;

/// How far the work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Files finished.
    pub done: usize,
    /// Files in all.
    pub total: usize,
}

/// What to call once for each of `total` files, so that `progress` is told of it.
pub(crate) fn counter(total: usize, mut progress: impl FnMut(Progress)) -> impl FnMut() {
    let mut done = 0;
    move || {
        done += 1;
        progress(Progress { done, total });
    }
}

/// Batches with `per_thread` items for each thread.
pub(crate) fn batches<T: Clone, E>(
    items: &[T],
    per_thread: usize,
) -> impl Iterator<Item = Result<Vec<T>, E>> {
    let chunks = items.chunks(per_thread * rayon::current_num_threads());
    chunks.map(|batch| Ok(batch.to_vec()))
}

/// Maps each batch in parallel, while the caller's thread hands the batch before it to `sink`.
///
/// At most two batches of results exist at once, and their order never depends on the threads.
pub(crate) fn map_batches<T: Send, U: Send, E>(
    batches: impl Iterator<Item = Result<Vec<T>, E>>,
    work: impl Fn(T) -> U + Sync,
    mut sink: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    let mut ready = Vec::new();
    for batch in batches {
        let results = batch?.into_par_iter().with_max_len(1).map(&work);
        let mut next = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| results.collect_into_vec(&mut next));
            ready.drain(..).try_for_each(&mut sink)
        })?;
        ready = next;
    }
    ready.into_iter().try_for_each(sink)
}
