//! A model on disk: a folder with `model.json` and `weights.safetensors`.

pub(crate) mod tensors;

use std::fs;
use std::path::Path;

use repairkit_atomic::{Format, FormatError, NewerFormat, Staged};
use safetensors::SafeTensors;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::batch::Description;
use crate::{Architectures, Device, Error, Model};

const FORMAT: Format = Format {
    name: None,
    version: 2,
    description: "a model",
};
const DESCRIPTION_FILE: &str = "model.json";
const WEIGHTS_FILE: &str = "weights.safetensors";

/// How weights are stored. They are always computed with as `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `f32`.
    Full,
    /// `f16`, at half the size.
    Half,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// For whoever reads the file. The settings name it too, unless it is the LSTM.
    #[serde(default)]
    architecture: String,
    #[serde(flatten)]
    description: Description,
    metadata: Value,
}

impl Model {
    /// Writes the model's folder atomically. It replaces a model, and refuses anything else.
    pub fn save(&self, folder: impl AsRef<Path>, precision: Precision) -> Result<(), Error> {
        let folder = folder.as_ref();
        Self::check_destination(folder)?;
        let stored = Stored {
            architecture: self.settings().architecture.name().into(),
            description: self.description().clone(),
            metadata: self.metadata().clone(),
        };
        let weights = self.network.weights()?;
        let write = || {
            let description = serde_json::to_vec(&FORMAT.stamp(&stored))?;
            let weights =
                tensors::write(&self.blueprint.shapes, &[("", &weights)], precision, None)?;
            let staged = Staged::wait(folder)?;
            fs::create_dir(staged.path())?;
            fs::write(staged.path().join(DESCRIPTION_FILE), description)?;
            fs::write(staged.path().join(WEIGHTS_FILE), weights)?;
            staged.commit()
        };
        write().map_err(Error::io(folder))
    }

    /// Whether [`Model::save`] would accept `folder`, to be asked before a long training.
    pub fn check_destination(folder: impl AsRef<Path>) -> Result<(), Error> {
        let folder = folder.as_ref();
        if !folder.exists() {
            return Ok(());
        }
        let entries = fs::read_dir(folder).map_err(Error::io(folder))?;
        let names: Result<Vec<_>, _> = entries.map(|entry| Ok(entry?.file_name())).collect();
        let mut names = names.map_err(Error::io(folder))?;
        names.sort();
        let description = fs::read(folder.join(DESCRIPTION_FILE)).unwrap_or_default();
        match read_versioned::<Stored>(FORMAT, &description, folder) {
            _ if names.is_empty() => Ok(()),
            Ok(_) if names == [DESCRIPTION_FILE, WEIGHTS_FILE] => Ok(()),
            Err(newer @ Error::NewerFormat { .. }) => Err(newer),
            _ => Err(Error::Occupied {
                path: folder.into(),
            }),
        }
    }

    /// As [`Architectures::load`], for an LSTM.
    pub fn load(folder: impl AsRef<Path>, device: &Device) -> Result<Self, Error> {
        Architectures::default().load(folder, device)
    }
}

impl Architectures {
    /// Opens a folder that [`Model::save`] wrote, whose architecture is among these.
    pub fn load(&self, folder: impl AsRef<Path>, device: &Device) -> Result<Model, Error> {
        let folder = folder.as_ref();
        let read = |name: &str| fs::read(folder.join(name)).map_err(Error::io(&folder.join(name)));
        let (description, weights) = (read(DESCRIPTION_FILE)?, read(WEIGHTS_FILE)?);
        self.parse(&description, &weights, folder, device)
    }

    /// Opens the contents of `model.json` and `weights.safetensors`, as a bundled model has them.
    pub fn load_bytes(
        &self,
        description: &[u8],
        weights: &[u8],
        device: &Device,
    ) -> Result<Model, Error> {
        self.parse(description, weights, Path::new(""), device)
    }

    fn parse(
        &self,
        description: &[u8],
        weights: &[u8],
        folder: &Path,
        device: &Device,
    ) -> Result<Model, Error> {
        let (path, weights_path) = (folder.join(DESCRIPTION_FILE), folder.join(WEIGHTS_FILE));
        let stored: Stored = read_versioned(FORMAT, description, &path)?;
        let description = stored.description;
        self.get(description.settings.architecture.name())?;
        self.check(&description.settings)
            .map_err(|cause| Error::damaged(&path, cause))?;
        // Unknown slots are found in both tables by one vocabulary's size.
        if description.settings.model.shared_vocabulary
            && description.source_vocabulary != description.target_vocabulary
        {
            let cause = "`shared_vocabulary` is set, and the two vocabularies differ";
            return Err(Error::damaged(&path, cause));
        }
        let file = SafeTensors::deserialize(weights)
            .map_err(|cause| Error::damaged(&weights_path, cause))?;
        let mut blueprint = self.blueprint(description, device)?;
        blueprint.metadata = stored.metadata;
        let weights = tensors::read(&blueprint.shapes, &file, "", |_| true, &weights_path)?;
        blueprint.build(&weights)
    }
}

pub(crate) fn read_versioned<T: DeserializeOwned>(
    format: Format,
    json: &[u8],
    path: &Path,
) -> Result<T, Error> {
    format.parse(json).map_err(|error| match error {
        FormatError::Newer(NewerFormat { found, supported }) => Error::NewerFormat {
            path: path.into(),
            found,
            supported,
        },
        FormatError::Damaged { cause, .. } => Error::damaged(path, cause),
        other => Error::damaged(path, other),
    })
}
