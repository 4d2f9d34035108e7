//! A code representation and a model as one repairer: train it, evaluate it, and ask it for patches.
//!
//! A [`Task`] is what is fitted on the training split, and a [`Repairer`] adds the model.
//! [`Training`] makes one, a [`Suggester`] applies it to a line, a [`Scanner`] finds bugs in files
//! and folders, and a [`Catalog`] opens one by name. Parsers are handed in, as [`FrontEnds`].
//! Scoring is that of `repairkit-score`, which is re-exported here and needs no Burn.
//!
//! ```
//! use std::{fs, ops::ControlFlow};
//!
//! use repairkit_codec::Registry;
//! use repairkit_core::{FrontEnd, SourceFile};
//! use repairkit_corpus::{Dataset, MutateOptions, Operators, mutate};
//! use repairkit_js::JavaScript;
//! use repairkit_repair::{FrontEnds, Training};
//! use repairkit_seq2seq::{Device, Settings};
//!
//! let folder = tempfile::tempdir()?;
//! let (corpus, data) = (folder.path().join("corpus"), folder.path().join("data"));
//! for project in ["clock", "editor", "maps"] {
//!     let calls: String = (0..100).map(|n| format!("poll({project}{n}, 100);\n")).collect();
//!     fs::create_dir_all(corpus.join(project))?;
//!     fs::write(corpus.join(project).join("index.js"), calls)?;
//! }
//! let options = MutateOptions::new(Operators::builtin().select("swapped-arguments")?);
//! mutate(&corpus, &JavaScript, &options, &data, |_| {})?;
//!
//! let mut training = Training::new(Settings::small(), Device::cpu());
//! training.settings.training.steps = 100;
//! let (data, front_ends) = (Dataset::open(&data)?, FrontEnds::new().with(JavaScript));
//! let pair = Registry::builtin().pair("TF1", "TF1")?;
//! let repairer = training.train(&pair, &data, &front_ends, |_| ControlFlow::Continue(()))?.model;
//!
//! let file = JavaScript.parse(SourceFile::new("app.js", "poll(100, refresh);\n")?)?;
//! let found = repairer.suggester(file, &JavaScript)?.at_line(1, 5)?;
//! assert_eq!(found[0].patch().unwrap().new_line(), "poll(refresh, 100);");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
pub use catalog::{BundledModel, Catalog, Named, builtin_architectures};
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
