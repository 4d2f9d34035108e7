//! A model together with what turns sites into its tokens.

use std::path::Path;

use repairkit_atomic::NewerFormat;
use repairkit_codec::Registry;
use repairkit_seq2seq::{Device, Model, Precision};
use serde::Deserialize;
use serde_json::json;

use crate::{Calibration, Error, Task, builtin_architectures};

const FORMAT_VERSION: u32 = 1;
/// Where in the model's metadata a repairer keeps its state.
const KEY: &str = "repairer";

/// A fitted [`Task`] and a model trained for it, saved as one model folder.
#[derive(Debug)]
pub struct Repairer {
    pub(crate) task: Task,
    pub(crate) model: Model,
    pub(crate) calibration: Option<Calibration>,
    pub(crate) rule_bonus: Option<f32>,
}

impl Repairer {
    /// Opens a folder that [`save`](Self::save) wrote. For an architecture that is not built in,
    /// load the model and use [`from_model`](Self::from_model).
    pub fn load(
        folder: impl AsRef<Path>,
        representations: &Registry,
        device: &Device,
    ) -> Result<Self, Error> {
        let model = builtin_architectures().load(folder, device)?;
        Self::from_model(model, representations)
    }

    /// The repairer that a loaded model holds, such as a [bundled one](crate::BundledModel::load).
    pub fn from_model(model: Model, representations: &Registry) -> Result<Self, Error> {
        let stored = model.metadata().get(KEY).ok_or(Error::NotARepairer)?;
        let version = stored["format_version"].as_u64().unwrap_or_default();
        NewerFormat::check(version.try_into().unwrap_or(u32::MAX), FORMAT_VERSION)?;
        let calibration = Option::deserialize(&stored["calibration"]);
        Ok(Self {
            calibration: calibration.map_err(|error| Error::Damaged(error.to_string()))?,
            rule_bonus: stored["rule_bonus"].as_f64().map(|bonus| bonus as f32),
            task: Task::restore(stored, representations)?,
            model,
        })
    }

    /// Writes the model's folder atomically. It replaces a model, and refuses anything else.
    pub fn save(&self, folder: impl AsRef<Path>, precision: Precision) -> Result<(), Error> {
        Ok(self.model.save(folder, precision)?)
    }

    /// What it was trained for.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// The model, for its settings, attention weights and the like.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn is_in(model: &Model) -> bool {
        model.metadata().get(KEY).is_some()
    }

    /// Replaces the calibration, and puts the repairer's state where the model saves it.
    pub(crate) fn finish(&mut self, calibration: Option<Calibration>) {
        self.calibration = calibration;
        let mut stored = self.task.save();
        stored["format_version"] = json!(FORMAT_VERSION);
        stored["calibration"] = json!(self.calibration);
        if let Some(bonus) = self.rule_bonus {
            stored["rule_bonus"] = json!(bonus);
        }
        self.model.set_metadata(json!({ KEY: stored }));
    }
}
