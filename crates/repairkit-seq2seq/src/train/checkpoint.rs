//! One safetensors file that holds all that a run needs to go on exactly where it stopped.

use std::collections::HashMap;
use std::path::Path;

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use super::{Progress, Trainer, kept_moments};
use crate::network::layout::{Layout, Parts};
use crate::store::{read_versioned, tensors};
use crate::{Error, Precision, Settings};

const FORMAT_VERSION: u32 = 1;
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
        let layout = Layout::new(&self.description);
        let state = State {
            format_version: FORMAT_VERSION,
            settings: self.description.settings.clone(),
            origin: self.origin,
            progress: self.progress.clone(),
        };
        let (weights, moments) = (self.learner.network().weights()?, self.learner.moments()?);
        let [first, second]: [Parts<Vec<f32>>; 2] = [0, 1].map(|moment| {
            std::array::from_fn(|part| {
                let halves = moments[part].chunks(layout.parts[part].cols);
                halves.skip(moment).step_by(2).flatten().copied().collect()
            })
        });
        let mut sets = vec![("", &weights), (MOMENTS[0], &first), (MOMENTS[1], &second)];
        sets.extend(self.best.iter().map(|best| (BEST, best)));
        let write = || {
            let metadata = HashMap::from([(STATE_KEY.to_owned(), serde_json::to_string(&state)?)]);
            repairkit_atomic::write(
                path,
                tensors::write(&layout, &sets, Precision::Full, Some(metadata))?,
            )
        };
        write().map_err(Error::io(path))
    }

    pub(super) fn load_checkpoint(&mut self, path: &Path) -> Result<(), Error> {
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let damaged = |cause| Error::damaged(path, cause);
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(damaged)?;
        let state = header
            .metadata()
            .as_ref()
            .and_then(|metadata| metadata.get(STATE_KEY));
        let state = state.ok_or_else(|| Error::damaged(path, "it is not a checkpoint"))?;
        let state: State = read_versioned(state.as_bytes(), FORMAT_VERSION, path)?;
        if let Some(cause) = self.difference(&state) {
            return Err(Error::Resume {
                path: path.into(),
                cause,
            });
        }

        let (file, layout) = (
            SafeTensors::deserialize(&bytes).map_err(damaged)?,
            Layout::new(&self.description),
        );
        let read =
            |prefix: &str, wanted: Parts<bool>| tensors::read(&layout, &file, prefix, wanted, path);
        let kept = kept_moments(&self.description.settings.training).map(|count| count > 0);
        let (first, second) = (read(MOMENTS[0], kept)?, read(MOMENTS[1], kept)?);
        let moments = std::array::from_fn(|part| {
            let cols = layout.parts[part].cols;
            let rows = first[part].chunks(cols).zip(second[part].chunks(cols));
            rows.flat_map(|(first, second)| [first, second])
                .flatten()
                .copied()
                .collect()
        });
        self.best = state
            .progress
            .best()
            .map(|_| read(BEST, [true; 4]))
            .transpose()?;
        self.learner.restore(&read("", [true; 4])?, &moments)?;
        self.progress = Progress {
            steps: self.progress.steps,
            ..state.progress
        };
        Ok(())
    }

    fn difference(&self, stored: &State) -> Option<String> {
        let settings = &self.description.settings;
        if settings.training.steps < stored.progress.step {
            let (steps, step) = (settings.training.steps, stored.progress.step);
            return Some(format!(
                "it is at step {step}, past the limit of {steps} steps"
            ));
        }
        let [now, then] = [settings, &stored.settings].map(|settings| serde_json::json!(settings));
        let mut fields = ["model", "training"].into_iter().flat_map(|section| {
            let then = &then[section];
            now[section]
                .as_object()
                .into_iter()
                .flatten()
                .map(move |(name, now)| (name, now, &then[name]))
        });
        if let Some((name, now, then)) =
            fields.find(|(name, now, then)| now != then && !FREE_SETTINGS.contains(&name.as_str()))
        {
            return Some(format!("its `{name}` was {then}, and is now {now}"));
        }
        let (now, then) = (self.origin, stored.origin);
        let origins = [
            ("training data", now.training == then.training),
            ("validation data", now.validation == then.validation),
            ("starting weights", now.weights == then.weights),
        ];
        origins
            .iter()
            .find(|(_, same)| !same)
            .map(|(what, _)| format!("it was made with other {what}"))
    }
}
