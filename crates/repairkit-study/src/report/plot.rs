//! Pictures, as SVG. poloto draws and escapes them, and the templates style them.

use minijinja::{Value, context};
use poloto::ticks::TickDistribution;
use poloto::{build, plots};
use repairkit_core::Protocol;
use repairkit_seq2seq::Validation;

use super::scores::{REPAIR, headline};
use super::system::{Experiment, baselines};
use super::{distinct, html};
use crate::{Error, Run, Scored};

/// The margins that poloto leaves around every plot. Each picture crops them to what it needs.
const MARGINS: [f64; 2] = [150.0, 100.0];
const PANEL_WIDTH: f64 = 270.0;
const LINE_HEIGHT: f64 = 18.0;
/// About that of a character of a label.
const CHARACTER_WIDTH: f64 = 7.0;
/// Room for the title above a panel, and for the ticks below it.
const PANEL_MARGINS: [f64; 2] = [46.0, 36.0];

/// A dot for a line of a panel and a bug.
struct Dot<'a> {
    label: String,
    bug: &'a str,
    is_baseline: bool,
    value: f64,
}

/// One small picture of each row's headline score, with a panel for each run and protocol.
///
/// Rows that were chosen among others are left out, since each bug has its own choice.
pub fn overview(runs: &[&Run]) -> Result<String, Error> {
    let runs: Vec<_> = runs.iter().map(|run| Experiment::all(run, &[])).collect();
    let bugs = distinct(runs.iter().flatten().map(|it| it.bug));
    let (mut panels, mut right, mut bottom) = (Vec::new(), 0.0, 0.0_f64);
    let mut has_lossy_rows = false;
    for experiments in &runs {
        for protocol in distinct(experiments.iter().map(|it| it.protocol)) {
            let chosen = || experiments.iter().filter(|it| it.protocol == protocol);
            let mut dots: Vec<_> = chosen().flat_map(dots).collect();
            dots.sort_by_key(|dot| dot.is_baseline);
            has_lossy_rows |= dots.iter().any(|dot| dot.label.ends_with('*'));
            let labels = distinct(dots.iter().map(|dot| dot.label.as_str()));
            let longest = labels.iter().map(|it| it.chars().count()).max();
            let left = 24.0 + CHARACTER_WIDTH * longest.unwrap_or(0) as f64;
            let height = LINE_HEIGHT * labels.len().max(2) as f64;
            panels.push(context! {
                x => right + left - MARGINS[0],
                y => PANEL_MARGINS[0] - MARGINS[1],
                left => right + left,
                titles => chosen().next().map(titles),
                plot => panel(&dots, &labels, &bugs, height)?,
            });
            right += left + PANEL_WIDTH + 24.0;
            bottom = bottom.max(PANEL_MARGINS[0] + height + PANEL_MARGINS[1]);
        }
    }
    let mut keys = Vec::new();
    let mut end = 16.0;
    let footnote = has_lossy_rows.then_some("* a hint, not a patch");
    for (series, &text) in bugs.iter().chain(&footnote).enumerate() {
        keys.push(context! { x => end, text, series => (series < bugs.len()).then_some(series) });
        end += 28.0 + CHARACTER_WIDTH * text.chars().count() as f64;
    }
    let (width, height) = (f64::max(right, end), bottom + 24.0);
    html::render("overview.svg", context! { width, height, panels, keys })
}

/// The training loss and the validation loss by step.
pub fn learning_curve(points: &[Validation]) -> Result<Value, Error> {
    let line = |loss: fn(&Validation) -> f32| {
        let points = points.iter().map(|it| [it.step as f64, loss(it).into()]);
        points.collect::<Vec<[f64; 2]>>()
    };
    let lines = [line(|it| it.training_loss), line(|it| it.loss)];
    let [steps, loss] = [0, 1].map(|axis| {
        let values = lines.iter().flatten().map(|point| point[axis]);
        values.filter(|it| it.is_finite()).fold(0.0, f64::max)
    });
    let (steps, loss) = (steps.max(1.0), round_up(loss));
    let ticks = |most: f64| TickDistribution::new([0.0, most / 2.0, most]);
    let plots = plots!(
        lines.clone().map(|it| build::plot("").line(it)),
        lines.map(|it| build::plot("").scatter(it)),
        build::markers([0.0, steps], [0.0, loss])
    );
    let frame = frame([170.0, 90.0]).num_css_class(Some(2)).build();
    let plot = (frame.data(plots).map_xticks(|_| ticks(steps))).map_yticks(|_| ticks(loss));
    drawn(
        plot.build_and_label(("", "", ""))
            .headless()
            .render_string(),
    )
}

