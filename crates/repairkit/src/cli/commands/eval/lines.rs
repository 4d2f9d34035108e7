//! `eval` on a data set of lines.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::Sample;
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_repair::{LineReport, LineSettings};
use repairkit_repair::{ReportSettings, Samples};
use repairkit_score::{LineComparison, LineEvaluation, TrainingEdits, Verdict};
use repairkit_seq2seq::Device;
use serde::Serialize;

use super::log::Log;
use super::other::{System, Unscored};
use super::{DEFAULT_BEAM, Eval, line_text};
use crate::cli::meter::Meter;
use crate::cli::output::Format;
use crate::cli::{Result, Status, Toolkit, at};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "For data sets of lines")]
pub struct LineOptions {
    /// Divide by this many tasks, so that those the data set lacks count as misses
    #[arg(long, value_name = "N")]
    out_of: Option<u32>,
    /// Test against the tasks that another system fixed: ids, or numbers in CodRep's Dataset4
    #[arg(long, value_name = "FILE")]
    solved: Option<PathBuf>,
    /// Read the training split too, for its most frequent edits and the tasks that it has seen
    #[arg(long)]
    baseline: bool,
    /// Leave out the unfiltered beam, token accuracy and perplexity, which take a second run
    #[arg(long)]
    filtered_only: bool,
    /// How many candidates any system is asked for, before the filter [default: six times --beam]
    #[arg(long, value_name = "N", value_parser = crate::workflow::values::candidates)]
    width: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Results {
    pub split: Split,
    #[serde(flatten)]
    pub report: LineReport,
    #[serde(flatten)]
    pub unscored: Unscored,
    pub comparisons: Vec<LineComparison>,
}

impl Eval {
    pub(super) fn of_lines(
        &self,
        device: &Device,
        toolkit: &Toolkit,
        data: &Dataset,
        format: Format,
    ) -> Result {
        let tasks = self.selection.count(data, self.split) as usize;
        let out_of = self.lines.out_of.map(|out_of| out_of as usize);
        if let Some(out_of) = out_of.filter(|&out_of| out_of < tasks) {
            return Err(repairkit_score::Error::OutOf { out_of, tasks }.into());
        }
        let other = (self.compare.as_deref().map(Verdict::read_all)).transpose()?;
        let solved = self.lines.solved.as_deref().map(read_ids).transpose()?;
        let mut log = Log::new(self.out.as_deref(), tasks as u64)?;
        let (evaluation, unscored) = self.judge_lines(device, toolkit, data, &mut log)?;
        log.finish()?;

        let mut comparisons = Vec::new();
        if let Some((path, other)) = self.compare.as_ref().zip(other) {
            comparisons.extend(evaluation.compare(&other).map_err(at(path))?);
        }
        if let Some((path, ids)) = self.lines.solved.as_ref().zip(solved) {
            comparisons.extend(evaluation.compare_solved(&ids).map_err(at(path))?);
        }
        let mut settings = ReportSettings::default();
        (settings.resamples, settings.seed) = (self.resamples, self.seed);
        let results = Results {
            split: self.split,
            report: evaluation.report(&settings, out_of)?,
            unscored,
            comparisons,
        };
        format.print(&results, |out| line_text::write(out, &results))?;
        if let Some(folder) = &self.report {
            self.save_report(folder, &evaluation.scores(&settings)?, &evaluation.ranks())?;
        }
        Ok(Status::Success)
    }

    fn judge_lines(
        &self,
        device: &Device,
        toolkit: &Toolkit,
        data: &Dataset,
        log: &mut Log,
    ) -> Result<(LineEvaluation, Unscored)> {
        let read = |split, options| Samples::new(data, split, &options, &toolkit.front_ends);
        let samples = read(self.split, self.selection.options(self.seed))?;
        let training = read(Split::Train, ReadOptions::default())?;
        let settings = || -> Result<_> {
            let mut settings = LineSettings::new(self.beam.unwrap_or(DEFAULT_BEAM));
            settings.width = self.lines.width;
            settings.unfiltered = !self.lines.filtered_only;
            if self.lines.baseline {
                let mut meter = Meter::new("reading training edits", data.len(Split::Train));
                settings.training = Some(TrainingEdits::read(&training, || meter.tick())?);
            }
            Ok(settings)
        };
        let other = match self.system(toolkit, device)? {
            System::Model(repairer) => {
                let evaluation =
                    repairer.evaluate_lines(&samples, &settings()?, |_, it, verdict| {
                        log.add(it, verdict, Some(repairer.task()))
                    })?;
                return Ok((evaluation, Unscored::default()));
            }
            System::Other(other) => other,
        };
        let ((task, has_tokens), settings) =
            (other.task(toolkit, data, None, Some("LINE"))?, settings()?);
        let predict =
            |batch: &[Sample]| other.predict(batch, &task, samples.front_end(), settings.width());
        let evaluation =
            LineEvaluation::of_system(&task, &samples, &settings, predict, |_, it, verdict| {
                log.add(it, verdict, has_tokens.then_some(&task))
            })?;
        Ok((evaluation, other.unscored(self.split)?))
    }
}

fn read_ids(path: &Path) -> Result<Vec<String>> {
    let text = fs::read_to_string(path).map_err(at(path))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let id = |line: &str| match line.parse::<u32>() {
        Ok(number) => format!("Dataset4/{number}"),
        Err(_) => line.to_owned(),
    };
    Ok(lines.map(id).collect())
}
