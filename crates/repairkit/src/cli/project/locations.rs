//! Another fault localiser's list.

use std::path::Path;

use repairkit_patch::{Location, LocationList};

use crate::cli::Result;
use crate::cli::output::note;

/// A row that cannot be read is skipped with a note.
pub fn read(path: &Path) -> Result<Vec<Location>> {
    let list = LocationList::read(path)?;
    list.bad_rows
        .iter()
        .for_each(|row| note(format!("skipped {row}")));
    Ok(list.locations)
}
