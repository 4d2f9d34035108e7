//! Checks that a representation keeps its claims. It needs no parser.
//!
//! ```
//! use repairkit_codec::{Registry, conformance};
//!
//! conformance::check(&Registry::builtin(), "TF1")?;
//! # Ok::<(), conformance::Violation>(())
//! ```
//!
//! The representation is fitted under both protocols, on no samples and on generated ones, and each
//! [`Law`] is tried on samples with awkward names, literals and spacing, of every kind that it
//! applies to, with and without source. One that [claims hunks](crate::Info::hunks) is also given
//! hunks that replace, insert and delete lines. Runs are seeded, and a failing sample is shrunk.

mod generate;
mod hunks;
mod laws;
mod syntax;

use std::fmt;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};
use repairkit_core::{Protocol, Sample, Site, SiteKind};

use self::laws::{Case, Noise, Subject};
use crate::Registry;

const TRAINING_SAMPLES_PER_KIND: usize = 24;

/// Runs the [`Kit`] with its defaults on the representation of that name.
pub fn check(registry: &Registry, name: &str) -> Result<(), Violation> {
    Kit::default().check(registry, name)
}

/// The checks, with their settings.
#[derive(Clone, Debug)]
pub struct Kit {
    cases: u32,
    real: Vec<Sample>,
}

/// What a representation must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// It is registered, applies to some kind of site, and encodes every site of those kinds.
    Encodes,
    /// If lossless, a site's own tokens decode to the site, byte for byte.
    RoundTrip,
    /// If lossless, a fix's tokens decode to the fix unless they equal the bug's. They never do for
    /// two operators, or for either order of two identifiers that differ in a letter or digit.
    Repair,
    /// Any tokens decode to a change inside the site, or to an error.
    AnyOutputIsSafe,
    /// Source text never comes out as a model's marker, such as `<unk>`.
    Markers,
    /// Equal training gives equal state, and equal sites give equal tokens.
    Determinism,
    /// A codec restored from its JSON saves and encodes as it did before.
    SaveAndRestore,
    /// A mutant gives the same tokens as its text parsed afresh, so they reveal neither its fix nor
    /// that it is a mutant.
    NoLeak,
}

/// A law that a representation breaks.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{representation} breaks the law {law:?}: {detail}")]
#[non_exhaustive]
pub struct Violation {
    /// The representation's name.
    pub representation: String,
    /// The law.
    pub law: Law,
    /// What happened, and on which site.
    pub detail: String,
}

/// A law, and how it was broken.
type Breach = (Law, String);

impl Default for Kit {
    fn default() -> Self {
        Self {
            cases: 128,
            real: Vec::new(),
        }
    }
}

impl Kit {
    /// Sets how many samples are generated for each kind of site and each fitting. The default is 128.
    #[must_use]
    pub fn cases(self, cases: u32) -> Self {
        Self { cases, ..self }
    }

    /// Adds real sites. Those that the representation does not apply to are passed over.
    #[must_use]
    pub fn sites(self, sites: impl IntoIterator<Item = Site>) -> Self {
        self.samples(sites.into_iter().map(|site| Sample::correct("", "", site)))
    }

    /// Adds real samples, which are also held to [`Law::Repair`].
    #[must_use]
    pub fn samples(mut self, samples: impl IntoIterator<Item = Sample>) -> Self {
        self.real.extend(samples);
        self
    }

    /// Checks the representation of that name, and stops at the first violation.
    pub fn check(&self, registry: &Registry, name: &str) -> Result<(), Violation> {
        self.run(registry, name).map_err(|(law, detail)| Violation {
            representation: name.to_owned(),
            law,
            detail,
        })
    }

    fn run(&self, registry: &Registry, name: &str) -> Result<(), Breach> {
        let found = registry.get(name).map(|found| found.info());
        let info = found.map_err(|error| (Law::Encodes, error.to_string()))?;
        if info.kinds.is_empty() {
            return Err((Law::Encodes, "it applies to no kind of site".into()));
        }
        let mut real = self.real.clone();
        real.retain(|sample| info.accepts(&sample.buggy));
        let mut draws = self.runner(0);
        let mut training: Vec<Sample> = real.iter().step_by(2).cloned().collect();
        let of_kinds = info.kinds.iter().map(|&kind| generate::cases(kind).boxed());
        let takes_hunks = info.takes_hunks && info.applies_to(SiteKind::Line);
        let generators: Vec<_> = of_kinds
            .chain(takes_hunks.then(|| hunks::cases().boxed()))
            .collect();
        for cases in &generators {
            let samples = cases.prop_map(|case| case.sample);
            training
                .extend((0..TRAINING_SAMPLES_PER_KIND).filter_map(|_| draw(&samples, &mut draws)));
        }
        let fittings = [Protocol::Strict, Protocol::Paper]
            .into_iter()
            .flat_map(|protocol| [(protocol, &[][..]), (protocol, &training)]);
        for (seed, (protocol, training)) in (1..).zip(fittings) {
            let subject = Subject::fit(registry, name, protocol, training)?;
            for cases in &generators {
                search(&subject, cases, self.runner(seed))?;
            }
            let noises = Noise::any();
            for sample in &real {
                let case = Case {
                    sample: sample.clone(),
                    must_differ: false,
                };
                subject.check(&case, &draw(&noises, &mut draws).unwrap_or_default())?;
            }
        }
        Ok(())
    }

    fn runner(&self, seed: u8) -> TestRunner {
        let config = Config {
            cases: self.cases,
            failure_persistence: None,
            ..Config::default()
        };
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        TestRunner::new_with_rng(config, rng)
    }
}

/// As `Display`, since this is what `main` and `unwrap` show.
impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn draw<S: Strategy>(strategy: &S, runner: &mut TestRunner) -> Option<S::Value> {
    Some(strategy.new_tree(runner).ok()?.current())
}

/// Looks for a case that breaks a law, and reports the smallest.
fn search(
    subject: &Subject,
    cases: impl Strategy<Value = Case>,
    mut runner: TestRunner,
) -> Result<(), Breach> {
    let outcome = runner.run(&(cases, Noise::any()), |(case, noise)| {
        let checked = subject.check(&case, &noise);
        checked.map_err(|(_, detail)| TestCaseError::fail(detail))
    });
    match outcome {
        Ok(()) => Ok(()),
        Err(TestError::Abort(reason)) => Err((Law::Encodes, reason.to_string())),
        Err(TestError::Fail(reason, (case, noise))) => {
            subject.check(&case, &noise)?;
            let detail = format!("this happened only some of the time: {reason}");
            Err((Law::Determinism, detail))
        }
    }
}
