//! Rows on imported parallel text, which is tokens already.

use std::fs;
use std::path::Path;

use repairkit_corpus::{Dataset, Split, TextPair, join_tokens};
use repairkit_repair::{ReportSettings, TokenModel, has_builtin_architecture};
use repairkit_score::{Evaluation, Prediction};
use repairkit_seq2seq::{Model, Pairs, Precision};

use super::data::BugData;
use super::folder::hash;
use super::job::CodeHash;
use super::outputs::{EXAMPLES, SHOWN_CANDIDATES};
use super::row::steps;
use super::{Report, Runner};
use crate::run::{TOKENS, files};
use crate::{Error, Example, Results, Row, SampleSizes, SampleVerdict, Scored, predict_text};

impl Runner {
    pub(super) fn text_code_hash(&self, row: &Row) -> Result<CodeHash, Error> {
        let given = self.given_model(row)?;
        let is_builtin = row.trainable.is_none()
            && has_builtin_architecture(given.as_ref().map_or(&row.settings, Model::settings));
        let fingerprint = given.map(|model| model.fingerprint()).transpose()?;
        Ok(CodeHash {
            hash: hash(format!("{TOKENS} {fingerprint:?}")),
            covers_weights: is_builtin,
            covers_scores: is_builtin,
        })
    }

    pub(super) fn measure_text(
        &self,
        row: &Row,
        folder: &Path,
        set: &BugData,
        sizes: SampleSizes,
        report: Report,
    ) -> Result<Results, Error> {
        let (given, data) = (self.given_model(row)?, &set.data);
        let checkpoint = self.text_code_hash(row)?.checkpoint(folder);
        let mut recipe = self.recipe(row, &checkpoint, given.as_ref());
        recipe.samples = sizes.of_text(Split::Train);
        let read = |split| -> Result<Pairs, Error> {
            let pairs = data.pairs(split, &sizes.of_text(split))?.into_iter();
            Ok(pairs.map(|pair| (pair.source, pair.target)).collect())
        };
        let (model, pairs, training): (Box<dyn TokenModel>, _, _) = match (given, &row.trainable) {
            (_, Some(name)) => {
                let pairs = [read(Split::Train)?, read(Split::Validation)?];
                let (model, progress) = self.fit(name, row, folder, &pairs, report)?;
                (model, pairs[0].len(), progress)
            }
            (Some(model), _) if row.from.is_none() => (Box::new(model), 0, Default::default()),
            (from, _) => {
                let trained = recipe.train_on_text(from, data, steps(row, report))?;
                (trained.model).save(folder.join(files::MODEL), Precision::Full)?;
                (Box::new(trained.model), trained.pairs, trained.progress)
            }
        };
        let predict = |pairs: &[TextPair]| predict_text(&*model, pairs, row.settings.search);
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
        let open = |name| self.catalog().model(Path::new(name), &self.device);
        Ok(name.map(open).transpose()?)
    }
}

/// A system's answers for a split, judged.
pub(super) struct JudgedText {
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
) -> Result<JudgedText, Error> {
    let (pairs, mut predictions) = (data.pairs(split, &sizes.of_text(split))?, Vec::new());
    let keep = |answer: &Prediction, _: &_| predictions.push(answer.clone());
    let evaluation = Evaluation::of_text(&pairs, predict, keep)?;
    Ok(JudgedText {
        scored: evaluation.report(&ReportSettings::default())?.into(),
        verdicts: evaluation.ranks().into_iter().map(Into::into).collect(),
        pairs,
        predictions,
    })
}

impl JudgedText {
    fn write(&self, folder: &Path) -> Result<(), Error> {
        let all = self.pairs.iter().zip(&self.predictions).zip(&self.verdicts);
        let examples = all.take(EXAMPLES).map(|((pair, prediction), verdict)| {
            let shown = prediction.candidates.iter().take(SHOWN_CANDIDATES);
            Example {
                id: pair.id.clone(),
                buggy: join_tokens(&pair.source),
                fixed: join_tokens(&pair.target),
                source: pair.source.clone(),
                reference: Some(pair.target.clone()),
                candidates: shown.cloned().collect(),
                rank: verdict.rank,
                ..Example::default()
            }
        });
        files::write_lines(&folder.join(files::EXAMPLES), examples)?;
        files::write_lines(&folder.join(files::PREDICTIONS), &self.predictions)?;
        files::write_lines(&folder.join(files::VERDICTS), &self.verdicts)
    }
}
