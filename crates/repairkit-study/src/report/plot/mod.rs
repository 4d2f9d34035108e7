//! Pictures, as SVG. poloto draws and escapes them, and the templates style them.

mod curve;
mod dots;
mod overview;

use minijinja::Value;

pub use self::curve::{Curve, line_plot};
pub use self::dots::of_table;
pub use self::overview::overview;
use crate::Error;

/// The margins that poloto leaves around every plot. Each picture crops them to what it needs.
const MARGINS: [f64; 2] = [150.0, 100.0];

/// Plots take the colours in turn, so every `colours`-th plot has the same.
fn frame(size: [f64; 2], colours: usize) -> poloto::render::RenderFrame {
    poloto::frame()
        .with_viewbox([0, 1].map(|axis| size[axis] + 2.0 * MARGINS[axis]))
        .with_tick_lines([true, true])
        .with_precision(1)
        .num_css_class(Some(colours.max(1)))
        .build()
}

fn drawn(svg: Result<String, std::fmt::Error>) -> Result<Value, Error> {
    let svg = svg.map_err(|error| Error::Render(error.to_string()))?;
    Ok(Value::from_safe_string(svg))
}

fn mean(values: Vec<f64>) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
