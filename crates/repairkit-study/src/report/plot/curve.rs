//! Learning curves.

use minijinja::{Value, context};
use poloto::ticks::TickDistribution;
use poloto::{build, plots};
use repairkit_seq2seq::Validation;

use super::{drawn, frame, mean};
use crate::experiment::System;
use crate::{Error, template};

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
        let plot = self.draw([420.0, 240.0])?;
        template::render("curve.svg", context! { title, plot, seeds => self.seeds })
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
        let bars = points()
            .map(|point| build::plot("").line(point.range.map(|end| [point.step, end]).to_vec()));
        let highest = |value: fn(&Point) -> f64| {
            let finite = points().map(value).filter(|value| value.is_finite());
            finite.fold(0.0, f64::max)
        };
        let steps = highest(|it| it.step).max(1.0);
        let loss = round_up(highest(|point| point.range[1]));
        let ticks = |most: f64| TickDistribution::new([0.0, most / 2.0, most]);
        let plots = plots!(
            lines.clone().map(|points| build::plot("").line(points)),
            lines.map(|points| build::plot("").scatter(points)),
            bars.collect::<Vec<_>>(),
            build::markers([0.0, steps], [0.0, loss])
        );
        let plot =
            (frame(size, 2).data(plots).map_xticks(|_| ticks(steps))).map_yticks(|_| ticks(loss));
        let unlabelled = plot.build_and_label(("", "", ""));
        drawn(unlabelled.headless().render_string())
    }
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
