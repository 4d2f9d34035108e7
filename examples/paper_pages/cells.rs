//! How both pages write a figure.

pub const NOT_RUN: &str = "not run";

/// What follows a figure of ours that is more than a tenth from the paper's.
pub fn mark(ours: f64, theirs: f64) -> &'static str {
    if (ours - theirs).abs() > 0.1 * theirs {
        "†"
    } else {
        ""
    }
}

/// A whole number, with commas between its thousands.
pub fn grouped(number: f64) -> String {
    match number.round() as u64 {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", grouped((large / 1000) as f64), large % 1000),
    }
}
