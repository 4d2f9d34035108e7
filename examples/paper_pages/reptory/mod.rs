//! The page of Namavar, Nashid and Mesbah's experiment.

pub mod correlation;
mod data;
mod tables;

use std::path::Path;

use self::data::Run;
use self::tables::BUGS;
use super::{Files, Result, cells, filled};

/// The page.
pub fn files(docs: &Path) -> Result<Files> {
    let run = |name| Run::read(&docs.join("results/reptory").join(name));
    let (small, full, tuning) = (run("small")?, run("full")?, run("hyperparameters")?);
    let [table_6, table_7, table_8] = BUGS.map(|(bug, _)| tables::scores(&small, bug));
    let blocks = vec![
        ("table-4", tables::hyperparameters(&tuning)),
        ("table-6", table_6),
        ("table-7", table_7),
        ("table-8", table_8),
        ("order", tables::order(&small)),
        ("full", tables::full_size(&small, &full)),
        ("mixing", tables::paired(&small, &["mixing", "order"])),
        ("embeddings", tables::paired(&small, &["setting"])),
        ("table-9", tables::targets(&small)),
        ("table-10", tables::real_bugs(&small)),
    ];
    Ok([filled(docs.join("reptory.md"), blocks)?].into())
}
