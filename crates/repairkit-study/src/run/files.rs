//! The files of a run folder. Each appears whole or not at all.

use std::fs;
use std::path::Path;

use repairkit_atomic::Format;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

const FORMAT: Format = Format {
    name: Some("repairkit-run"),
    version: 2,
    description: "the record of a run",
};

pub const INDEX: &str = "run.json";
pub const ROWS: &str = "rows";
pub const ROW: &str = "row.json";
pub const MODEL: &str = "model";
pub const VERDICTS: &str = "verdicts.jsonl";
pub const PREDICTIONS: &str = "predictions.jsonl";
pub const EXAMPLES: &str = "examples.jsonl";

pub fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let parsed = FORMAT.parse(read(path)?.as_bytes());
    parsed.map_err(|cause| Error::invalid(path, cause))
}

pub fn write_versioned(path: &Path, content: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(&FORMAT.stamp(content));
    write(
        path,
        &(json.map_err(|cause| Error::invalid(path, cause))? + "\n"),
    )
}

/// JSON Lines. Blank lines are passed over.
pub fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, Error> {
    let parse = |(number, line)| {
        serde_json::from_str(line).map_err(|e| Error::invalid(path, format!("line {number}: {e}")))
    };
    let text = read(path)?;
    let lines = (1..).zip(text.lines());
    let lines = lines.filter(|(_, line)| !line.trim().is_empty());
    lines.map(parse).collect()
}

pub fn write_lines(path: &Path, items: impl IntoIterator<Item: Serialize>) -> Result<(), Error> {
    let mut text = String::new();
    for item in items {
        text += &serde_json::to_string(&item).map_err(|error| Error::invalid(path, error))?;
        text.push('\n');
    }
    write(path, &text)
}

pub fn read(path: &Path) -> Result<String, Error> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

pub fn write(path: &Path, text: &str) -> Result<(), Error> {
    repairkit_atomic::write(path, text).map_err(Error::io(path))
}
