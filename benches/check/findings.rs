//! Warnings on unchanged packages, and the share of bugs planted in them that are found and fixed.

use std::path::PathBuf;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use repairkit::codec::Registry;
use repairkit::model_js::{DESCRIPTION, WEIGHTS};
use repairkit::repair::{Calibration, Finding, Repairer, Scanner};
use repairkit_core::{
    Edit, FrontEnd, MutationContext, MutationOperator, Protocol, Site, SourceFile,
};
use repairkit_corpus::{Split, SwappedArguments, SwappedOperands, WrongOperator};
use repairkit_js::JavaScript;
use repairkit_seq2seq::{Architectures, Device, Model};

use crate::{Options, Result};

const ROWS: [(&dyn MutationOperator, Option<&str>); 4] = [
    (&SwappedArguments, None),
    (&SwappedOperands, None),
    (&WrongOperator, Some("uniform")),
    (&WrongOperator, Some("confusable")),
];

/// What became of a planted bug.
struct Outcome {
    is_paper_site: bool,
    /// The confidence of the finding whose patch gives back the file byte for byte.
    fixed: Option<f64>,
}

pub fn measure(packages: &[PathBuf], options: &Options) -> Result {
    let model = match &options.model {
        Some(folder) => Model::load(folder, &Device::cpu())?,
        None => Architectures::default().load_bytes(DESCRIPTION, WEIGHTS, &Device::cpu())?,
    };
    let repairer = Repairer::from_model(model, &Registry::builtin())?;
    let mut scanner = repairer.scanner(&JavaScript)?;
    scanner.walk.honours_gitignore = false;
    // A finding never displaces a more confident one, so the lowest threshold serves for all.
    let thresholds = [&[scanner.threshold], &options.threshold[..]].concat();
    scanner.threshold = thresholds
        .iter()
        .copied()
        .fold(scanner.threshold / 4.0, f64::min);

    let (mut sources, mut warnings) = (Vec::new(), Vec::new());
    let scanned = scanner.paths(packages, |source, findings| {
        sources.push(source.clone());
        warnings.extend(findings.iter().map(|it| it.confidence));
    })?;
    let mut sites = Vec::new();
    for source in sources {
        sites.extend(JavaScript.sites(&JavaScript.parse(source)?));
    }
    println!(
        "{} files ({} skipped), {} lines, {} sites",
        scanned.files,
        scanned.skipped.len(),
        scanned.lines,
        sites.len(),
    );
    if options.split == Split::Validation {
        let allowed = scanned.lines as f64 / Calibration::LINES_PER_WARNING as f64;
        let fitted = Calibration::threshold_for(&warnings, allowed);
        println!("the threshold that this code gives for the default rate: {fitted}");
    }
    if let Some(data) = &options.real {
        let size = (scanned.lines, sites.len());
        crate::real::measure(data, &scanner, thresholds[0], &warnings, size, options)?;
    }
    let rows = ROWS.map(|(operator, variant)| {
        let bugs = sample(&sites, operator, variant, options);
        let outcomes = bugs
            .par_iter()
            .filter_map(|(site, edit)| plant(&scanner, site, edit).transpose());
        outcomes.collect::<Result<Vec<_>>>()
    });
    let rows = rows.into_iter().collect::<Result<Vec<_>>>()?;

    for (index, &threshold) in thresholds.iter().enumerate() {
        let is_above = |confidence: &&f64| **confidence > threshold;
        let count = warnings.iter().filter(is_above).count();
        println!(
            "\nthreshold {threshold:.4}{}: {count} warnings, one in {:.0} lines",
            if index == 0 { " (default)" } else { "" },
            scanned.lines as f64 / count as f64,
        );
        print_shares(&rows, threshold, options.bugs);
    }
    Ok(())
}

/// Bugs at sites in random order: enough of all sites, and then more of the paper's kinds.
fn sample<'a>(
    sites: &'a [Site],
    operator: &dyn MutationOperator,
    variant: Option<&'static str>,
    options: &Options,
) -> Vec<(&'a Site, Edit)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let mut sites = Vec::from_iter(sites.iter().filter(|site| operator.applies_to(site.kind())));
    sites.shuffle(&mut rng);
    let mut draw = |bound| rng.random_range(0..bound);
    let mut context = MutationContext::new(Protocol::Strict, variant, &mut draw);
    let (mut bugs, mut at_paper_sites) = (Vec::new(), 0);
    for site in sites {
        let is_wanted =
            bugs.len() < options.bugs || (site.is_paper_site() && at_paper_sites < options.bugs);
        if is_wanted && let Ok(mutation) = operator.mutate(site, &mut context) {
            at_paper_sites += usize::from(site.is_paper_site());
            bugs.push((site, mutation.edit().clone()));
        }
    }
    bugs
}

/// Writes one bug into its file's text, and checks the sites there in that text parsed afresh.
/// `None` if the text no longer parses.
fn plant(scanner: &Scanner, site: &Site, edit: &Edit) -> Result<Option<Outcome>> {
    let (file, span) = site.file().zip(site.span()).ok_or("a site has no file")?;
    let Ok(planted) = JavaScript.parse(SourceFile::edited(file, edit)?) else {
        return Ok(None);
    };
    let restores = |finding: &&Finding| {
        let patch = finding.suggestion.patch();
        patch.is_some_and(|patch| patch.text() == file.source().text())
    };
    let findings = scanner.within(&planted, edit.resize(span))?;
    Ok(Some(Outcome {
        is_paper_site: site.is_paper_site(),
        fixed: findings.iter().find(restores).map(|it| it.confidence),
    }))
}

fn print_shares(rows: &[Vec<Outcome>], threshold: f64, bugs: usize) {
    println!(
        "{:28}{:>20}{:>20}",
        "found and rightly fixed", "the paper's sites", "all sites"
    );
    let mut means = [0.0; 2];
    for ((operator, variant), outcomes) in ROWS.iter().zip(rows) {
        print!(
            "{:28}",
            format!("{} {}", operator.name(), variant.unwrap_or(""))
        );
        for (takes_all, mean) in [false, true].into_iter().zip(&mut means) {
            let chosen = outcomes
                .iter()
                .filter(|outcome| takes_all || outcome.is_paper_site);
            let chosen: Vec<_> = chosen.take(bugs).collect();
            let fixed = chosen
                .iter()
                .filter(|outcome| outcome.fixed > Some(threshold));
            let share = 100.0 * fixed.count() as f64 / chosen.len() as f64;
            *mean += share / ROWS.len() as f64;
            print!("{:>20}", format!("{share:.1}% of {}", chosen.len()));
        }
        println!();
    }
    println!("{:28}{:>19.1}%{:>19.1}%", "mean", means[0], means[1]);
}
