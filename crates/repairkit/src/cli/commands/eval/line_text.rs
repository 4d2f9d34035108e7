//! An evaluation of lines as tables.

use std::collections::BTreeMap;
use std::io::{self, Write};

use repairkit_score::{Hits, LineComparison, LineGroup, LineReport};

use super::{test_cells, test_headings};
use crate::cli::output::{percent, row, table};
use crate::workflow::Evaluated;

/// The JSON has all projects.
const PROJECTS_SHOWN: usize = 10;

type Rows = Vec<Vec<String>>;

pub(super) fn write(
    out: &mut dyn Write,
    evaluated: &Evaluated,
    report: &LineReport,
    tests: &[LineComparison],
) -> io::Result<()> {
    let split = evaluated.split;
    let LineGroup { tasks, out_of, .. } = report.all;
    write!(out, "{tasks} tasks of the {split} split")?;
    if out_of > tasks {
        write!(out, ", counted out of {out_of}")?;
    }
    write!(out, ": {} fixed", percent(report.headline.value))?;
    if let Some(interval) = report.headline.interval {
        let [low, high] = [interval.low, interval.high].map(percent);
        write!(out, " (95% interval {low} - {high})")?;
    }
    let (beam, width) = (report.beam, report.width);
    writeln!(out, "\n{beam} candidates each, filtered from {width}")?;
    if let missing @ 1.. = evaluated.unscored.missing {
        writeln!(out, "{missing} have no prediction, and count as misses")?;
    }
    let tables = [
        systems(&report.all),
        codebleu(report),
        groups(report),
        origins(report),
        comparisons(tests),
    ];
    for rows in tables.iter().filter(|rows| rows.len() > 1) {
        writeln!(out)?;
        table(out, 1, rows)?;
    }
    if let Some(tokens) = report.tokens {
        write!(out, "\ntoken accuracy {}", percent(tokens.accuracy))?;
        writeln!(out, ", perplexity {:.3}", tokens.perplexity)?;
    }
    writeln!(out, "\n{}", report.headline.signature)
}

fn systems(all: &LineGroup) -> Rows {
    let mut rows = vec![[row!["exact fixes"], cuts(all)].concat()];
    for (name, hits) in [
        ("filtered", Some(&all.filtered)),
        ("unfiltered", all.unfiltered.as_ref()),
        ("frequent edits", all.frequent_edits.as_ref()),
        ("unchanged", Some(&all.unchanged)),
    ] {
        rows.extend(hits.map(|hits| [row![name], cells(hits)].concat()));
    }
    rows
}

fn codebleu(report: &LineReport) -> Rows {
    let mut rows = vec![row![
        "functions",
        "CodeBLEU",
        "n-grams",
        "weighted",
        "syntax",
        "data flow"
    ]];
    if let Some(scores) = &report.codebleu {
        let patched = format!("first patch, for {}", scores.patched);
        for (name, score) in [
            (&*patched, &scores.system),
            ("unchanged", &scores.unchanged),
        ] {
            let always = [score.total.value, score.ngrams, score.weighted_ngrams].map(Some);
            let values = always.into_iter().chain([score.syntax, score.data_flow]);
            let cells = values.map(|value| value.map_or("-".into(), |value| format!("{value:.2}")));
            rows.push([row![name], cells.collect()].concat());
        }
    }
    rows
}

/// The filtered candidates at each cut, and the other systems in the whole beam.
fn groups(report: &LineReport) -> Rows {
    let others = |group: &LineGroup| {
        let systems = [
            ("unfiltered", &group.unfiltered),
            ("frequent edits", &group.frequent_edits),
        ];
        (systems.into_iter())
            .filter_map(|(name, hits)| Some((name.to_owned(), cells(hits.as_ref()?).pop()?)))
            .unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let all = &report.all;
    let mut rows = vec![[row!["filtered", "tasks"], cuts(all), others(all).0].concat()];
    let (shown, rest) = (report.projects).split_at(report.projects.len().min(PROJECTS_SHOWN));
    for group in report.kinds.iter().chain(&report.subsets).chain(shown) {
        let name = row![group.name, group.tasks];
        rows.push([name, cells(&group.filtered), others(group).1].concat());
    }
    if !rest.is_empty() {
        let tasks: usize = rest.iter().map(|group| group.tasks).sum();
        rows.push(row![format!("{} more in the JSON", rest.len()), tasks]);
    }
    rows
}

fn origins(report: &LineReport) -> Rows {
    let mut rows = vec![row!["tokens come from", "fixes", "tokens"]];
    for (origin, counts) in &report.origins {
        let name = format!("{origin:?}").to_lowercase();
        rows.push(row![name, counts.fixes, counts.tokens]);
    }
    rows
}

fn comparisons(comparisons: &[LineComparison]) -> Rows {
    let headings = row!["exact McNemar", "tasks", "this run", "the other"];
    let mut rows = vec![[headings, test_headings()].concat()];
    for pair in comparisons {
        let counts = row![pair.measure, pair.tasks, pair.first, pair.second];
        rows.push([counts, test_cells(&pair.test)].concat());
    }
    rows
}

fn cuts(group: &LineGroup) -> Vec<String> {
    group.filtered.keys().map(|k| format!("top-{k}")).collect()
}

fn cells(hits: &BTreeMap<usize, Hits>) -> Vec<String> {
    let cell = |hits: &Hits| format!("{} {:>7}", hits.count, percent(hits.share));
    hits.values().map(cell).collect()
}
