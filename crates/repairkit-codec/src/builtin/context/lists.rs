//! Looking things up in lists that are in source order.

use repairkit_core::Span;
use rustc_hash::FxHashMap;

/// Up to `reach` items on each side of the hole that do not overlap it: those before it, nearest
/// first, and then those after it.
pub(super) fn around<T>(
    items: &[T],
    span: impl Fn(&T) -> Span + Copy,
    hole: Span,
    reach: usize,
) -> impl Iterator<Item = &T> {
    let from = |offset| items.partition_point(|item| span(item).start < offset);
    let before = items[..from(hole.start)].iter().rev();
    let before = before.filter(move |item| span(item).end <= hole.start);
    (before.take(reach)).chain(items[from(hole.end)..].iter().take(reach))
}

pub(super) fn listed<K: Eq + std::hash::Hash, T>(lists: &FxHashMap<K, Vec<T>>, key: K) -> &[T] {
    lists.get(&key).map_or(&[], Vec::as_slice)
}
