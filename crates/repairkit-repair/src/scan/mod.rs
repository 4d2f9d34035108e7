//! Finding bugs without being told where: in one file, or in whole folders.

mod baseline;
mod config;
mod silenced;

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use repairkit_core::{
    DiskFiles, Files, FrontEnd, ParsedFile, Project, Role, Site, SourceFile, Span,
};
use repairkit_corpus::{Skipped, load_in};
use repairkit_files::{WalkOptions, walk_all};
use repairkit_propose::Filter;

pub use self::baseline::Baseline;
pub use self::config::Config;
use self::silenced::Silenced;
use crate::detect::is_dismissed;
use crate::{Error, Finding, Repairer};

/// Files are read until they hold this many bytes, and their sites go to the model together.
const BYTES_AT_ONCE: u64 = 1 << 19;
/// What a file counts as at the least, so that a batch of empty ones ends too.
const SMALLEST_FILE: u64 = 1 << 10;
/// The most sites that the model is given together, however large a file is.
const SITES_AT_ONCE: usize = 4096;

/// A repairer that looks for bugs.
///
/// A finding is the best change to a site, if its confidence is above the threshold, the file
/// still parses with it, and the front end does not [dismiss](FrontEnd::dismissal) it.
/// Of findings that overlap, the most confident is kept. A comment that holds
/// `repairkit-ignore` silences its line, or the next if it stands alone, and `repairkit-ignore-file`
/// silences the file.
///
/// ```no_run
/// use repairkit_codec::Registry;
/// use repairkit_js::JavaScript;
/// use repairkit_repair::Repairer;
/// use repairkit_seq2seq::Device;
///
/// let repairer = Repairer::load("model", &Registry::builtin(), &Device::cpu())?;
/// let scanned = repairer.scanner(&JavaScript)?.paths(&["src"], |_, findings| {
///     for patch in findings.iter().filter_map(|finding| finding.suggestion.patch()) {
///         print!("{}", patch.diff());
///     }
/// })?;
/// println!("{} lines, {} files skipped", scanned.lines, scanned.skipped.len());
/// # Ok::<(), repairkit_repair::Error>(())
/// ```
#[derive(Clone)]
pub struct Scanner<'a> {
    /// The confidence that a finding must be above. It starts as the model's own.
    pub threshold: f64,
    /// What is left out of a folder. At first, `.gitignore` is honoured.
    pub walk: WalkOptions,
    /// The bugs that are not reported. There are none at first.
    pub unreported: BTreeSet<String>,
    repairer: &'a Repairer,
    front_end: &'a dyn FrontEnd,
}

/// What a scan of files and folders went through.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scanned {
    /// The files that were checked.
    pub files: u64,
    /// Their lines.
    pub lines: u64,
    /// The files and folders that could not be checked, and why.
    pub skipped: Vec<Skipped>,
}

impl Repairer {
    /// Starts looking for bugs in `front_end`'s language. The model must be calibrated.
    pub fn scanner<'a>(&'a self, front_end: &'a dyn FrontEnd) -> Result<Scanner<'a>, Error> {
        self.check_can_repair(front_end)?;
        let mut walk = WalkOptions::default();
        walk.honours_gitignore = true;
        Ok(Scanner {
            threshold: self.threshold().ok_or(Error::CannotDetect)?,
            walk,
            unreported: BTreeSet::new(),
            repairer: self,
            front_end,
        })
    }
}

