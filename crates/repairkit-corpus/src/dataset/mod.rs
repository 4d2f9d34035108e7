//! The data set format: a folder with `manifest.json` and one JSON Lines file for each split.

mod batches;
mod delta;
mod manifest;
mod only;
mod read;
mod record;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use delta::PreviousRecord;
pub use manifest::{BugCounts, Content, Manifest, SiteCounts, SplitCounts};
pub use only::Only;
pub use read::ReadOptions;
pub(crate) use record::{FileRecord, SampleRecord};
pub(crate) use write::{DatasetWriter, FileLine, SplitWriter};

use crate::output::{CACHE_FOLDER, Format, Header, MANIFEST_FILE};
use crate::{Error, Split};

const FORMAT: Format = Format {
    name: "repairkit-dataset",
    version: 2,
    description: "a data set",
    suffixes: &["jsonl"],
};

/// A data set on disk. Opening it reads only the manifest.
#[derive(Clone, Debug)]
pub struct Dataset {
    folder: PathBuf,
    manifest: Manifest,
}

impl Dataset {
    /// Opens a data set, and checks that it is whole and of a format that this release reads.
    /// Reading a split to its end also checks the split's fingerprint.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        folder.read_dir().map_err(Error::io(folder))?;
        let path = folder.join(MANIFEST_FILE);
        if !path.exists() {
            return Err(Error::invalid(
                folder,
                format!("is not a data set: it has no {MANIFEST_FILE}"),
            ));
        }
        let json = fs::read(&path).map_err(Error::io(&path))?;
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json);
        let damaged =
            |error| Error::invalid(&path, format!("is not a data set's manifest: {error}"));
        let header: Header = serde_json::from_slice(json).map_err(damaged)?;
        if header.format != FORMAT.name {
            return Err(Error::invalid(
                &path,
                format!("describes a {}, not a data set", header.format),
            ));
        }
        if header.version > FORMAT.version {
            return Err(Error::NewerFormat {
                path,
                found: header.version,
                supported: FORMAT.version,
            });
        }
        let dataset = Self {
            folder: folder.into(),
            manifest: serde_json::from_slice(json).map_err(damaged)?,
        };
        for (&split, counts) in &dataset.manifest.splits {
            if !counts.can_be_true() {
                let cause = format!("is damaged: it counts more samples than `{split}` can hold");
                return Err(Error::invalid(&path, cause));
            }
            let (path, bytes) = (dataset.path(split), counts.bytes);
            let found = path.metadata().map_err(Error::io(&path))?.len();
            // Other line ends make a file longer, and the last may be missing.
            if found + 1 < bytes {
                let cause =
                    format!("is truncated: it has {found} bytes, and the manifest says {bytes}");
                return Err(Error::invalid(&path, cause));
            }
        }
        Ok(dataset)
    }

    /// What it holds.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where training keeps the samples that it has encoded. It goes when the data set is replaced.
    pub fn cache_folder(&self) -> PathBuf {
        self.folder.join(CACHE_FOLDER)
    }

    /// The number of samples in a split.
    pub fn len(&self, split: Split) -> u64 {
        self.manifest
            .splits
            .get(&split)
            .map_or(0, |counts| counts.samples)
    }

    fn path(&self, split: Split) -> PathBuf {
        self.folder.join(file_name(split))
    }
}

fn file_name(split: Split) -> String {
    format!("{split}.jsonl")
}
