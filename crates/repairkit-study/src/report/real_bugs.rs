//! Each row on bugs that people made: the paper's Table 10.

use super::scores::{IN_BEAM, PAPER_ACCURACY, TOP_1, UNCHANGED, baseline};
use super::system::{Experiment, Repeats, baselines, group};
use super::table::{Column, Line, MODEL, ROW, Table};
use super::{Section, published};

const COLUMNS: &[Column] = &[ROW, MODEL, IN_BEAM, TOP_1, UNCHANGED, PAPER_ACCURACY];

pub fn table(experiment: &Experiment) -> Option<Table> {
    let seeds = experiment.yardstick().seeds().iter();
    let seeds = seeds.chain(experiment.systems.iter().flat_map(|it| it.seeds()));
    let like = (seeds.filter_map(|it| it.1.real_bugs.as_ref()?.variants().next())).next()?;
    let mut table = Table::new(Section::RealBugs, experiment, COLUMNS).on(like);
    table.headline = Some(IN_BEAM);
    let mut without = Vec::new();
    for (system, _, results) in experiment.rows() {
        let Some(first) = results.real_bugs.as_ref().and_then(|it| group(it, like)) else {
            without.push(system.name);
            continue;
        };
        let mut line = Line::named(system.name, &system.model);
        let seeds = system.seeds().iter();
        let seeds: Vec<_> = seeds.filter_map(|it| it.1.real_bugs.clone()).collect();
        for column in [IN_BEAM, TOP_1] {
            let scores = Repeats::of(&seeds, like, column.key);
            line.set(column, scores.map(|it| it.number()));
        }
        let unchanged = first.unchanged.get(IN_BEAM.key);
        let paper = published::model(system).and_then(|it| it.real_bugs(like.buggy));
        line.set(UNCHANGED, unchanged.map(|it| it.value))
            .set(PAPER_ACCURACY, paper);
        table.lines.push(line);
    }
    let baselines = baselines(like).into_iter();
    (table.lines).extend(baselines.map(|it| baseline(it, COLUMNS)));
    if !without.is_empty() {
        table.notes.push(format!(
            "These bugs are names without source text, which {} cannot read.",
            without.join(", ")
        ));
    }
    Some(table)
}
