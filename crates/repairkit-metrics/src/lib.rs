//! Scores for program repair and bug detection, with intervals and paired tests.
//!
//! Scoring has two steps. Each sample is first reduced to a small statistic: the rank of its
//! match ([`first_match`]), its n-gram counts ([`BleuStats`]), its [`edit_distance`] or its
//! [`Detection`]. A [`Metric`] then turns a list of those into a number. Because the steps are
//! apart, one [`Bootstrap`] gives an interval for every metric, a consumer's own included.
//!
//! ```
//! use repairkit_metrics::{Bootstrap, ExactMatch, MeanPosition, Metric, first_match, mcnemar};
//!
//! let ranks = [
//!     first_match("a <= b", ["a <= b", "a > b"]),
//!     first_match("x - y", ["x * y", "x / y", "x - y"]),
//!     first_match("i && j", ["i & j"]),
//!     first_match("f(a, b)", ["f(a, b)"]),
//! ];
//! assert_eq!(ExactMatch::at(1).count(&ranks), 2);
//! assert_eq!(ExactMatch::at(5).value(&ranks)?, 0.75);
//! assert_eq!(MeanPosition.value(&ranks)?, 5.0 / 3.0);
//!
//! let score = Bootstrap::default().score(&ExactMatch::at(5), &ranks)?;
//! assert!(score.interval.unwrap().low < score.value);
//! assert!(score.signature.to_string().starts_with("exact-match|k:5|"));
//!
//! // Four samples cannot show that this system beats one that fixes only the first.
//! let ours = ranks.map(|rank| rank.is_some());
//! assert_eq!(mcnemar(&ours, &[true, false, false, false])?.p_value, 0.5);
//! # Ok::<(), repairkit_metrics::Error>(())
//! ```

mod bleu;
mod bootstrap;
mod detection;
mod distance;
mod error;
mod mcnemar;
mod metric;
mod ranking;
mod signature;

pub use bleu::{Bleu, BleuStats};
pub use bootstrap::{Bootstrap, Interval};
pub use detection::{Auc, Detection, FalseAlarmRate, RecallAtFalseAlarms};
pub use distance::{MeanEditDistance, edit_distance};
pub use error::Error;
pub use mcnemar::{McNemar, mcnemar};
pub use metric::{Metric, Score};
pub use ranking::{ExactMatch, MeanPosition, first_match};
pub use signature::Signature;
