//! The report as one page. Every value is escaped by the template engine.

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};
use repairkit_codec::token;

use super::system::{Experiment, System};
use super::table::{Line, Table, Unit, legend};
use super::{Report, Section, plot, printable};
use crate::{Error, Example, RunRow};

/// How many of a row's examples are listed, and how many of those get a heat map.
const LISTED: usize = 6;
const MAPPED: usize = 2;

const TEMPLATES: [(&str, &str); 7] = [
    ("page.css", include_str!("../../templates/page.css")),
    ("plot.css", include_str!("../../templates/plot.css")),
    ("report.css", include_str!("../../templates/report.css")),
    ("report.html", include_str!("../../templates/report.html")),
    ("survey.html", include_str!("../../templates/survey.html")),
    ("dots.svg", include_str!("../../templates/dots.svg")),
    ("curve.svg", include_str!("../../templates/curve.svg")),
];

pub fn render(template: &str, values: Value) -> Result<String, Error> {
    let mut engine = Environment::new();
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_trim_blocks(true);
    engine.set_lstrip_blocks(true);
    engine.set_keep_trailing_newline(true);
    let page = (TEMPLATES.into_iter())
        .try_for_each(|(name, source)| engine.add_template(name, source))
        .and_then(|()| engine.get_template(template)?.render(values));
    Ok(printable(
        &page.map_err(|error| Error::Render(error.to_string()))?,
    ))
}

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
            let share = line
                .value(column)
                .filter(|_| Some(*column) == table.headline);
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
    let maps = examples
        .iter()
        .take(LISTED)
        .filter_map(heat_map)
        .take(MAPPED);
    let listed = examples.iter().take(LISTED).map(|example| {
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
        tokens
            .iter()
            .map(|text| token::unescape(text))
            .chain(["(end)"])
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
