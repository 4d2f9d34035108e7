//! Output folders that appear whole or not at all, and never replace someone else's files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use repairkit_atomic::Staged;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Split};

pub(crate) const MANIFEST_FILE: &str = "manifest.json";
pub(crate) const CACHE_FOLDER: &str = ".encoded";

/// A kind of output folder.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub name: &'static str,
    pub version: u32,
    pub description: &'static str,
    /// Besides its manifest, it holds a file `SPLIT.SUFFIX` for each of these.
    pub suffixes: &'static [&'static str],
}

/// The first two keys of a manifest.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: String,
    pub version: u32,
}

/// A folder that is written beside its destination, and moved there once complete.
pub(crate) struct Staging {
    format: Format,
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
    pub fn new(out: &Path, format: Format) -> Result<Self, Error> {
        let staged = Staged::new(out).map_err(Error::io(out))?;
        format.check_replaceable(out)?;
        fs::create_dir(staged.path()).map_err(Error::io(out))?;
        Ok(Self {
            format,
            out: out.into(),
            staged,
        })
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
        #[derive(Serialize)]
        struct Versioned<T> {
            #[serde(flatten)]
            header: Header,
            #[serde(flatten)]
            manifest: T,
        }
        let header = Header {
            format: self.format.name.into(),
            version: self.format.version,
        };
        let json = serde_json::to_string_pretty(&Versioned { header, manifest });
        let mut file = self.create(MANIFEST_FILE)?;
        file.write_line(
            json.map_err(|error| Error::invalid(&self.out, error))?
                .as_bytes(),
        )?;
        file.finish()?;

        self.format.check_replaceable(&self.out)?;
        self.staged.commit().map_err(Error::io(&self.out))
    }
}

impl OutputFile {
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.hash.update(bytes);
        self.bytes += bytes.len() as u64;
        self.writer
            .write_all(bytes)
            .map_err(Error::io(&self.destination))
    }

    pub fn write_line(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write(bytes)?;
        self.write(b"\n")
    }

    pub fn write_json_line(&mut self, value: &impl Serialize) -> Result<(), Error> {
        let json =
            serde_json::to_vec(value).map_err(|error| Error::invalid(&self.destination, error))?;
        self.write_line(&json)
    }

    /// The file's size and the hash of its bytes.
    pub fn finish(mut self) -> Result<(u64, String), Error> {
        self.writer.flush().map_err(Error::io(&self.destination))?;
        Ok((self.bytes, fingerprint(&self.hash)))
    }
}

impl Format {
    fn check_replaceable(self, out: &Path) -> Result<(), Error> {
        let is_ours = || {
            let header: Header =
                serde_json::from_slice(&fs::read(out.join(MANIFEST_FILE)).ok()?).ok()?;
            let names = Split::ALL
                .iter()
                .flat_map(|split| self.suffixes.iter().map(move |s| format!("{split}.{s}")));
            let names: Vec<String> = names
                .chain([MANIFEST_FILE.into(), CACHE_FOLDER.into()])
                .collect();
            let is_known =
                |entry: fs::DirEntry| names.iter().any(|name| entry.file_name() == **name);
            let holds_no_more = fs::read_dir(out)
                .ok()?
                .all(|entry| entry.is_ok_and(is_known));
            Some(header.format == self.name && header.version <= self.version && holds_no_more)
        };
        if is_vacant(out) || is_ours() == Some(true) {
            return Ok(());
        }
        Err(Error::Occupied {
            path: out.into(),
            what: self.description,
        })
    }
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
