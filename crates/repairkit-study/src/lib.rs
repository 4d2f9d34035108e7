#![doc = include_str!("../README.md")]

mod error;
mod experiment;
mod level;
mod plan;
pub mod report;
mod run;
mod runner;
mod slurm;
mod study;
pub mod survey;
mod system;
mod template;
mod trainable;

pub use error::Error;
pub use level::Level;
pub use run::{
    DataRecord, Example, GroupScores, Results, Row, Run, RunRow, SampleVerdict, Scored, Scores,
    Status,
};
pub use runner::{Event, Runner};
pub use study::{RowSpec, SampleSizes, Study};
pub use system::{System, Unscored, predict_text};
pub use trainable::{Fitting, Trainable, Trainables};
