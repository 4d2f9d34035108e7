//! Output folders that appear whole or not at all, and never replace someone else's files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use repairkit_atomic::{Format, Staged};
use serde::Serialize;
use serde::de::IgnoredAny;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Split};

pub(crate) const MANIFEST_FILE: &str = "manifest.json";
pub(crate) const CACHE_FOLDER: &str = ".encoded";

/// A kind of output folder.
#[derive(Clone, Copy)]
pub(crate) struct FolderKind {
    /// That of its manifest.
    pub format: Format,
    /// Besides its manifest, it holds a file `SPLIT.SUFFIX` for each of these.
    pub suffixes: &'static [&'static str],
}

/// A folder that is written beside its destination, and moved there once complete.
pub(crate) struct Staging {
    kind: FolderKind,
    out: PathBuf,
    staged: Staged,
}

/// A file of a [`Staging`] folder.
pub(crate) struct OutputFile {
    writer: BufWriter<File>,
    destination: PathBuf,
    hash: Xxh3,
    bytes: u64,
}

impl Staging {
    pub fn new(out: &Path, kind: FolderKind) -> Result<Self, Error> {
        let staged = Staged::new(out).map_err(Error::io(out))?;
        kind.check_replaceable(out)?;
        fs::create_dir(staged.path()).map_err(Error::io(out))?;
        let out = out.into();
        Ok(Self { kind, out, staged })
    }

    pub fn create(&self, name: &str) -> Result<OutputFile, Error> {
        let destination = self.out.join(name);
        let file = File::create(self.staged.path().join(name)).map_err(Error::io(&destination))?;
        Ok(OutputFile {
            writer: BufWriter::with_capacity(1 << 18, file),
            destination,
            hash: Xxh3::new(),
            bytes: 0,
        })
    }

    /// Writes the manifest under its header, and puts the folder in place.
    pub fn commit(self, manifest: &impl Serialize) -> Result<(), Error> {
        let json = serde_json::to_vec_pretty(&self.kind.format.stamp(manifest));
        let mut file = self.create(MANIFEST_FILE)?;
        file.write_line(&json.map_err(|error| Error::invalid(&self.out, error))?)?;
        file.finish()?;

        self.kind.check_replaceable(&self.out)?;
        self.staged.commit().map_err(Error::io(&self.out))
    }
}

impl OutputFile {
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.hash.update(bytes);
        self.bytes += bytes.len() as u64;
        (self.writer.write_all(bytes)).map_err(Error::io(&self.destination))
    }

    pub fn write_line(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write(bytes)?;
        self.write(b"\n")
    }

    /// The file's size and the hash of its bytes.
    pub fn finish(mut self) -> Result<(u64, String), Error> {
        self.writer.flush().map_err(Error::io(&self.destination))?;
        Ok((self.bytes, fingerprint(&self.hash)))
    }
}

impl FolderKind {
    /// The files of one split.
    pub fn file_names(self, split: Split) -> impl Iterator<Item = String> {
        (self.suffixes.iter()).map(move |suffix| format!("{split}.{suffix}"))
    }

    fn check_replaceable(self, out: &Path) -> Result<(), Error> {
        let manifest = fs::read(out.join(MANIFEST_FILE)).unwrap_or_default();
        let mut names = vec![MANIFEST_FILE.to_owned(), CACHE_FOLDER.to_owned()];
        names.extend(Split::ALL.iter().flat_map(|&split| self.file_names(split)));
        let is_known = |entry: fs::DirEntry| names.iter().any(|name| entry.file_name() == **name);
        let is_ours = self.format.parse::<IgnoredAny>(&manifest).is_ok()
            && fs::read_dir(out).is_ok_and(|mut all| all.all(|entry| entry.is_ok_and(is_known)));
        match is_ours || is_vacant(out) {
            true => Ok(()),
            false => Err(Error::occupied(out, self.format.description)),
        }
    }
}

pub(crate) fn json(record: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(record).expect("strings and numbers serialise to memory")
}

pub(crate) fn fingerprint(hash: &Xxh3) -> String {
    format!("{:016x}", hash.digest())
}

/// Whether a path is an empty folder, or nothing at all.
pub(crate) fn is_vacant(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_none(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}
