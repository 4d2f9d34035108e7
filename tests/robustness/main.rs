//! Properties, fuzzing, and files that earlier releases wrote. `docs/testing.md` says how to fuzz
//! for longer.

mod damage;
mod decoders;
mod faults;
mod formats;
mod formats_v2;
mod fuzz;
#[path = "../support/messages.rs"]
mod messages;
#[path = "../support/project.rs"]
mod project;
mod properties;
mod readers;
mod stored;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use repairkit::cli::Toolkit;
use repairkit::codec::Registry;
use repairkit::core::{FrontEnd, SourceFile};
use repairkit::corpus::Dataset;
use repairkit::js::JavaScript;
use repairkit::repair::benchmark::{self, Benchmark};
use repairkit::repair::{
    Event, Finding, FrontEnds, Repairer, Trained, Training, builtin_architectures,
};
use repairkit::seq2seq::Device;
use repairkit::study::{Run, Runner};
use serde_json::Value;

use self::messages::assert_refused;
use self::project::Project as Folder;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const JAVA: &str = "package shop.stock;
class Shelf {
    int size = 2 * 3;
    int find(String name, int from) {
        for (int i = from; i <= size; i++) { // é
            if (names[i].equals(\"a b\")) return i;
        }
        return size > 0 ? -1 : (from >> 1);
    }
}
";

impl Folder {
    /// A copy of the fixtures of the first version.
    fn v1() -> Self {
        Self::of_version("v1")
    }

    fn of_version(version: &str) -> Self {
        let folder = Self::new(&[]);
        let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/robustness/fixtures");
        let fixtures = all.join(version);
        for path in files_in(&fixtures) {
            let name = path.strip_prefix(&fixtures).unwrap();
            folder.write(name, fs::read(&path).unwrap());
        }
        folder
    }

    /// Replaces the value that a JSON pointer names.
    fn set(&self, name: impl AsRef<Path>, pointer: &str, value: impl Into<Value>) {
        let mut json: Value = self.text(&name).parse().unwrap();
        *json.pointer_mut(pointer).unwrap() = value.into();
        self.write(name, json.to_string());
    }

    /// Replaces the first occurrence, in a file that need not be text.
    fn replace(&self, name: &str, old: &str, new: &str) {
        let mut bytes = fs::read(self.path(name)).unwrap();
        let at = bytes
            .windows(old.len())
            .position(|bytes| bytes == old.as_bytes());
        let at = at.unwrap_or_else(|| panic!("{name} lacks {old}"));
        bytes.splice(at..at + old.len(), new.bytes());
        self.write(name, bytes);
    }

    fn repairer(&self) -> Outcome<Repairer> {
        let model = builtin_architectures().load(self.path("model"), &Device::cpu())?;
        Ok(Repairer::from_model(model, &Registry::builtin())?)
    }

    /// The training that wrote the model, up to a step, and the number of steps that it took.
    fn train(&self, steps: usize) -> Outcome<(Trained<Repairer>, usize)> {
        let stored = self.repairer()?;
        let mut training = Training::new(stored.model().settings().clone(), Device::cpu());
        training.settings.training.steps = steps;
        training.checkpoint = Some(self.path("model.checkpoint"));
        training.calibration_sites = 0;
        let name = &stored.task().codecs().source().name;
        let pair = Registry::builtin().pair(name, name)?;
        let (data, mut taken) = (Dataset::open(self.path("dataset"))?, 0);
        let trained = training.train(&pair, &data, &front_ends(), |event| {
            taken += usize::from(matches!(event, Event::Step(_)));
            ControlFlow::Continue(())
        })?;
        Ok((trained, taken))
    }

    /// The benchmark that wrote the stored results, and the number of patches that it had to try.
    fn benchmark(&self) -> Outcome<(benchmark::Report, usize)> {
        let (mut bugs, mut tried) = (Benchmark::read(self.path("bugs.jsonl"))?, 0);
        // Version 1 did not record the project's files.
        bugs.assumes_unchanged = true;
        let count = |event: benchmark::Event| {
            tried += usize::from(matches!(event, benchmark::Event::Tried(..)))
        };
        let out = self.path("benchmark");
        let report = bugs.run(&self.repairer()?, &front_ends(), out, count)?;
        Ok((report, tried))
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => files.extend(files_in(&path)),
            path => files.push(path),
        }
    }
    files.sort();
    files
}

fn top_1(run: &Run) -> Vec<Option<f64>> {
    let tests = run.finished().map(|(_, results)| &results.test);
    tests.map(|test| test.mean("top_1")).collect()
}

fn front_ends() -> FrontEnds {
    Toolkit::builtin().front_ends
}

fn runner() -> Runner {
    Runner::new(front_ends(), Device::cpu())
}

/// What `check` finds in a buggy and a correct line, and then what `fix` offers for the first.
fn check_and_fix(repairer: &Repairer) -> Outcome<(Vec<Finding>, Vec<String>)> {
    let text = "if (tick < size) poll(100, tick);\nif (tock < size) poll(tock, 100);\n";
    let file = JavaScript.parse(SourceFile::new("app.js", text)?)?;
    let findings = repairer.scanner(&JavaScript)?.file(&file)?;
    let offered = repairer.suggester(file, &JavaScript)?.at_line(1, 2)?;
    let lines = offered
        .iter()
        .filter_map(|offer| Some(offer.patch()?.new_line()));
    Ok((findings, lines.collect()))
}
