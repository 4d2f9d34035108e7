//! An evaluation as tables.

use std::io::{self, Write};

use repairkit_metrics::Signature;
use repairkit_score::{Comparison, GroupReport, Report, Scores};

use super::p_value;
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
    let Evaluated {
        split, settings, ..
    } = evaluated;
    let (samples, compared_as) = (report.samples, report.compared_as);
    writeln!(
        out,
        "{samples} samples of the {split} split, compared as {compared_as}"
    )?;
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
        let mut rows = vec![row![
            "exact McNemar",
            "",
            "samples",
            "only this run",
            "only the other",
            "p"
        ]];
        for Comparison {
            group,
            measure,
            samples,
            test,
            ..
        } in comparisons
        {
            let (ours, theirs, p) = (test.only_first, test.only_second, p_value(test.p_value));
            rows.push(row![group, measure, samples, ours, theirs, p]);
        }
        writeln!(out)?;
        table(out, 2, &rows)?;
    }
    let signature = (report
        .sign(Signature::new("eval"))
        .with("threshold", settings.threshold))
    .with("resamples", settings.resamples)
    .with("seed", settings.seed);
    writeln!(out, "\n{signature}")
}

fn write_group(out: &mut dyn Write, group: &GroupReport) -> io::Result<()> {
    write!(
        out,
        "\n{}: {} buggy, {} correct",
        group.group, group.buggy, group.correct
    )?;
    if let Some(ceiling) = group.ceiling.filter(|_| group.group.bug.is_some()) {
        write!(out, "; ceiling {}", percent(ceiling))?;
    }
    if let Some(distance) = group.edit_distance {
        write!(out, "; edit distance {distance:.2}")?;
    }
    writeln!(out)?;
    let mut rows = vec![row![
        "",
        "system",
        "95% interval",
        "unchanged",
        "fixed rule",
        "names only"
    ]];
    for (key, name, style) in SCORES {
        let Some(score) = group.system.get(key) else {
            continue;
        };
        let value = |scores: &Scores| {
            scores
                .get(key)
                .map_or("-".into(), |score| style(score.value))
        };
        let interval = score.interval.map_or("-".into(), |interval| {
            format!("{} - {}", style(interval.low), style(interval.high))
        });
        rows.push(row![
            format!("  {name}"),
            style(score.value),
            interval,
            value(&group.unchanged),
            value(&group.fixed_rule),
            value(&group.names_only)
        ]);
    }
    if group.names_only.is_empty() {
        rows.iter_mut().for_each(|row| _ = row.pop());
    }
    table(out, 1, &rows)
}
