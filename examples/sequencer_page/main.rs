//! Writes the tables and plots of docs/sequencer.md from the data in docs/results/sequencer.
//!
//! ```text
//! cargo run --release --example sequencer_page -- docs
//! ```

mod data;
mod figures;
mod tables;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use self::data::Data;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The page, its plots and the shortened runs, as they should be.
pub fn files(docs: &Path) -> Result<BTreeMap<PathBuf, String>> {
    let data = Data::read(&docs.join("results/sequencer"))?;
    let mut files = data.shortened.clone();
    let mut blocks = tables::all(&data)?;
    blocks.extend(figures::all(&data, &mut files)?);

    let path = docs.join("sequencer.md");
    let mut page = fs::read_to_string(&path)?;
    for (name, block) in blocks {
        let marker = format!("<!-- {name} -->\n");
        let missing = || format!("{} lacks the markers of {name}", path.display());
        let (before, rest) = page.split_once(&marker).ok_or_else(missing)?;
        let (_, after) = rest.split_once("<!-- end -->").ok_or_else(missing)?;
        page = format!("{before}{marker}{block}\n<!-- end -->{after}");
    }
    files.insert(path, page);
    Ok(files)
}

fn main() -> Result<()> {
    let [_, docs] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: sequencer_page DOCS".into());
    };
    for (path, text) in files(docs.as_ref())? {
        fs::write(path, text)?;
    }
    Ok(())
}
