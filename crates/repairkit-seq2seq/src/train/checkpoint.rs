//! One safetensors file that holds all that a run needs to go on exactly where it stopped.

use std::collections::HashMap;
use std::iter::zip;
use std::path::Path;

use repairkit_atomic::Format;
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use super::{Progress, Trainer};
use crate::lstm::layout::Layout;
use crate::network::{Shape, fingerprint};
use crate::settings::LSTM;
use crate::store::{read_versioned, tensors};
use crate::{Error, Optimizer, Precision, Settings};

const FORMAT: Format = Format {
    name: None,
    version: 2,
    description: "a checkpoint",
};
const STATE_KEY: &str = "repairkit";
const MOMENTS: [&str; 2] = ["first_moment/", "second_moment/"];
const BEST: &str = "best/";
/// Settings that may differ when a run goes on.
const FREE_SETTINGS: [&str; 3] = ["steps", "checkpoint_every", "patience"];

#[derive(Serialize, Deserialize)]
struct State {
    format_version: u32,
    settings: Settings,
    origin: Origin,
    progress: Progress,
}

/// Fingerprints of what a run started from.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Origin {
    pub training: u64,
    pub validation: u64,
    pub weights: u64,
}

impl Trainer<'_> {
    pub(super) fn save_checkpoint(&self, path: &Path) -> Result<(), Error> {
        let shapes = &self.blueprint.shapes;
        let state = State {
            format_version: FORMAT.version,
            settings: self.blueprint.description.settings.clone(),
            origin: self.origin,
            progress: self.progress.clone(),
        };
        let (weights, mut moments) = (self.learner.network().weights()?, self.learner.moments()?);
        let mut sets = vec![("", &weights)];
        for (prefix, moment) in zip(MOMENTS, &mut moments) {
            let unused = zip(&mut *moment, shapes).filter(|(_, shape)| !self.has_moments(shape));
            unused.for_each(|(values, _)| values.clear());
            sets.push((prefix, moment));
        }
        sets.extend(self.best.iter().map(|best| (BEST, best)));
        let write = || {
            let metadata = HashMap::from([(STATE_KEY.to_owned(), serde_json::to_string(&state)?)]);
            let bytes = tensors::write(shapes, &sets, Precision::Full, Some(metadata))?;
            repairkit_atomic::write(path, bytes)
        };
        write().map_err(Error::io(path))
    }

    pub(super) fn load_checkpoint(&mut self, path: &Path) -> Result<(), Error> {
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let damaged = |cause| Error::damaged(path, cause);
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(damaged)?;
        let metadata = header.metadata().as_ref();
        let state = metadata.and_then(|metadata| metadata.get(STATE_KEY));
        let state = state.ok_or_else(|| Error::damaged(path, "it is not a checkpoint"))?;
        let mut state: State = read_versioned(FORMAT, state.as_bytes(), path)?;
        if state.format_version == 1 && self.blueprint.architecture.name() == LSTM {
            // That version hashed the LSTM's weights as it lays them out, with their padding.
            let layout = Layout::new(&self.blueprint.description);
            if state.origin.weights == fingerprint(&layout.join(&self.learner.network().weights()?))
            {
                state.origin.weights = self.origin.weights;
            }
        }
        if let Some(cause) = self.difference(&state) {
            return Err(Error::Resume {
                path: path.into(),
                cause,
            });
        }

        let file = SafeTensors::deserialize(&bytes).map_err(damaged)?;
        let shapes = &self.blueprint.shapes;
        let all = |prefix| tensors::read(shapes, &file, prefix, |_| true, path);
        let [first, second] = MOMENTS.map(|prefix| {
            tensors::read(shapes, &file, prefix, |shape| self.has_moments(shape), path)
        });
        self.best = state.progress.best().map(|_| all(BEST)).transpose()?;
        self.learner.restore(&all("")?, &[first?, second?])?;
        self.progress = Progress {
            steps: self.progress.steps,
            ..state.progress
        };
        Ok(())
    }

    fn has_moments(&self, shape: &Shape) -> bool {
        let settings = &self.blueprint.description.settings.training;
        let is_frozen = settings.freeze_embeddings && shape.table_of().is_some();
        settings.optimizer == Optimizer::Adam && !is_frozen
    }

    fn difference(&self, stored: &State) -> Option<String> {
        let settings = &self.blueprint.description.settings;
        if settings.training.steps < stored.progress.step {
            let (steps, step) = (settings.training.steps, stored.progress.step);
            return Some(format!(
                "it is at step {step}, past the limit of {steps} steps"
            ));
        }
        if settings.architecture != stored.settings.architecture {
            let [now, then] =
                [settings, &stored.settings].map(|side| serde_json::json!(side.architecture));
            return Some(format!("its architecture was {then}, and is now {now}"));
        }
        let [now, then] = [settings, &stored.settings].map(Settings::every_field);
        for section in ["model", "training"] {
            for (name, now) in now[section].as_object().into_iter().flatten() {
                let then = &then[section][name];
                if now != then && !FREE_SETTINGS.contains(&name.as_str()) {
                    return Some(format!("its `{name}` was {then}, and is now {now}"));
                }
            }
        }
        let (now, then) = (self.origin, stored.origin);
        let origins = [
            ("training data", now.training == then.training),
            ("validation data", now.validation == then.validation),
            ("starting weights", now.weights == then.weights),
        ];
        let (what, _) = origins.iter().find(|(_, is_same)| !is_same)?;
        Some(format!("it was made with other {what}"))
    }
}
