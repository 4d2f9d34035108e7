//! A file's text, byte for byte, with its lines.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::{Encoding, Project, Span};

/// The size of the largest source file that is read.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// A path and its text, kept exactly as saved, byte-order mark included. Cheap to clone.
#[derive(Clone)]
pub struct SourceFile {
    inner: Arc<Inner>,
    encoding: Encoding,
    pub(crate) project: Option<Project>,
}

/// A place in a file. Both numbers count from 1, and a column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// Why a file cannot be taken as source text. The caller knows the path and adds it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The file cannot be opened or read.
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    /// The file is over [`MAX_FILE_BYTES`].
    #[error("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The file is not in the encoding that it was read in.
    #[error("is not {encoding} at line {line}; name its encoding with --encoding")]
    #[non_exhaustive]
    Undecodable {
        /// That encoding.
        encoding: Encoding,
        /// The first line that is not in it.
        line: usize,
    },
}

struct Inner {
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// Text that is already in memory. The path's extension tells a front end the dialect.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Result<Self, SourceError> {
        let text = text.into();
        if text.len() > MAX_FILE_BYTES {
            return Err(SourceError::TooLarge);
        }
        Ok(Self::unchecked(path.into(), text, None))
    }

    /// Reads a UTF-8 file from disk.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SourceError> {
        Self::read_as(path, Encoding::UTF_8)
    }

    /// Reads a file in an encoding, which a patch then writes it back in.
    pub fn read_as(path: impl AsRef<Path>, encoding: Encoding) -> Result<Self, SourceError> {
        Self::decode(path.as_ref(), &read_bytes(path.as_ref())?, encoding)
    }

    /// The same for bytes that are already in memory. If an encoding other than UTF-8 is named, a
    /// byte-order mark overrules it, as the Encoding Standard has it.
    pub fn decode(
        path: impl Into<PathBuf>,
        bytes: &[u8],
        named: Encoding,
    ) -> Result<Self, SourceError> {
        let marked = encoding_rs::Encoding::for_bom(bytes).filter(|_| named != Encoding::UTF_8);
        let encoding = marked.map_or(named, |(marked, _)| Encoding(marked));
        let (text, is_malformed) = encoding.0.decode_without_bom_handling(bytes);
        if is_malformed {
            let before = text.split(char::REPLACEMENT_CHARACTER).next();
            let line = before.unwrap_or_default().split('\n').count();
            return Err(SourceError::Undecodable { encoding, line });
        }
        Ok(Self {
            encoding,
            ..Self::new(path, text)?
        })
    }

    /// The encoding that it was read in.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The same file as one of a project, in which its path places it. Once it is parsed, it and
    /// its edited forms can [ask](crate::ParsedFile::project) what the other files declare.
    #[must_use]
    pub fn with_project(self, project: &Project) -> Self {
        let project = Some(project.clone());
        Self { project, ..self }
    }

    /// The path it was given.
    pub fn path(&self) -> &Path {
        &self.inner.path
    }

    /// The whole text, which every [`Span`] indexes.
    #[inline]
    pub fn text(&self) -> &str {
        &self.inner.text
    }

    /// The number of lines. A final newline does not begin another.
    pub fn line_count(&self) -> u32 {
        let starts = self.line_starts();
        let last_is_empty = starts.last() == Some(&(self.text().len() as u32));
        starts.len() as u32 - u32::from(last_is_empty)
    }

    /// Line `line`, counted from 1, without its line ending or a byte-order mark.
    pub fn line_span(&self, line: u32) -> Option<Span> {
        if line == 0 || line > self.line_count() {
            return None;
        }
        let start = self.line_starts()[line as usize - 1];
        let text = self.text()[start as usize..].lines().next()?;
        Some(Span::new(start, start + text.len() as u32))
    }

    /// The same line without the white space at its ends.
    pub fn trimmed_line_span(&self, line: u32) -> Option<Span> {
        let whole = self.line_span(line)?;
        let text = self.text()[whole.range()].trim_start();
        let start = whole.end - text.len() as u32;
        Some(Span::new(start, start + text.trim_end().len() as u32))
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: u32) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset).max(1);
        let end = self.text().floor_char_boundary(offset as usize);
        let before = self.text().get(starts[line - 1] as usize..end);
        Position {
            line: line as u32,
            column: before.unwrap_or("").chars().count() as u32 + 1,
        }
    }

    pub(crate) fn unchecked(path: PathBuf, text: String, project: Option<Project>) -> Self {
        let inner = Arc::new(Inner {
            path,
            text,
            line_starts: OnceLock::new(),
        });
        let encoding = Encoding::UTF_8;
        Self {
            inner,
            encoding,
            project,
        }
    }

    fn line_starts(&self) -> &[u32] {
        self.inner.line_starts.get_or_init(|| {
            let has_mark = self.text().starts_with('\u{feff}');
            let first = if has_mark { 3 } else { 0 };
            let others = self.text().match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(first).chain(others).collect()
        })
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, SourceError> {
    let file = File::open(path).map_err(SourceError::Unreadable)?;
    let size = file.metadata().map_err(SourceError::Unreadable)?.len();
    let limit = MAX_FILE_BYTES as u64;
    if size > limit {
        return Err(SourceError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(SourceError::Unreadable)?;
    Ok(bytes)
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, bytes) = (self.path(), self.text().len());
        write!(f, "SourceFile({path:?}, {bytes} bytes)")
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_and_columns_ignore_how_the_file_was_saved() {
        for text in ["é = a\n\tb\n", "\u{feff}é = a\r\n\tb\r\n", "é = a\n\tb"] {
            let file = SourceFile::new("a.js", text).unwrap();
            let position = |needle| file.position(text.find(needle).unwrap() as u32).to_string();
            let line = |number| file.line_span(number).map(|span| &text[span.range()]);
            assert_eq!([position("a"), position("b")], ["1:5", "2:2"]);
            assert_eq!(
                [0, 1, 2, 3].map(line),
                [None, Some("é = a"), Some("\tb"), None]
            );
        }
    }

    #[test]
    fn a_file_over_the_limit_is_refused_with_the_limit() {
        let error = SourceFile::new("a.js", " ".repeat(MAX_FILE_BYTES + 1)).unwrap_err();
        assert_eq!(error.to_string(), "is larger than the limit of 16 MiB");
    }
}
