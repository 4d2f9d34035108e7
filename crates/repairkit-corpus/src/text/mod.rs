//! Tokens as lines of text, the way OpenNMT and its like read them.

mod export;
mod import;

use std::fmt::Write;
use std::fs;
use std::path::Path;

pub use export::ExportCounts;
pub use import::{ImportOptions, ParallelFiles, import};
pub(crate) use import::{Row, split_rows};

use crate::Error;

/// The full-width percent sign. OpenNMT's tokenizer escapes the same way.
const ESCAPE: char = '％';
const EMPTY_TOKEN: &str = "％FFFF";

/// Tokens as one line, with a space between them. [`split_tokens`] undoes it.
///
/// White space, control characters and `％` inside a token become `％` and four hexadecimal digits.
/// The empty token is `％FFFF`. Backslashes stay, so ordinary token files read as they are.
///
/// ```
/// use repairkit_corpus::{join_tokens, split_tokens};
///
/// let line = join_tokens(["log", "(", "two words", ")"]);
/// assert_eq!(line, "log ( two％0020words )");
/// assert_eq!(split_tokens(&line), ["log", "(", "two words", ")"]);
/// ```
pub fn join_tokens(tokens: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut line = String::new();
    for token in tokens {
        if token.as_ref().is_empty() {
            line.push_str(EMPTY_TOKEN);
        }
        for c in token.as_ref().chars() {
            if c.is_whitespace() || c.is_control() || matches!(c, ESCAPE | '\u{feff}') {
                let _ = write!(line, "{ESCAPE}{:04X}", u32::from(c));
            } else {
                line.push(c);
            }
        }
        line.push(' ');
    }
    line.pop();
    line
}

/// The tokens of a line, with the escapes of [`join_tokens`] undone.
pub fn split_tokens(line: &str) -> Vec<String> {
    line.split_ascii_whitespace().map(unescape).collect()
}

/// The tokens of each line of a file. A byte-order mark, CRLF and blank last lines change nothing.
pub fn read_token_lines(path: &Path) -> Result<Vec<Vec<String>>, Error> {
    let mut lines = read_all_token_lines(path)?;
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    Ok(lines)
}

/// The same with the blank last lines, for where each line is a sample.
pub fn read_all_token_lines(path: &Path) -> Result<Vec<Vec<String>>, Error> {
    let lines = read_lines(path)?;
    Ok(lines.iter().map(|line| split_tokens(line)).collect())
}

/// Each line, without the spaces around it.
fn read_lines(path: &Path) -> Result<Vec<String>, Error> {
    let bytes = fs::read(path).map_err(Error::io(path))?;
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
        Error::invalid(path, format!("line {} is not UTF-8", line.count()))
    })?;
    let lines = text.trim_start_matches('\u{feff}').lines();
    Ok(lines.map(|line| line.trim_ascii().into()).collect())
}

fn unescape(token: &str) -> String {
    if token == EMPTY_TOKEN {
        return String::new();
    }
    let mut pieces = token.split(ESCAPE);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = piece.get(..4).filter(|digits| !digits.starts_with('+'));
        match digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
            Some(escaped) => text.extend([escaped].into_iter().chain(piece[4..].chars())),
            None => text.extend([ESCAPE].into_iter().chain(piece.chars())),
        }
    }
    text
}
