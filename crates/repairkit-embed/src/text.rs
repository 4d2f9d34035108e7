//! The word2vec text format: a header `COUNT DIMENSIONS`, then a token and its numbers on each line.
//! GloVe's is the same without the header.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use repairkit_atomic::Staged;

use crate::{Embeddings, Error};

const ESCAPE: &str = "\\u{";

impl Embeddings {
    /// Writes the word2vec text format, replacing `path` in one step.
    ///
    /// White space and control characters in a token are written as in `two\u{20}words`. The format
    /// has no place for fastText's n-grams, so a loaded file has no vectors for unseen tokens.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let write = || {
            let staged = Staged::new(path)?;
            self.write(BufWriter::new(fs::File::create(staged.path())?))?;
            staged.commit()
        };
        write().map_err(Error::io(path))
    }

    /// Reads the word2vec text format, from [`save`](Self::save) or from another tool.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(Error::io(path))?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let lines = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
            let reason = "is binary, or is not UTF-8; save the vectors in word2vec's text format";
            (lines.count(), reason.to_owned())
        });
        text.and_then(parse)
            .map_err(|(line, reason)| Error::Format {
                path: path.to_owned(),
                line,
                reason,
            })
    }

    fn write(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "{} {}", self.tokens().len(), self.dimensions())?;
        let vectors = self.matrix().chunks_exact(self.dimensions());
        for (token, vector) in self.tokens().iter().zip(vectors) {
            write!(out, "{}", escape(token))?;
            for value in vector {
                write!(out, " {value}")?;
            }
            writeln!(out)?;
        }
        out.flush()
    }
}

/// Fails with a line number and a reason.
fn parse(text: &str) -> Result<Embeddings, (usize, String)> {
    let text = text.trim_start_matches('\u{feff}');
    let mut lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .peekable();
    let (first, header) = lines.peek().copied().unwrap_or((1, ""));
    let sizes: Vec<_> = header.split_whitespace().map(str::parse::<usize>).collect();
    let (count, dimensions) = match sizes[..] {
        [Ok(count @ 1..), Ok(dimensions @ 1..)] => (lines.next().map(|_| count), dimensions),
        // GloVe writes no header.
        [_, _, _, ..] => (None, sizes.len() - 1),
        _ => {
            let reason = "expected the number of tokens and the number of dimensions, both above 0";
            return Err((first, reason.to_owned()));
        }
    };
    let (mut tokens, mut matrix) = (Vec::new(), Vec::new());
    for (number, line) in lines {
        // A few of GloVe's tokens hold spaces.
        let mut spaces = line.trim_end().rmatch_indices(' ').map(|(at, _)| at);
        let end = count.map_or_else(|| spaces.nth(dimensions - 1), |_| None);
        let (token, values) = line.split_at(end.or(line.find(' ')).unwrap_or(line.len()));
        let start = matrix.len();
        for value in values.split_ascii_whitespace() {
            match value.parse::<f32>() {
                Ok(value) if value.is_finite() => matrix.push(value),
                _ => return Err((number, format!("`{value}` is not a finite number"))),
            }
        }
        let found = matrix.len() - start;
        if found != dimensions {
            let reason = format!("expected {dimensions} numbers, found {found}");
            return Err((number, reason));
        }
        tokens.push(unescape(token));
    }
    if let Some(count) = count.filter(|&count| count != tokens.len()) {
        let reason = format!("expected {count} tokens, found {}", tokens.len());
        return Err((first, reason));
    }
    Ok(Embeddings::new(tokens, dimensions, matrix))
}

/// Other backslashes stay as they are, so that most tokens keep their spelling in other tools.
fn escape(token: &str) -> String {
    if token.is_empty() {
        return format!("{ESCAPE}}}");
    }
    let mut escaped = String::new();
    for (at, character) in token.char_indices() {
        if character.is_whitespace() || character.is_control() || token[at..].starts_with(ESCAPE) {
            escaped.extend(character.escape_unicode());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn unescape(escaped: &str) -> String {
    let mut pieces = escaped.split(ESCAPE);
    let mut token = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let character = |hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?);
        match piece.split_once('}') {
            Some(("", rest)) => token.push_str(rest),
            Some((hex, rest)) if let Some(character) = character(hex) => {
                token.push(character);
                token.push_str(rest);
            }
            _ => token.extend([ESCAPE, piece]),
        }
    }
    token
}
