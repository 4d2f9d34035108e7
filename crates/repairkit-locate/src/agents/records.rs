//! What the agents write: one file of JSON Lines for each process or thread.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Environments;
use crate::error::at;
use crate::probes::ProbeMap;
use crate::{Error, Launch, Lines, Runner, Test};

/// Leads from a path in a record to a file of the project.
type FindSource<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

/// Each watched probe with its last variables, as `name = value`.
type Seen = Vec<(u32, Vec<String>)>;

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
        compared: Option<[String; 2]>,
        hung: bool,
        milliseconds: u64,
        /// For a failure, the latest hit comes first.
        probes: Vec<u32>,
        #[serde(default)]
        starts_jvm: bool,
        #[serde(default)]
        values: Seen,
    },
    /// What ran outside any test.
    Setup { probes: Vec<u32> },
    /// What a process ran that a test had started.
    Part {
        file: PathBuf,
        name: String,
        probes: Vec<u32>,
    },
    /// A JVM does not know its status.
    Exit {
        file: PathBuf,
        failed: Option<bool>,
        hung: bool,
        #[serde(default)]
        values: Seen,
    },
}

#[derive(Default)]
pub(crate) struct Records {
    pub tests: Vec<Test>,
    /// Each process as a whole. One that is known to have failed has an empty failure.
    pub processes: Vec<Test>,
    /// The failing tests that have started a JVM, whose output the agent changes.
    pub starting_jvms: Vec<String>,
    /// What failing tests, and programs without tests, have seen.
    pub values: Seen,
    /// Whether an agent has ended its process.
    pub has_hung: bool,
    environments: Environments,
    parts: Vec<(Option<PathBuf>, String, Vec<u32>)>,
}

/// Each process's records of one kind.
pub(super) fn read_processes<R: DeserializeOwned>(folder: &Path) -> Result<Vec<Vec<R>>, Error> {
    let entries = fs::read_dir(folder).map_err(at(folder))?.flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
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
        map: &ProbeMap,
        find: FindSource,
        environments: Environments,
    ) -> Result<Self, Error> {
        let mut all = Self {
            environments,
            ..Self::default()
        };
        for records in read_processes(folder)? {
            all.add_process(records, map, find);
        }
        for (file, name, probes) in std::mem::take(&mut all.parts) {
            let is_parent = |test: &&mut Test| test.file == file && test.name == name;
            if let Some(test) = all.tests.iter_mut().find(is_parent) {
                map.add_lines(probes, &mut test.lines);
            }
        }
        // Workers take files in an order that differs between runs.
        all.tests.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(all)
    }

    /// Whether any probe was hit.
    pub fn have_coverage(&self) -> bool {
        !self.processes.is_empty() || self.tests.iter().any(|test| !test.lines.is_empty())
    }

    fn add_process(&mut self, records: Vec<Record>, map: &ProbeMap, find: FindSource) {
        let (first, mut process, mut shared) = (self.tests.len(), Test::default(), Vec::new());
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
                    compared,
                    hung,
                    milliseconds,
                    probes,
                    starts_jvm,
                    values,
                } => {
                    self.values
                        .extend(values.into_iter().filter(|_| failure.is_some()));
                    self.starting_jvms.extend(starts_jvm.then(|| name.clone()));
                    let mut test = Test {
                        file: find(&file).or(Some(file)),
                        trail: failure.as_ref().map_or(Vec::new(), |_| map.trail(&probes)),
                        selector,
                        failure,
                        compared,
                        hung,
                        duration: Duration::from_millis(milliseconds),
                        ..Test::new(name)
                    };
                    // A file is loaded once, by whichever test comes first, and then serves them all.
                    let (loads, calls) = probes.iter().partition(|probe| map.runs_at_load(**probe));
                    shared.extend::<Vec<u32>>(loads);
                    map.add_lines(calls, &mut test.lines);
                    self.tests.push(test);
                }
                Record::Setup { probes } => shared.extend(probes),
                Record::Part { file, name, probes } => {
                    self.parts.push((find(&file).or(Some(file)), name, probes));
                }
                Record::Exit {
                    file,
                    failed,
                    hung,
                    values,
                } => {
                    self.values
                        .extend(values.into_iter().filter(|_| first == self.tests.len()));
                    process.file = find(&file);
                    process.failure = (failed == Some(true)).then(String::new);
                    (process.hung, self.has_hung) = (hung, self.has_hung || hung);
                }
            }
        }
        let mut setup = Lines::new();
        map.add_lines(shared, &mut setup);
        let own = self.tests[first..]
            .iter()
            .flat_map(|test| test.lines.keys());
        let loaded: BTreeSet<_> = own.chain(setup.keys()).collect();
        let with_fields = loaded
            .into_iter()
            .filter(|file| !map.fields(file).is_empty());
        for file in Vec::from_iter(with_fields.cloned()) {
            let fields = map.fields(&file);
            setup.entry(file).or_default().extend(fields);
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
