//! What is fitted on the training split, apart from a model.

use std::collections::BTreeSet;
use std::sync::Arc;

use repairkit_codec::{CodecPair, Decoded, Input, Pair, Registry};
use repairkit_core::{Protocol, Sample, Shape, SiteKind};
use repairkit_sequence::Pairs;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rule::FixedRule;
use crate::{Error, FrontEnds, Samples};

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
    /// What the caller labelled the sample of each pair.
    pub labels: Vec<usize>,
    /// Samples whose fix the target representation cannot express.
    pub inexpressible: usize,
}

/// A source and a target.
type TokenPair = (Vec<String>, Vec<String>);

impl Task {
    /// Fits a pair of representations. The samples should be those of the training split.
    pub fn fit(pair: &Pair, training: &Samples) -> Result<Self, Error> {
        let (mut fitter, mut facts) = (pair.fitter(training.protocol()), Facts::new(training));
        let drawn = Self::fit_on_draw(pair, training)?;
        training.stream(Sample::clone, |sample| {
            if drawn.is_none() {
                fitter.observe(&sample);
            }
            facts.observe(&sample);
            Ok(())
        })?;
        let codecs = drawn.unwrap_or_else(|| fitter.finish());
        Ok(Self { codecs, facts })
    }

    /// The same codecs, for a caller that only encodes. For most representations it reads no sample.
    pub fn for_encoding(pair: &Pair, training: &Samples) -> Result<Self, Error> {
        let facts = Facts::new(training);
        match Self::fit_on_draw(pair, training)? {
            Some(codecs) => Ok(Self { codecs, facts }),
            None => Ok(Self::fit(pair, training)?.without_history()),
        }
    }

    /// The codecs, if a draw of the samples is enough for them.
    fn fit_on_draw(pair: &Pair, training: &Samples) -> Result<Option<CodecPair>, Error> {
        let mut fitter = pair.fitter(training.protocol());
        let Some(enough) = fitter.enough() else {
            return Ok(None);
        };
        if enough > 0 {
            training.at_most(enough).stream(Sample::clone, |sample| {
                fitter.observe(&sample);
                Ok(())
            })?;
        }
        Ok(Some(fitter.finish()))
    }

    /// For a system that answers lines or hunks with source text. It reads none of the samples.
    pub fn for_lines(samples: &Samples) -> Result<Self, Error> {
        Ok(Self {
            codecs: unfitted("LINE", samples.protocol())?,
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
        Self::with_codecs(saved, representations.restore(&saved["codecs"])?)
    }

    /// The same for a task whose codecs are at hand.
    pub fn with_codecs(saved: &Value, codecs: CodecPair) -> Result<Self, Error> {
        let facts = Facts::deserialize(saved).map_err(|error| Error::Damaged(error.to_string()))?;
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

    /// Whether its representations and its front end are all built in. Any other code may have been
    /// edited since a result was kept.
    pub fn is_builtin(&self) -> bool {
        let sides = [self.codecs.source(), self.codecs.target()];
        FrontEnds::is_builtin(self.language())
            && sides.iter().all(|side| Registry::is_builtin(&side.name))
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
        let input = Input::of(sample, self.protocol());
        let source = self.codecs.encode_source(input)?;
        Ok(self.target(sample)?.map(|target| (source, target)))
    }

    /// What a model would be trained on: every sample that can be [encoded](Self::encode).
    pub fn pairs(&self, samples: &Samples) -> Result<Pairs, Error> {
        Ok(self.extend(samples, |_| 0)?.1.pairs)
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
        mut label: impl FnMut(&Sample) -> usize,
    ) -> Result<(Self, Encoded), Error> {
        if let Some(codecs) = Self::fit_on_draw(pair, training)? {
            let facts = Facts::new(training);
            return Self { codecs, facts }.extend(training, label);
        }
        let mut fitter = pair.fitter(training.protocol());
        let unfitted = Self {
            codecs: pair.fitter(training.protocol()).finish(),
            facts: Facts::new(training),
        };
        let (mut task, encoded) = unfitted.extend(training, |sample| {
            fitter.observe(sample);
            label(sample)
        })?;
        task.codecs = fitter.finish();
        if task.codecs.save() == unfitted.codecs.save() {
            return Ok((task, encoded));
        }
        drop(encoded);
        task.extend(training, label)
    }

    /// Encodes samples with these codecs, and gives the task of a model that is then trained on them.
    pub fn extend(
        &self,
        samples: &Samples,
        mut label: impl FnMut(&Sample) -> usize,
    ) -> Result<(Self, Encoded), Error> {
        self.check(samples)?;
        let mut facts = Facts {
            has_one_token_targets: true,
            ..Facts::new(samples)
        };
        let mut encoded = Encoded::default();
        let encode = |sample: &Sample| (sample.clone(), self.encode(sample));
        samples.stream(encode, |(sample, tokens)| {
            let label = label(&sample);
            match tokens? {
                Some((source, target)) => {
                    facts.has_one_token_targets &= target.len() == 1;
                    encoded.pairs.push(&source, &target);
                    encoded.labels.push(label);
                }
                None => encoded.inexpressible += 1,
            }
            facts.observe(&sample);
            Ok(())
        })?;
        let codecs = self.codecs.clone();
        Ok((Self { codecs, facts }.inherit_from(self), encoded))
    }

    /// This task for a model that was trained on an `earlier` one before.
    #[must_use]
    pub fn inherit_from(mut self, earlier: &Self) -> Self {
        self.facts.bugs.extend(earlier.facts.bugs.iter().cloned());
        self.facts.rule.inherit(&earlier.facts.rule);
        self
    }

    /// This task for a model that is trained on the samples of an `other` at the same time.
    #[must_use]
    pub fn merge_with(mut self, other: &Self) -> Self {
        self.facts.site_kinds.extend(&other.facts.site_kinds);
        self.facts.has_correct_samples |= other.facts.has_correct_samples;
        self.facts.has_one_token_targets &= other.facts.has_one_token_targets;
        self.facts.has_hunks |= other.facts.has_hunks;
        self.inherit_from(other)
    }

    /// Its codecs, without what it knows of earlier samples.
    #[must_use]
    pub fn without_history(&self) -> Self {
        let facts = Facts {
            language: self.facts.language.clone(),
            ..Facts::default()
        };
        let codecs = self.codecs.clone();
        Self { codecs, facts }
    }

    /// Refuses samples of another language or protocol.
    pub fn check(&self, samples: &Samples) -> Result<(), Error> {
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

/// A built-in representation that learns nothing from data, on both sides.
pub(crate) fn unfitted(name: &str, protocol: Protocol) -> Result<CodecPair, Error> {
    let pair = Registry::builtin().pair(name, name)?;
    Ok(pair.fitter(protocol).finish())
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
