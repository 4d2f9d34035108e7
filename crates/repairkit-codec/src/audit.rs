//! Measuring what a representation can and cannot do on real code.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use repairkit_core::{Protocol, Sample, Site};
use repairkit_sequence::vocabulary::factors;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::{CodecPair, Error, Input, leak};

/// Measures a pair of representations, one site or sample at a time.
///
/// ```
/// use repairkit_codec::{Audit, Registry};
/// use repairkit_core::{Operand, Operator, Protocol, Sample, Site};
///
/// let [a, b] = ["a", "b"].map(Operand::identifier);
/// let buggy = Site::binary(b.clone(), Operator::Less, a.clone());
/// let sample = Sample::new("1", "swapped-operands", buggy, Site::binary(a, Operator::Less, b));
///
/// let codecs = Registry::builtin().pair("DB3", "DB3")?.fit(Protocol::Strict, [&sample]);
/// let mut audit = Audit::new(&codecs);
/// audit.add_site(&sample.fixed);
/// audit.add_sample(&sample);
/// let report = audit.finish();
/// assert_eq!((report.vocabulary, report.mean_length), (3, Some(5.0)));
/// // Both orders are `ID unknown < ID unknown`.
/// assert_eq!(report.ceilings["swapped-operands"].fraction(), Some(0.0));
/// # Ok::<(), repairkit_codec::Error>(())
/// ```
#[derive(Debug)]
pub struct Audit {
    codecs: CodecPair,
    /// All but the figures of the two tallies.
    report: AuditReport,
    sources: Tally,
    targets: Tally,
    /// The file of the last sample, and the bugs and labels that have been tried for a leak in it.
    tried: (PathBuf, Vec<(Arc<str>, bool)>),
}

/// What an [`Audit`] found. Sites and samples that the representation does not apply to are in none
/// of its figures.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// The representation's name.
    pub representation: String,
    /// The protocol it was fitted under.
    pub protocol: Protocol,
    /// How many sites were added.
    pub sites: usize,
    /// The sites that their own tokens give back byte for byte. A lossy representation has no such share.
    pub round_trip: Option<Share>,
    /// Where the first site that did not come back is.
    pub first_failure: Option<String>,
    /// The samples that give the same tokens as their text parsed afresh. Any other reveals its fix
    /// or its label. Each bug's first sample in each file is tried, since that copies the file.
    pub without_leak: Share,
    /// Where the first sample that leaks is.
    pub first_leak: Option<String>,
    /// By `bug` or `bug/variant`, the samples that a perfect model would [repair](CodecPair::repairs).
    pub ceilings: BTreeMap<String, Share>,
    /// How many distinct tokens a model reads for the sites. Factors and features count one by one.
    pub vocabulary: usize,
    /// The mean number of tokens that it reads for a site, if there were any sites.
    pub mean_length: Option<f64>,
    /// How many distinct tokens it has to write for the samples.
    pub target_vocabulary: usize,
    /// The mean number of tokens that it has to write for a sample, if there were any samples.
    pub target_mean_length: Option<f64>,
}

/// The token lists of one side of a model.
#[derive(Debug, Default)]
struct Tally {
    vocabulary: FxHashSet<String>,
    tokens: usize,
    lists: usize,
}

/// So many of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// How many pass.
    pub count: usize,
    /// How many were tried.
    pub total: usize,
}

impl Audit {
    /// Starts an audit.
    pub fn new(codecs: &CodecPair) -> Self {
        let report = AuditReport {
            representation: codecs.target().name.clone(),
            protocol: codecs.protocol(),
            round_trip: codecs.target().is_lossless.then(Share::default),
            ..AuditReport::default()
        };
        Self {
            codecs: codecs.clone(),
            report,
            sources: Tally::default(),
            targets: Tally::default(),
            tried: Default::default(),
        }
    }

    /// Counts a site toward the round trip and what a model reads.
    pub fn add_site(&mut self, site: &Site) {
        let input = Input::new(site);
        let encoded = self.codecs.encode_target(input, site);
        if is_inapplicable(&encoded) {
            return;
        }
        let report = &mut self.report;
        report.sites += 1;
        if let Some(round_trip) = &mut report.round_trip {
            let decoded = encoded.and_then(|tokens| self.codecs.decode(input, &tokens));
            let is_restored = decoded.is_ok_and(|change| change.restores(site));
            round_trip.add(is_restored);
            if !is_restored {
                report.first_failure.get_or_insert_with(|| location(site));
            }
        }
        if let Ok(source) = self.codecs.encode_source(input) {
            self.sources.add(&source);
        }
    }

    /// Looks for a leak, and counts a sample toward what a model writes and the ceiling of its bug.
    pub fn add_sample(&mut self, sample: &Sample) {
        self.look_for_leak(sample);
        let input = Input::of(sample, self.codecs.protocol());
        let target = self.codecs.encode_target(input, &sample.fixed);
        if let Ok(target) = &target {
            self.targets.add(target);
        }
        if sample.is_correct || is_inapplicable(&target) {
            return;
        }
        let bug = match &sample.variant {
            Some(variant) => format!("{}/{variant}", sample.bug),
            None => sample.bug.to_string(),
        };
        let repairs = target.is_ok_and(|tokens| self.codecs.repairs(sample, &tokens));
        self.report.ceilings.entry(bug).or_default().add(repairs);
    }

    /// The figures.
    pub fn finish(self) -> AuditReport {
        AuditReport {
            vocabulary: self.sources.vocabulary.len(),
            mean_length: self.sources.mean_length(),
            target_vocabulary: self.targets.vocabulary.len(),
            target_mean_length: self.targets.mean_length(),
            ..self.report
        }
    }

    fn look_for_leak(&mut self, sample: &Sample) {
        let applies = self.codecs.target().accepts(&sample.buggy);
        let Some(file) = sample.buggy.file().filter(|_| applies) else {
            return;
        };
        if self.tried.0 != file.path() {
            self.tried = (file.path().into(), Vec::new());
        }
        let sort = (sample.bug.clone(), sample.is_correct);
        if self.tried.1.contains(&sort) {
            return;
        }
        self.tried.1.push(sort);
        let leaks = leak::find(&self.codecs, sample).is_some();
        self.report.without_leak.add(!leaks);
        if leaks {
            (self.report.first_leak).get_or_insert_with(|| location(&sample.buggy));
        }
    }
}

impl Tally {
    fn add(&mut self, tokens: &[String]) {
        self.lists += 1;
        self.tokens += tokens.len();
        for factor in tokens.iter().flat_map(|token| factors(token)) {
            if !self.vocabulary.contains(factor) {
                self.vocabulary.insert(factor.into());
            }
        }
    }

    fn mean_length(&self) -> Option<f64> {
        (self.lists > 0).then(|| self.tokens as f64 / self.lists as f64)
    }
}

impl Share {
    fn add(&mut self, passes: bool) {
        self.count += usize::from(passes);
        self.total += 1;
    }

    /// From 0 to 1, if any were tried.
    pub fn fraction(self) -> Option<f64> {
        (self.total > 0).then(|| self.count as f64 / self.total as f64)
    }
}

fn is_inapplicable(encoded: &Result<Vec<String>, Error>) -> bool {
    matches!(
        encoded,
        Err(Error::NotApplicable { .. } | Error::NoHunks(_) | Error::NeedsSource)
    )
}

fn location(site: &Site) -> String {
    match site.file().zip(site.position()) {
        Some((file, at)) => format!("{}:{at}", file.path().display()),
        None => format!("a {} without source", site.kind()),
    }
}
