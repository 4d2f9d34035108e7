//! The report as one page.

use minijinja::{Value, context};
use repairkit_codec::token;

use super::table::{Line, Table, Unit, legend};
use super::{Report, Section, plot};
use crate::experiment::{Experiment, System};
use crate::template::render;
use crate::{Error, Example, RunRow};

/// How many of a row's examples are listed, and how many of those get a heat map.
const LISTED: usize = 6;
const MAPPED: usize = 2;

pub(super) fn report(report: &Report) -> Result<String, Error> {
    let sections = Section::ALL.iter().filter_map(|&section| {
        let tables = report.tables(section);
        (!tables.is_empty()).then(|| {
            context! {
                name => section,
                title => section.title(),
                legend => legend(&tables),
                tables => tables.iter().map(|shown| table(shown)).collect::<Vec<_>>(),
            }
        })
    });
    let experiment = |experiment: &Experiment| {
        let models = experiment.rows().map(|(system, row, _)| model(system, row));
        let models = models.collect::<Result<Vec<_>, _>>()?;
        let title = format!("{} ({} protocol)", experiment.bug, experiment.protocol);
        Ok(context! { title, models })
    };
    let experiments = report.experiments();
    let values = context! {
        about => context! { title => report.about.title, ..Value::from_serialize(&report.about) },
        overview => Value::from_safe_string(plot::overview(report.run.as_deref().as_slice())?),
        sections => sections.collect::<Vec<_>>(),
        experiments => experiments.iter().map(experiment).collect::<Result<Vec<_>, Error>>()?,
    };
    render("report.html", values)
}

fn table(table: &Table) -> Value {
    let columns = table.shown_columns();
    let headings = columns.iter().map(|column| {
        context! {
            text => column.heading(),
            meaning => column.meaning,
            is_text => column.unit == Unit::Text,
            is_published => column.key.starts_with("paper_"),
        }
    });
    let line = |line: &Line| {
        let cells = columns.iter().map(|column| {
            let headline = table.headline.filter(|headline| headline == column);
            let share = headline.and_then(|headline| line.value(&headline));
            context! {
                bar => share.map(|share| format!("{:.0}", 100.0 * share)),
                ..Value::from_serialize(line.show(column))
            }
        });
        context! { is_baseline => line.is_baseline, cells => cells.collect::<Vec<_>>() }
    };
    context! {
        title => table.title(),
        caption => table.caption,
        columns => headings.collect::<Vec<_>>(),
        lines => table.lines.iter().map(line).collect::<Vec<_>>(),
        footnotes => table.footnotes(),
        notes => table.notes,
    }
}

fn model(system: &System, row: &RunRow) -> Result<Value, Error> {
    let examples = row.examples()?;
    let examples = &examples[..examples.len().min(LISTED)];
    let maps = examples.iter().filter_map(heat_map).take(MAPPED);
    let listed = examples.iter().map(|example| {
        context! {
            buggy => example.buggy,
            fixed => example.fixed,
            source => token::readable(&example.source),
            first => example.candidates.first().map(|tokens| token::readable(tokens)),
            rank => example.rank,
        }
    });
    Ok(context! {
        name => system.name,
        model => system.model,
        curve => plot::Curve::of(system).map(|curve| curve.small()).transpose()?,
        examples => listed.collect::<Vec<_>>(),
        maps => maps.collect::<Vec<_>>(),
    })
}

fn heat_map(example: &Example) -> Option<Value> {
    fn labels(tokens: &[String]) -> impl Iterator<Item = &str> {
        let texts = tokens.iter().map(|text| token::unescape(text));
        texts.chain(["(end)"])
    }
    let percent = |weight: &f32| (100.0 * weight).round() as u8;
    let columns = example.attention.first()?.len();
    let steps = labels(example.candidates.first()?).zip(&example.attention);
    let steps = steps.enumerate().map(|(step, (token, weights))| {
        context! {
            token,
            weights => weights.iter().map(percent).collect::<Vec<_>>(),
            copying => example.copying.get(step).map(percent),
        }
    });
    Some(context! {
        source => labels(&example.source).take(columns).collect::<Vec<_>>(),
        steps => steps.collect::<Vec<_>>(),
        copies => !example.copying.is_empty(),
    })
}
