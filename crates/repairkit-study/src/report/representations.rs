//! What each target representation can give a developer: the paper's Table 9.

use repairkit_core::Protocol;

use super::table::{Cell, Column, Line, ROW, Table, Unit};
use super::{Section, published};
use crate::experiment::Experiment;
use crate::survey::Usefulness;
use crate::{GroupScores, Scored};

const TARGET: Column = Column::text("representation", "Target");
const PATCHABLE: Column = Column::text("patchable", "Patchable")
    .meaning("whether its tokens decode to source text, so that a program can apply them");
const DECODED: Column = Column::share("decoded", "Decoded")
    .meaning("test bugs for which this row's first candidate does decode");
const CEILING: Column = Column::share("ceiling", "Ceiling").meaning(
    "test bugs that it lets any system repair. The paper protocol compares tokens, so there it \
     is 100% even where they hide the bug",
);
const DISTANCE: Column = Column::new("edit_distance", "Edit distance", Unit::Decimals(1))
    .meaning("characters from the fix in this target to the fix in WT1, or for a tree in AST1");
const USEFULNESS: Column = Column::new("usefulness", "Usefulness", Unit::Decimals(1))
    .meaning("the mean score from 1 to 5 in this study's own survey");
const ANSWERS: Column = Column::new("answers", "Answers", Unit::Count);
const PAPER_DISTANCE: Column = Column::new(
    "paper_edit_distance",
    "Paper's edit distance",
    Unit::Decimals(1),
);
const PAPER_USEFULNESS: Column =
    Column::new("paper_usefulness", "Paper's usefulness", Unit::Decimals(1)).meaning(
        "the mean score from 1 to 5 that 44 developers gave the suggestions of Namavar, Nashid \
         and Mesbah, in which WT1 stood for every patchable target. It is no result of this study",
    );

const COLUMNS: &[Column] = &[
    TARGET,
    ROW,
    PATCHABLE,
    DECODED,
    CEILING,
    DISTANCE,
    USEFULNESS,
    ANSWERS,
    PAPER_DISTANCE,
    PAPER_USEFULNESS,
];

pub fn table(experiment: &Experiment, usefulness: &[Usefulness]) -> Table {
    let mut table = Table::new(Section::Representations, experiment, COLUMNS);
    let (bug, protocol) = (experiment.bug, experiment.protocol);
    for (row, results) in experiment.one_row_for_each_target() {
        let target = results.target.as_str();
        let answer = if results.is_lossless { "yes" } else { "no" };
        let is_patchable = Cell::Text(answer.into(), results.is_lossless.into());
        let distance = over_all_bugs(&results.test, |it| it.edit_distance);
        let mut line = Line::default();
        line.set(TARGET, Some(target))
            .set(ROW, Some(row.row.name.as_str()))
            .set(PATCHABLE, Some(is_patchable))
            .set(DECODED, Some(results.decoded))
            .set(CEILING, over_all_bugs(&results.test, |it| it.ceiling))
            .set(DISTANCE, distance);
        let ours = (usefulness.iter()).find(|rated| {
            (&*rated.bug, rated.protocol, &*rated.representation) == (bug, protocol, target)
        });
        line.set(USEFULNESS, ours.map(|it| it.mean))
            .set(ANSWERS, ours.map(|it| it.answers));
        let paper = published::representation(bug, target).filter(|_| protocol == Protocol::Paper);
        line.set(PAPER_DISTANCE, paper.map(|it| it.edit_distance))
            .set(PAPER_USEFULNESS, paper.map(|it| it.usefulness));
        table.lines.push(line);
    }
    table
}

/// A mean over the bugs of every variant, from the mean of each.
fn over_all_bugs(scored: &Scored, mean: fn(&GroupScores) -> Option<f64>) -> Option<f64> {
    let means = scored.variants();
    let means = means.filter_map(|group| Some((mean(group)?, group.buggy as f64)));
    let (sum, bugs) = means.fold((0.0, 0.0), |(sum, bugs), (mean, count)| {
        (sum + mean * count, bugs + count)
    });
    (bugs > 0.0).then(|| sum / bugs)
}
