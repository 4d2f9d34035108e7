//! Learning curves, and other lines through points.

use minijinja::{Value, context};
use poloto::ticks::TickDistribution;
use poloto::{build, plots};
use repairkit_seq2seq::Validation;

use super::{drawn, frame, mean};
use crate::experiment::System;
use crate::{Error, template};

const FIGURE_SIZE: [f64; 2] = [420.0, 240.0];

/// A row's training loss and validation loss by step.
pub struct Curve {
    points: Vec<[Point; 2]>,
    seeds: usize,
}

/// A loss, with its range over seeds.
#[derive(Clone, Copy)]
struct Point {
    step: f64,
    mean: f64,
    range: [f64; 2],
}

impl Curve {
    /// `None` for a system that was not trained here.
    pub fn of(system: &System) -> Option<Self> {
        let seeds = || system.seeds.iter().map(|it| &it.1.training.validations);
        let point = |step: usize, loss: fn(&Validation) -> f32| {
            let at_step = seeds()
                .flatten()
                .filter(|validation| validation.step == step);
            let losses: Vec<f64> = at_step.map(|validation| loss(validation).into()).collect();
            let range = [f64::min, f64::max].map(|end| losses.iter().copied().fold(f64::NAN, end));
            Some(Point {
                step: step as f64,
                mean: mean(losses)?,
                range,
            })
        };
        let both = |&Validation { step, .. }: &Validation| {
            Some([
                point(step, |it| it.training_loss)?,
                point(step, |it| it.loss)?,
            ])
        };
        let points: Vec<_> = seeds().next()?.iter().filter_map(both).collect();
        (!points.is_empty()).then(|| Self {
            points,
            seeds: seeds().len(),
        })
    }

    /// As a part of a page.
    pub fn small(&self) -> Result<Value, Error> {
        self.draw([170.0, 90.0])
    }

    /// As a file of its own.
    pub fn figure(&self, title: &str) -> Result<String, Error> {
        let plot = self.draw(FIGURE_SIZE)?;
        let note = match self.seeds {
            1 => "one seed".into(),
            seeds => format!("bars: the range of {seeds} seeds"),
        };
        let values = context! {
            title, plot, note,
            description => format!("Learning curve of {title}"),
            axes => ["Step", "Loss of a target token"],
            names => ["training", "validation"],
        };
        template::render("curve.svg", values)
    }

    fn draw(&self, size: [f64; 2]) -> Result<Value, Error> {
        let points = || self.points.iter().flatten();
        let lines = [0, 1].map(|side| {
            Vec::from_iter(
                self.points
                    .iter()
                    .map(|point| [point[side].step, point[side].mean]),
            )
        });
        let bars = points().map(|point| point.range.map(|end| [point.step, end]));
        let steps = highest(points().map(|point| point.step)).max(1.0);
        let loss = round_up(highest(points().map(|point| point.range[1])));
        draw(&lines, bars.collect(), [steps, loss], size)
    }
}

/// Named lines as a file of its own, for the plots in the docs. Both axes start at 0.
#[doc(hidden)]
pub fn line_plot(
    title: &str,
    axes: [&str; 2],
    series: Vec<(&str, Vec<[f64; 2]>)>,
) -> Result<String, Error> {
    let (names, lines): (Vec<_>, Vec<_>) = series.into_iter().unzip();
    let end = |axis: usize| round_up(highest(lines.iter().flatten().map(|point| point[axis])));
    let plot = draw(&lines, Vec::new(), [end(0), end(1)], FIGURE_SIZE)?;
    let values = context! { title, description => title, axes, names, plot, note => "" };
    template::render("curve.svg", values)
}

fn draw(
    lines: &[Vec<[f64; 2]>],
    bars: Vec<[[f64; 2]; 2]>,
    [right, top]: [f64; 2],
    size: [f64; 2],
) -> Result<Value, Error> {
    let ticks = |most: f64| TickDistribution::new([0.0, most / 2.0, most]);
    let all = || lines.iter().cloned();
    let plots = plots!(
        Vec::from_iter(all().map(|points| build::plot("").line(points))),
        Vec::from_iter(all().map(|points| build::plot("").scatter(points))),
        Vec::from_iter(bars.iter().map(|ends| build::plot("").line(ends.to_vec()))),
        build::markers([0.0, right], [0.0, top])
    );
    let plot = (frame(size, lines.len()).data(plots))
        .map_xticks(|_| ticks(right))
        .map_yticks(|_| ticks(top));
    let unlabelled = plot.build_and_label(("", "", ""));
    drawn(unlabelled.headless().render_string())
}

fn highest(values: impl Iterator<Item = f64>) -> f64 {
    values.filter(|value| value.is_finite()).fold(0.0, f64::max)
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
