//! A changed file, the fixes in it, and what makes two fixes the same.

use std::path::Path;

use repairkit_core::{Encoding, Role, Site, SourceFile, Span, Tokens};
use repairkit_files::{has_cr_line_ends, is_minified};
use xxhash_rust::xxh3::Xxh3;

use super::LineOptions;
use crate::dataset::SampleRecord;
use crate::{SkipReason, Skipped};

/// How many tokens of the line's function, on each side of the line, count as its context.
const CONTEXT_TOKENS: usize = 200;

pub(super) const SEVERAL_LINES: &str = "not a replacement of one line";
pub(super) const ONLY_WHITE_SPACE: &str = "only white space changes";
pub(super) const ONLY_COMMENTS: &str = "only a comment changes";
pub(super) const DOES_NOT_PARSE: &str = "the fixed file does not parse";
pub(super) const MOVES_A_COMMENT: &str = "the fix opens or closes a comment";

/// A buggy file, and what the developer made of it.
pub(super) struct Change {
    pub id: String,
    pub project: String,
    pub file: SourceFile,
    pub fixed: Fixed,
}

pub(super) enum Fixed {
    /// The text that took the place of the line with this number.
    Line(u32, String),
    /// The whole file, to take hunks from.
    Hunks(SourceFile),
}

/// A part of a change that is a sample.
pub(super) struct Fix {
    pub record: SampleRecord<'static>,
    /// Equal for fixes with the same context and text.
    pub key: u128,
    pub is_in_function: bool,
}

impl Fix {
    pub fn new(record: SampleRecord<'static>, buggy: &Site, fixed: &Site) -> Self {
        Self {
            record,
            key: key(buggy, fixed),
            is_in_function: buggy.function().is_some(),
        }
    }
}

/// Why a change is not a sample.
pub(super) enum Refusal {
    LeftOut(&'static str),
    Skipped(Skipped),
}

impl Change {
    /// The change between two versions of a file, whatever their line endings. Unless hunks are taken,
    /// it must replace one line.
    pub fn between(
        id: &str,
        project: String,
        before: SourceFile,
        after: SourceFile,
        options: &LineOptions,
    ) -> Result<Self, Refusal> {
        if has_cr_line_ends(&before) || has_cr_line_ends(&after) {
            return Err(Refusal::skipped(id, SkipReason::LineEnds));
        }
        if !options.whole && is_minified(&before) {
            return Err(Refusal::skipped(id, SkipReason::Minified));
        }
        let (old, new) = (lines_of(&before), lines_of(&after));
        let mut changed = (1..).zip(old.iter().zip(&new)).filter(|(_, (a, b))| a != b);
        let fixed = match (options.takes_hunks(), changed.next(), changed.next()) {
            (_, None, _) if old.len() == new.len() => {
                return Err(Refusal::LeftOut(ONLY_WHITE_SPACE));
            }
            (true, ..) => Fixed::Hunks(after.clone()),
            (_, Some((line, (_, fixed))), None) if old.len() == new.len() => {
                Fixed::Line(line, fixed.to_string())
            }
            _ => return Err(Refusal::LeftOut(SEVERAL_LINES)),
        };
        Ok(Self {
            id: id.to_owned(),
            project,
            file: before,
            fixed,
        })
    }
}

impl Refusal {
    pub fn skipped(path: impl AsRef<Path>, reason: impl Into<SkipReason>) -> Self {
        Self::Skipped(Skipped::new(path, &reason.into()))
    }

    pub fn malformed(path: impl AsRef<Path>, reason: impl ToString) -> Self {
        Self::Skipped(Skipped::malformed(path, reason.to_string()))
    }
}

pub(super) fn read(path: &Path, encoding: Encoding) -> Result<SourceFile, Refusal> {
    SourceFile::read_as(path, encoding).map_err(|error| Refusal::skipped(path, error))
}

/// A source file under the path that the data set gives it.
pub(super) fn named(path: &str, text: impl Into<String>) -> Result<SourceFile, Refusal> {
    SourceFile::new(path, text).map_err(|error| Refusal::skipped(path, error))
}

/// The first three parts of a Java file's package, which stand for its project.
pub(super) fn package_of(text: &str) -> String {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let name = lines.find_map(|line| {
        let (name, _) = line.trim_start().strip_prefix("package")?.split_once(';')?;
        let is_name = (name.trim().chars()).all(|c| c.is_alphanumeric() || matches!(c, '.' | '_'));
        (is_name && name.starts_with(char::is_whitespace)).then(|| name.trim())
    });
    Vec::from_iter(name.unwrap_or("(no package)").split('.').take(3)).join(".")
}

pub(super) fn lines_of(file: &SourceFile) -> Vec<&str> {
    let text = file.text().trim_start_matches('\u{feff}');
    text.trim_end().lines().map(str::trim_end).collect()
}

/// Why two texts with the same tokens are no fix.
pub(super) fn why_same(old: &str, new: &str) -> &'static str {
    let is_spacing =
        old.split_whitespace().collect::<String>() == new.split_whitespace().collect::<String>();
    match is_spacing {
        true => ONLY_WHITE_SPACE,
        false => ONLY_COMMENTS,
    }
}

pub(crate) fn texts(site: &Site) -> Vec<&str> {
    site.tokens().into_iter().flat_map(Tokens::texts).collect()
}

/// A hash of the line, its fix and its context: the function around it, or outside one the name of
/// the file's first class. That is less than a model may read, so more changes count as equal.
fn key(buggy: &Site, fixed: &Site) -> u128 {
    let mut parts = vec![texts(buggy), texts(fixed)];
    if let (Some(file), Some(line)) = (buggy.file(), buggy.span()) {
        if let Some(function) = buggy.function().map(|function| function.span()) {
            let tokens = |start, end| file.tokens(Span::new(start, end)).texts();
            let before = tokens(function.start, line.start).rev();
            let after = tokens(line.end, function.end);
            parts.push(before.take(CONTEXT_TOKENS).collect());
            parts.push(after.take(CONTEXT_TOKENS).collect());
        } else {
            let class = file.root().outermost(Role::CLASS).next();
            parts.push(class.and_then(|class| class.name()).into_iter().collect());
        }
    }
    let mut hash = Xxh3::new();
    for part in parts {
        // Neither separator occurs in UTF-8.
        for text in part {
            hash.update(text.replace("\r\n", "\n").as_bytes());
            hash.update(&[0xfe]);
        }
        hash.update(&[0xff]);
    }
    hash.digest128()
}
