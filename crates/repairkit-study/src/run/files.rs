//! The files of a run folder. Each appears whole or not at all.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

const FORMAT: &str = "repairkit-run";
const VERSION: u32 = 2;

pub const INDEX: &str = "run.json";
pub const ROWS: &str = "rows";
pub const ROW: &str = "row.json";
pub const MODEL: &str = "model";
pub const VERDICTS: &str = "verdicts.jsonl";
pub const PREDICTIONS: &str = "predictions.jsonl";
pub const EXAMPLES: &str = "examples.jsonl";

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

pub fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let text = read(path)?;
    let damaged = |error| Error::invalid(path, format!("is damaged: {error}"));
    let Header { format, version } = serde_json::from_str(&text).map_err(damaged)?;
    if format != FORMAT {
        let cause = format!("describes a {format}, not a run");
        return Err(Error::invalid(path, cause));
    }
    if version > VERSION {
        return Err(Error::NewerFormat {
            path: path.into(),
            found: version,
            supported: VERSION,
        });
    }
    serde_json::from_str(&text).map_err(damaged)
}

pub fn write_versioned(path: &Path, content: &impl Serialize) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Versioned<T> {
        #[serde(flatten)]
        header: Header,
        #[serde(flatten)]
        content: T,
    }
    let header = Header {
        format: FORMAT.into(),
        version: VERSION,
    };
    let json = serde_json::to_string_pretty(&Versioned { header, content });
    write(path, &(json.map_err(|e| Error::invalid(path, e))? + "\n"))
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
    Ok(text
        .strip_prefix('\u{feff}')
        .map(Into::into)
        .unwrap_or(text))
}

pub fn write(path: &Path, text: &str) -> Result<(), Error> {
    repairkit_atomic::write(path, text).map_err(Error::io(path))
}
