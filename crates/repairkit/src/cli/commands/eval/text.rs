//! An evaluation as tables.

use std::io::{self, Write};

use repairkit_metrics::Signature;
use repairkit_score::{Comparison, GroupReport, Report};

use super::{test_cells, test_headings};
use crate::cli::output::{percent, row, table};
use crate::workflow::Evaluated;

type Style = fn(f64) -> String;

const SCORES: [(&str, &str, Style); 12] = [
    ("top_1", "top-1", percent),
    ("top_5", "top-5", percent),
    ("top_10", "top-10", percent),
    ("in_beam", "in the beam", percent),
    ("position", "mean position", |value| format!("{value:.2}")),
    ("bleu", "smoothed BLEU", |value| format!("{value:.2}")),
    ("first_change", "first change is the fix", percent),
    ("false_alarms", "false alarms", percent),
    ("repair_at_threshold", "repair at the threshold", percent),
    ("auc", "AUC", |value| format!("{value:.4}")),
    ("recall_at_1_percent", "recall at 1% false alarms", percent),
    ("repair_at_1_percent", "repair at 1% false alarms", percent),
];

pub(super) fn write(
    out: &mut dyn Write,
    evaluated: &Evaluated,
    report: &Report,
    comparisons: &[Comparison],
) -> io::Result<()> {
    let (split, settings) = (evaluated.split, &evaluated.settings);
    let (samples, compared_as) = (report.samples, report.compared_as);
    write!(out, "{samples} samples of the {split} split, ")?;
    writeln!(out, "compared as {compared_as}")?;
    if let missing @ 1.. = evaluated.unscored.missing {
        writeln!(
            out,
            "{missing} of them have no prediction, and count as misses"
        )?;
    }
    for group in &report.groups {
        write_group(out, group)?;
    }
    if !comparisons.is_empty() {
        let mut rows = vec![[row!["exact McNemar", "", "samples"], test_headings()].concat()];
        for pair in comparisons {
            let samples = row![pair.group, pair.measure, pair.samples];
            rows.push([samples, test_cells(&pair.test)].concat());
        }
        writeln!(out)?;
        table(out, 2, &rows)?;
    }
    let signature = report
        .sign(Signature::new("eval"))
        .with("threshold", settings.threshold)
        .with("resamples", settings.resamples)
        .with("seed", settings.seed);
    writeln!(out, "\n{signature}")
}

fn write_group(out: &mut dyn Write, group: &GroupReport) -> io::Result<()> {
    let (buggy, correct) = (group.buggy, group.correct);
    write!(out, "\n{}: {buggy} buggy, {correct} correct", group.group)?;
    if let Some(ceiling) = group.ceiling.filter(|_| group.group.bug.is_some()) {
        write!(out, "; ceiling {}", percent(ceiling))?;
    }
    if let Some(distance) = group.edit_distance {
        write!(out, "; edit distance {distance:.2}")?;
    }
    writeln!(out)?;
    let mut baselines = vec![
        ("unchanged", &group.unchanged),
        ("fixed rule", &group.fixed_rule),
    ];
    baselines.extend((!group.names_only.is_empty()).then_some(("names only", &group.names_only)));
    let mut rows = vec![row!["", "system", "95% interval"]];
    rows[0].extend(baselines.iter().map(|(name, _)| name.to_string()));
    for (key, name, style) in SCORES {
        let Some(score) = group.system.get(key) else {
            continue;
        };
        let interval = score.interval.map_or("-".into(), |interval| {
            format!("{} - {}", style(interval.low), style(interval.high))
        });
        let mut row = row![format!("  {name}"), style(score.value), interval];
        let others = baselines.iter().map(|(_, scores)| scores.get(key));
        row.extend(others.map(|score| score.map_or("-".into(), |score| style(score.value))));
        rows.push(row);
    }
    table(out, 1, &rows)
}
