//! A project's source files, and which of them a repair may change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use repairkit_core::{FrontEnd, ParsedFile, Project, Site};
use repairkit_files::{Exclusion, WalkOptions, load_in, walk};

use crate::run::is_java;
use crate::{Error, Method, Suspect, TestRun};

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "spec", "e2e"];
/// Those that load a configuration in a test run, where a package may not name them.
const TOOLS: [&str; 5] = ["babel", "jest", "vite", "vitest", "webpack"];

/// The source files of a project that git does not ignore, by their paths within it.
pub struct Sources<'a> {
    project: PathBuf,
    files: BTreeMap<PathBuf, (&'a dyn FrontEnd, Project)>,
    pub(crate) by_name: HashMap<OsString, Vec<PathBuf>>,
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
        self.files
            .values()
            .map(|entry| entry.0.language())
            .collect()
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
        if named.iter().any(|part| part == "node_modules") {
            return None;
        }
        let namesakes = self.by_name.get(named.file_name()?)?.iter();
        let length = |path: &&PathBuf| path.iter().count();
        let whole = namesakes
            .clone()
            .filter(|path| named.ends_with(path))
            .max_by_key(length);
        let below_root = || {
            namesakes
                .filter(|path| path.ends_with(named))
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
        let mut parsed = self.parsed.lock();
        let parsed = parsed.entry(file.into());
        let parsed = parsed.or_insert_with(|| Some(self.load(file)?.0));
        Some((parsed.clone()?, self.files.get(file)?.0))
    }

    pub(crate) fn site(&self, suspect: &Suspect) -> Option<Site> {
        Site::line(&self.parse(&suspect.file)?.0, suspect.line).ok()
    }

    /// A file as [`parse`](Self::parse) gives it, without keeping it.
    pub(crate) fn load(&self, file: &Path) -> Option<(ParsedFile, &'a dyn FrontEnd)> {
        let (front_end, imports) = self.files.get(file)?;
        let parsed = load_in(&self.path(file), *front_end, imports).ok()?;
        (!Exclusion::Generated.has_text(parsed.source().text())).then_some((parsed, *front_end))
    }

    /// Whether its name leaves open that a repair may change it.
    pub(crate) fn may_be_code(&self, file: &Path) -> bool {
        !Exclusion::Generated.has_path(&file.to_string_lossy())
            && !is_reserved_for_tests(file)
            && !self.configures_tool(file)
    }

    /// Whether a file is the project's own code, and no test, helper of tests, tool's configuration
    /// or generated file.
    pub fn may_change(&self, file: &Path, run: &TestRun) -> bool {
        self.may_be_code(file)
            && !run.built.values().any(|output| output == file)
            && !self.is_for_tests(file, run)
            && self.parse(file).is_some()
    }

    /// Whether a file is a test, a helper of tests or a tool's configuration. It need not exist.
    pub fn is_for_tests(&self, file: &Path, run: &TestRun) -> bool {
        is_reserved_for_tests(file) || is_for_tests(file, run) || self.configures_tool(file)
    }

    /// `jest.config.js` does, if the package beside it names Jest. `db.config.js` does not.
    fn configures_tool(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let tool = [".config.", ".conf.", ".setup."]
            .iter()
            .find_map(|mark| Some(name.split_once(mark)?.0));
        tool.is_some_and(|tool| {
            let package =
                std::fs::read_to_string(self.project.join(file).with_file_name("package.json"));
            let tool = tool.split('.').next().unwrap_or(tool);
            let mut words = package
                .iter()
                .flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric()));
            TOOLS.contains(&tool) || words.any(|word| word == tool)
        })
    }
}

/// By the folders and endings that every runner reserves.
fn is_reserved_for_tests(file: &Path) -> bool {
    let path = format!("/{}", file.display());
    let is_in =
        |name| path.contains(&format!("/{name}/")) || path.contains(&format!("/__{name}__/"));
    let marks = [".test.", ".spec.", "/__mocks__/", "/__fixtures__/"];
    (TEST_FOLDERS.iter().any(is_in) || marks.iter().any(|mark| path.contains(mark)))
        && !path.contains("/src/main/")
}

/// By what the runner ran as tests.
fn is_for_tests(file: &Path, run: &TestRun) -> bool {
    let path = format!("/{}", file.display());
    let has_word = |name: &std::ffi::OsStr| {
        let name = name.to_string_lossy().to_lowercase();
        name.split(|letter: char| !letter.is_alphabetic())
            .any(|word| word == "testing" || TEST_FOLDERS.contains(&word))
    };
    let is_beside = |test: &Path| {
        let mut folders = test
            .ancestors()
            .skip(1)
            .filter(|folder| folder.file_name().is_some_and(has_word));
        test == file || folders.any(|folder| file.starts_with(folder))
    };
    let mut tests: Vec<_> = run
        .tests
        .iter()
        .filter_map(|test| test.file.as_deref())
        .collect();
    tests.dedup_by_key(|test| test.as_os_str());
    // Java's tests have base classes, and without a runner only the name can tell.
    let needs_name = is_java(file) || run.method != Method::CoverageByTest;
    let is_named = needs_name && Exclusion::Tests.has_path(&path[1..]);
    tests.into_iter().any(is_beside) || is_named && !path.contains("/src/main/")
}
