//! The hunks between two versions of a file, and whether each is a sample.

use std::ops::Range;

use repairkit_core::{FrontEnd, ParsedFile, Site, SourceFile};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::LineOptions;
use super::change::{DOES_NOT_PARSE, Fix, MOVES_A_COMMENT, Refusal, lines_of, texts, why_same};
use super::excerpt::Excerpt;
use crate::dataset::SampleRecord;

pub(super) const BUG: &str = "hunk";
/// The bug of a method that is rewritten whole, which has no variants.
pub(super) const WHOLE: &str = "method";
pub(super) const VARIANTS: [&str; 4] = [REPLACE_LINE, REPLACE_LINES, INSERT, DELETE];

const REPLACE_LINE: &str = "replace-line";
const REPLACE_LINES: &str = "replace-lines";
const INSERT: &str = "insert";
const DELETE: &str = "delete";

const OUTSIDE: &str = "the hunk is outside its file";

/// Line numbers in the buggy file, and those of the fixed file that take their place.
struct Hunk {
    old: Range<u32>,
    new: Range<u32>,
}

/// Each hunk as a fix of `before`, or why it is none. Each version is parsed once.
pub(super) fn fixes(
    id: &str,
    before: &ParsedFile,
    after: &SourceFile,
    options: &LineOptions,
    front_end: &dyn FrontEnd,
) -> Result<Vec<Result<Fix, &'static str>>, Refusal> {
    let after = (front_end.parse(after.clone())).map_err(|_| Refusal::LeftOut(DOES_NOT_PARSE))?;
    let max_lines = options.max_lines.unwrap_or(u32::MAX);
    if options.whole {
        let [old, new] = [before, &after].map(|file| 1..lines_of(file.source()).len() as u32 + 1);
        let mut fix = Hunk { old, new }.fix(id, before, &after, max_lines);
        if let Ok(Fix { record, .. }) = &mut fix {
            (record.id, record.bug, record.variant) = (id.to_owned().into(), WHOLE.into(), None);
        }
        return Ok(vec![fix]);
    }
    let hunks = between(before.source(), after.source());
    let span = |hunk: &Hunk| before.source().lines_span(hunk.old.clone()).ok();
    let spans = hunks.iter().filter_map(span);
    let excerpt = Excerpt::new(before, spans.collect(), front_end);
    let fix = |hunk: &Hunk| {
        let fix = hunk.fix(id, before, &after, max_lines)?;
        let parses = fix.record.fix.iter().all(|edit| excerpt.allows(edit));
        parses.then_some(fix).ok_or("the hunk does not parse alone")
    };
    Ok(hunks.iter().map(fix).collect())
}

/// How many hunks there are, which takes no parsing.
pub(super) fn count(before: &SourceFile, after: &SourceFile) -> usize {
    between(before, after).len()
}

/// The hunks of a line diff. Two with only blank lines between them are one.
fn between(before: &SourceFile, after: &SourceFile) -> Vec<Hunk> {
    let (old, new) = (lines_of(before), lines_of(after));
    let numbers = |range: Range<usize>| range.start as u32 + 1..range.end as u32 + 1;
    let (mut hunks, mut is_joined) = (Vec::<Hunk>::new(), false);
    // A step's place is counted here, since `similar` does not keep that of an empty side exact.
    let (mut old_range, mut new_range) = (0..0, 0..0);
    for step in capture_diff_slices(Algorithm::Patience, &old, &new) {
        old_range = old_range.end..old_range.end + step.old_range().len();
        new_range = new_range.end..new_range.end + step.new_range().len();
        if step.tag() == DiffTag::Equal {
            is_joined &= old[old_range.clone()].iter().all(|line| line.is_empty());
            continue;
        }
        let (old, new) = (numbers(old_range.clone()), numbers(new_range.clone()));
        match hunks.last_mut().filter(|_| is_joined) {
            Some(last) => (last.old.end, last.new.end) = (old.end, new.end),
            None => hunks.push(Hunk { old, new }),
        }
        is_joined = true;
    }
    hunks
}

impl Hunk {
    fn fix(
        &self,
        id: &str,
        before: &ParsedFile,
        after: &ParsedFile,
        max_lines: u32,
    ) -> Result<Fix, &'static str> {
        let site = |file, lines| Site::hunk(file, lines).map_err(|_| OUTSIDE);
        let buggy = site(before, self.old.clone())?;
        let fixed = site(after, self.new.clone())?;
        if code(&buggy).eq(code(&fixed)) {
            return Err(why_same(text(&buggy), text(&fixed)));
        }
        let (mut old, new) = (with_code(before, &self.old), with_code(after, &self.new));
        if old.len().max(new.len()) > max_lines as usize {
            return Err("the hunk is too long");
        }
        // A diff can place a documented function after the `/**` of the next one.
        while old.is_empty() && before.starts_in_comment(old.start) {
            if Site::line(before, old.start - 1).is_ok() {
                return Err(MOVES_A_COMMENT);
            }
            old = old.start - 1..old.start - 1;
        }
        let (buggy, fixed) = (site(before, old.clone())?, site(after, new.clone())?);
        let is_cut = |file: &ParsedFile, lines: &Range<u32>| {
            [lines.start, lines.end].map(|line| !lines.is_empty() && file.starts_in_comment(line))
        };
        if is_cut(before, &old) != is_cut(after, &new) {
            return Err(MOVES_A_COMMENT);
        }
        let edit = before.source().replace_lines(old.clone(), text(&fixed));
        let variant = match (old.len(), new.len()) {
            (0, _) => INSERT,
            (_, 0) => DELETE,
            (1, 1) => REPLACE_LINE,
            _ => REPLACE_LINES,
        };
        let record = SampleRecord {
            id: format!("{id}:{}", self.old.start).into(),
            bug: BUG.into(),
            variant: Some(variant.into()),
            lines: Some([old.start, old.end]),
            fix: Some(edit.map_err(|_| OUTSIDE)?),
            ..SampleRecord::default()
        };
        Ok(Fix::new(record, &buggy, &fixed))
    }
}

/// The lines from the first with code to the last, or the place before them all if none has any.
fn with_code(file: &ParsedFile, lines: &Range<u32>) -> Range<u32> {
    let mut with_code = lines.clone().filter(|&line| Site::line(file, line).is_ok());
    match with_code.next() {
        Some(first) => first..with_code.next_back().unwrap_or(first) + 1,
        None => lines.start..lines.start,
    }
}

fn text(site: &Site) -> &str {
    site.text().unwrap_or_default()
}

/// The tokens, without the indentation inside those of several lines.
fn code(site: &Site) -> impl Iterator<Item = &str> {
    let lines = texts(site).into_iter().flat_map(str::lines);
    lines.map(str::trim).filter(|text| !text.is_empty())
}
