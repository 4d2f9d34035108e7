use std::fmt;
use std::iter::zip;
use std::sync::Arc;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::network::{Description, Network, Shape, Weights, fingerprint};
use crate::{
    Architecture, ArchitectureSettings, Architectures, Device, Error, Pairs, Settings, Side,
};
use repairkit_sequence::vocabulary::SPECIALS;

/// Sizes that are each in range can still multiply to more than any memory holds.
const MAX_PARAMETERS: usize = 1_000_000_000;

/// Vocabularies and weights, on a device.
pub struct Model {
    pub(crate) blueprint: Blueprint,
    pub(crate) network: Box<dyn Network>,
}

/// All of a model but its weights.
pub(crate) struct Blueprint {
    pub architecture: Arc<dyn Architecture>,
    pub description: Description,
    pub shapes: Vec<Shape>,
    pub device: Device,
    pub metadata: Value,
}

impl Architectures {
    /// An untrained model, with vocabularies fitted on `training` and weights drawn from the seed.
    pub fn create(
        &self,
        settings: &Settings,
        training: &Pairs,
        device: &Device,
    ) -> Result<Model, Error> {
        self.check(settings)?;
        if training.is_empty() {
            return Err(Error::NoPairs { too_long: 0 });
        }
        let blueprint = self.blueprint(Description::fit(settings.clone(), training), device)?;
        let weights = blueprint.initial_weights()?;
        blueprint.build(&weights)
    }

    /// `model` in another architecture, with its vocabularies, metadata and other settings.
    ///
    /// Each of its weights goes to the one with the same name and dimensions, and one that has no
    /// such place is an error. The new architecture's further weights start from the seed.
    pub fn convert(
        &self,
        model: &Model,
        architecture: ArchitectureSettings,
    ) -> Result<Model, Error> {
        let mut description = model.description().clone();
        if !architecture.reads("embedding_dropout") {
            description.settings.training.embedding_dropout = 0.0;
        }
        // Another architecture may have no layer that computes in it.
        description.settings.training.bf16 &= architecture.is_lstm();
        description.settings.architecture = architecture;
        self.check(&description.settings)?;
        let mut blueprint = self.blueprint(description, model.device())?;
        blueprint.metadata = model.metadata().clone();
        let mut weights = blueprint.initial_weights()?;
        for (shape, values) in zip(&model.blueprint.shapes, model.network.weights()?) {
            let Some(place) = shape.place_in(&blueprint.shapes) else {
                let (target, Shape { name, dimensions }) = (blueprint.architecture.name(), shape);
                return Err(Error::Settings(format!(
                    "`{target}` has no weight `{name}` of the dimensions {dimensions:?}"
                )));
            };
            weights[place] = values;
        }
        blueprint.build(&weights)
    }

    pub(crate) fn blueprint(
        &self,
        description: Description,
        device: &Device,
    ) -> Result<Blueprint, Error> {
        let architecture = self.get(description.settings.architecture.name())?;
        Ok(Blueprint {
            shapes: architecture.shapes(&description)?,
            architecture,
            description,
            device: device.clone(),
            metadata: Value::Null,
        })
    }
}

impl Blueprint {
    pub fn build(self, weights: &Weights) -> Result<Model, Error> {
        let network = self.network(weights)?;
        Ok(Model {
            blueprint: self,
            network,
        })
    }

    fn initial_weights(&self) -> Result<Weights, Error> {
        let parameters = self.parameters();
        if parameters > MAX_PARAMETERS {
            return Err(Error::Settings(format!(
                "the model would have {parameters} weights, and the limit is {MAX_PARAMETERS}"
            )));
        }
        self.architecture.initial_weights(&self.description)
    }

    fn network(&self, weights: &Weights) -> Result<Box<dyn Network>, Error> {
        self.architecture
            .network(&self.description, weights, &self.device)
    }

    fn parameters(&self) -> usize {
        let sizes = self.shapes.iter().map(Shape::size);
        sizes.fold(0, usize::saturating_add)
    }
}

impl Model {
    /// As [`Architectures::create`], for an LSTM.
    pub fn new(settings: &Settings, training: &Pairs, device: &Device) -> Result<Self, Error> {
        Architectures::default().create(settings, training, device)
    }

    /// What it was built and last trained with.
    pub fn settings(&self) -> &Settings {
        &self.description().settings
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.blueprint.device
    }

    /// The tokens that one side knows, the most frequent first.
    pub fn vocabulary(&self, side: Side) -> &[String] {
        self.description().vocabulary(side).tokens()
    }

    /// How many weights it has.
    pub fn parameters(&self) -> usize {
        self.blueprint.parameters()
    }

    /// A hash of all that is saved of it: its weights, settings, vocabularies and metadata.
    pub fn fingerprint(&self) -> Result<u64, Error> {
        let vocabularies = [Side::Source, Side::Target].map(|side| self.vocabulary(side));
        let described = json!([self.settings(), vocabularies, self.metadata()]).to_string();
        let weights = fingerprint(&self.network.weights()?);
        Ok(xxh3_64_with_seed(described.as_bytes(), weights))
    }

    /// The caller's own data, which is saved with the model. It starts as `null`.
    pub fn metadata(&self) -> &Value {
        &self.blueprint.metadata
    }

    /// Replaces [`Model::metadata`].
    pub fn set_metadata(&mut self, metadata: Value) {
        self.blueprint.metadata = metadata;
    }

    /// Each token of one side's [vocabulary](Self::vocabulary) with its row of the embedding table.
    pub fn embeddings(&self, side: Side) -> Result<Vec<(&str, Vec<f32>)>, Error> {
        let (weights, size) = (
            self.network.weights()?,
            self.settings().model.embedding_size,
        );
        let rows = weights[self.table(side)?].chunks_exact(size).skip(SPECIALS);
        let tokens = self.vocabulary(side).iter().map(String::as_str);
        Ok(tokens.zip(rows.map(<[f32]>::to_vec)).collect())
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
        let rows = weights[self.table(side)?]
            .chunks_exact_mut(size)
            .skip(SPECIALS);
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
        self.network = self.blueprint.network(&weights)?;
        Ok(found)
    }

    /// The place of a side's embedding table among the weights.
    fn table(&self, side: Side) -> Result<usize, Error> {
        let mut shapes = self.blueprint.shapes.iter();
        let table = shapes.position(|shape| shape.table_of() == Some(side));
        table.ok_or_else(|| Error::Settings("the architecture has no such embedding table".into()))
    }

    pub(crate) fn description(&self) -> &Description {
        &self.blueprint.description
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Model");
        fields
            .field("settings", self.settings())
            .field("device", self.device())
            .finish_non_exhaustive()
    }
}
