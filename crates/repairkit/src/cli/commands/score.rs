use std::collections::BTreeMap;
use std::iter::zip;
use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::read_all_token_lines;
use repairkit_metrics::{Bleu, BleuStats, ExactMatch, MeanPosition, Metric, first_match};
use repairkit_score::{CodeBleuScore, ReportSettings, Tokeniser};
use serde_json::json;

use crate::cli::output::{Format, percent, row, table};
use crate::cli::{Result, Toolkit};
use crate::workflow::Error;

type Lines = Vec<Vec<String>>;

/// Score lines of tokens against references
#[derive(Args)]
#[command(
    after_help = "Example:\n  repairkit score --references targets.txt --predictions predictions.txt --n-best 5"
)]
pub struct Score {
    /// One reference on each line
    #[arg(long, value_name = "FILE")]
    references: PathBuf,
    /// K lines for each reference, best first
    #[arg(long, value_name = "FILE")]
    predictions: PathBuf,
    /// How many predictions each reference has
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = crate::workflow::values::candidates)]
    n_best: usize,
    /// Give CodeBLEU too, for lines that are code in java or javascript
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
}

impl Score {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let (references, predictions) = self.read()?;
        let (mut ranks, mut bleu) = (Vec::new(), Vec::new());
        for (reference, found) in zip(&references, predictions.chunks(self.n_best)) {
            ranks.push(first_match(reference, found));
            bleu.push(BleuStats::new(reference, &found[0]));
        }
        let ks = [1, 5, 10, 25, 50, self.n_best].into_iter();
        let ks = ks.filter(|&k| k <= self.n_best);
        let exact: BTreeMap<_, _> = ks.map(|k| (k, ExactMatch::at(k).count(&ranks))).collect();
        let position = MeanPosition.value(&ranks).ok();
        let (plain, smoothed) = (Bleu::Plain.value(&bleu)?, Bleu::Smoothed.value(&bleu)?);

        let codebleu = (self.language.as_deref())
            .map(|language| self.codebleu(toolkit, language, &references, &predictions))
            .transpose()?;

        let json = json!({
            "samples": ranks.len(),
            "exact": exact,
            "position": position,
            "bleu": smoothed,
            "plain_bleu": plain,
            "codebleu": codebleu,
            "signatures": { "bleu": Bleu::Smoothed.signature(), "plain_bleu": Bleu::Plain.signature() },
        });
        let mut rows = vec![row!["samples", ranks.len()]];
        for (k, &count) in &exact {
            let share = percent(count as f64 / ranks.len() as f64);
            rows.push(row![format!("exact in the first {k}"), count, share]);
        }
        let position = position.map_or("-".into(), |mean| format!("{mean:.4}"));
        rows.push(row!["mean position", position]);
        rows.push(row!["plain BLEU", format!("{plain:.2}")]);
        rows.push(row!["smoothed BLEU", format!("{smoothed:.2}")]);
        rows.extend(codebleu.map(|score| row!["CodeBLEU", format!("{:.2}", score.total.value)]));
        format.print(&json, |out| table(out, 1, &rows))
    }

    fn codebleu(
        &self,
        toolkit: &Toolkit,
        language: &str,
        references: &Lines,
        predictions: &Lines,
    ) -> Result<CodeBleuScore> {
        let texts = |lines: &Lines, step| {
            Vec::from_iter(lines.iter().step_by(step).map(|line| line.join(" ")))
        };
        let (references, first) = (texts(references, 1), texts(predictions, self.n_best));
        let (front_end, settings) = (
            toolkit.front_ends.named(language)?,
            ReportSettings::default(),
        );
        let score =
            CodeBleuScore::of_texts(&references, &first, front_end, Tokeniser::Spaces, &settings);
        Ok(score.map_err(repairkit_score::Error::in_file(&self.references))?)
    }

    /// A blank line is an empty reference or a missing candidate. At the end of a file it is dropped
    /// if the other file has no line for it.
    fn read(&self) -> Result<(Lines, Lines)> {
        let mut references = read_all_token_lines(&self.references)?;
        if references.iter().all(Vec::is_empty) {
            return Err(Error::refusal(&self.references, "holds no references").into());
        }
        let mut lines = read_all_token_lines(&self.predictions)?;
        drop_blank_end(&mut references, lines.len() / self.n_best);
        let (samples, wanted) = (references.len(), references.len() * self.n_best);
        drop_blank_end(&mut lines, wanted);
        if lines.len() == wanted {
            return Ok((references, lines));
        }
        let refusal = format!(
            "has {} lines, but --n-best {} needs {wanted} for the {samples} lines of {}",
            lines.len(),
            self.n_best,
            self.references.display(),
        );
        Err(Error::refusal(&self.predictions, refusal).into())
    }
}

fn drop_blank_end(lines: &mut Lines, kept: usize) {
    while lines.len() > kept && lines.pop_if(|line| line.is_empty()).is_some() {}
}
