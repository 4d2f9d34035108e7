//! What `check` found, as plain data that keeps no file in memory.

use std::path::{Path, PathBuf};

use repairkit_core::{Position, SourceFile, Span};
use repairkit_files::Skipped;
use repairkit_propose::Change;
use repairkit_repair::Finding;
use serde::{Serialize, Serializer};

/// What [`Toolkit::check`](crate::workflow::Toolkit::check) found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// How many files were checked.
    pub files: u64,
    /// Their lines.
    pub lines: u64,
    /// The files that could not be.
    pub skipped: Vec<Skipped>,
    /// How many findings the baseline leaves out.
    pub accepted: u64,
    /// The others.
    pub findings: Vec<Warning>,
}

/// A site that may be buggy.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// Its file.
    #[serde(serialize_with = "displayed")]
    pub path: PathBuf,
    /// Its place there.
    #[serde(flatten)]
    pub region: Region,
    /// The kind of bug, such as `swapped-arguments`.
    pub bug: String,
    /// How likely it is to be buggy, from 0 to 1.
    pub confidence: f64,
    /// What may be wrong.
    pub message: String,
    /// The site as written.
    pub original: String,
    /// The site once fixed. A lossy model gives only a message.
    pub replacement: Option<String>,
    /// The part of the site that changes.
    pub edit: Option<Replacement>,
    #[serde(skip)]
    pub(crate) code: String,
}

/// New text for a region.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Replacement {
    #[serde(flatten)]
    pub region: Region,
    pub text: String,
}

/// Lines and columns count from 1. The end is one column past the last character.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Region {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Checked {
    /// Such as `1 warning in 4 files (55 lines)`.
    pub fn summary(&self) -> String {
        let counted = |count: u64, what: &str| match count {
            1 => format!("1 {what}"),
            _ => format!("{count} {what}s"),
        };
        let mut summary = format!(
            "{} in {} ({})",
            counted(self.findings.len() as u64, "warning"),
            counted(self.files, "file"),
            counted(self.lines, "line"),
        );
        for (count, what) in [
            (self.accepted, "in the baseline"),
            (self.skipped.len() as u64, "skipped"),
        ] {
            if count > 0 {
                summary += &format!("; {count} {what}");
            }
        }
        summary
    }
}

impl Warning {
    pub(super) fn new(file: &SourceFile, finding: &Finding) -> Self {
        let site = &finding.suggestion.site;
        let edit = finding.suggestion.patch().map(|patch| patch.edit());
        Self {
            path: file.path().into(),
            region: Region::new(file, site.span().unwrap_or_default()),
            bug: finding.bug.to_string(),
            code: finding.code(),
            confidence: finding.confidence,
            message: message(finding),
            original: site.text().unwrap_or_default().into(),
            replacement: edit.and_then(|edit| site.text_after(edit).ok()),
            edit: edit.map(|edit| Replacement {
                region: Region::new(file, edit.span),
                text: edit.replacement.clone(),
            }),
        }
    }
}

impl Region {
    fn new(file: &SourceFile, span: Span) -> Self {
        let (Position { line, column }, end) = (file.position(span.start), file.position(span.end));
        Self {
            line,
            column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}

/// What may be wrong, in a few words.
pub fn message(finding: &Finding) -> String {
    match &finding.suggestion.change {
        Change::Hint(hint) => format!("{}; {hint}", describe(&finding.bug)),
        _ => describe(&finding.bug).into(),
    }
}

pub fn describe(bug: &str) -> &'static str {
    match bug {
        "swapped-arguments" => "the arguments may be in the wrong order",
        "swapped-operands" => "the operands may be in the wrong order",
        "wrong-operator" => "this may be the wrong operator",
        _ => "this may be a bug",
    }
}

/// serde refuses a path that is not UTF-8.
fn displayed<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
