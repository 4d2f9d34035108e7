//! Rows on imported parallel text, which is tokens already.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use repairkit_corpus::{Dataset, Split, TextPair, join_tokens};
use repairkit_repair::{ReportSettings, has_builtin_architecture};
use repairkit_score::{Evaluation, Prediction};
use repairkit_seq2seq::{Model, Precision};

use super::data::Set;
use super::folder::hash;
use super::job::Evidence;
use super::outputs::{EXAMPLES, SHOWN_CANDIDATES};
use super::{Event, Report, Runner};
use crate::run::files;
use crate::{Error, Example, Results, Row, SampleSizes, SampleVerdict, Scored, predict_text};

/// What stands for both the bug and the representation of such a row.
pub(crate) const TOKENS: &str = "tokens";

impl Runner {
    pub(super) fn text_evidence(&self, row: &Row) -> Result<Evidence, Error> {
        let given = self.given_model(row)?;
        let is_builtin =
            has_builtin_architecture(given.as_ref().map_or(&row.settings, Model::settings));
        let fingerprint = given.map(|model| model.fingerprint()).transpose()?;
        Ok(Evidence {
            hash: hash(format!("{TOKENS} {fingerprint:?}")),
            covers_weights: is_builtin,
            covers_scores: is_builtin,
        })
    }

    pub(super) fn measure_text(
        &self,
        row: &Row,
        folder: &Path,
        set: &Set,
        sizes: SampleSizes,
        report: Report,
    ) -> Result<Results, Error> {
        let (given, data) = (self.given_model(row)?, &set.data);
        let checkpoint = self.text_evidence(row)?.checkpoint(folder);
        let mut recipe = self.recipe(row, &checkpoint, given.as_ref());
        recipe.samples = sizes.of_text(Split::Train);
        let on_step = |event: repairkit_repair::Event| {
            if let repairkit_repair::Event::Step(progress) = event {
                report(Event::Step(row, progress));
            }
            ControlFlow::Continue(())
        };
        let (model, pairs, training) = match given {
            Some(model) if row.from.is_none() => (model, 0, Default::default()),
            from => {
                let trained = recipe.train_on_text(from, data, on_step)?;
                trained
                    .model
                    .save(folder.join(files::MODEL), Precision::Full)?;
                (trained.model, trained.pairs, trained.progress)
            }
        };
        let predict = |pairs: &[TextPair]| predict_text(&model, pairs, row.settings.search);
        let validation = score(data, Split::Validation, sizes, predict)?;
        let test = score(data, Split::Test, sizes, predict)?;
        test.write(folder)?;
        _ = fs::remove_file(checkpoint);
        Ok(Results {
            parameters: model.parameters(),
            pairs,
            training,
            ..Results::new([TOKENS; 2], &set.record, validation.scored, test.scored)
        })
    }

    fn given_model(&self, row: &Row) -> Result<Option<Model>, Error> {
        let name = row.model.as_ref().or(row.from.as_ref());
        Ok(name
            .map(|name| self.catalog().model(Path::new(name), &self.device))
            .transpose()?)
    }
}

/// A system's answers for a split, judged.
pub(super) struct Answered {
    pairs: Vec<TextPair>,
    predictions: Vec<Prediction>,
    pub scored: Scored,
    pub verdicts: Vec<SampleVerdict>,
}

pub(super) fn score(
    data: &Dataset,
    split: Split,
    sizes: SampleSizes,
    predict: impl Fn(&[TextPair]) -> Result<Vec<Prediction>, repairkit_score::Error>,
) -> Result<Answered, Error> {
    let (pairs, mut predictions) = (data.pairs(split, &sizes.of_text(split))?, Vec::new());
    let evaluation = Evaluation::of_text(&pairs, predict, |answer, _| {
        predictions.push(answer.clone())
    })?;
    Ok(Answered {
        scored: evaluation.report(&ReportSettings::default())?.into(),
        verdicts: evaluation.ranks().into_iter().map(Into::into).collect(),
        pairs,
        predictions,
    })
}

impl Answered {
    fn write(&self, folder: &Path) -> Result<(), Error> {
        let all = self.pairs.iter().zip(&self.predictions).zip(&self.verdicts);
        let examples = all
            .take(EXAMPLES)
            .map(|((pair, prediction), verdict)| Example {
                id: pair.id.clone(),
                buggy: join_tokens(&pair.source),
                fixed: join_tokens(&pair.target),
                source: pair.source.clone(),
                reference: Some(pair.target.clone()),
                candidates: prediction
                    .candidates
                    .iter()
                    .take(SHOWN_CANDIDATES)
                    .cloned()
                    .collect(),
                patched: None,
                rank: verdict.rank,
                attention: Vec::new(),
                copying: Vec::new(),
            });
        files::write_lines(&folder.join(files::EXAMPLES), examples)?;
        files::write_lines(&folder.join(files::PREDICTIONS), &self.predictions)?;
        files::write_lines(&folder.join(files::VERDICTS), &self.verdicts)
    }
}
