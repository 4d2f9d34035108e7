//! Parallel work with results in order and bounded memory.

use rayon::prelude::*;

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
        let batch = batch?;
        let mut next = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                batch
                    .into_par_iter()
                    .with_max_len(1)
                    .map(&work)
                    .collect_into_vec(&mut next)
            });
            ready.drain(..).try_for_each(&mut sink)
        })?;
        ready = next;
    }
    ready.into_iter().try_for_each(sink)
}
