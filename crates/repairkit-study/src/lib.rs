//! Controlled experiments on code representations.

mod error;
mod run;
mod study;

pub use error::Error;
pub use run::{
    DataRecord, Example, GroupScores, Results, Row, Run, RunRow, SampleVerdict, Scored, Scores,
    Status,
};
pub use study::{Level, RowSpec, SampleSizes, Study};
