//! Whether a replaced line is a sample.

use repairkit_core::{Edit, FrontEnd, LineError, ParsedFile, Site, SourceFile, Span};

use super::change::{DOES_NOT_PARSE, Fix, MOVES_A_COMMENT, Place, Refusal, key, texts, why_same};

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
    let (code, whole) = (
        buggy.span().unwrap_or_default(),
        trimmed(file.source(), line),
    );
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
    Ok(Fix {
        id: id.to_owned(),
        place: Place::Line(line),
        variant: None,
        edit,
        key: key(&buggy, &fixed),
        is_in_function: buggy.function().is_some(),
    })
}

fn trimmed(file: &SourceFile, line: u32) -> Span {
    let span = file.line_span(line).unwrap_or_default();
    let text = &file.text()[span.range()];
    let start = span.end - text.trim_start().len() as u32;
    Span::new(start, start + text.trim().len() as u32)
}
