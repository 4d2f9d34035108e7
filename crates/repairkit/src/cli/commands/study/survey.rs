use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use repairkit_study::survey::{self, Answers, Sampling};
use serde_json::json;

use crate::cli::output::{Format, row, table};
use crate::cli::{Result, Status};
use crate::workflow::RunFolder;
use crate::workflow::output::save;

const EXAMPLE: &str = "Example:
  repairkit study survey --out runs/paper                    # writes runs/paper/survey.html
  repairkit study survey --out runs/paper --answers returned";

/// Write a questionnaire about a run's suggestions, or read its answers into mean scores
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Survey {
    #[command(flatten)]
    folder: RunFolder,
    /// Read the files that respondents returned, or a folder of them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["samples", "questions", "seed"])]
    answers: Vec<PathBuf>,
    /// Samples of each bug in the pool, each in every representation; a run keeps 20
    #[arg(long, value_name = "N", default_value = "5")]
    samples: NonZeroUsize,
    /// Questions that each respondent draws from the pool
    #[arg(long, value_name = "N", default_value = "10")]
    questions: NonZeroUsize,
    /// Seed of the samples
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Survey {
    pub fn run(self, format: Format) -> Result {
        let run = self.folder.open()?;
        let survey = survey::Survey::of(&run)?;
        if !self.answers.is_empty() {
            return print(&survey.read_answers(&self.answers)?, format);
        }
        let mut sampling = Sampling::default();
        (sampling.samples, sampling.questions) = (self.samples.get(), self.questions.get());
        sampling.seed = self.seed;
        let page = survey.questionnaire(&sampling)?;
        let path = run.folder.join("survey.html");
        save(&path, &page.html)?;
        let (path, pool, asked) = (path.display(), page.pool, page.asked);
        let json = json!({ "out": path.to_string(), "pool": pool, "asked": asked });
        let summary = format!("{path} asks each respondent {asked} of {pool} questions");
        format.print(&json, |out| writeln!(out, "{summary}"))
    }
}

fn print(answers: &Answers, format: Format) -> Result {
    format.print(answers, |out| {
        let headings = ["bug", "protocol", "representation", "answers", "usefulness"];
        let mut rows = vec![headings.map(String::from).to_vec()];
        for rated in &answers.usefulness {
            let (target, mean) = (&rated.representation, format!("{:.2}", rated.mean));
            rows.push(row![rated.bug, rated.protocol, target, rated.answers, mean]);
        }
        table(out, 3, &rows)?;
        writeln!(out, "respondents: {}", answers.respondents)?;
        // Quoting keeps a stranger's control characters from the terminal.
        (answers.comments.iter()).try_for_each(|comment| writeln!(out, "comment: {comment:?}"))
    })?;
    Ok(Status::Success)
}
