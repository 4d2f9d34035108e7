//! The share of real bugs that are reported with the developer's fix, at several rates of warnings.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit::repair::{Finding, Scanner};
use repairkit_core::Sample;
use repairkit_corpus::{Dataset, ReadOptions};
use repairkit_js::JavaScript;

use crate::{Options, Result};

const LINES_PER_WARNING: [u64; 3] = [10_000, 5_000, 2_500];

/// `warnings` holds the confidences on unchanged code, which has that many lines and sites.
pub fn measure(
    data: &Path,
    scanner: &Scanner,
    default: f64,
    warnings: &[f64],
    (lines, sites): (u64, usize),
    options: &Options,
) -> Result {
    let mut read = ReadOptions::default();
    read.clones.clone_from(&options.clones);
    let samples = Dataset::open(data)?.map(options.split, &JavaScript, &read, Sample::clone)?;
    let mut bugs = BTreeMap::<_, Vec<_>>::new();
    for sample in samples.iter().filter(|it| !it.is_correct) {
        let found = confidence(scanner, sample)?;
        let is_fix = sample.commit.as_ref().is_some_and(|it| it.is_fix);
        let subset = is_fix.then_some("of commits that name a fix");
        for row in [&*sample.bug, "all"].into_iter().chain(subset) {
            bugs.entry(row).or_default().push(found);
        }
    }
    let mut warnings = warnings.to_vec();
    warnings.sort_by(|a, b| b.total_cmp(a));
    let at_rates = LINES_PER_WARNING.map(|rate| warnings.get((lines / rate) as usize).copied());
    for threshold in [default].into_iter().chain(at_rates.into_iter().flatten()) {
        let count = warnings.partition_point(|&confidence| confidence > threshold);
        println!(
            "\nreal bugs at {threshold:.4}{}: {count} warnings, one in {:.0} lines; as many at random would fall on {:.2}%",
            if threshold == default {
                " (default)"
            } else {
                ""
            },
            lines as f64 / count as f64,
            100.0 * count as f64 / sites as f64,
        );
        for (row, found) in &bugs {
            let fixed = found.iter().filter(|&&bug| bug > Some(threshold)).count();
            let share = 100.0 * fixed as f64 / found.len() as f64;
            println!("{row:30}{fixed:>4} of {:<4}{share:>5.1}%", found.len());
        }
    }
    Ok(())
}

/// That of the finding whose patch is the developer's.
fn confidence(scanner: &Scanner, bug: &Sample) -> Result<Option<f64>> {
    let site = &bug.buggy;
    let (file, span) = site.file().zip(site.span()).ok_or("a site has no file")?;
    let fixed = bug.fixed.file().map(|file| file.source().text());
    let is_fix = |finding: &&Finding| {
        let patch = finding.suggestion.patch();
        patch.is_some_and(|patch| Some(&*patch.text()) == fixed)
    };
    let findings = scanner.within(file, span)?;
    Ok(findings.iter().find(is_fix).map(|it| it.confidence))
}
