//! Reports as files: where they lie, and whether they are from before a run.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::at;
use crate::frames::places;
use crate::resolve::normalised;
use crate::{Error, Sources};

/// Reports from before a run that are still there, each with the time when it was written.
#[derive(Debug)]
pub(super) struct StaleReports(HashMap<PathBuf, Option<SystemTime>>);

/// The place of a report, which tells what the paths in it mean.
pub(super) struct Origin<'a> {
    sources: &'a Sources<'a>,
    /// The real path of the project or its copy.
    root: PathBuf,
    /// The report's path within that. It is empty for a report outside.
    place: PathBuf,
    /// Coverage by test names each file many times.
    found: RefCell<HashMap<String, Option<&'a Path>>>,
}

impl StaleReports {
    /// Deletes the files that really lie in `folder`, and remembers the others.
    pub fn remove(files: impl Iterator<Item = PathBuf>, folder: &Path) -> Self {
        let remove = |file: &Path| {
            let (real, folder) = (file.canonicalize().ok()?, folder.canonicalize().ok()?);
            fs::remove_file(real.starts_with(folder).then_some(real)?).ok()
        };
        let left = files.filter(|file| remove(file).is_none());
        Self(
            left.map(|file| (file.clone(), modified_time(&file)))
                .collect(),
        )
    }

    pub fn contains(&self, file: &Path) -> bool {
        self.0
            .get(file)
            .is_some_and(|time| *time == modified_time(file))
    }
}

impl<'a> Origin<'a> {
    /// That of a report, or of a folder of them, in or outside `root`.
    pub fn new(report: &Path, root: &Path, sources: &'a Sources<'a>) -> Self {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let (real_report, real_root) = (real(report), real(root));
        let within = (real_report.strip_prefix(&real_root))
            .or(real_report.strip_prefix(sources.real_project()))
            .or(report.strip_prefix(root));
        let place = within.ok().map(normalised);
        Self {
            place: place.filter(|it| !it.starts_with("..")).unwrap_or_default(),
            root: real_root,
            found: RefCell::default(),
            sources,
        }
    }

    pub fn package(&self) -> &Path {
        self.sources.package_of(&self.place)
    }

    /// The source file that the report means by a path.
    pub fn find(&self, named: &str) -> Result<Option<&'a Path>, Error> {
        if let Some(file) = self.found.borrow().get(named) {
            return Ok(*file);
        }
        let file = self.resolve(named, &self.place)?;
        self.found.borrow_mut().insert(named.into(), file);
        Ok(file)
    }

    /// The places in the project that a failure names. Their paths start in the package of the test's file.
    pub fn frames(&self, text: &str, test: Option<&Path>) -> Result<Vec<(PathBuf, u32)>, Error> {
        let package = test.map(|file| self.sources.package_of(file));
        let package = package.filter(|folder| !folder.as_os_str().is_empty());
        let mut frames = Vec::new();
        for (named, line) in places(text) {
            let file = self.resolve(&named, package.unwrap_or(&self.place))?;
            let frame = file.map(|file| (file.into(), line));
            frames.extend(frame.filter(|frame| !frames.contains(frame)));
        }
        Ok(frames)
    }

    fn resolve(&self, named: &str, folder: &Path) -> Result<Option<&'a Path>, Error> {
        let named = Path::new(named);
        match named.strip_prefix(&self.root) {
            Ok(file) => (self.sources).resolve(&self.sources.real_project().join(file), folder),
            Err(_) => self.sources.resolve(named, folder),
        }
    }
}

/// A file itself, or the XML files at any depth in a folder. Links to further folders are not followed.
pub(super) fn xml_files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else {
        return vec![path.into()];
    };
    let mut files = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        let is_xml = (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("xml"));
        if is_xml && path.is_file() {
            files.push(path);
        } else if entry.file_type().is_ok_and(|it| it.is_dir()) && !path.ends_with("node_modules") {
            files.extend(xml_files(&path));
        }
    }
    files.sort();
    files
}

/// A report holds what the tests printed, which need not be valid text.
pub(super) fn text(file: &Path) -> Result<String, Error> {
    let bytes = fs::read(file).map_err(at(file))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

fn modified_time(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|it| it.modified()).ok()
}
