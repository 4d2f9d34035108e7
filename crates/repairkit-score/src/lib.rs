//! Scores any system's repairs, beside the trivial baselines. No Burn and no parser.
//!
//! A system answers each of some [`Samples`] with a [`Prediction`]: tokens of a representation, or
//! source text. [`LineEvaluation`] judges fixes of lines and hunks, and [`Evaluation`] those of calls,
//! binary expressions and parallel text. `repairkit eval` and studies both use these two.
//!
//! ```
//! use repairkit_core::{FrontEnd, Protocol, Sample, Site, SourceFile};
//! use repairkit_js::JavaScript;
//! use repairkit_propose::Candidate;
//! use repairkit_score::{LineEvaluation, LineSettings, Prediction, ReportSettings, Samples, Task};
//!
//! let line = |text| -> Result<Site, Box<dyn std::error::Error>> {
//!     Ok(Site::line(&JavaScript.parse(SourceFile::new("a.js", text)?)?, 1)?)
//! };
//! let sample = Sample::new("7", "one-line", line("f(a < b);")?, line("f(a <= b);")?);
//! let samples = Samples::held([sample], Protocol::Strict, &JavaScript);
//!
//! let texts = ["f(a =< b);", "f(b < a);", "f(a<=b); // inclusive"].map(Candidate::new);
//! let system = |_: &[Sample]| Ok(vec![Prediction::from_text("7", texts.to_vec())]);
//! let task = Task::for_lines(&samples)?;
//! let judged = LineEvaluation::of_system(&task, &samples, &LineSettings::new(5), system, |_, _, verdict| {
//!     // The first candidate does not parse, so it takes no place.
//!     assert_eq!(verdict.rank, Some(2));
//! })?;
//! assert_eq!(judged.report(&ReportSettings::default(), None)?.headline.value, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bug;
mod error;
mod front_ends;
mod lines;
mod names_only;
mod prediction;
mod predictions;
mod rule;
mod samples;
mod sites;
mod task;
mod text;
mod verdict;

pub use bug::bug_name;
pub use error::Error;
pub use front_ends::FrontEnds;
pub use lines::{
    Hits, LineAnswer, LineComparison, LineEvaluation, LineGroup, LineReport, LineSettings, Origin,
    OriginCounts, TokenScores, TrainingEdits,
};
pub use names_only::NamesOnly;
pub use prediction::Prediction;
pub use predictions::Predictions;
pub use samples::Samples;
pub use sites::{Comparison, Evaluation, Group, GroupReport, Report, ReportSettings, Scores};
pub use task::{Encoded, Task};
pub use text::SOURCE_TEXT;
pub use verdict::{Ranks, SampleRanks, Verdict};
