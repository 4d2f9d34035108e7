//! One list from the suggestions for several lines.

use rustc_hash::FxHashSet;

use crate::Suggestion;

/// The `top` best of all, by their scores, which must come from one proposer.
pub fn by_score(lists: impl IntoIterator<Item = Vec<Suggestion>>, top: usize) -> Vec<Suggestion> {
    let mut all: Vec<_> = lists.into_iter().flatten().collect();
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut all = distinct(all);
    all.truncate(top);
    all
}

/// The suggestions for a fault localiser's locations, in its order, and the errors of those that
/// failed. One bad location does not lose the others, but if all fail, the first error is returned.
pub fn by_location<E>(
    lists: impl IntoIterator<Item = Result<Vec<Suggestion>, E>>,
) -> Result<(Vec<Suggestion>, Vec<E>), E> {
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for list in lists {
        match list {
            Ok(suggestions) => found.push(suggestions),
            Err(error) => failures.push(error),
        }
    }
    if found.is_empty() && !failures.is_empty() {
        return Err(failures.swap_remove(0));
    }
    Ok((distinct(found.concat()), failures))
}

/// A site that reaches over several lines gives the same patches for each of them.
fn distinct(mut suggestions: Vec<Suggestion>) -> Vec<Suggestion> {
    let mut seen = FxHashSet::default();
    suggestions.retain(|suggestion| {
        suggestion
            .patch()
            .is_none_or(|patch| seen.insert((patch.path().to_owned(), patch.edit().clone())))
    });
    suggestions
}
