//! The committed results.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Result;

/// The runs that Table III lacks, and how many tasks each is scored out of.
const OTHER_RUNS: [(&str, usize); 7] = [
    ("no-copy", 4711),
    ("no-copy-beam-1", 4711),
    ("all-lines-golden", 4711),
    ("all-lines-no-context", 4711),
    ("defects4j", 75),
    ("defects4j-tried", 58),
    ("defects4j-unseen", 55),
];
/// Ends the name of a run that was tested at its last step, and not at its best validation.
pub const LAST: &str = "-last";
/// The others are most of a run's file, and have few tasks each.
const KEPT_PROJECTS: usize = 4;

pub struct Data {
    pub folder: PathBuf,
    /// The cells of the paper's Table III.
    pub published: Vec<Vec<String>>,
    /// Each run's file, without its small projects.
    pub shortened: BTreeMap<PathBuf, String>,
    /// What `eval` printed, by run and seed.
    pub runs: BTreeMap<String, BTreeMap<String, Value>>,
}

impl Data {
    pub fn read(folder: &Path) -> Result<Self> {
        let table = fs::read_to_string(folder.join("table-iii.csv"))?;
        let cells = |line: &str| Vec::from_iter(line.split(',').map(String::from));
        let published: Vec<_> = table.lines().skip(1).map(cells).collect();
        let names = published.iter().map(|row| (row[1].as_str(), 4711));
        let tasks: BTreeMap<_, _> = names.chain(OTHER_RUNS).collect();

        let (mut runs, mut shortened) = (BTreeMap::<_, BTreeMap<_, _>>::new(), BTreeMap::new());
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            let tasks_of = |name: &str| tasks.get(name.trim_end_matches(LAST)).copied();
            let stem = file.trim_end_matches(".json");
            let (name, seed) = stem.split_once("-seed-").unwrap_or_default();
            let out_of = match tasks_of(name) {
                Some(out_of) => out_of,
                _ if file.ends_with(".svg") || file.ends_with(".csv") => continue,
                _ if super::figures::FILES.contains(&&*file) => continue,
                _ => {
                    let names = Vec::from_iter(tasks.into_keys()).join(", ");
                    return Err(format!("{file} is not RUN-seed-N.json for one of {names}").into());
                }
            };
            let mut run: Value = parse(&path)?;
            let all = &run["all"];
            if run["split"] != "test" || all["out_of"] != out_of || all["unfiltered"].is_null() {
                return Err(format!("{file} has no plain beam on {out_of} test tasks").into());
            }
            if let Some(projects) = run["projects"].as_array_mut() {
                projects.truncate(KEPT_PROJECTS);
            }
            shortened.insert(path.clone(), format!("{run}\n"));
            let seeds = runs.entry(name.to_owned()).or_default();
            seeds.insert(seed.to_owned(), run);
        }
        Ok(Self {
            folder: folder.into(),
            published,
            shortened,
            runs,
        })
    }

    /// For each seed of a run, the number at a JSON pointer.
    pub fn seeds(&self, run: &str, pointer: &str) -> Result<Vec<f64>> {
        let number = |seed: &Value| {
            let number = seed.pointer(pointer).and_then(Value::as_f64);
            number.ok_or_else(|| format!("a seed of {run} lacks {pointer}").into())
        };
        let seeds = self.runs.get(run).into_iter().flat_map(BTreeMap::values);
        seeds.map(number).collect()
    }

    /// A file that is not a run, if it has been made.
    pub fn file<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.folder.join(name);
        path.exists().then(|| parse(&path)).transpose()
    }
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let parsed = serde_json::from_str(&fs::read_to_string(path)?);
    Ok(parsed.map_err(|cause| format!("{}: {cause}", path.display()))?)
}
