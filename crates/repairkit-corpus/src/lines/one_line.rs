//! Whether a replaced line is a sample.

use repairkit_core::{Edit, FrontEnd, LineError, ParsedFile, Site};

use super::change::{DOES_NOT_PARSE, Fix, MOVES_A_COMMENT, Refusal, texts, why_same};
use crate::dataset::SampleRecord;

pub(super) const BUG: &str = "one-line";

pub(super) fn fix(
    id: &str,
    file: &ParsedFile,
    line: u32,
    fixed_line: &str,
    front_end: &dyn FrontEnd,
) -> Result<Fix, Refusal> {
    let buggy = Site::line(file, line).map_err(|error| match error {
        LineError::Comment(_) => Refusal::LeftOut("the line is a comment"),
        LineError::Blank(_) => Refusal::LeftOut("the line is blank"),
        error => Refusal::malformed(id, error),
    })?;
    let code = buggy.span().unwrap_or_default();
    let whole = file.source().trimmed_line_span(line).unwrap_or_default();
    let (old, new) = (file.slice(whole), fixed_line.trim());
    let edited = (front_end.reparse(file, &Edit::new(whole, new)))
        .map_err(|_| Refusal::LeftOut(DOES_NOT_PARSE))?;
    let fixed = Site::line(&edited, line)
        .map_err(|_| Refusal::LeftOut("the fix leaves no code on the line"))?;
    if texts(&buggy) == texts(&fixed) {
        return Err(Refusal::LeftOut(why_same(&old, new)));
    }

    // The sample changes the code alone, so that must read the same beside the old comments.
    let edit = Edit::new(code, fixed.text().unwrap_or_default());
    let has_comments = code != whole || edit.replacement != new;
    let reads_alike = |site: Site| texts(&site) == texts(&fixed);
    if has_comments && !front_end.edited(&buggy, &edit).is_ok_and(reads_alike) {
        return Err(Refusal::LeftOut(MOVES_A_COMMENT));
    }
    let record = SampleRecord {
        id: id.to_owned().into(),
        bug: BUG.into(),
        line: Some(line),
        fix: Some(edit),
        ..SampleRecord::default()
    };
    Ok(Fix::new(record, &buggy, &fixed))
}
