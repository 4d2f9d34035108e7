//! A proptest strategy for hunks.

use proptest::prelude::*;
use proptest::sample::select;
use repairkit_core::{Sample, Site, SiteKind};

use super::generate::blueprint;
use super::laws::Case;
use super::syntax::Syntax;

/// A line without its ending: indentation, perhaps a statement, and perhaps a comment.
type Row = (&'static str, Option<Syntax>, &'static str);

/// Up to three lines with a fix that replaces, inserts or deletes some, anywhere in a file that is
/// saved in any way.
pub(super) fn cases() -> impl Strategy<Value = Case> {
    let changed = prop::collection::vec((row(), 0..3), 0..4);
    let around = || prop::option::weighted(0.7, row());
    let saved = (
        select(&["", "\u{feff}"][..]),
        select(&["\n", "\r\n"][..]),
        any::<bool>(),
    );
    (around(), changed, around(), saved).prop_filter_map(
        "the lines give no hunk",
        |(before, changed, after, (mark, ending, ends_last_line))| {
            // A line is on the buggy side, on the fixed side, or on both.
            let side = |other| {
                let own = changed.iter().filter(move |(_, side)| *side != other);
                own.map(|(row, _)| row)
            };
            let site = |other| {
                let mut parts = vec![Syntax::Gap(mark)];
                let mut is_last_empty = true;
                for (indent, code, comment) in before.iter().chain(side(other)).chain(&after) {
                    parts.push(Syntax::Gap(indent));
                    parts.extend(code.clone());
                    parts.extend([*comment, ending].map(Syntax::Gap));
                    is_last_empty = indent.is_empty() && code.is_none() && comment.is_empty();
                }
                if !ends_last_line && !is_last_empty {
                    parts.pop();
                }
                let start = 1 + u32::from(before.is_some());
                let end = start + side(other).count() as u32;
                Site::hunk(&Syntax::file(parts)?, start..end).ok()
            };
            let statements = |other| side(other).filter(|row| row.1.is_some()).count();
            Some(Case {
                sample: Sample::new("awkward", "hunk", site(1)?, site(0)?),
                must_differ: statements(0) != statements(1),
            })
        },
    )
}

fn row() -> impl Strategy<Value = Row> {
    let statement = (blueprint(SiteKind::Line), any::<bool>())
        .prop_map(|(blueprint, has_semicolon)| blueprint.statement(has_semicolon));
    (
        select(&["", "  ", "\t"][..]),
        prop::option::weighted(0.8, statement),
        select(&["", "", " // a /* b", " /* ; */", " "][..]),
    )
}
