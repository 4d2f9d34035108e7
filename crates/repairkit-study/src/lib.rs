//! Controlled experiments on code representations.

mod error;
mod plan;
mod run;
mod runner;
mod slurm;
mod study;

pub use error::Error;
pub use run::{
    DataRecord, Example, GroupScores, Results, Row, Run, RunRow, SampleVerdict, Scored, Scores,
    Status,
};
pub use runner::{Event, Runner};
pub use study::{Level, RowSpec, SampleSizes, Study};
