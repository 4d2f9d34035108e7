//! The list of bugs.

use std::fs;
use std::path::{Path, PathBuf};

use repairkit_core::{Edit, FrontEnd, ParsedFile};
use repairkit_patch::Patch;
use repairkit_propose::{Fingerprint, Request};
use serde::{Deserialize, Serialize};

use super::{Error, Failure};

/// A bug that replacing one line or hunk fixes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Row {
    /// Its name, which no other row has.
    pub id: String,
    /// The folder that is copied, and where the commands run.
    pub project: PathBuf,
    /// The buggy file, relative to the project.
    pub file: PathBuf,
    /// The buggy line, counted from 1. It is 0 if the row has none, and the bug is then searched for.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub line: u32,
    /// The last buggy line, for a hunk. One less than `line` stands for an insertion before that line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// A shell command that builds the project, if it needs one.
    pub build: Option<String>,
    /// A shell command that fails until the bug is fixed.
    pub test: String,
    /// The line or lines as the developer fixed them.
    pub fix: String,
}

impl Row {
    pub(super) fn request<'a>(
        &self,
        file: &ParsedFile,
        front_end: &'a dyn FrontEnd,
    ) -> Result<Request<'a>, Failure> {
        Ok(match self.end_line {
            None => Request::line(file, self.line, front_end)?,
            Some(last) => Request::hunk(file, self.line..last.saturating_add(1), front_end)?,
        })
    }

    /// Tells whether a patch of the row's file is the developer's, token for token. A row that does
    /// not say where its fix stands has it tried in the place of the patch's lines.
    pub(super) fn judge<'a>(
        &'a self,
        file: &'a ParsedFile,
        front_end: &'a dyn FrontEnd,
    ) -> Result<impl Fn(&Patch) -> bool + use<'a>, Failure> {
        let fixed = (self.line > 0).then(|| self.fixed(file, front_end));
        let fixed = fixed.transpose()?;
        Ok(move |patch: &Patch| {
            let in_its_place = || {
                let is_one_line = patch.line() == patch.end_line() && self.fix.lines().count() == 1;
                let placed = Self {
                    line: patch.line(),
                    end_line: (!is_one_line).then(|| patch.end_line()),
                    ..self.clone()
                };
                placed.fixed(file, front_end).ok()
            };
            let fixed = fixed.or_else(in_its_place);
            fixed.is_some() && Fingerprint::after(file, patch.edit(), front_end) == fixed
        })
    }

    /// The code of the file with the developer's fix.
    fn fixed(&self, file: &ParsedFile, front_end: &dyn FrontEnd) -> Result<Fingerprint, Failure> {
        let request = self.request(file, front_end)?;
        let fix = match self.end_line {
            // A row of one line need not give its indentation.
            None => Edit::new(request.site().span().unwrap_or_default(), self.fix.trim()),
            Some(_) => file.source().replace_lines(request.lines(), &self.fix)?,
        };
        let fixed = (front_end.reparse(file, &fix)).map_err(|cause| format!("its fix: {cause}"))?;
        Ok(Fingerprint::of(&fixed))
    }
}

fn is_zero(line: &u32) -> bool {
    *line == 0
}

pub(super) fn read(path: &Path) -> Result<Vec<Row>, Error> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let mut rows = Vec::<Row>::new();
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let invalid = |cause: String| Error::invalid(path, format!("line {number}: {cause}"));
        let row: Row = serde_json::from_str(line).map_err(|cause| invalid(cause.to_string()))?;
        if rows.iter().any(|earlier| earlier.id == row.id) {
            return Err(invalid(format!("an earlier row has the id `{}`", row.id)));
        }
        rows.push(row);
    }
    if rows.is_empty() {
        return Err(Error::invalid(path, "lists no bug"));
    }
    Ok(rows)
}
