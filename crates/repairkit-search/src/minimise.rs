//! Cutting a patch that passes down to the changes that it needs.

use std::path::Path;

use repairkit_core::FrontEnd;
use repairkit_patch::Patch;
use repairkit_propose::{Filter, Fingerprint};

use crate::Error;
use crate::judge::removed;

/// Leaves out ever smaller runs of the changed lines, as delta debugging does, for as long as the rest `passes`.
pub(crate) fn minimise<'a>(
    patch: &Patch,
    front_end: &dyn Fn(&Path) -> Option<&'a dyn FrontEnd>,
    mut passes: impl FnMut(&Patch) -> Result<bool, Error>,
) -> Result<Patch, Error> {
    let (mut best, mut kept) = (
        patch.clone(),
        Vec::from_iter(patch.places().iter().flat_map(lines)),
    );
    // Half of a move only takes code away, and may pass all the same.
    let may_remove = removed(patch, front_end).is_some();
    let mut size = kept.len();
    while size > 1 {
        size = size.div_ceil(2);
        let mut start = 0;
        while start < kept.len() {
            let rest = [&kept[..start], &kept[kept.len().min(start + size)..]].concat();
            let Some(smaller) = Patch::combine(&rest)? else {
                break;
            };
            let is_enough = match code(&smaller, front_end) {
                None => false,
                same if same == code(&best, front_end) => true,
                _ => (may_remove || removed(&smaller, front_end).is_none()) && passes(&smaller)?,
            };
            match is_enough {
                true => (best, kept) = (smaller, rest),
                false => start += size,
            }
        }
    }
    Ok(best)
}

/// A place that keeps the number of its lines may hold several changes that have nothing to do with each other.
fn lines(place: &Patch) -> Vec<Patch> {
    let (file, text) = (place.file(), place.new_line());
    let single = |(line, text): (u32, &str)| {
        Patch::new(
            file,
            file.replace_lines(line..line + 1, &format!("{text}\n"))
                .ok()?,
        )
        .ok()
    };
    let is_even =
        !text.is_empty() && text.lines().count() as u32 + place.line() == place.end_line() + 1;
    let split: Option<_> = (place.line()..).zip(text.lines()).map(single).collect();
    split.filter(|_| is_even).unwrap_or(vec![place.clone()])
}

/// That of each file whose code changes, if all still parse.
fn code<'a>(
    patch: &Patch,
    front_end: &dyn Fn(&Path) -> Option<&'a dyn FrontEnd>,
) -> Option<Vec<Fingerprint>> {
    let mut changed = Vec::new();
    for file in patch.files() {
        let front_end = front_end(file.path())?;
        let old = front_end.parse(file.file().clone()).ok()?;
        let is_sound = Filter::new(&old, front_end).allows(file.edit());
        let new = Fingerprint::after(&old, file.edit(), front_end).filter(|_| is_sound)?;
        changed.extend(Some(new).filter(|new| *new != Fingerprint::of(&old)));
    }
    Some(changed)
}
