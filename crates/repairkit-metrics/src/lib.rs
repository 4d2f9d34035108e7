#![doc = include_str!("../README.md")]

mod bleu;
mod bootstrap;
mod code_bleu;
mod detection;
mod distance;
mod error;
mod mcnemar;
mod metric;
mod pass;
mod ranking;
mod signature;

pub use bleu::{Bleu, BleuStats};
pub use bootstrap::Bootstrap;
pub use code_bleu::{Code, CodeBleu, CodeBleuStats, Flow};
pub use detection::{Auc, Detection, FalseAlarmRate, RecallAtFalseAlarms};
pub use distance::{MeanEditDistance, edit_distance};
pub use error::Error;
pub use mcnemar::{McNemar, mcnemar};
pub use metric::{Interval, Metric, Score};
pub use pass::{Draws, PassAtK};
pub use ranking::{ExactMatch, MeanPosition, first_match};
pub use signature::Signature;