fn dots<'a>(experiment: &Experiment<'a>) -> Vec<Dot<'a>> {
    let yardstick = experiment.yardstick().tests()[0];
    let Some(like) = yardstick.variants().next() else {
        return Vec::new();
    };
    let (bug, score) = (experiment.bug, headline(like).key);
    let rows = || experiment.rows().filter(|it| it.1.row.among.is_empty());
    let models = distinct(rows().map(|it| &it.0.model));
    let is_told_by_model = models.len() == rows().count();
    let mut dots = Vec::new();
    for (system, _, results) in rows() {
        let label = if is_told_by_model {
            &system.model
        } else {
            system.name
        };
        let label = [label, if results.is_lossless { "" } else { "*" }].concat();
        let values = system.tests().into_iter().map(|it| it.mean(score));
        let values: Option<Vec<_>> = values.collect();
        dots.extend(values.and_then(mean).map(|value| Dot {
            label,
            bug,
            is_baseline: false,
            value,
        }));
    }
    for (name, _) in baselines(like) {
        dots.extend(baseline(yardstick, name, score).map(|value| Dot {
            label: name.into(),
            bug,
            is_baseline: true,
            value,
        }));
    }
    dots
}

/// A baseline's mean score over a bug's variants.
fn baseline(scored: &Scored, name: &str, score: &str) -> Option<f64> {
    let all = scored
        .variants()
        .flat_map(baselines)
        .filter(|it| it.0 == name);
    mean(all.filter_map(|it| Some(it.1.get(score)?.value)).collect())
}

fn titles(experiment: &Experiment) -> [String; 2] {
    let yardstick = experiment.yardstick();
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
    let score = match yardstick.tests()[0].variants().next().map(headline) {
        Some(REPAIR) => "% of bugs fixed at 1% false alarms".into(),
        _ => format!("% of bugs fixed within {} candidates", yardstick.beam()),
    };
    [[protocol, copying].concat(), score]
}

fn panel(dots: &[Dot], labels: &[&str], bugs: &[&str], height: f64) -> Result<Value, Error> {
    // poloto needs two ticks on each axis.
    let lines = labels.len().max(2);
    let series = bugs.iter().enumerate().map(|(series, bug)| {
        // Bugs sit a little apart, so that equal scores do not hide each other.
        let offset = 0.6 * ((series as f64 + 0.5) / bugs.len() as f64 - 0.5);
        let points = dots.iter().filter(|dot| dot.bug == *bug).filter_map(|dot| {
            let line = labels.iter().position(|label| *label == dot.label)?;
            Some([100.0 * dot.value, -(line as f64) - offset])
        });
        build::plot("").scatter(points.collect::<Vec<_>>())
    });
    let best = dots.iter().map(|dot| dot.value).fold(0.2, f64::max);
    let end = 20.0 * (5.0 * best.min(1.0)).ceil();
    let bounds = build::markers([0.0, end], [0.5 - lines as f64, 0.5]);
    let places: Vec<_> = (0..lines).rev().map(|line| -(line as f64)).collect();
    let label = |place: &f64| labels.get(-place as usize).copied().unwrap_or_default();
    let frame = frame([PANEL_WIDTH, height]).build();
    let plot = (frame.data(plots!(series.collect::<Vec<_>>(), bounds)))
        .map_xticks(|_| TickDistribution::new([0.0, 0.25, 0.5, 0.75, 1.0].map(|it| it * end)))
        .map_yticks(|_| TickDistribution::new(places).with_tick_fmt(label));
    drawn(
        plot.build_and_label(("", "", ""))
            .headless()
            .render_string(),
    )
}

fn frame(size: [f64; 2]) -> poloto::render::RenderFrameBuilder {
    let mut frame = poloto::frame();
    frame
        .with_viewbox([0, 1].map(|axis| size[axis] + 2.0 * MARGINS[axis]))
        .with_tick_lines([true, true])
        .with_precision(1);
    frame
}

fn drawn(svg: Result<String, std::fmt::Error>) -> Result<Value, Error> {
    let svg = svg.map_err(|error| Error::Render(error.to_string()))?;
    Ok(Value::from_safe_string(svg))
}

fn mean(values: Vec<f64>) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The next number with one significant digit.
fn round_up(value: f64) -> f64 {
    let value = value.max(0.02);
    let exponent = value.log10().floor() as i32;
    // Dividing by a power of ten gives the number that prints short.
    match 10_f64.powi(exponent.abs()) {
        unit if exponent < 0 => (value * unit).ceil() / unit,
        unit => (value / unit).ceil() * unit,
    }
}
