//! The data set format: a folder with `manifest.json` and one JSON Lines file for each split.

mod batches;
mod clones;
mod delta;
mod manifest;
mod only;
mod read;
mod record;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

use repairkit_atomic::Format;

pub(crate) use clones::folder_of;
pub(crate) use delta::PreviousRecord;
pub use manifest::{BugCounts, Content, Manifest, SiteCounts, SplitCounts};
pub use only::Only;
pub use read::ReadOptions;
pub use record::TextPair;
pub(crate) use record::{FileRecord, SampleRecord};
pub(crate) use write::{DatasetWriter, FileLine, SplitWriter};

use crate::output::{CACHE_FOLDER, FolderKind, MANIFEST_FILE};
use crate::{Error, Split};

const FORMAT: Format = Format {
    name: Some("repairkit-dataset"),
    version: 2,
    description: "a data set",
};
const FOLDER: FolderKind = FolderKind {
    format: FORMAT,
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
            let cause = format!("is not a data set: it has no {MANIFEST_FILE}");
            return Err(Error::invalid(folder, cause));
        }
        let json = fs::read(&path).map_err(Error::io(&path))?;
        let dataset = Self {
            folder: folder.into(),
            manifest: FORMAT
                .parse(&json)
                .map_err(|error| Error::invalid(&path, error))?,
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
        let counts = self.manifest.splits.get(&split);
        counts.map_or(0, |counts| counts.samples)
    }

    /// Refuses to make `out` from a data set that holds no fixes of lines, or that is `out` itself.
    pub(crate) fn check_as_source_of(&self, out: &Path) -> Result<(), Error> {
        if self.manifest.site_kinds != [repairkit_core::SiteKind::Line] {
            return Err(Error::invalid(&self.folder, "holds no fixes of lines"));
        }
        if out.canonicalize().ok() == self.folder.canonicalize().ok() {
            return Err(Error::invalid(out, "is the data set that is being read"));
        }
        Ok(())
    }

    fn path(&self, split: Split) -> PathBuf {
        self.folder.join(file_name(split))
    }
}

fn file_name(split: Split) -> String {
    format!("{split}.jsonl")
}
