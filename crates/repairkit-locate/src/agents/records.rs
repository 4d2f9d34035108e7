//! What the agents write: one file of JSON Lines for each process or thread.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Environments;
use crate::error::at;
use crate::run::is_java;
use crate::{Error, Launch, Lines, Runner, Test};

type CoveredLines = Vec<(PathBuf, Vec<u32>)>;
/// Leads from a path in a record to a file of the project.
type FindSource<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Record {
    Runner {
        runner: Runner,
        launch: Launch,
        /// The name under which it has sent its variables.
        #[serde(default)]
        process: String,
    },
    Test {
        file: PathBuf,
        name: String,
        #[serde(default)]
        selector: Vec<String>,
        failure: Option<String>,
        hung: bool,
        milliseconds: u64,
        lines: CoveredLines,
    },
    /// What ran outside any test.
    Setup {
        lines: CoveredLines,
    },
    /// What a process ran that a test had started.
    Part {
        file: PathBuf,
        name: String,
        lines: CoveredLines,
    },
    Built {
        file: PathBuf,
        into: PathBuf,
    },
    Problem {
        text: String,
    },
    /// A JVM does not know its status.
    Exit {
        file: PathBuf,
        failed: Option<bool>,
        hung: bool,
    },
}

#[derive(Default)]
pub(crate) struct Records {
    pub tests: Vec<Test>,
    /// Each process as a whole. One that is known to have failed has an empty failure.
    pub processes: Vec<Test>,
    pub built: BTreeMap<PathBuf, PathBuf>,
    pub problem: Option<String>,
    environments: Environments,
    parts: Vec<(Option<PathBuf>, String, CoveredLines)>,
}

/// Each process's records of one kind.
pub(super) fn read_processes<R: DeserializeOwned>(folder: &Path) -> Result<Vec<Vec<R>>, Error> {
    let entries = fs::read_dir(folder).map_err(at(folder))?.flatten();
    let mut paths: Vec<_> = entries.map(|it| it.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ext| ext == "jsonl"));
    paths.sort();
    let read = |path: &PathBuf| {
        let bytes = fs::read(path).map_err(at(path))?;
        // A process that was killed may have written half a record.
        let lines = bytes.split(|&byte| byte == b'\n');
        Ok(lines.flat_map(serde_json::from_slice).collect())
    };
    paths.iter().map(read).collect()
}

impl Records {
    pub fn read(
        folder: &Path,
        find: FindSource,
        environments: Environments,
    ) -> Result<Self, Error> {
        let mut all = Self {
            environments,
            ..Self::default()
        };
        for records in read_processes(folder)? {
            all.add_process(records, find);
        }
        for (file, name, lines) in std::mem::take(&mut all.parts) {
            let test = all
                .tests
                .iter_mut()
                .find(|test| test.file == file && test.name == name);
            test.into_iter()
                .for_each(|test| add(&mut test.lines, &lines, find));
        }
        // Workers take files in an order that differs between runs.
        all.tests.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(all)
    }

    /// A script that is found under another path is a copy that a build has made.
    fn note_copies(&mut self, covered: &CoveredLines, find: FindSource) {
        for (ran, _) in covered.iter().filter(|entry| !is_java(&entry.0)) {
            let original = find(ran).filter(|source| source != ran);
            self.built
                .extend(original.map(|source| (source, ran.clone())));
        }
    }

    fn add_process(&mut self, records: Vec<Record>, find: FindSource) {
        let (first, mut process, mut setup) = (self.tests.len(), Test::default(), Lines::new());
        for record in records {
            match record {
                Record::Runner {
                    runner,
                    launch,
                    process: name,
                } => {
                    let env = self.environments.remove(&name).unwrap_or_default();
                    process.launch = Some(Arc::new(Launch {
                        runner,
                        env,
                        ..launch
                    }));
                }
                Record::Test {
                    file,
                    name,
                    selector,
                    failure,
                    hung,
                    milliseconds,
                    lines,
                } => {
                    let mut test = Test {
                        file: find(&file).or(Some(file)),
                        selector,
                        failure,
                        hung,
                        duration: Duration::from_millis(milliseconds),
                        ..Test::new(name)
                    };
                    self.note_copies(&lines, find);
                    add(&mut test.lines, &lines, find);
                    self.tests.push(test);
                }
                Record::Setup { lines } => {
                    self.note_copies(&lines, find);
                    add(&mut setup, &lines, find);
                }
                Record::Part { file, name, lines } => {
                    self.parts.push((find(&file).or(Some(file)), name, lines));
                }
                Record::Built { file, into } => _ = self.built.insert(file, into),
                Record::Problem { text } => self.problem = Some(text),
                Record::Exit { file, failed, hung } => {
                    process.file = find(&file);
                    process.failure = (failed == Some(true)).then(String::new);
                    process.hung = hung;
                }
            }
        }
        process.setup = Arc::new(setup);
        for test in &mut self.tests[first..] {
            (test.setup, test.launch) = (process.setup.clone(), process.launch.clone());
        }
        if !process.setup.is_empty() {
            self.processes.push(process);
        }
    }
}

fn add(lines: &mut Lines, covered: &CoveredLines, find: FindSource) {
    for (file, numbers) in covered.iter().filter(|it| !it.1.is_empty()) {
        if let Some(file) = find(file) {
            lines.entry(file).or_default().extend(numbers);
        }
    }
}
