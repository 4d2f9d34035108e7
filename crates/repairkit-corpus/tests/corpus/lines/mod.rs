//! Data sets of one-line fixes.

mod codrep;
mod history;
mod hunks;
mod imitate;
mod list;
mod methods;
mod mine;
mod pairs;
mod reading;
mod sites;

use repairkit_core::{FrontEnd, Sample};
use repairkit_corpus::{Error, LineOptions, Manifest, MineOptions, ReadOptions, Split};
use repairkit_corpus::{file_pairs, mine};
use repairkit_js::JavaScript;

use crate::Folder;

/// A class whose fourth line is `line`.
fn class(package: &str, line: &str) -> String {
    format!("package {package};\nclass A {{\n  int f() {{\n    {line}\n  }}\n}}\n")
}

impl Folder {
    /// Writes a pair of files under `in`, as the commit of this name.
    fn write_pair(&self, commit: &str, extension: &str, before: &str, after: &str) {
        self.write(&format!("in/{commit}/before.{extension}"), before);
        self.write(&format!("in/{commit}/after.{extension}"), after);
    }

    fn read_pairs(
        &self,
        front_end: &dyn FrontEnd,
        max_lines: Option<u32>,
    ) -> Result<Manifest, Error> {
        let (mut options, data) = (LineOptions::default(), self.path("data"));
        options.max_lines = max_lines;
        file_pairs(&self.path("in"), front_end, &options, &data, |_| {})
    }

    fn mine(&self, repository: &str, options: &MineOptions) -> Result<Manifest, Error> {
        let (repository, data) = (self.path(repository), self.path("data"));
        mine(&[repository], &[&JavaScript], options, &data, |_| {})
    }
}

fn of_hunks(max_lines: u32) -> MineOptions {
    let mut options = MineOptions::default();
    options.lines.max_lines = Some(max_lines);
    options
}

fn samples(folder: &Folder, front_end: &dyn FrontEnd, splits: &[Split]) -> Vec<Sample> {
    let dataset = folder.dataset();
    let read = |&split| dataset.map(split, front_end, &ReadOptions::default(), Sample::clone);
    let filled = splits.iter().filter(|&&split| dataset.len(split) > 0);
    filled.flat_map(|split| read(split).unwrap()).collect()
}

/// Asserts the data set's samples in some splits, each as `project: buggy -> fixed`, sorted.
#[track_caller]
fn assert_fixes(folder: &Folder, front_end: &dyn FrontEnd, splits: &[Split], expected: &[&str]) {
    let describe = |sample: &Sample| {
        let [buggy, fixed] = [&sample.buggy, &sample.fixed].map(|site| site.text().unwrap());
        format!("{}: {buggy} -> {fixed}", sample.project.as_ref().unwrap())
    };
    let mut fixes = Vec::from_iter(samples(folder, front_end, splits).iter().map(describe));
    fixes.sort();
    assert_eq!(fixes, expected);
}

fn left_out(manifest: &Manifest, splits: &[Split]) -> Vec<String> {
    let of_split = |split| &manifest.splits[split].bugs[0].left_out;
    let reasons = splits.iter().flat_map(of_split);
    let mut reasons = Vec::from_iter(reasons.map(|(why, count)| format!("{why}: {count}")));
    reasons.sort();
    reasons
}
