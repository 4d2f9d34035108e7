use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;
use repairkit_codec::{Audit as Auditor, AuditReport, Info};
use repairkit_core::{FrontEnd, Sample, Site, SiteKind};
use repairkit_corpus::{Dataset, Split, load};
use repairkit_files::{WalkOptions, walk};
use repairkit_repair::Samples;
use serde_json::json;

use crate::cli::output::{Format, note, percent, row, table};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{Error, Selection};

const FILES_AT_ONCE: usize = 256;

/// Measure representations: round trip, ceiling for each bug, vocabulary and length
#[derive(Args)]
#[command(after_help = "Example:
  repairkit dataset audit data --corpus corpus

The exit status is 1 if a lossless representation does not give every site back, or if any
representation leaks a sample's fix.")]
pub struct Audit {
    /// A data set of source code
    data: PathBuf,
    /// A representation; can be repeated [default: all that apply]
    #[arg(long, value_name = "NAME")]
    repr: Vec<String>,
    /// Take the sites from every file of this folder [default: from the files that have samples]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Seed of --limit, which holds for each split
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Audit {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let data = Dataset::open(&self.data)?;
        let read = |split, options: &_| Samples::new(&data, split, options, &toolkit.front_ends);
        let training = Samples::training(&data, &toolkit.front_ends)?;
        let mut auditors = self.fit(toolkit, &data, &training)?;

        let splits = Split::ALL.into_iter().filter(|&split| data.len(split) > 0);
        let count = |split| self.selection.count(&data, split);
        let mut count_sample =
            terminal::monitor().counter("auditing", splits.clone().map(count).sum());
        let mut last_file = PathBuf::new();
        for split in splits {
            read(split, &self.selection.options(self.seed))?.batches(|samples| {
                let mut sites = Vec::new();
                for sample in &samples {
                    count_sample();
                    if self.corpus.is_none() {
                        sites.extend(new_sites(sample, training.front_end(), &mut last_file));
                    }
                }
                add(&mut auditors, &sites, &samples);
                Ok(())
            })?;
        }
        if let Some(folder) = &self.corpus {
            let with_lines = data.manifest().site_kinds.contains(&SiteKind::Line);
            add_corpus(&mut auditors, folder, training.front_end(), with_lines)?;
        }

        let reports: Vec<_> = auditors.into_iter().map(Auditor::finish).collect();
        let json = json!({ "representations": reports });
        format.print(&json, |out| write(out, &reports))?;
        for report in &reports {
            let name = &report.representation;
            if let Some(place) = &report.first_failure {
                note(format!("{name} does not give back the site at {place}"));
            }
            if let Some(place) = &report.first_leak {
                note(format!(
                    "{name} leaks: the sample at {place} does not encode as its text parsed afresh"
                ));
            }
        }
        let is_sound =
            |report: &AuditReport| report.first_failure.is_none() && report.first_leak.is_none();
        Ok(Status::of(reports.iter().all(is_sound)))
    }

    /// Fits every representation in one pass.
    fn fit(&self, toolkit: &Toolkit, data: &Dataset, training: &Samples) -> Result<Vec<Auditor>> {
        let (registry, kinds) = (&toolkit.representations, &data.manifest().site_kinds);
        let applies = |info: &Info| kinds.iter().any(|&kind| info.applies_to(kind));
        let mut names: Vec<_> = self.repr.iter().collect();
        if names.is_empty() {
            let applicable = registry.iter().filter(|info| applies(info));
            names.extend(applicable.map(|info| &info.name));
        }
        let mut fitters = Vec::new();
        for name in names {
            if !applies(&registry.get(name)?.info())
                && let Some(&kind) = kinds.first()
            {
                registry.require(name, kind)?;
            }
            fitters.push(registry.pair(name, name)?.fitter(training.protocol()));
        }
        training.batches(|samples| {
            (fitters.par_iter_mut())
                .for_each(|fitter| samples.iter().for_each(|sample| fitter.observe(sample)));
            Ok(())
        })?;
        let fitted = fitters.into_iter().map(|fitter| fitter.finish());
        Ok(fitted.map(|codecs| Auditor::new(&codecs)).collect())
    }
}

/// A sample's line, or else every site of its file, once for each file.
fn new_sites(sample: &Sample, front_end: &dyn FrontEnd, last_file: &mut PathBuf) -> Vec<Site> {
    match sample.fixed.file() {
        _ if sample.buggy.kind() == SiteKind::Line => vec![sample.buggy.clone()],
        Some(file) if file.path() != last_file => {
            *last_file = file.path().into();
            front_end.sites(file)
        }
        _ => Vec::new(),
    }
}

fn add_corpus(
    auditors: &mut [Auditor],
    folder: &Path,
    front_end: &dyn FrontEnd,
    with_lines: bool,
) -> Result<()> {
    let paths = walk(folder, front_end, &WalkOptions::default())?.paths;
    let (monitor, mut skipped) = (terminal::monitor(), 0);
    for (batch, chunk) in paths.chunks(FILES_AT_ONCE).enumerate() {
        monitor.advance("round trips", batch * FILES_AT_ONCE, paths.len(), "");
        let parse = |path: &PathBuf| load(path, front_end).ok();
        let files: Vec<_> = chunk.par_iter().filter_map(parse).collect();
        skipped += chunk.len() - files.len();
        let sites = files.par_iter().flat_map_iter(|file| {
            let lines = (1..=file.source().line_count()).take_while(|_| with_lines);
            lines
                .filter_map(|line| Site::line(file, line).ok())
                .chain(front_end.sites(file))
        });
        add(auditors, &sites.collect::<Vec<_>>(), &[]);
    }
    let read = paths.len() - skipped;
    if read == 0 {
        let refusal = format!("holds no file that can be read as {}", front_end.language());
        return Err(Error::refusal(folder, refusal).into());
    }
    note(format!(
        "read {read} files, and skipped {skipped} that are minified or cannot be parsed"
    ));
    Ok(())
}

fn add(auditors: &mut [Auditor], sites: &[Site], samples: &[Sample]) {
    auditors.par_iter_mut().for_each(|auditor| {
        sites.iter().for_each(|site| auditor.add_site(site));
        samples.iter().for_each(|sample| auditor.add_sample(sample));
    });
}

fn write(out: &mut dyn Write, reports: &[AuditReport]) -> io::Result<()> {
    let bugs = BTreeSet::from_iter(reports.iter().flat_map(|report| report.ceilings.keys()));
    let mut sites = vec![row![
        "",
        "sites",
        "given back",
        "reads: vocabulary",
        "mean length",
        "writes: vocabulary",
        "mean length"
    ]];
    let mut ceilings = vec![row!["ceiling"]];
    ceilings[0].extend(bugs.iter().map(ToString::to_string));
    for report in reports {
        let given_back = report
            .round_trip
            .map_or("lossy".into(), |share| share.count.to_string());
        let length = |mean: Option<f64>| mean.map_or("-".into(), |mean| format!("{mean:.2}"));
        sites.push(row![
            report.representation,
            report.sites,
            given_back,
            report.vocabulary,
            length(report.mean_length),
            report.target_vocabulary,
            length(report.target_mean_length)
        ]);
        let share = |bug| report.ceilings.get(bug)?.fraction();
        let mut row = row![report.representation];
        row.extend(
            bugs.iter()
                .map(|&bug| share(bug).map_or("-".into(), percent)),
        );
        ceilings.push(row);
    }
    table(out, 1, &sites)?;
    writeln!(out)?;
    table(out, 1, &ceilings)
}
