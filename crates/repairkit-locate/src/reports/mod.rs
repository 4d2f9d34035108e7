//! A test run from the reports that other tools write.

mod files;
mod junit;
mod lcov;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use self::files::{Origin, StaleReports};
use crate::run::WHOLE_COMMAND;
use crate::{Error, Lines, Method, Sources, Test, TestRun};

/// How much of a failed command's output an error quotes.
const LINES_QUOTED: usize = 20;

/// Files of coverage and of verdicts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reports {
    /// LCOV files. A record whose `TN:` names a test is that test's coverage.
    pub lcov: Vec<PathBuf>,
    /// JUnit XML files, or folders that hold them at any depth.
    pub junit: Vec<PathBuf>,
    /// For each folder that a command runs in, the reports that could not be removed before it.
    stale: Arc<Mutex<HashMap<PathBuf, StaleReports>>>,
}

impl Reports {
    /// Whether it names no file.
    pub fn is_empty(&self) -> bool {
        self.lcov.is_empty() && self.junit.is_empty()
    }

    /// Deletes the reports in a scratch copy, before a command is to write them anew.
    ///
    /// It deletes nothing outside `folder`, where a link or an absolute path may lead. [`read`](Self::read)
    /// passes over such a report unless it has been written since.
    pub fn remove_stale(&self, folder: &Path) {
        let junit = (self.junit.iter()).flat_map(|path| files::xml_files(&folder.join(path)));
        let junit =
            junit.filter(|file| files::text(file).is_ok_and(|text| junit::is_report(&text)));
        let lcov = self.lcov.iter().map(|path| folder.join(path));
        let left = StaleReports::remove(junit.chain(lcov), folder);
        let mut stale = self.stale.lock();
        stale.insert(folder.into(), left);
    }

    /// Reads the files, whose paths start in `folder`. `output` is that of the command that failed
    /// there, if one ran. Without verdicts, the run is taken to have failed with it.
    pub fn read(&self, folder: &Path, output: &str, sources: &Sources) -> Result<TestRun, Error> {
        let stale = self.stale.lock();
        let reader = Reader {
            stale: stale.get(folder),
            folder,
            output,
            sources,
        };
        let mut tests = match self.junit.is_empty() {
            true => vec![reader.command(&self.lcov)?],
            false => reader.verdicts(&self.junit)?,
        };
        let method = match self.lcov.is_empty() {
            true => Method::StackTraces,
            false => share(reader.coverage(&self.lcov)?, &mut tests),
        };
        Ok(TestRun::new(tests, method))
    }
}

struct Reader<'a> {
    folder: &'a Path,
    output: &'a str,
    sources: &'a Sources<'a>,
    stale: Option<&'a StaleReports>,
}

