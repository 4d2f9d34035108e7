//! One changed line: whether it is a sample, and what makes two of them the same.

use std::path::Path;

use repairkit_core::{Edit, FrontEnd, LineError, Role, Site, SourceError, SourceFile, Span};
use xxhash_rust::xxh3::Xxh3;

use crate::walk::is_minified;
use crate::{SkipReason, Skipped};

/// How many tokens of the line's function, on each side of the line, count as its context.
const CONTEXT_TOKENS: usize = 200;

pub(super) const SEVERAL_LINES: &str = "not a replacement of one line";

/// A buggy file, and the line that the developer put in the place of one of its own.
pub(super) struct Change {
    pub id: String,
    pub project: String,
    pub file: SourceFile,
    pub line: u32,
    pub fixed_line: String,
}

/// A change that is a sample.
pub(super) struct Fix {
    pub edit: Edit,
    /// Equal for changes with the same context and fix.
    pub key: u128,
    pub is_in_function: bool,
}

/// Why a change is not a sample.
pub(super) enum Refusal {
    LeftOut(&'static str),
    Skipped(Skipped),
}

impl Change {
    /// The change between two versions of a file, whatever their line endings.
    pub fn between(
        id: &str,
        project: String,
        before: SourceFile,
        after: &SourceFile,
    ) -> Result<Self, Refusal> {
        if is_minified(&before) {
            return Err(Refusal::skipped(id, SkipReason::Minified));
        }
        let (old, new) = (lines_of(&before), lines_of(after));
        let mut changed = (1..).zip(old.iter().zip(&new)).filter(|(_, (a, b))| a != b);
        let (line, fixed_line) = match (changed.next(), changed.next()) {
            (Some((line, (_, fixed))), None) if old.len() == new.len() => (line, fixed.to_string()),
            (None, _) if old.len() == new.len() => {
                return Err(Refusal::LeftOut("only white space changes"));
            }
            _ => return Err(Refusal::LeftOut(SEVERAL_LINES)),
        };
        Ok(Self {
            id: id.to_owned(),
            project,
            file: before,
            line,
            fixed_line,
        })
    }

    pub fn examine(&self, front_end: &dyn FrontEnd) -> Result<Fix, Refusal> {
        let file = (front_end.parse(self.file.clone()))
            .map_err(|error| Refusal::skipped(&self.id, error))?;
        let buggy = Site::line(&file, self.line).map_err(|error| match error {
            LineError::Comment(_) => Refusal::LeftOut("the line is a comment"),
            LineError::Blank(_) => Refusal::LeftOut("the line is blank"),
            error => Refusal::malformed(&self.id, error),
        })?;
        let (code, whole) = (buggy.span().unwrap_or_default(), self.trimmed_line());
        let (old, new) = (&self.file.text()[whole.range()], self.fixed_line.trim());
        let edited = (front_end.reparse(&file, &Edit::new(whole, new)))
            .map_err(|_| Refusal::LeftOut("the fixed file does not parse"))?;
        let fixed = Site::line(&edited, self.line)
            .map_err(|_| Refusal::LeftOut("the fix leaves no code on the line"))?;
        if texts(&buggy) == texts(&fixed) {
            let is_spacing = old.split_whitespace().collect::<String>()
                == new.split_whitespace().collect::<String>();
            return Err(Refusal::LeftOut(match is_spacing {
                true => "only white space changes",
                false => "only a comment changes",
            }));
        }

        // The sample changes the code alone, so that must read the same beside the old comments.
        let edit = Edit::new(code, fixed.text().unwrap_or_default());
        let has_comments = code != whole || edit.replacement != new;
        let reads_alike = |site: Site| texts(&site) == texts(&fixed);
        if has_comments && !front_end.edited(&buggy, &edit).is_ok_and(reads_alike) {
            return Err(Refusal::LeftOut("the fix opens or closes a comment"));
        }
        Ok(Fix {
            edit,
            key: key(&buggy, &fixed),
            is_in_function: buggy.function().is_some(),
        })
    }

    fn trimmed_line(&self) -> Span {
        let span = self.file.line_span(self.line).unwrap_or_default();
        let text = &self.file.text()[span.range()];
        let start = span.end - text.trim_start().len() as u32;
        Span::new(start, start + text.trim().len() as u32)
    }
}

impl Refusal {
    pub fn skipped(path: impl AsRef<Path>, reason: impl Into<SkipReason>) -> Self {
        Self::Skipped(Skipped::new(path, &reason.into()))
    }

    pub fn malformed(path: impl AsRef<Path>, reason: impl ToString) -> Self {
        Self::Skipped(Skipped {
            path: path.as_ref().display().to_string(),
            kind: "malformed".into(),
            reason: reason.to_string(),
        })
    }
}

pub(super) fn read(path: &Path) -> Result<SourceFile, Refusal> {
    SourceFile::read(path).map_err(|error| Refusal::skipped(path, error))
}

/// A source file under the path that the data set gives it.
pub(super) fn named(path: &str, text: impl Into<String>) -> Result<SourceFile, Refusal> {
    SourceFile::new(path, text).map_err(|error: SourceError| Refusal::skipped(path, error))
}

/// The first three parts of a Java file's package, which stand for its project.
pub(super) fn package_of(text: &str) -> String {
    let name = text
        .trim_start_matches('\u{feff}')
        .lines()
        .find_map(|line| {
            let name = line
                .trim_start()
                .strip_prefix("package")?
                .split_once(';')?
                .0;
            let is_name =
                (name.trim().chars()).all(|c| c.is_alphanumeric() || matches!(c, '.' | '_'));
            (is_name && name.starts_with(char::is_whitespace)).then(|| name.trim())
        });
    let parts = name.unwrap_or("(no package)").split('.').take(3);
    parts.collect::<Vec<_>>().join(".")
}

fn lines_of(file: &SourceFile) -> Vec<&str> {
    let text = file.text().trim_start_matches('\u{feff}');
    text.trim_end().lines().map(str::trim_end).collect()
}

fn texts(site: &Site) -> Vec<&str> {
    site.tokens()
        .into_iter()
        .flatten()
        .map(|token| token.text)
        .collect()
}

/// A hash of the line, its fix and its context: the function around it, or outside one the name of
/// the file's first class. That is less than a model may read, so more changes count as equal.
fn key(buggy: &Site, fixed: &Site) -> u128 {
    let mut parts = vec![texts(buggy), texts(fixed)];
    if let (Some(file), Some(line)) = (buggy.file(), buggy.span()) {
        if let Some(function) = buggy.function().map(|function| function.span()) {
            let tokens = |start, end| file.tokens(Span::new(start, end)).map(|token| token.text);
            parts.push(
                tokens(function.start, line.start)
                    .rev()
                    .take(CONTEXT_TOKENS)
                    .collect(),
            );
            parts.push(
                tokens(line.end, function.end)
                    .take(CONTEXT_TOKENS)
                    .collect(),
            );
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
