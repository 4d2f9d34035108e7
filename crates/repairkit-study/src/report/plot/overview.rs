//! Whole runs in one small picture.

use repairkit_core::Protocol;

use super::dots::{Dot, Panel, picture};
use super::mean;
use crate::experiment::{Experiment, Repeats, baselines};
use crate::report::distinct;
use crate::report::scores::{REPAIR, headline};
use crate::report::table::Number;
use crate::{Error, Run};

/// One small picture of each row's headline score, with a panel for each run and protocol.
///
/// Rows that were chosen among others are left out, since each bug has its own choice.
pub fn overview(runs: &[&Run]) -> Result<String, Error> {
    let runs: Vec<_> = runs.iter().map(|run| Experiment::all(run, &[])).collect();
    let mut panels = Vec::new();
    for experiments in &runs {
        for protocol in distinct(experiments.iter().map(|it| it.protocol)) {
            let chosen = || {
                experiments
                    .iter()
                    .filter(|experiment| experiment.protocol == protocol)
            };
            let dots = chosen()
                .flat_map(rows)
                .chain(chosen().flat_map(baseline_dots))
                .collect();
            panels.extend(chosen().next().map(|experiment| Panel {
                titles: titles(experiment),
                dots,
            }));
        }
    }
    let mut dots = panels.iter().flat_map(|it| &it.dots);
    let is_lossy = dots.any(|dot| dot.label.ends_with('*'));
    let footnote = is_lossy.then_some("* a hint, not a patch");
    picture(&panels, 270.0, footnote.as_slice())
}

fn rows<'a>(experiment: &Experiment<'a>) -> Vec<Dot<'a>> {
    let variants = || experiment.baseline_row().tests[0].variants();
    let rows = || experiment.rows().filter(|row| row.1.row.among.is_empty());
    let is_told_by_model = distinct(rows().map(|it| &it.0.model)).len() == rows().count();
    let dots = rows().filter_map(|(system, _, results)| {
        let label = match is_told_by_model {
            true => &system.model,
            false => system.name,
        };
        let scores = variants().map(|like| Some(system.score(like, headline(like).key)?.into()));
        Some(Dot {
            label: [label, if results.is_lossless { "" } else { "*" }].concat(),
            series: experiment.bug,
            score: mean_of(scores.collect::<Option<_>>()?)?,
        })
    });
    dots.collect()
}

fn baseline_dots<'a>(experiment: &Experiment<'a>) -> Vec<Dot<'a>> {
    let variants = || experiment.baseline_row().tests[0].variants();
    let names = distinct(variants().flat_map(baselines).map(|it| it.0));
    let dots = names.into_iter().filter_map(|name| {
        let scores = variants().filter_map(|like| {
            let (_, scores) = baselines(like).into_iter().find(|entry| entry.0 == name)?;
            Some(Repeats::single(scores.get(headline(like).key)?).into())
        });
        Some(Dot {
            label: name.into(),
            series: experiment.bug,
            score: mean_of(scores.collect())?,
        })
    });
    dots.collect()
}

/// The mean over a bug's variants. Its interval is the mean of theirs, which errs on the wide side.
fn mean_of(scores: Vec<Number>) -> Option<Number> {
    let end = |side: usize| {
        let ends = scores.iter().map(|score| Some(score.interval?[side]));
        mean(ends.collect::<Option<_>>()?)
    };
    let value = mean(scores.iter().map(|it| it.value).collect())?;
    Some(Number::new(value, end(0).zip(end(1)).map(Into::into)))
}

fn titles(experiment: &Experiment) -> [String; 2] {
    let baseline_row = experiment.baseline_row();
    let copies = distinct(experiment.rows().map(|it| it.1.row.settings.model.copy));
    let copying = match copies[..] {
        [true] => ", with copying",
        [false] => ", no copying",
        _ => "",
    };
    let protocol = match experiment.protocol {
        Protocol::Paper => "Paper protocol",
        Protocol::Strict => "Strict protocol",
        _ => "Other protocol",
    };
    let score = match baseline_row.tests[0].variants().next().map(headline) {
        Some(REPAIR) => "% of bugs fixed at 1% false alarms".into(),
        _ => format!("% of bugs fixed within {} candidates", baseline_row.beam),
    };
    [[protocol, copying].concat(), score]
}
