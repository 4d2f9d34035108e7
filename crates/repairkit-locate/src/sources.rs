//! A project's source files, and which of them a repair may change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use repairkit_core::{FrontEnd, ParsedFile, Project};
use repairkit_corpus::{Exclusion, WalkOptions, load_in, walk};

use crate::{Error, TestRun};

/// The source files of a project that git does not ignore, by their paths within it.
pub struct Sources<'a> {
    project: PathBuf,
    files: BTreeMap<PathBuf, (&'a dyn FrontEnd, Project)>,
    by_name: HashMap<OsString, Vec<PathBuf>>,
    parsed: Mutex<HashMap<PathBuf, Option<ParsedFile>>>,
}

impl<'a> Sources<'a> {
    /// Lists the files that the front ends accept. None is read until it is needed.
    pub fn new(
        project: impl Into<PathBuf>,
        front_ends: impl IntoIterator<Item = &'a dyn FrontEnd>,
    ) -> Result<Self, Error> {
        let (project, mut options) = (project.into(), WalkOptions::default());
        options.honours_gitignore = true;
        let mut files = BTreeMap::new();
        for front_end in front_ends {
            let imports = Project::on_disk(front_end);
            for path in walk(&project, front_end, &options)?.paths {
                let file = path.strip_prefix(&project).unwrap_or(&path);
                files.insert(file.to_owned(), (front_end, imports.clone()));
            }
        }
        if files.is_empty() {
            return Err(Error::NoSources(project));
        }
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for file in files.keys() {
            let name = file.file_name().unwrap_or_default();
            by_name
                .entry(name.to_owned())
                .or_default()
                .push(file.clone());
        }
        Ok(Self {
            project,
            files,
            by_name,
            parsed: Mutex::default(),
        })
    }

    /// The project's folder, as it was given.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// Every file.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// The languages of the files.
    pub fn languages(&self) -> BTreeSet<&'static str> {
        self.files.values().map(|it| it.0.language()).collect()
    }

    /// A file's path from the current folder.
    pub fn path(&self, file: &Path) -> PathBuf {
        let path = self.project.join(file);
        path.strip_prefix(".").unwrap_or(&path).into()
    }

    /// The file that a tool means by a path. That may start in another copy of the project, or as
    /// in Java below a source root.
    pub fn find(&self, named: &Path) -> Option<&Path> {
        let named = named.strip_prefix(".").unwrap_or(named);
        if named.iter().any(|it| it == "node_modules") {
            return None;
        }
        let namesakes = self.by_name.get(named.file_name()?)?.iter();
        let length = |it: &&PathBuf| it.iter().count();
        let whole = namesakes
            .clone()
            .filter(|it| named.ends_with(it))
            .max_by_key(length);
        let below_root = || {
            namesakes
                .filter(|it| it.ends_with(named))
                .min_by_key(length)
        };
        match named.is_relative() && !self.files.contains_key(named) {
            true => below_root().or(whole),
            false => whole,
        }
        .map(PathBuf::as_path)
    }

    /// A file with its front end, unless it does not parse or says that a tool wrote it.
    pub fn parse(&self, file: &Path) -> Option<(ParsedFile, &'a dyn FrontEnd)> {
        let (front_end, imports) = self.files.get(file)?;
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let parsed = parsed.entry(file.into()).or_insert_with(|| {
            let parsed = load_in(&self.path(file), *front_end, imports).ok()?;
            (!Exclusion::Generated.has_text(parsed.source().text())).then_some(parsed)
        });
        Some((parsed.clone()?, *front_end))
    }

    /// Whether a file is the project's own code, and no test, helper of tests, configuration,
    /// dependency or generated file.
    pub fn may_change(&self, file: &Path, run: &TestRun) -> bool {
        let path = file.to_string_lossy();
        let is_beside_test = |test: &Path| {
            let is_for_tests = |it: &&Path| {
                let name = it.file_name().unwrap_or_default().to_string_lossy();
                let name = name.to_lowercase();
                let mut words = name.split(|it: char| !it.is_alphabetic());
                words.any(|it| it.starts_with("test"))
            };
            let mut folders = test.ancestors().skip(1).filter(is_for_tests);
            test == file || folders.any(|folder| file.starts_with(folder))
        };
        let mut tests: Vec<_> = run
            .tests
            .iter()
            .filter_map(|it| it.file.as_deref())
            .collect();
        tests.dedup();
        !Exclusion::ALL.iter().any(|kind| kind.has_path(&path))
            && ![".config.", ".conf.", ".setup."]
                .iter()
                .any(|it| path.contains(it))
            && !run.built.values().any(|output| output == file)
            && !tests.into_iter().any(is_beside_test)
            && self.parse(file).is_some()
    }
}
