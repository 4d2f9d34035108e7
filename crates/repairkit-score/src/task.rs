//! What is fitted on the training split, apart from a model.

use std::collections::BTreeSet;
use std::sync::Arc;

use repairkit_codec::{CodecPair, Decoded, Input, Pair, Registry};
use repairkit_core::{Protocol, Sample, Shape, SiteKind};
use repairkit_sequence::Pairs;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rule::FixedRule;
use crate::{Error, Samples};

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
    #[serde(default)]
    has_one_token_targets: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_hunks: bool,
    #[serde(rename = "operator_counts")]
    pub rule: FixedRule,
}

/// Samples as a model is trained on them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Encoded {
    /// Their sources and targets.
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

    /// For a system that answers lines or hunks with source text. It reads none of the samples.
    pub fn for_lines(samples: &Samples) -> Result<Self, Error> {
        let pair = Registry::builtin().pair("LINE", "LINE")?;
        Ok(Self {
            codecs: pair.fitter(samples.protocol()).finish(),
            facts: Facts {
                site_kinds: [SiteKind::Line].into(),
                ..Facts::new(samples)
            },
        })
    }

    /// For another system, whose candidates are tokens of a representation or else source text, on
    /// samples of these kinds. Only what that needs is fitted on `training`.
    pub fn for_other_system(
        pair: Option<&Pair>,
        kinds: &[SiteKind],
        training: &Samples,
    ) -> Result<Self, Error> {
        match pair {
            Some(pair) => Self::fit(pair, training),
            None if kinds == [SiteKind::Line] => Self::for_lines(training),
            None => Self::fit(&Registry::builtin().pair("WT1", "WT1")?, training),
        }
    }

    /// A JSON object that [`restore`](Self::restore) reads.
    pub fn save(&self) -> Value {
        let mut saved = json!(self.facts);
        saved["codecs"] = self.codecs.save();
        saved
    }

    /// The task that was saved. Keys of the caller's own may stand beside its keys.
    pub fn restore(saved: &Value, representations: &Registry) -> Result<Self, Error> {
        Ok(Self {
            facts: Facts::deserialize(saved).map_err(|it| Error::Damaged(it.to_string()))?,
            codecs: representations.restore(&saved["codecs"])?,
        })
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
    pub fn knows_correct_code(&self) -> bool {
        self.facts.has_correct_samples
    }

    /// Whether some of them were hunks, so that a model can replace, insert and delete several lines.
    pub fn knows_hunks(&self) -> bool {
        self.facts.has_hunks
    }

    /// Whether every target was one token, so that one decoder step scores every repair.
    pub fn has_one_token_targets(&self) -> bool {
        self.facts.has_one_token_targets
    }

    /// What a target does to a site, unless it holds the unknown token, does not decode, or leaves the
    /// site as it is. `as_written` is the target that leaves it alone.
    pub fn change(
        &self,
        input: Input<'_>,
        as_written: &[String],
        tokens: &[String],
    ) -> Option<Decoded> {
        if tokens == as_written || tokens.iter().any(|token| token == "<unk>") {
            return None;
        }
        let decoded = self.codecs.decode(input, tokens).ok()?;
        (!decoded.keeps(input.site())).then_some(decoded)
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
        Ok(self.extend(samples, |_| 1)?.1.pairs)
    }

    /// A sample's target, unless the target representation cannot express its fix.
    pub fn target(&self, sample: &Sample) -> Result<Option<Vec<String>>, Error> {
        let input = Input::of(sample, self.protocol());
        match self.codecs.encode_target(input, &sample.fixed) {
            Err(repairkit_codec::Error::Inexpressible(_)) => Ok(None),
            target => Ok(Some(target?)),
        }
    }

    /// Fits and [extends](Self::extend). Most representations learn nothing from data, and for them
    /// one pass does both.
    pub fn fit_and_encode(
        pair: &Pair,
        training: &Samples,
        mut times: impl FnMut(&Sample) -> usize,
    ) -> Result<(Self, Encoded), Error> {
        let mut fitter = pair.fitter(training.protocol());
        let unfitted = Self {
            codecs: pair.fitter(training.protocol()).finish(),
            facts: Facts::new(training),
        };
        let (mut task, encoded) = unfitted.extend(training, |sample| {
            fitter.observe(sample);
            times(sample)
        })?;
        task.codecs = fitter.finish();
        if task.codecs.save() == unfitted.codecs.save() {
            return Ok((task, encoded));
        }
        drop(encoded);
        task.extend(training, times)
    }

    /// Encodes samples with these codecs, and gives the task of a model that is then trained on them.
    /// `times` says how often each sample is to be counted.
    pub fn extend(
        &self,
        samples: &Samples,
        mut times: impl FnMut(&Sample) -> usize,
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
            let times = times(&sample);
            match tokens? {
                Some((source, target)) => {
                    facts.has_one_token_targets &= target.len() == 1;
                    (0..times).for_each(|_| encoded.pairs.push(&source, &target));
                }
                None => encoded.inexpressible += 1,
            }
            facts.observe(&sample);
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

    /// Refuses another language than that of the training samples.
    pub fn check_language(&self, given: &str) -> Result<(), Error> {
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
        self.has_hunks |= matches!(sample.buggy.shape(), Shape::Hunk(_));
        self.rule.observe(sample);
    }
}
