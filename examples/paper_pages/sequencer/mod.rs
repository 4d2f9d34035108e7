//! The page of SequenceR.

mod data;
mod figures;
mod tables;

use std::path::Path;

use self::data::Data;
use super::{Blocks, Files, Result, cells, filled};

/// The page, its plots and the shortened runs.
pub fn files(docs: &Path) -> Result<Files> {
    let data = Data::read(&docs.join("results/sequencer"))?;
    let mut files = data.shortened.clone();
    let mut blocks = tables::all(&data)?;
    blocks.extend(figures::all(&data, &mut files)?);
    files.extend([filled(docs.join("sequencer.md"), blocks)?]);
    Ok(files)
}
