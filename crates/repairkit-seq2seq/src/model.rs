use std::fmt;

use serde_json::Value;

use crate::batch::Description;
use crate::network::Network;
use crate::network::layout::{Layout, Parts};
use crate::vocabulary::SPECIALS;
use crate::{Device, Error, Pairs, Settings, Side};

/// Sizes that are each in range can still multiply to more than any memory holds.
const MAX_PARAMETERS: usize = 1_000_000_000;

/// Vocabularies and weights, on a device.
pub struct Model {
    pub(crate) description: Description,
    pub(crate) network: Box<dyn Network>,
    pub(crate) device: Device,
    pub(crate) metadata: Value,
}

impl Model {
    /// An untrained model, with vocabularies fitted on `training` and weights drawn from the seed.
    pub fn new(settings: &Settings, training: &Pairs, device: &Device) -> Result<Self, Error> {
        settings.check()?;
        if training.is_empty() {
            return Err(Error::NoPairs { too_long: 0 });
        }
        let description = Description::fit(settings.clone(), training);
        let layout = Layout::new(&description);
        if layout.parameters() > MAX_PARAMETERS {
            return Err(Error::Settings(format!(
                "the model would have {} weights, and the limit is {MAX_PARAMETERS}",
                layout.parameters()
            )));
        }
        let weights = layout.initial_weights(&description);
        Self::assemble(description, &weights, device, Value::Null)
    }

    /// What it was built and last trained with.
    pub fn settings(&self) -> &Settings {
        &self.description.settings
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The tokens that one side knows, the most frequent first.
    pub fn vocabulary(&self, side: Side) -> &[String] {
        self.description.vocabulary(side).tokens()
    }

    /// How many weights it has.
    pub fn parameters(&self) -> usize {
        Layout::new(&self.description).parameters()
    }

    /// The caller's own data, which is saved with the model. It starts as `null`.
    pub fn metadata(&self) -> &Value {
        &self.metadata
    }

    /// Replaces [`Model::metadata`].
    pub fn set_metadata(&mut self, metadata: Value) {
        self.metadata = metadata;
    }

    /// Starts one side's table from pre-trained vectors, and returns how many tokens had one.
    /// The others keep their values.
    pub fn set_embeddings<V: AsRef<[f32]>>(
        &mut self,
        side: Side,
        mut vector: impl FnMut(&str) -> Option<V>,
    ) -> Result<usize, Error> {
        let size = self.settings().model.embedding_size;
        let mut weights = self.network.weights()?;
        let rows = weights[side as usize].chunks_exact_mut(size).skip(SPECIALS);
        let mut found = 0;
        for (row, token) in rows.zip(self.vocabulary(side)) {
            let Some(vector) = vector(token) else {
                continue;
            };
            let given = vector.as_ref().len();
            if given != size {
                let cause =
                    format!("the vectors have {given} values, and `embedding_size` is {size}");
                return Err(Error::Settings(cause));
            }
            row.copy_from_slice(vector.as_ref());
            found += 1;
        }
        self.network = self.device.network(&self.description, &weights)?;
        Ok(found)
    }

    pub(crate) fn assemble(
        description: Description,
        weights: &Parts<Vec<f32>>,
        device: &Device,
        metadata: Value,
    ) -> Result<Self, Error> {
        let network = device.network(&description, weights)?;
        Ok(Self {
            description,
            network,
            device: device.clone(),
            metadata,
        })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Model");
        fields
            .field("settings", self.settings())
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
