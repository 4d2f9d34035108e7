#![doc = include_str!("../README.md")]

mod code;
mod error;
mod lines;
mod names_only;
mod prediction;
mod predictions;
mod rule;
mod samples;
mod sites;
mod suggestion;
mod task;
mod text;
mod verdict;

pub use code::{CodeBleuScore, Tokeniser};
pub use error::Error;
pub use lines::{
    Hits, LineAnswer, LineCodeBleu, LineComparison, LineEvaluation, LineGroup, LineReport,
    LineSettings, Origin, OriginCounts, TokenScores, TrainingEdits,
};
pub use names_only::NamesOnly;
pub use prediction::Prediction;
pub use predictions::Predictions;
pub use repairkit_core::FrontEnds;
pub use rule::bug_name;
pub use samples::{Samples, front_end_of};
pub use sites::{Comparison, Evaluation, Group, GroupReport, Report, ReportSettings, Scores};
pub use suggestion::suggestion;
pub use task::{Encoded, Task};
pub use text::SOURCE_TEXT;
pub use verdict::{Ranks, SampleRanks, Verdict};
