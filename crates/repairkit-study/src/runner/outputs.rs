//! What a row keeps of its answers on the test samples.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_codec::{Input, token};
use repairkit_core::{Sample, Site};
use repairkit_corpus::join_tokens;
use repairkit_score::Prediction;
use serde::Serialize;
use serde_json::{Value, json};

use crate::run::files;
use crate::{Error, Example, SampleVerdict, System};

pub(super) const EXAMPLES: usize = 20;
pub(super) const SHOWN_CANDIDATES: usize = 5;
const LONGEST_DRAWN_SOURCE: usize = 120;

pub(super) struct Outputs<'a> {
    system: System<'a>,
    predictions: Vec<PredictionLine>,
    /// The buggy samples with the lowest ids, which are hashes, so these are a random draw.
    shown: BTreeMap<String, (Sample, Prediction)>,
    buggy: usize,
    decoded: usize,
}

/// A [`Prediction`] with each candidate as one string, which is a third of the size.
#[derive(Serialize)]
struct PredictionLine {
    id: String,
    candidates: Value,
    scores: Vec<f32>,
    suspicion: Option<f64>,
}

impl<'a> Outputs<'a> {
    pub fn new(system: System<'a>) -> Self {
        Self {
            system,
            predictions: Vec::new(),
            shown: BTreeMap::new(),
            buggy: 0,
            decoded: 0,
        }
    }

    pub fn add(&mut self, sample: &Sample, prediction: &Prediction) {
        self.predictions.push(PredictionLine {
            id: prediction.id.clone(),
            candidates: match &prediction.texts[..] {
                [] => prediction.candidates.iter().map(join_tokens).collect(),
                texts => json!(texts),
            },
            scores: prediction.scores.clone(),
            suspicion: prediction.suspicion,
        });
        if sample.is_correct {
            return;
        }
        self.buggy += 1;
        self.decoded += usize::from(self.patched(sample, prediction).is_some());
        let last = self.shown.keys().nth(EXAMPLES - 1);
        if last.is_none_or(|last| sample.id < *last) {
            let shown = (sample.clone(), prediction.clone());
            self.shown.insert(sample.id.clone(), shown);
        }
        if self.shown.len() > EXAMPLES {
            self.shown.pop_last();
        }
    }

    /// The share of the buggy samples whose first candidate decodes to code.
    pub fn decoded(&self) -> f64 {
        self.decoded as f64 / self.buggy.max(1) as f64
    }

    pub fn write(&self, folder: &Path, verdicts: &[SampleVerdict]) -> Result<(), Error> {
        let example = |(sample, prediction): &(Sample, Prediction)| {
            let verdict = verdicts.iter().find(|verdict| verdict.id == sample.id);
            self.example(sample, prediction, verdict.and_then(|it| it.rank))
        };
        let examples: Result<Vec<_>, _> = self.shown.values().map(example).collect();
        files::write_lines(&folder.join(files::EXAMPLES), examples?)?;
        files::write_lines(&folder.join(files::PREDICTIONS), &self.predictions)?;
        files::write_lines(&folder.join(files::VERDICTS), verdicts)
    }

    fn example(
        &self,
        sample: &Sample,
        prediction: &Prediction,
        rank: Option<usize>,
    ) -> Result<Example, Error> {
        let text = |site: &Site| site.text().unwrap_or_default().to_owned();
        let texts = prediction.texts.iter();
        let texts = texts.map(|candidate| vec![token::escape(candidate.text.trim())]);
        let candidates = prediction.candidates.iter().cloned().chain(texts);
        let mut example = Example {
            id: sample.id.clone(),
            buggy: text(&sample.buggy),
            fixed: text(&sample.fixed),
            candidates: candidates.take(SHOWN_CANDIDATES).collect(),
            patched: self.patched(sample, prediction),
            rank,
            ..Example::default()
        };
        if !matches!(self.system, System::Model(_) | System::Tokens(_)) {
            return Ok(example);
        }
        let codecs = self.system.task().codecs();
        let input = Input::of(sample, codecs.protocol());
        example.source = codecs.encode_source(input)?;
        example.reference = codecs.encode_target(input, &sample.fixed).ok();
        let System::Model(repairer) = self.system else {
            return Ok(example);
        };
        let model = repairer.model();
        let longest = LONGEST_DRAWN_SOURCE.min(model.settings().model.max_source_tokens);
        let is_drawn = example.source.len() <= longest;
        if let Some(first) = prediction.candidates.first().filter(|_| is_drawn) {
            example.attention = model.try_attention(&example.source, first)?;
            example.copying = model.try_copy_weights(&example.source, first)?;
        }
        Ok(example)
    }

    fn patched(&self, sample: &Sample, prediction: &Prediction) -> Option<String> {
        if let Some(first) = prediction.texts.first() {
            return Some(first.text.trim().into());
        }
        let task = self.system.task();
        let first = prediction.candidates.first()?;
        let input = Input::of(sample, task.protocol());
        let decoded = task.codecs().decode(input, first).ok()?;
        sample.buggy.text_after(decoded.edit()?).ok()
    }
}
