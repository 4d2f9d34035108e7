//! A test run from the reports that other tools write.

mod junit;
mod lcov;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::at;
use crate::frames::frames;
use crate::{Error, Lines, Method, Sources, Test, TestRun};

/// Files of coverage and of verdicts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reports {
    /// LCOV files. A record whose `TN:` names a test is that test's coverage.
    pub lcov: Vec<PathBuf>,
    /// JUnit XML files, or folders of them.
    pub junit: Vec<PathBuf>,
}

impl Reports {
    /// Whether it names no file.
    pub fn is_empty(&self) -> bool {
        self.lcov.is_empty() && self.junit.is_empty()
    }

    /// Reads the files, whose paths start in `folder`. Without verdicts, the run is taken to have
    /// failed with `output`.
    pub fn read(&self, folder: &Path, output: &str, sources: &Sources) -> Result<TestRun, Error> {
        let mut tests = Vec::new();
        for path in &self.junit {
            for file in xml_files(&folder.join(path)) {
                tests.extend(parse(&file, |text| junit::tests(text, sources))?);
            }
        }
        if self.junit.is_empty() {
            tests.push(Test {
                failure: Some(output.into()),
                ..Test::new("the test command")
            });
        } else if tests.iter().all(|it| it.failure.is_none()) {
            return Err(Error::TestsPass);
        }
        let (mut unnamed, mut method) = (Lines::new(), Method::StackTraces);
        for path in &self.lcov {
            for record in parse(&folder.join(path), lcov::records)? {
                let Some(file) = sources.find(&record.file) else {
                    continue;
                };
                let test = tests.iter_mut().find(|it| is_named(it, &record.test));
                if method != Method::CoverageByTest {
                    method = match test {
                        Some(_) => Method::CoverageByTest,
                        None => Method::CoverageOfRun,
                    };
                }
                let lines = test.map_or(&mut unnamed, |it| &mut it.lines);
                lines.entry(file.into()).or_default().extend(record.lines);
            }
        }
        let unnamed = Arc::new(unnamed);
        for test in &mut tests {
            test.setup = unnamed.clone();
            test.frames = frames(test.failure.as_deref().unwrap_or_default(), sources);
        }
        Ok(TestRun::new(tests, method))
    }
}

/// LCOV allows only letters, digits and `_` in a name, and tools leave out the class or not.
fn is_named(test: &Test, name: &str) -> bool {
    let plain = |it: &str| it.replace(|it: char| !it.is_alphanumeric(), "_");
    let own = test.selector.last().unwrap_or(&test.name);
    !name.is_empty() && [own, &test.name].iter().any(|it| plain(it) == plain(name))
}

fn xml_files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else {
        return vec![path.into()];
    };
    let mut files: Vec<_> = entries.flatten().map(|it| it.path()).collect();
    files.retain(|it| it.extension().is_some_and(|it| it == "xml"));
    files.sort();
    files
}

fn parse<T>(path: &Path, read: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Error> {
    let text = fs::read_to_string(path).map_err(at(path))?;
    read(text.trim_start_matches('\u{feff}')).map_err(|cause| Error::Report {
        path: path.into(),
        cause,
    })
}
