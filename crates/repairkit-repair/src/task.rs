//! What is fitted on the training split, apart from a model.

use std::collections::BTreeSet;
use std::sync::Arc;

use repairkit_codec::{CodecPair, Input, Pair};
use repairkit_core::{Protocol, Sample, SiteKind};
use repairkit_seq2seq::Pairs;
use serde::{Deserialize, Serialize};

use crate::evaluate::rule::FixedRule;
use crate::{Error, Samples, Weights};

/// A repair problem as tokens: the fitted codecs, and what the training samples were.
#[derive(Clone, Debug)]
pub struct Task {
    pub(crate) codecs: CodecPair,
    pub(crate) facts: Facts,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Facts {
    language: String,
    bugs: BTreeSet<Arc<str>>,
    site_kinds: BTreeSet<SiteKind>,
    has_correct_samples: bool,
    /// Whether every target was one token, so that one decoder step scores every repair.
    #[serde(default)]
    pub has_one_token_targets: bool,
    #[serde(rename = "operator_counts")]
    pub rule: FixedRule,
}

/// Samples as a model is trained on them.
#[derive(Default)]
pub(crate) struct Encoded {
    pub pairs: Pairs,
    /// Samples whose fix the target representation cannot express.
    pub inexpressible: usize,
}

/// A source and a target.
type TokenPair = (Vec<String>, Vec<String>);

impl Task {
    /// Fits a pair of representations. The samples should be those of the training split.
    pub fn fit(pair: &Pair, training: &Samples) -> Result<Self, Error> {
        let (mut fitter, mut facts) = (pair.fitter(training.protocol()), Facts::new(training));
        training.stream(Sample::clone, |sample| {
            fitter.observe(&sample);
            facts.observe(&sample);
            Ok(())
        })?;
        let codecs = fitter.finish();
        Ok(Self { codecs, facts })
    }

    /// The fitted source and target representations.
    pub fn codecs(&self) -> &CodecPair {
        &self.codecs
    }

    /// The language of the training samples.
    pub fn language(&self) -> &str {
        &self.facts.language
    }

    /// Their protocol.
    pub fn protocol(&self) -> Protocol {
        self.codecs.protocol()
    }

    /// Whether some of them were sites of this kind.
    pub fn covers(&self, kind: SiteKind) -> bool {
        self.facts.site_kinds.contains(&kind)
    }

    /// Whether some of them were correct code, without which a model cannot tell where a bug is.
    pub(crate) fn knows_correct_code(&self) -> bool {
        self.facts.has_correct_samples
    }

    /// A sample's source and target, unless the target representation cannot express its fix.
    pub fn encode(&self, sample: &Sample) -> Result<Option<TokenPair>, Error> {
        let source = self
            .codecs
            .encode_source(Input::of(sample, self.protocol()))?;
        Ok(self.target(sample)?.map(|target| (source, target)))
    }

    /// What a model would be trained on: every sample that can be [encoded](Self::encode).
    pub fn pairs(&self, samples: &Samples) -> Result<Pairs, Error> {
        Ok(self.extend(samples, &Weights::default(), |_| {})?.1.pairs)
    }

    pub(crate) fn target(&self, sample: &Sample) -> Result<Option<Vec<String>>, Error> {
        let input = Input::of(sample, self.protocol());
        match self.codecs.encode_target(input, &sample.fixed) {
            Err(repairkit_codec::Error::Inexpressible(_)) => Ok(None),
            target => Ok(Some(target?)),
        }
    }

    /// Most representations learn nothing from data, and for them one pass both fits and encodes.
    pub(crate) fn fit_and_encode(
        pair: &Pair,
        training: &Samples,
        weights: &Weights,
        mut each: impl FnMut(),
    ) -> Result<(Self, Encoded), Error> {
        let mut fitter = pair.fitter(training.protocol());
        let unfitted = Self {
            codecs: pair.fitter(training.protocol()).finish(),
            facts: Facts::new(training),
        };
        let (mut task, encoded) = unfitted.extend(training, weights, |sample| {
            fitter.observe(sample);
            each();
        })?;
        task.codecs = fitter.finish();
        if task.codecs.save() == unfitted.codecs.save() {
            return Ok((task, encoded));
        }
        drop(encoded);
        task.extend(training, weights, |_| each())
    }

    /// Encodes samples with these codecs, and gives the task of a model that is then trained on them.
    pub(crate) fn extend(
        &self,
        samples: &Samples,
        weights: &Weights,
        mut each: impl FnMut(&Sample),
    ) -> Result<(Self, Encoded), Error> {
        self.check(samples)?;
        let mut facts = Facts {
            bugs: self.facts.bugs.clone(),
            has_one_token_targets: true,
            ..Facts::new(samples)
        };
        let mut encoded = Encoded::default();
        let encode = |sample: &Sample| (sample.clone(), self.encode(sample));
        samples.stream(encode, |(sample, tokens)| {
            match tokens? {
                Some((source, target)) => {
                    facts.has_one_token_targets &= target.len() == 1;
                    (0..weights.of(&sample)).for_each(|_| encoded.pairs.push(&source, &target));
                }
                None => encoded.inexpressible += 1,
            }
            facts.observe(&sample);
            each(&sample);
            Ok(())
        })?;
        facts.rule.inherit(&self.facts.rule);
        let codecs = self.codecs.clone();
        Ok((Self { codecs, facts }, encoded))
    }

    /// Refuses samples of another language or protocol.
    pub(crate) fn check(&self, samples: &Samples) -> Result<(), Error> {
        let (model, data) = (self.protocol(), samples.protocol());
        if model != data {
            return Err(Error::OtherProtocol { model, data });
        }
        self.check_language(samples.front_end.language())
    }

    pub(crate) fn check_language(&self, given: &str) -> Result<(), Error> {
        if given == self.language() {
            return Ok(());
        }
        Err(Error::OtherLanguage {
            model: self.language().into(),
            given: given.into(),
        })
    }
}

impl Facts {
    fn new(samples: &Samples) -> Self {
        Self {
            language: samples.front_end.language().into(),
            ..Self::default()
        }
    }

    fn observe(&mut self, sample: &Sample) {
        self.bugs.insert(sample.bug.clone());
        self.site_kinds.insert(sample.buggy.kind());
        self.has_correct_samples |= sample.is_correct;
        self.rule.observe(sample);
    }
}

/// `BUG` or `BUG/VARIANT`, as saved models and flags spell it.
pub(crate) fn bug_name(bug: &str, variant: Option<&str>) -> String {
    variant.map_or_else(|| bug.to_owned(), |variant| format!("{bug}/{variant}"))
}
