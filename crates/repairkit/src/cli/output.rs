//! Results on standard output, notes on standard error, and files that appear whole.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, BufWriter, Read, Write};
use std::thread;
use std::time::Duration;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Caller, Result, Status, terminal};
use crate::workflow::Event;

thread_local! {
    /// A JSON result waits for the command's end, so that a later error goes into the same object.
    static PENDING: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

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
    /// Prints a result in this format, which is a success. A reader that has stopped listening is no error.
    pub fn print(
        self,
        json: &impl Serialize,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        match (Caller::current(), self) {
            (Some(caller), _) => caller.keep(serde_json::to_value(json)?),
            (None, Self::Text) => to_stdout(text)?,
            (None, Self::Json) => PENDING.set(Some(serde_json::to_vec(json)?)),
        }
        Ok(Status::Success)
    }
}

/// Prints the command's JSON result if it has one, with any error under the key `error`.
pub fn finish_json(error: Option<&str>) -> Result<()> {
    let json = match (PENDING.take(), error) {
        (None, None) => return Ok(()),
        (Some(json), None) => json,
        (json, Some(error)) => serde_json::to_vec(&with_error(json, error))?,
    };
    to_stdout(|out| out.write_all(&json).and_then(|()| writeln!(out)))
}

fn with_error(result: Option<Vec<u8>>, error: &str) -> Map<String, Value> {
    let result = result.and_then(|json| serde_json::from_slice(&json).ok());
    let mut object: Map<_, _> = result.unwrap_or_default();
    object.insert("error".into(), error.into());
    object
}

fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(Blocking(io::stdout().lock()));
    match terminal::suspend(|| write(&mut out).and_then(|()| out.flush())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the result: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Waits for the other end of a pipe that the parent process has made non-blocking, as Node does.
pub struct Blocking<W>(pub W);

impl<W> Blocking<W> {
    fn retry<T>(&mut self, mut attempt: impl FnMut(&mut W) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(1));
                }
                result => return result,
            }
        }
    }
}

impl<R: Read> Read for Blocking<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.retry(|input| input.read(bytes))
    }
}

impl<W: Write> Write for Blocking<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry(Write::flush)
    }
}

/// Its later lines are indented, so that no text that it quotes can pass for another message.
pub fn note(message: impl Display) {
    let lines = Vec::from_iter(message.to_string().lines().map(visible));
    let text = lines.join("\n  ");
    match Caller::current() {
        Some(caller) => caller.tell(Event::Note(&text)),
        None => _ = terminal::suspend(|| writeln!(Blocking(io::stderr().lock()), "{text}")),
    }
}

/// A line that `git apply`, `patch` and a list of locations pass over.
pub fn comment(out: &mut dyn Write, text: impl Display) -> io::Result<()> {
    writeln!(out, "# {}", visible(text))
}

/// A user's text on one line, with escapes for the characters that a terminal would obey.
pub fn visible(text: impl Display) -> String {
    let show = |character: char| match character {
        '\t' => " ".into(),
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.to_string(),
    };
    text.to_string().chars().map(show).collect()
}

/// Writes rows in columns: the first `left` flush left, and the others flush right.
pub fn table(out: &mut dyn Write, left: usize, rows: &[Vec<String>]) -> io::Result<()> {
    let shown = |row: &Vec<String>| Vec::from_iter(row.iter().map(visible));
    let rows = Vec::from_iter(rows.iter().map(shown));
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let padded = |(column, cell)| match width(column) {
        width if column < left => format!("{cell:<width$}"),
        width => format!("{cell:>width$}"),
    };
    for row in &rows {
        let cells = Vec::from_iter(row.iter().enumerate().map(padded));
        writeln!(out, "{}", cells.join("  ").trim_end())?;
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_error_after_the_result_joins_it() {
        Format::Json
            .print(&json!({ "applied": false }), |_| Ok(()))
            .unwrap();
        let object = Value::from(with_error(PENDING.take(), "it changed"));
        assert_eq!(object, json!({ "applied": false, "error": "it changed" }));
    }
}