impl Scanner<'_> {
    /// Checks the files of this language among and under `paths`, on rayon's threads.
    ///
    /// `each` is given every checked file with its findings, in the order of `paths` and then by
    /// name. Only one batch of files is in memory at a time.
    pub fn paths(
        &self,
        paths: &[impl AsRef<Path>],
        each: impl FnMut(&SourceFile, Vec<Finding>),
    ) -> Result<Scanned, Error> {
        self.entries(walk_all(paths, self.front_end, &self.walk)?, each)
    }

    /// The same for what a [walk](walk_all) gives, so that the caller can choose among its files.
    pub fn entries(
        &self,
        entries: impl Iterator<Item = Result<PathBuf, Skipped>>,
        mut each: impl FnMut(&SourceFile, Vec<Finding>),
    ) -> Result<Scanned, Error> {
        let mut entries = entries.peekable();
        let (mut scanned, project) = (Scanned::default(), Project::on_disk(self.front_end));
        while entries.peek().is_some() {
            let read = |entry: Result<PathBuf, Skipped>| {
                let path = entry?;
                load_in(&path, self.front_end, &project)
                    .map_err(|reason| Skipped::new(&path, &reason))
            };
            let batch = next_batch(&mut entries).into_par_iter().map(read);
            let mut files = Vec::new();
            for file in batch.collect::<Vec<_>>() {
                match file {
                    Ok(file) => files.push(file),
                    Err(skipped) => scanned.skipped.push(skipped),
                }
            }
            for (file, findings) in zip(&files, self.findings(&files, |_| true)?) {
                scanned.files += 1;
                scanned.lines += u64::from(file.source().line_count());
                each(file.source(), findings);
            }
        }
        Ok(scanned)
    }

    /// A parsed file's findings, in source order.
    pub fn file(&self, file: &ParsedFile) -> Result<Vec<Finding>, Error> {
        self.within(file, file.span())
    }

    /// As [`file`](Self::file), looking only at the sites that overlap a span, such as a change.
    pub fn within(&self, file: &ParsedFile, span: Span) -> Result<Vec<Finding>, Error> {
        let overlaps = |site: &Site| site.span().is_some_and(|own| own.overlaps(span));
        Ok((self.findings(std::slice::from_ref(file), overlaps)?).concat())
    }

    fn findings(
        &self,
        files: &[ParsedFile],
        is_wanted: impl Fn(&Site) -> bool + Sync,
    ) -> Result<Vec<Vec<Finding>>, Error> {
        let wanted_sites = |file| {
            let mut sites = self.repairer.sites(file, self.front_end);
            sites.retain(&is_wanted);
            sites
        };
        let sites: Vec<Vec<Site>> = files.par_iter().map(wanted_sites).collect();
        let mut suspects = Vec::new();
        for sites in sites.concat().chunks(SITES_AT_ONCE) {
            suspects.extend(self.repairer.suspects(sites, self.threshold)?);
        }
        let mut suspects = suspects.into_iter();
        let by_file: Vec<Vec<Vec<Finding>>> = (sites.iter())
            .map(|sites| suspects.by_ref().take(sites.len()).collect())
            .collect();
        let chosen = |(file, by_site)| self.chosen(file, by_site);
        Ok(files.par_iter().zip(by_file).map(chosen).collect())
    }

    /// What is reported of each site's candidates, which come most confident first.
    fn chosen(&self, file: &ParsedFile, mut by_site: Vec<Vec<Finding>>) -> Vec<Finding> {
        by_site.retain(|candidates| !candidates.is_empty());
        if by_site.is_empty() {
            return Vec::new();
        }
        let (silenced, filter) = (Silenced::of(file), Filter::new(file, self.front_end));
        let can_report = |finding: &Finding| {
            let change = &finding.suggestion;
            let starts = [finding.site_start(), change.span().start];
            !self.unreported.contains(&*finding.bug)
                && !starts.iter().any(|&start| silenced.covers(start))
                && filter.parses(change)
                && !is_dismissed(
                    &change.site,
                    change.patch().map(|patch| patch.edit()),
                    self.front_end,
                )
        };
        let best = by_site.into_par_iter();
        let best = best.filter_map(|candidates| candidates.into_iter().find(can_report));
        drop_overlapping(best.collect())
    }
}

impl Finding {
    /// The site's tokens, without those in the bodies of functions. Moving or reformatting the site,
    /// or changing a callback that it passes, leaves this as it is.
    pub fn code(&self) -> String {
        let site = &self.suggestion.site;
        let node = site.node().into_iter();
        let bodies = node.flat_map(|node| node.outermost(Role::FUNCTION_BODY));
        let bodies: Vec<_> = bodies.map(|body| body.span()).collect();
        let tokens = site.tokens().into_iter().flatten();
        let outside = tokens.filter(|token| !bodies.iter().any(|body| body.contains(token.span)));
        Vec::from_iter(outside.flat_map(|token| token.text.lines())).join(" ")
    }

    /// Whether one of these lines holds the start of the site, or an end of its change.
    pub fn touches(&self, lines: &[Range<u32>]) -> bool {
        let change = self.suggestion.span();
        self.suggestion.site.file().is_some_and(|file| {
            let own = [self.site_start(), change.start, change.end]
                .map(|offset| file.position(offset).line);
            lines
                .iter()
                .any(|range| own.iter().any(|line| range.contains(line)))
        })
    }

    fn site_start(&self) -> u32 {
        self.suggestion.site.span().unwrap_or_default().start
    }
}

fn real_path(path: &Path) -> PathBuf {
    DiskFiles::new(".").real_path(path)
}

fn next_batch(
    entries: impl Iterator<Item = Result<PathBuf, Skipped>>,
) -> Vec<Result<PathBuf, Skipped>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for entry in entries {
        let metadata = entry.as_ref().ok().and_then(|path| path.metadata().ok());
        bytes += metadata
            .map_or(0, |metadata| metadata.len())
            .max(SMALLEST_FILE);
        batch.push(entry);
        if bytes >= BYTES_AT_ONCE {
            break;
        }
    }
    batch
}

/// Drops each finding whose change overlaps a more confident one's, so that all can be applied.
fn drop_overlapping(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let mut taken = BTreeMap::new();
    findings.retain(|finding| {
        let Span { start, end } = finding.suggestion.span();
        let before = taken.range(..end).next_back();
        let is_free = before.is_none_or(|(_, &taken_end)| taken_end <= start);
        is_free && taken.insert(start, end).is_none()
    });
    findings.sort_by_key(|finding| (finding.site_start(), finding.suggestion.span()));
    findings
}
