//! An evaluation on a data set of lines.

use std::fs;
use std::path::Path;

use repairkit_corpus::Split;
use repairkit_score::{Error, LineSettings, ReportSettings, TrainingEdits, Verdict};
use repairkit_study::Unscored;

use super::{DEFAULT_BEAM, EvalOptions, EvalReport, Evaluator};
use crate::workflow::{Result, at};

impl Evaluator<'_> {
    pub(super) fn score_lines(&self, settings: &ReportSettings) -> Result<(EvalReport, Unscored)> {
        let EvalOptions { lines, compare, .. } = self.options;
        let (tasks, out_of) = (
            self.count() as usize,
            lines.out_of.map(|tasks| tasks as usize),
        );
        if let Some(out_of) = out_of.filter(|&out_of| out_of < tasks) {
            return Err(Error::OutOf { out_of, tasks }.into());
        }
        let other = compare.as_deref().map(Verdict::read_all).transpose()?;
        let solved = lines.solved.as_deref().map(read_ids).transpose()?;
        let (mut log, samples) = (self.log()?, self.samples()?);
        let (evaluation, unscored) = self.judge(true, &mut log, |system, each| {
            Ok(system.evaluate_lines(&samples, &self.line_settings()?, each)?)
        })?;
        log.finish()?;

        let mut comparisons = Vec::new();
        if let Some((path, other)) = compare.as_ref().zip(other) {
            comparisons.extend(evaluation.compare(&other).map_err(at(path))?);
        }
        if let Some((path, ids)) = lines.solved.as_ref().zip(solved) {
            comparisons.extend(evaluation.compare_solved(&ids).map_err(at(path))?);
        }
        let scores = evaluation.report(settings, out_of)?.into();
        self.save_report(|| Ok((evaluation.scores(settings)?, evaluation.ranks())))?;
        Ok((
            EvalReport::Lines {
                scores,
                comparisons,
            },
            unscored,
        ))
    }

    fn line_settings(&self) -> Result<LineSettings> {
        let EvalOptions { lines, beam, .. } = self.options;
        let mut settings = LineSettings::new(beam.unwrap_or(DEFAULT_BEAM));
        (settings.width, settings.unfiltered) = (lines.width, !lines.filtered_only);
        if lines.baseline {
            let (training, total) = (self.training()?, self.data.len(Split::Train));
            let count = self.monitor.counter("reading training edits", total);
            settings.training = Some(TrainingEdits::read(&training, count)?);
        }
        Ok(settings)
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
