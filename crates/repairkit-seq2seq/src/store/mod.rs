//! A model on disk: a folder with `model.json` and `weights.safetensors`.

pub(crate) mod tensors;

use std::fs;
use std::path::Path;

use repairkit_atomic::Staged;
use safetensors::SafeTensors;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::batch::Description;
use crate::{Architectures, Device, Error, Model};

const FORMAT_VERSION: u32 = 2;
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
    format_version: u32,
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
            format_version: FORMAT_VERSION,
            architecture: self.settings().architecture.name().into(),
            description: self.description().clone(),
            metadata: self.metadata().clone(),
        };
        let weights = self.network.weights()?;
        let write = || {
            let description = serde_json::to_vec(&stored)?;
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
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut names: Vec<_> = entries
            .map_err(Error::io(folder))?
            .iter()
            .map(fs::DirEntry::file_name)
            .collect();
        names.sort();
        let description = fs::read(folder.join(DESCRIPTION_FILE)).unwrap_or_default();
        match read_versioned::<Stored>(&description, FORMAT_VERSION, folder) {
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
        self.parse(
            &read(DESCRIPTION_FILE)?,
            &read(WEIGHTS_FILE)?,
            folder,
            device,
        )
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
        let Stored {
            description,
            metadata,
            ..
        } = read_versioned(description, FORMAT_VERSION, &path)?;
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
        blueprint.metadata = metadata;
        let weights = tensors::read(&blueprint.shapes, &file, "", |_| true, &weights_path)?;
        blueprint.build(&weights)
    }
}

/// Reads the version first, so that a newer file is refused as such whatever else has changed.
pub(crate) fn read_versioned<T: DeserializeOwned>(
    json: &[u8],
    supported: u32,
    path: &Path,
) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Version {
        format_version: u32,
    }
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let damaged = |cause| Error::damaged(path, cause);
    match serde_json::from_slice::<Version>(json)
        .map_err(damaged)?
        .format_version
    {
        found if found > supported => Err(Error::NewerFormat {
            path: path.into(),
            found,
            supported,
        }),
        _ => serde_json::from_slice(json).map_err(damaged),
    }
}
