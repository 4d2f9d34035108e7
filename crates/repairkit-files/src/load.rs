//! Reading and parsing a source file, and saying why one cannot be used.

use std::path::Path;

use repairkit_core::{FrontEnd, ParseError, ParsedFile, Project, SourceError, SourceFile};
use serde::{Deserialize, Serialize};

/// A file whose lines average more characters than this is taken to be minified.
const LONGEST_MEAN_LINE: usize = 200;
/// The most that a stretch without a bracket or a semicolon counts for, since it is data and not code.
const LONGEST_STRETCH: usize = 100;

/// A file that was not used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path.
    pub path: String,
    /// A word or two to count by: a [`SkipReason::kind`], or `malformed` for a CodRep task or a
    /// pair of files that is not as its layout says.
    pub kind: String,
    /// The reason in full.
    pub reason: String,
}

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SkipReason {
    /// It cannot be read, is too large or is in another encoding.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// Its names are a minifier's, not a programmer's.
    #[error(
        "is minified: its name ends in .min, or its lines average over {LONGEST_MEAN_LINE} characters"
    )]
    Minified,
    /// Git, diffs and line numbers would all take it as one line.
    #[error("ends its lines with CR alone; save it with LF or CRLF")]
    LineEnds,
    /// It does not parse.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// Nothing here reads a file of its kind, for the reason given.
    #[error("{0}")]
    Unsupported(String),
    /// An earlier file has the same text.
    #[error("has the same text as {0}")]
    Duplicate(String),
}

/// Reads and parses a file, unless it is minified. Its project is the files around it on disk.
pub fn load(path: &Path, front_end: &dyn FrontEnd) -> Result<ParsedFile, SkipReason> {
    load_in(path, front_end, &Project::on_disk(front_end))
}

/// As [`load`], for many files that share a project, so that what they import is parsed once.
pub fn load_in(
    path: &Path,
    front_end: &dyn FrontEnd,
    project: &Project,
) -> Result<ParsedFile, SkipReason> {
    let source = SourceFile::read_as(path, front_end.encoding())?;
    parse_checked(source.with_project(project), front_end)
}

/// As [`load`], for a file that has been read.
pub fn parse_checked(
    source: SourceFile,
    front_end: &dyn FrontEnd,
) -> Result<ParsedFile, SkipReason> {
    if has_cr_line_ends(&source) {
        return Err(SkipReason::LineEnds);
    }
    if is_minified(&source) {
        return Err(SkipReason::Minified);
    }
    Ok(front_end.parse(source)?)
}

/// Whether its lines end with CR alone.
pub fn has_cr_line_ends(source: &SourceFile) -> bool {
    count_lines(source.text()) == 1 && source.text().trim_end().contains('\r')
}

/// Whether a minifier has written it, by its name or the length of its lines.
pub fn is_minified(source: &SourceFile) -> bool {
    let stem = source.path().file_stem().unwrap_or_default();
    let limit = LONGEST_MEAN_LINE * count_lines(source.text());
    let lines = source.text().trim_start_matches('\u{feff}').lines();
    let stretches = lines.flat_map(|line| line.split_inclusive(['(', ')', '{', '}', ';']));
    let characters = stretches.map(|stretch| stretch.chars().count().min(LONGEST_STRETCH));
    stem.as_encoded_bytes().ends_with(b".min")
        || source.text().len() > limit && characters.sum::<usize>() > limit
}

/// As [`SourceFile::line_count`], without building the index of lines.
pub fn count_lines(text: &str) -> usize {
    let has_open_line = !text.is_empty() && !text.ends_with('\n');
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(has_open_line)
}

impl Skipped {
    /// Records that a file is not as its data set's layout says.
    pub fn malformed(path: impl AsRef<Path>, reason: impl Into<String>) -> Self {
        Self {
            path: path.as_ref().display().to_string(),
            kind: "malformed".into(),
            reason: reason.into(),
        }
    }

    /// Records that the file at `path` was skipped.
    pub fn new(path: impl AsRef<Path>, reason: &SkipReason) -> Self {
        Self {
            path: path.as_ref().display().to_string(),
            kind: reason.kind().into(),
            reason: reason.to_string(),
        }
    }
}

impl SkipReason {
    /// `unreadable`, `too large`, `not UTF-8`, `minified`, `CR line ends`, `too deep`,
    /// `does not parse`, `unsupported` or `duplicate`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Source(SourceError::TooLarge) => "too large",
            Self::Source(SourceError::Undecodable { .. }) => "not UTF-8",
            Self::Source(_) => "unreadable",
            Self::Minified => "minified",
            Self::LineEnds => "CR line ends",
            Self::Parse(ParseError::Limit { .. }) => "too deep",
            Self::Parse(_) => "does not parse",
            Self::Unsupported(_) => "unsupported",
            Self::Duplicate(_) => "duplicate",
        }
    }
}
