//! Data sets of one-line fixes.

mod codrep;
mod history;
mod hunks;
mod imitate;
mod list;
mod mine;
mod pairs;
mod reading;
mod sites;

use repairkit_core::{FrontEnd, Sample};
use repairkit_corpus::{Dataset, Manifest, ReadOptions, Split};

use crate::Folder;

/// A class whose fourth line is `line`.
fn class(package: &str, line: &str) -> String {
    format!("package {package};\nclass A {{\n  int f() {{\n    {line}\n  }}\n}}\n")
}

fn samples(folder: &Folder, front_end: &dyn FrontEnd, splits: &[Split]) -> Vec<Sample> {
    let dataset = Dataset::open(folder.path("data")).unwrap();
    let read = |&split| dataset.map(split, front_end, &ReadOptions::default(), Sample::clone);
    let filled = splits.iter().filter(|&&split| dataset.len(split) > 0);
    filled.flat_map(|split| read(split).unwrap()).collect()
}

/// `project: buggy -> fixed` for each sample, sorted.
fn fixes(samples: &[Sample]) -> Vec<String> {
    let describe = |sample: &Sample| {
        let [buggy, fixed] = [&sample.buggy, &sample.fixed].map(|site| site.text().unwrap());
        format!("{}: {buggy} -> {fixed}", sample.project.as_ref().unwrap())
    };
    let mut fixes: Vec<_> = samples.iter().map(describe).collect();
    fixes.sort();
    fixes
}

fn left_out(manifest: &Manifest, splits: &[Split]) -> Vec<String> {
    let reasons = splits
        .iter()
        .flat_map(|split| &manifest.splits[split].bugs[0].left_out);
    let mut reasons: Vec<_> = reasons
        .map(|(why, count)| format!("{why}: {count}"))
        .collect();
    reasons.sort();
    reasons
}
