#![doc = include_str!("../README.md")]

mod calibration;
mod catalog;
mod lines;
mod localiser;
mod merged;
mod predict;
mod proposer;
mod repairer;
mod rerank;
mod scan;
mod suggest;
mod train;

/// The crate `repairkit-benchmark`.
pub mod benchmark {
    pub use repairkit_benchmark::{
        Benchmark, BugResult, Counts, Error, Event, PatchResult, Report, Row,
    };
}

pub use calibration::{Assessment, Calibration};
pub use catalog::{BundledModel, Catalog, Named, builtin_architectures, has_builtin_architecture};
pub use merged::Merged;
pub use repairer::Repairer;
pub use repairkit_propose::{Change, Suggestion};
pub use repairkit_score::{
    Comparison, Error, Evaluation, FrontEnds, Group, GroupReport, Hits, LineComparison,
    LineEvaluation, LineGroup, LineReport, LineSettings, NamesOnly, Origin, OriginCounts,
    Prediction, Report, ReportSettings, Samples, Scores, Task, TokenScores, TrainingEdits, Verdict,
};
pub use scan::{Baseline, Config, Finding, Scanned, Scanner};
pub use suggest::Suggester;
pub use train::{Event, Trained, Training, Vectors, Weights};
