use std::collections::BTreeMap;
use std::fs;
use std::iter::zip;
use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{read_token_lines, split_tokens};
use repairkit_metrics::{Bleu, BleuStats, ExactMatch, MeanPosition, Metric, first_match};
use serde_json::json;

use crate::cli::output::{Format, percent, row, table};
use crate::cli::{Result, Status, at, options};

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
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = options::candidates())]
    n_best: usize,
}

impl Score {
    pub fn run(self, format: Format) -> Result {
        let references = read_token_lines(&self.references)?;
        if references.is_empty() {
            return Err(at(&self.references)("holds no references"));
        }
        let predictions = self.read_predictions(references.len())?;
        let (ranks, bleu): (Vec<_>, Vec<_>) = zip(&references, predictions.chunks(self.n_best))
            .map(|(reference, found)| {
                (
                    first_match(reference, found),
                    BleuStats::new(reference, &found[0]),
                )
            })
            .unzip();
        let ks = [1, 5, 10, 25, 50, self.n_best]
            .into_iter()
            .filter(|&k| k <= self.n_best);
        let exact: BTreeMap<_, _> = ks.map(|k| (k, ExactMatch::at(k).count(&ranks))).collect();
        let position = MeanPosition.value(&ranks).ok();
        let (plain, smoothed) = (Bleu::Plain.value(&bleu)?, Bleu::Smoothed.value(&bleu)?);

        let json = json!({
            "samples": ranks.len(),
            "exact": exact,
            "position": position,
            "bleu": smoothed,
            "plain_bleu": plain,
            "signatures": { "bleu": Bleu::Smoothed.signature(), "plain_bleu": Bleu::Plain.signature() },
        });
        let mut rows = vec![row!["samples", ranks.len()]];
        for (k, &count) in &exact {
            let share = percent(count as f64 / ranks.len() as f64);
            rows.push(row![format!("exact in the first {k}"), count, share]);
        }
        rows.push(row![
            "mean position",
            position.map_or("-".into(), |it| format!("{it:.4}"))
        ]);
        rows.push(row!["plain BLEU", format!("{plain:.2}")]);
        rows.push(row!["smoothed BLEU", format!("{smoothed:.2}")]);
        format.print(&json, |out| table(out, 1, &rows))?;
        Ok(Status::Success)
    }

    /// A blank line is a missing candidate, so only those past the last sample are dropped.
    fn read_predictions(&self, samples: usize) -> Result<Vec<Vec<String>>> {
        let text = fs::read_to_string(&self.predictions).map_err(at(&self.predictions))?;
        let mut lines: Vec<_> = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(split_tokens)
            .collect();
        let wanted = samples * self.n_best;
        while lines.len() > wanted && lines.pop_if(|line| line.is_empty()).is_some() {}
        if lines.len() == wanted {
            return Ok(lines);
        }
        Err(at(&self.predictions)(format!(
            "has {} lines, but --n-best {} needs {wanted} for the {samples} lines of {}",
            lines.len(),
            self.n_best,
            self.references.display(),
        )))
    }
}