impl Reader<'_> {
    /// The whole command as one failing test.
    fn command(&self, lcov: &[PathBuf]) -> Result<Test, Error> {
        let first = self.folder.join(lcov.first().cloned().unwrap_or_default());
        let holds_all = |folder: &&Path| {
            let mut reports = lcov.iter().map(|path| self.folder.join(path));
            reports.all(|report| report.starts_with(folder))
        };
        let shared = first.ancestors().find(holds_all).unwrap_or(self.folder);
        let origin = Origin::new(shared, self.folder, self.sources);
        Ok(Test {
            frames: origin.frames(self.output, None)?,
            failure: Some(self.output.into()),
            ..Test::new(WHOLE_COMMAND)
        })
    }

    fn verdicts(&self, paths: &[PathBuf]) -> Result<Vec<Test>, Error> {
        let (mut tests, mut seen, mut has_report) = (Vec::new(), HashSet::new(), false);
        for path in paths {
            let named = self.folder.join(path);
            if !named.exists() {
                return Err(self.no_report("JUnit", path));
            }
            for file in files::xml_files(&named) {
                let text = files::text(&file)?;
                if self.is_stale(&file) || file != named && !junit::is_report(&text) {
                    continue;
                }
                let origin = Origin::new(&file, self.folder, self.sources);
                let mut found = junit::tests(&text, &origin).map_err(self.in_report(&file))?;
                // Surefire with TestNG writes each verdict into several reports.
                let key = |test: &Test| {
                    let place = (origin.package().to_owned(), test.file.clone());
                    (place, test.name.clone(), test.failure.is_some())
                };
                found.retain(|test| !seen.contains(&key(test)));
                seen.extend(found.iter().map(key));
                tests.extend(found);
                has_report = true;
            }
        }
        match tests.iter().any(|test| test.failure.is_some()) {
            true => Ok(tests),
            false if !has_report => Err(self.no_report("JUnit", &paths[0])),
            false if self.has_run() => Err(Error::FailureNotReported(self.end_of_output())),
            false if tests.is_empty() => Err(Error::Report {
                path: paths[0].clone(),
                cause: "reports no test that ran".into(),
            }),
            false => Err(Error::TestsPass),
        }
    }

    /// The lines under each `TN:`, by its [plain] form.
    fn coverage(&self, paths: &[PathBuf]) -> Result<HashMap<String, Lines>, Error> {
        let mut coverage = HashMap::<_, Lines>::new();
        for path in paths {
            let report = self.folder.join(path);
            if !report.exists() || self.is_stale(&report) {
                return Err(self.no_report("LCOV", path));
            }
            let text = files::text(&report)?;
            let origin = Origin::new(&report, self.folder, self.sources);
            for record in lcov::records(&text).map_err(self.in_report(&report))? {
                if let Some(file) = origin.find(record.file).map_err(self.in_report(&report))? {
                    let lines = coverage.entry(lcov_name(record.test)).or_default();
                    lines.entry(file.into()).or_default().extend(record.lines);
                }
            }
        }
        match coverage.is_empty() {
            true => Err(Error::Report {
                path: paths[0].clone(),
                cause: "names no source file of the project".into(),
            }),
            false => Ok(coverage),
        }
    }

    fn has_run(&self) -> bool {
        self.stale.is_some() || !self.output.is_empty()
    }

    fn is_stale(&self, file: &Path) -> bool {
        self.stale.is_some_and(|stale| stale.contains(file))
    }

    fn no_report(&self, format: &str, path: &Path) -> Error {
        let cause = match self.has_run() {
            true => format!(
                "the test command wrote no {format} report there. It runs in a copy, so name the report \
                by its path within the project{}",
                self.end_of_output()
            ),
            false => format!("there is no {format} report there"),
        };
        let path = path.into();
        Error::Report { path, cause }
    }

    /// For `map_err`: names a report as the user knows it, since a copy will be gone.
    fn in_report<E: ToString>(&self, file: &Path) -> impl FnOnce(E) -> Error {
        move |cause| Error::Report {
            path: file.strip_prefix(self.folder).unwrap_or(file).into(),
            cause: cause.to_string(),
        }
    }

    fn end_of_output(&self) -> String {
        let output = crate::frames::without_colours(self.output);
        let lines = Vec::from_iter(output.trim_end().lines());
        match &lines[lines.len().saturating_sub(LINES_QUOTED)..] {
            [] => String::new(),
            end => format!(". Its output ends:\n  {}", end.join("\n  ")),
        }
    }
}

/// Gives each test the lines under its name, and all tests those under any other name.
///
/// Tests that share a name share their lines, since LCOV cannot tell them apart.
fn share(mut coverage: HashMap<String, Lines>, tests: &mut [Test]) -> Method {
    let mut taken = HashSet::new();
    for test in &mut *tests {
        // Tools leave out the class or not.
        let names = [&test.name].into_iter().chain(test.selector.last());
        for name in names
            .map(|name| lcov_name(name))
            .filter(|it| !it.is_empty())
        {
            if let Some(lines) = coverage.get(&name) {
                add(&mut test.lines, lines);
                taken.insert(name);
            }
        }
    }
    coverage.retain(|name, _| !taken.contains(name));
    let mut setup = Lines::new();
    coverage.values().for_each(|lines| add(&mut setup, lines));
    let setup = Arc::new(setup);
    tests.iter_mut().for_each(|test| test.setup = setup.clone());
    match taken.is_empty() {
        true => Method::CoverageOfRun,
        false => Method::CoverageByTest,
    }
}

fn add(lines: &mut Lines, more: &Lines) {
    for (file, numbers) in more {
        lines.entry(file.clone()).or_default().extend(numbers);
    }
}

/// LCOV allows only letters, digits and `_` in a name.
fn lcov_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric(), "_")
}
