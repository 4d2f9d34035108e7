//! Each row on bugs that people made: the paper's Table 10.

use super::scores::{IN_BEAM, PAPER_ACCURACY, TOP_1, UNCHANGED, baseline};
use super::table::{Column, Line, MODEL, Number, ROW, Table};
use super::{Section, published};
use crate::experiment::{Experiment, Repeats, baselines, group};

const COLUMNS: &[Column] = &[ROW, MODEL, IN_BEAM, TOP_1, UNCHANGED, PAPER_ACCURACY];

pub fn table(experiment: &Experiment) -> Option<Table> {
    let seeds = experiment.baseline_row().seeds.iter();
    let seeds = seeds.chain(experiment.systems.iter().flat_map(|it| &it.seeds));
    let like = (seeds.filter_map(|seed| seed.1.real_bugs.as_ref()?.variants().next())).next()?;
    let mut table = Table::new(Section::RealBugs, experiment, COLUMNS).on(like);
    table.headline = Some(IN_BEAM);
    let mut without = Vec::new();
    for (system, _, results) in experiment.rows() {
        let scored = results.real_bugs.as_ref();
        let Some(first) = scored.and_then(|scored| group(scored, like)) else {
            without.push(system.name);
            continue;
        };
        let mut line = Line::named(system.name, &system.model);
        let seeds = system.seeds.iter();
        let seeds: Vec<_> = seeds.filter_map(|seed| seed.1.real_bugs.clone()).collect();
        for column in [IN_BEAM, TOP_1] {
            let scores = Repeats::of(&seeds, like, column.key);
            line.set(column, scores.map(Number::from));
        }
        let unchanged = first.unchanged.get(IN_BEAM.key);
        let paper = published::model(system).and_then(|paper| paper.real_bugs(like.buggy));
        line.set(UNCHANGED, unchanged.map(|it| it.value))
            .set(PAPER_ACCURACY, paper);
        table.lines.push(line);
    }
    let baselines = baselines(like).into_iter();
    (table.lines).extend(baselines.map(|named| baseline(named, COLUMNS)));
    if !without.is_empty() {
        table.notes.push(format!(
            "These bugs are names without source text, which {} cannot read.",
            without.join(", ")
        ));
    }
    Some(table)
}
