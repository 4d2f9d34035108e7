//! Results on standard output, notes on standard error, and files that appear whole.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use clap::ValueEnum;
use repairkit_atomic::Staged;
use serde::Serialize;

use super::{Result, at};

/// What `--format` takes.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Style {
    Text,
    Json,
    Sarif,
}

/// The styles that every command has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Prints a result in this format. A reader that has stopped listening is no error.
    pub fn print(
        self,
        json: &impl Serialize,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        let written = match self {
            Self::Text => text(&mut out),
            Self::Json => write_json_line(&mut out, json),
        };
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("cannot write the result: {error}").into())
            }
            _ => Ok(()),
        }
    }
}

pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// A line that `git apply`, `patch` and a list of locations pass over.
pub fn comment(out: &mut dyn Write, text: impl Display) -> io::Result<()> {
    writeln!(out, "# {}", visible(&text.to_string()))
}

/// A project's text on one line, without the characters that a terminal would obey.
pub fn visible(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn write_json_line(out: &mut dyn Write, json: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, json)?;
    writeln!(out)
}

/// Writes rows in columns: the first `left` flush left, and the others flush right.
pub fn table(out: &mut dyn Write, left: usize, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells
            .map(|cell: &String| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    for row in rows {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| match width(column) {
                width if column < left => format!("{cell:<width$}"),
                width => format!("{cell:>width$}"),
            });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// A row of a [`table`], from anything that displays.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// A file to be written beside `path` and then committed there, so that a failed run replaces nothing.
pub fn staged(path: &Path) -> Result<Staged> {
    if path.is_dir() {
        return Err(at(path)("is a folder, and a file is to be written there"));
    }
    Staged::new(path).map_err(at(path))
}
