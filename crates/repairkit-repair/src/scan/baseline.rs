//! Findings that a project has accepted.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use repairkit_atomic::Format;
use serde::{Deserialize, Serialize};

use super::{Finding, real_path};
use crate::Error;

const FORMAT: Format = Format {
    name: Some("repairkit-baseline"),
    version: 1,
    description: "a baseline",
};

/// A file of accepted findings. It knows each by its file, its bug and its [code](Finding::code), so
/// lines can move. Where the same code gets more findings than were accepted, the later ones are new.
#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    /// By path from the baseline's folder.
    files: BTreeMap<String, Vec<Accepted>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Accepted {
    bug: String,
    code: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    files: BTreeMap<String, Vec<Accepted>>,
}

impl Baseline {
    /// One that accepts nothing, and will be saved at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            files: BTreeMap::new(),
        }
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let json = fs::read(path).map_err(Error::in_file(path))?;
        let Stored { files } = FORMAT.parse(&json).map_err(Error::in_file(path))?;
        let path = path.into();
        Ok(Self { path, files })
    }

    /// Writes the file, without the entries of source files that are gone.
    pub fn save(&self) -> Result<(), Error> {
        let folder = self.folder();
        let mut files = self.files.clone();
        files.retain(|name, _| real_path(&folder.join(name)).exists());
        let stored = FORMAT.stamp(Stored { files });
        let json = serde_json::to_string_pretty(&stored).map_err(Error::in_file(&self.path))?;
        repairkit_atomic::write(&self.path, json + "\n").map_err(Error::in_file(&self.path))
    }

    /// Accepts these findings of a source file in place of its earlier ones.
    pub fn accept(&mut self, file: &Path, findings: &[Finding]) {
        let mut accepted: Vec<_> = findings.iter().map(Accepted::of).collect();
        accepted.sort();
        let name = self.name(file);
        match accepted.is_empty() {
            true => self.files.remove(&name),
            false => self.files.insert(name, accepted),
        };
    }

    /// Takes the accepted ones out of a source file's findings, and says how many those were. The
    /// file's `other` findings, which are not to be reported anyway, use up their entries first.
    pub fn remove_accepted(
        &self,
        file: &Path,
        findings: &mut Vec<Finding>,
        other: &[Finding],
    ) -> usize {
        let mut left = BTreeMap::<&Accepted, usize>::new();
        for accepted in self.files.get(&self.name(file)).into_iter().flatten() {
            *left.entry(accepted).or_default() += 1;
        }
        let mut is_accepted = |finding: &Finding| {
            let count = left.get_mut(&Accepted::of(finding));
            let unused = count.filter(|count| **count > 0);
            unused.map(|count| *count -= 1).is_some()
        };
        other.iter().for_each(|finding| _ = is_accepted(finding));
        findings
            .extract_if(.., |finding| is_accepted(finding))
            .count()
    }

    fn folder(&self) -> PathBuf {
        real_path(self.path.parent().unwrap_or(&self.path))
    }

    /// It is the same on every system and from every working folder.
    fn name(&self, file: &Path) -> String {
        let (folder, file) = (self.folder(), real_path(file));
        let shared = folder.iter().zip(&file).take_while(|(a, b)| a == b).count();
        let up = folder.iter().skip(shared).map(|_| "..".into());
        let down = file.iter().skip(shared).map(|part| part.to_string_lossy());
        Vec::from_iter(up.chain(down)).join("/")
    }
}

impl Accepted {
    fn of(finding: &Finding) -> Self {
        Self {
            bug: finding.bug.to_string(),
            code: finding.code(),
        }
    }
}
