//! Writes the tables and plots of docs/sequencer.md and docs/reptory.md from the data in docs/results.
//!
//! ```text
//! cargo run --release --example paper_pages -- docs
//! ```

mod cells;
pub mod reptory;
pub mod sequencer;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// Markdown, by the name of its place on a page.
type Blocks = Vec<(&'static str, String)>;
type Files = BTreeMap<PathBuf, String>;

/// The pages, and what is made with them, as they should be.
pub fn files(docs: &Path) -> Result<Files> {
    let mut files = sequencer::files(docs)?;
    files.extend(reptory::files(docs)?);
    Ok(files)
}

/// A page with each block between its markers.
fn filled(path: PathBuf, blocks: Blocks) -> Result<(PathBuf, String)> {
    let mut page = fs::read_to_string(&path)?;
    for (name, block) in blocks {
        let marker = format!("<!-- {name} -->\n");
        let missing = || format!("{} lacks the markers of {name}", path.display());
        let (before, rest) = page.split_once(&marker).ok_or_else(missing)?;
        let (_, after) = rest.split_once("<!-- end -->").ok_or_else(missing)?;
        page = format!("{before}{marker}{block}\n<!-- end -->{after}");
    }
    Ok((path, page))
}

fn main() -> Result<()> {
    let [_, docs] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: paper_pages DOCS".into());
    };
    for (path, text) in files(docs.as_ref())? {
        fs::write(path, text)?;
    }
    Ok(())
}
