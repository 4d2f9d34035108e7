//! Controlled experiments on code representations: one model for each row of a matrix, with all
//! else held constant.
//!
//! A [`Study`] names the data, a base configuration and the rows. A [`Runner`] trains and scores
//! them into a run folder, which a [`Run`] reads.
//!
//! ```
//! use repairkit_js::JavaScript;
//! use repairkit_repair::FrontEnds;
//! use repairkit_seq2seq::Device;
//! use repairkit_study::{RowSpec, Runner, Study};
//!
//! let folder = tempfile::tempdir()?;
//! let corpus = folder.path().join("corpus");
//! for project in ["clock", "editor", "maps"] {
//!     let calls: String = (0..20).map(|n| format!("poll({project}{n}, 100);\n")).collect();
//!     std::fs::create_dir_all(corpus.join(project))?;
//!     std::fs::write(corpus.join(project).join("index.js"), calls)?;
//! }
//!
//! let mut study = Study::new("copying");
//! study.corpus = Some(corpus);
//! study.bugs = vec!["swapped-arguments".into()];
//! study.set("steps", 100).set("batch_size", 8).set("min_count", 10);
//! study.rows = vec![RowSpec::default().varying("copy", [false, true])];
//!
//! let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::cpu());
//! let run = runner.run(&study, folder.path().join("run"), |_| {})?;
//!
//! // Only the row that copies can write a name from another project.
//! let repaired: Vec<_> = run.finished().map(|(_, it)| it.test.mean("top_1")).collect();
//! assert_eq!(repaired, [Some(0.0), Some(1.0)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod level;
mod plan;
pub mod report;
mod run;
mod runner;
mod slurm;
mod study;
pub mod survey;

pub use error::Error;
pub use level::Level;
pub use run::{
    DataRecord, Example, GroupScores, Results, Row, Run, RunRow, SampleVerdict, Scored, Scores,
    Status,
};
pub use runner::{Event, Runner};
pub use study::{RowSpec, SampleSizes, Study};
