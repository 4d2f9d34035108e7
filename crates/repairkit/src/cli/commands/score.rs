use std::collections::BTreeMap;
use std::iter::zip;
use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::read_all_token_lines;
use repairkit_metrics::{Bleu, BleuStats, ExactMatch, MeanPosition, Metric, first_match};
use serde_json::json;

use crate::cli::Result;
use crate::cli::output::{Format, percent, row, table};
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
}

impl Score {
    pub fn run(self, format: Format) -> Result {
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
        let position = position.map_or("-".into(), |mean| format!("{mean:.4}"));
        rows.push(row!["mean position", position]);
        rows.push(row!["plain BLEU", format!("{plain:.2}")]);
        rows.push(row!["smoothed BLEU", format!("{smoothed:.2}")]);
        format.print(&json, |out| table(out, 1, &rows))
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
