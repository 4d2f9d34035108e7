//! Scores as dots with error bars, one line for each system.

use minijinja::{Value, context};
use poloto::ticks::TickDistribution;
use poloto::{build, plots};

use super::{MARGINS, drawn, frame};
use crate::report::distinct;
use crate::report::scores::TOP_1;
use crate::report::table::{Line, MODEL, Number, ROW, Table};
use crate::{Error, template};

const LINE_HEIGHT: f64 = 20.0;
/// About that of a character of a label.
const CHARACTER_WIDTH: f64 = 7.0;
/// Room for the title above a panel, and for the ticks below it.
const PANEL_MARGINS: [f64; 2] = [46.0, 36.0];

pub struct Dot<'a> {
    pub label: String,
    /// What its colour stands for.
    pub series: &'a str,
    pub score: Number,
}

pub struct Panel<'a> {
    pub titles: [String; 2],
    pub dots: Vec<Dot<'a>>,
}

/// A table's headline scores as a file of its own, if it has any.
pub fn of_table(table: &Table) -> Result<Option<String>, Error> {
    let Some(headline) = table.headline else {
        return Ok(None);
    };
    // A system without suspicions has no score at a rate of false alarms.
    let has_headline = |line: &Line| line.is_baseline || line.number(&headline).is_some();
    let is_shared = table.lines.iter().all(has_headline);
    let column = if is_shared { headline } else { TOP_1 };
    let dot = |line: &Line| {
        let [row, model] = [ROW, MODEL].map(|column| line.show(&column).text);
        let (label, series) = match line.is_baseline {
            true => (model, "baseline"),
            false if model.split(", ").all(|part| row.contains(part)) => (row, "system"),
            false => (format!("{row}: {model}"), "system"),
        };
        Some(Dot {
            label,
            series,
            score: line.number(&column)?.clone(),
        })
    };
    let measure = format!("{}; {}", column.heading(), table.caption);
    let panel = Panel {
        titles: [table.title(), measure],
        dots: table.lines.iter().filter_map(dot).collect(),
    };
    picture(&[panel], 420.0, &[]).map(Some)
}

/// Panels of one width side by side, over a key to their colours and some footnotes.
pub fn picture(panels: &[Panel], panel_width: f64, footnotes: &[&str]) -> Result<String, Error> {
    let all_dots = || panels.iter().flat_map(|it| &it.dots);
    let series = distinct(all_dots().map(|it| it.series));
    let width_of = |text: &str| CHARACTER_WIDTH * text.chars().count() as f64;
    let (mut placed, mut right, mut bottom) = (Vec::new(), 0.0, 0.0_f64);
    for Panel { titles, dots } in panels {
        let labels = distinct(dots.iter().map(|dot| dot.label.as_str()));
        let label_widths = labels.iter().copied().map(width_of);
        let left = right + 24.0 + label_widths.fold(0.0, f64::max);
        let height = LINE_HEIGHT * labels.len().max(2) as f64;
        placed.push(context! {
            x => left - MARGINS[0],
            y => PANEL_MARGINS[0] - MARGINS[1],
            left,
            titles,
            plot => draw(dots, &labels, &series, [panel_width, height])?,
        });
        // The first title is larger and bold.
        let title_width = f64::max(1.15 * width_of(&titles[0]), 0.85 * width_of(&titles[1]));
        right = left + panel_width.max(title_width) + 24.0;
        bottom = bottom.max(PANEL_MARGINS[0] + height + PANEL_MARGINS[1]);
    }
    let has_bars = all_dots().any(|dot| dot.score.interval.is_some());
    let bars = has_bars.then_some("bars: 95% intervals");
    let (mut keys, mut end) = (Vec::new(), 16.0);
    for (colour, &text) in series.iter().chain(&bars).chain(footnotes).enumerate() {
        keys.push(context! { x => end, text, series => (colour < series.len()).then_some(colour) });
        end += 28.0 + width_of(text);
    }
    let (width, height) = (f64::max(right, end), bottom + 24.0);
    let values = context! { width, height, panels => placed, keys };
    template::render("dots.svg", values)
}

fn draw(dots: &[Dot], labels: &[&str], series: &[&str], size: [f64; 2]) -> Result<Value, Error> {
    // poloto needs two ticks on each axis.
    let lines = labels.len().max(2);
    let (mut centres, mut bars) = (Vec::new(), Vec::new());
    for (line, label) in labels.iter().enumerate() {
        let of_line: Vec<_> = dots.iter().filter(|dot| dot.label == *label).collect();
        // Every series gets a plot, if an empty one, so that the colours stay in step.
        for name in series {
            let place = of_line.iter().position(|dot| dot.series == *name);
            let found = place.map(|place| {
                // A line's dots sit a little apart, so that equal scores do not hide each other.
                let offset = 0.7 * ((place as f64 + 0.5) / of_line.len() as f64 - 0.5);
                (&of_line[place].score, -(line as f64) - offset)
            });
            let centre = found.map(|(score, y)| [100.0 * score.value, y]);
            let ends =
                found.and_then(|(score, y)| Some(score.interval?.map(|end| [100.0 * end, y])));
            centres.push(build::plot("").scatter(Vec::from_iter(centre)));
            bars.push(build::plot("").line(Vec::from_iter(ends.into_iter().flatten())));
        }
    }
    let highest = dots
        .iter()
        .map(|dot| dot.score.interval.map_or(dot.score.value, |ends| ends[1]));
    let end = 20.0 * (5.0 * highest.fold(0.2, f64::max).min(1.0)).ceil();
    let bounds = build::markers([0.0, end], [0.5 - lines as f64, 0.5]);
    let places: Vec<_> = (0..lines).rev().map(|line| -(line as f64)).collect();
    let label = |place: &f64| labels.get(-place as usize).copied().unwrap_or_default();
    let plot = (frame(size, series.len()).data(plots!(bars, centres, bounds)))
        .map_xticks(|_| TickDistribution::new([0.0, 0.25, 0.5, 0.75, 1.0].map(|share| share * end)))
        .map_yticks(|_| TickDistribution::new(places).with_tick_fmt(label));
    let unlabelled = plot.build_and_label(("", "", ""));
    drawn(unlabelled.headless().render_string())
}
