//! What was run, where, and what is missing.

use serde::Serialize;

use super::distinct;
use crate::{Run, Status};

#[derive(Debug, Default, Serialize)]
pub struct About {
    #[serde(skip)]
    pub title: String,
    pub study: String,
    pub description: String,
    /// The models in one sentence.
    pub summary: String,
    pub finished: usize,
    pub pending: usize,
    pub failed: Vec<Failure>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub row: String,
    pub error: String,
}

impl About {
    pub fn of_evaluation(system: &str, samples: usize) -> Self {
        Self {
            title: format!("Evaluation of {system}"),
            study: system.into(),
            summary: format!("It was scored on {samples} samples."),
            finished: 1,
            ..Self::default()
        }
    }

    pub fn of(run: &Run) -> Self {
        let failed = run.rows.iter().filter_map(|row| match &row.status {
            Status::Failed { error } => Some(Failure {
                row: row.row.id.clone(),
                error: error.clone(),
            }),
            _ => None,
        });
        let failed: Vec<_> = failed.collect();
        let results = || run.finished().map(|it| it.1);
        let (finished, all) = (results().count(), run.rows.len());
        let mut summary = format!("{finished} of {all} models are finished");
        let steps = || results().map(|it| it.training.step);
        if let Some((least, most)) = steps().min().zip(steps().max()) {
            summary += &format!(
                ": preset {}, {} steps, {:.1} minutes in all on {}, by repairkit {}",
                run.study.preset,
                distinct([least, most].map(|steps| steps.to_string())).join(" to "),
                results().map(|it| it.seconds).sum::<f64>() / 60.0,
                distinct(results().map(|results| results.device.as_str())).join(" and "),
                distinct(results().map(|results| results.release.as_str())).join(" and "),
            );
        }
        Self {
            title: format!("Study {}", run.study.name),
            study: run.study.name.clone(),
            description: run.study.description.clone(),
            summary: summary + ".",
            finished,
            pending: all - finished - failed.len(),
            failed,
        }
    }
}
