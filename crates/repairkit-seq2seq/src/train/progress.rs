use serde::{Deserialize, Serialize};

/// How far a run has come, counting the part before a resume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// Steps taken.
    pub step: usize,
    /// Steps planned.
    pub steps: usize,
    /// The mean training loss of a target token over the latest few steps.
    pub loss: f32,
    /// Time spent in steps, without validation and checkpoints.
    pub seconds: f64,
    /// Training pairs left out because their target is longer than `max_target_tokens`.
    pub too_long: usize,
    /// Training pairs whose source is cut at `max_source_tokens`.
    pub cut_sources: usize,
    /// The learning curve.
    pub validations: Vec<Validation>,
}

/// One point of the learning curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Validation {
    /// Steps taken by then.
    pub step: usize,
    /// [`Progress::loss`] at that step.
    pub training_loss: f32,
    /// The mean loss of a validation target token.
    pub loss: f32,
    /// [`Model::try_token_accuracy`](crate::Model::try_token_accuracy) on the validation pairs. A
    /// stored curve may lack it.
    pub token_accuracy: Option<f32>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// It took all its steps.
    Finished,
    /// The validation loss stopped improving.
    StoppedEarly,
    /// The callback asked it to stop. The checkpoint, if there is one, is up to date.
    Interrupted,
}

impl Validation {
    /// A point of a curve that was measured elsewhere, without a token accuracy.
    pub fn new(step: usize, training_loss: f32, loss: f32) -> Self {
        Self {
            step,
            training_loss,
            loss,
            token_accuracy: None,
        }
    }
}

impl Progress {
    /// The validation with the lowest loss, whose weights the trained model gets.
    pub fn best(&self) -> Option<&Validation> {
        self.validations
            .iter()
            .min_by(|a, b| a.loss.total_cmp(&b.loss))
    }

    pub(super) fn validations_since_best(&self) -> usize {
        let best = self.best().map_or(0, |best| best.step);
        let steps = self.validations.iter().map(|it| it.step);
        steps.filter(|&step| step > best).count()
    }
}
