//! The corpus and data set functions, through the public API.

mod dataset;
#[cfg(unix)]
mod fetch;
mod lines;
mod mutate;
mod operators;
mod real;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

use repairkit_core::{Protocol, Sample};
use repairkit_corpus::{Dataset, Error, Manifest, MutateOptions, Operators, ReadOptions, Split};
use repairkit_js::JavaScript;
use tempfile::TempDir;

/// A temporary folder with a corpus in `corpus`, and room for a data set in `data`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A corpus that looks fetched, whose three projects hold one file each.
    fn with_splits(train: &str, validation: &str, test: &str) -> Self {
        let folder = Self::new();
        let list = "train.'a@1' = ['.']\nvalidation.'b@1' = ['.']\ntest.'c@1' = ['.']";
        folder.write("corpus/repairkit-corpus.toml", list);
        for (project, text) in [("a@1", train), ("b@1", validation), ("c@1", test)] {
            folder.write(&format!("corpus/{project}/index.js"), text);
        }
        folder
    }

    /// Ten projects of six files, with four sites in each file.
    fn with_projects() -> Self {
        let folder = Self::new();
        for n in 0..60 {
            let text = format!("f(a{n}, b, 'c d');\nif (i{n} < max) g(x{n} - 1, y);\n");
            folder.write(&format!("corpus/project {}/src/{n}.js", n % 10), text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn mutate(&self, options: &MutateOptions) -> Result<Manifest, Error> {
        let (corpus, data) = (self.path("corpus"), self.path("data"));
        repairkit_corpus::mutate(&corpus, &JavaScript, options, &data, |_| {})
    }

    /// Plants a bug under `strict`.
    fn plant(&self, bug: &str) -> Manifest {
        self.mutate(&options(bug, Protocol::Strict)).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn dataset(&self) -> Dataset {
        Dataset::open(self.path("data")).unwrap()
    }

    fn samples(&self, split: Split) -> Vec<Sample> {
        let (data, all) = (self.dataset(), ReadOptions::default());
        data.map(split, &JavaScript, &all, Sample::clone).unwrap()
    }

    /// The text of each sample's input.
    fn inputs(&self, split: Split) -> Vec<String> {
        let text = |sample: &Sample| sample.buggy.text().unwrap().to_owned();
        self.samples(split).iter().map(text).collect()
    }
}

fn options(bug: &str, protocol: Protocol) -> MutateOptions {
    let mut options = MutateOptions::new(Operators::builtin().select(bug).unwrap());
    options.protocol = protocol;
    options
}

fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    let mut names = Vec::from_iter(fs::read_dir(folder).unwrap().flatten().map(name));
    names.sort();
    names
}

/// The pattern is the parts that the error must have, in any order, with ` … ` between them.
#[track_caller]
fn assert_says<T>(result: Result<T, impl ToString>, pattern: &str) {
    let message = result.err().expect("an error").to_string();
    let mut parts = pattern.split(" … ");
    assert!(parts.all(|part| message.contains(part)), "{message}");
}
