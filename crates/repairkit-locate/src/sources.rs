//! A project's source files, and which of them a repair may change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use repairkit_core::{FrontEnd, ParsedFile, Project, Role, Site};
use repairkit_files::{Exclusion, WalkOptions, load_in, walk};
use serde_json::Value;

use crate::run::is_java;
use crate::{Error, Method, Suspect, TestRun};

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "spec", "e2e"];
/// What a helper of tests imports or calls.
const ASSERTIONS: [&str; 8] = [
    "assert",
    "node:assert",
    "node:assert/strict",
    "chai",
    "expect",
    "jest",
    "sinon",
    "vitest",
];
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
        let is_helper = || {
            let parsed = self.parse(file).filter(|_| is_named_for_tests(file));
            parsed.is_some_and(|(parsed, _)| {
                parsed
                    .root()
                    .tokens()
                    .any(|token| ASSERTIONS.contains(&token.text.trim_matches(['"', '\''])))
            })
        };
        is_reserved_for_tests(file)
            || is_for_tests(file, run)
            || self.configures_tool(file)
            || is_helper()
    }

    /// Whether a line may hold what a test expects: it is plain data, in a file that is named for tests.
    pub(crate) fn may_be_test_data(file: &Path, line: &Site) -> bool {
        let touches_code = |span| {
            line.file().is_some_and(|parsed| {
                parsed
                    .nodes_with(Role::FUNCTION)
                    .any(|node| node.span().overlaps(span))
            })
        };
        is_named_for_tests(file) && !line.span().is_some_and(touches_code)
    }

    /// `jest.config.js` does, if the package beside it depends on Jest. `db.config.js` does not.
    fn configures_tool(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let tool = [".config.", ".conf.", ".setup."]
            .iter()
            .find_map(|mark| Some(name.split_once(mark)?.0));
        tool.is_some_and(|tool| {
            let package =
                std::fs::read_to_string(self.project.join(file).with_file_name("package.json"));
            let tool = tool.split('.').next().unwrap_or(tool);
            let package: Value =
                serde_json::from_str(package.as_deref().unwrap_or_default()).unwrap_or_default();
            let lists = ["dependencies", "devDependencies"].map(|key| package[key].as_object());
            let mut names = lists.into_iter().flatten().flat_map(|list| list.keys());
            TOOLS.contains(&tool)
                || names.any(|name| name.trim_start_matches('@').split('/').next() == Some(tool))
        })
    }
}

/// By the folders and endings that every runner reserves. Deeper down, `spec` may be the project's own.
fn is_reserved_for_tests(file: &Path) -> bool {
    let path = format!("/{}", file.display());
    let marks = [
        "/test/",
        "/tests/",
        "/__test__/",
        "/__tests__/",
        "/__mocks__/",
        "/__fixtures__/",
        ".test.",
        ".spec.",
    ];
    let is_on_top = TEST_FOLDERS.iter().any(|name| file.starts_with(name));
    (is_on_top || marks.iter().any(|mark| path.contains(mark))) && !path.contains("/src/main/")
}

/// As `fixtures/cases.js` and `test-utils.js` are, though either may be the project's own code.
fn is_named_for_tests(file: &Path) -> bool {
    let path = format!("/{}", file.display());
    Exclusion::Tests.has_path(&path[1..]) && !path.contains("/src/main/")
}

/// By what the runner ran as tests.
fn is_for_tests(file: &Path, run: &TestRun) -> bool {
    // A test that says so in its own name may lie beside the code, as in `ab-testing`.
    let is_for = |folder: &Path, test: &Path| {
        let name = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let mut words = name.split(|letter: char| !letter.is_alphabetic());
        TEST_FOLDERS.contains(&&*name)
            || words.any(|word| word == "testing" || TEST_FOLDERS.contains(&word))
                && !is_reserved_for_tests(test.file_name().unwrap_or_default().as_ref())
    };
    let is_beside = |test: &Path| {
        let mut folders = test.ancestors().skip(1);
        test == file || folders.any(|folder| file.starts_with(folder) && is_for(folder, test))
    };
    let mut tests: Vec<_> = run
        .tests
        .iter()
        .filter_map(|test| test.file.as_deref())
        .collect();
    tests.dedup_by_key(|test| test.as_os_str());
    // Java's tests have base classes, and without a runner only the name can tell.
    let needs_name = is_java(file) || run.method != Method::CoverageByTest;
    tests.into_iter().any(is_beside) || needs_name && is_named_for_tests(file)
}
