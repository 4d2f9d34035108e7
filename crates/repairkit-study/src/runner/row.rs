//! One row: reuse it, or train and score it.

use std::fs;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::time::Instant;

use repairkit_codec::Error::NeedsSource;
use repairkit_core::Sample;
use repairkit_corpus::Split;
use repairkit_repair::{Named, Predictor, ReportSettings, Start, Task, Training, Vectors};
use repairkit_score::{SOURCE_TEXT, Samples};
use repairkit_seq2seq::{Model, Precision, Progress};

use super::choose::merits;
use super::data::{BugData, Draw};
use super::folder::lock;
use super::job::{Job, Source};
use super::outputs::Outputs;
use super::{Event, Report, Runner};
use crate::run::{RowFile, files};
use crate::{DataRecord, Error, Results, Row, RunRow, SampleSizes, Scored, Status, System};

/// What the rows of one data set read.
pub(super) enum RowInput<'a> {
    Code(Box<Draw<'a>>),
    Text(&'a BugData, SampleSizes),
}

type Measure<'a> = Box<dyn FnOnce(Report) -> Result<Results, Error> + 'a>;

impl Runner {
    /// Brings a row to its end. Only a failure to record that is an error.
    pub(super) fn run_row(
        &self,
        RunRow { row, folder, .. }: &RunRow,
        rows: &[RunRow],
        input: &RowInput,
        report: Report,
    ) -> Result<RunRow, Error> {
        let _lock = lock(folder)?;
        let mut found = RunRow::open(row.clone(), folder.clone())?;
        let was_done = found.status.results().is_some();
        // A consumer's representation may panic, and that is one row's failure too.
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            self.refresh(&found, rows, input, report)
        }));
        let failed = |error: String| Status::Failed { error };
        found.status = match attempt {
            Ok(Ok(None)) => {
                report(Event::Reused(&found));
                return Ok(found);
            }
            Ok(Ok(Some(results))) => Status::Done(Box::new(results)),
            Ok(Err(error)) => failed(error.to_string()),
            Err(panic) => {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let message = formatted.or(panic.downcast_ref::<&str>().copied());
                match message {
                    Some(message) => failed(format!("it panicked: {message}")),
                    // This is no `panic!`, but a caller that unwinds to end the whole run.
                    None => resume_unwind(panic),
                }
            }
        };
        // Results that could not be checked just now stay for the next run.
        let path = folder.join(files::ROW);
        if !(was_done && found.status.results().is_none() && path.exists()) {
            let (row, outcome) = (row.clone(), found.status.clone());
            files::write_versioned(&path, &RowFile { row, outcome })?;
        }
        report(Event::Ended(&found));
        Ok(found)
    }

    /// A row's new results, unless those that it has still hold.
    fn refresh(
        &self,
        found: &RunRow,
        rows: &[RunRow],
        input: &RowInput,
        report: Report,
    ) -> Result<Option<Results>, Error> {
        let RunRow { row, folder, .. } = found;
        let (code, measure): (_, Measure) = match input {
            RowInput::Code(draw) => {
                let job = self.job(row, rows, draw)?;
                let code = job.code.clone();
                let measure = |report: Report| self.measure(found, job, draw, report);
                (code, Box::new(measure))
            }
            RowInput::Text(set, sizes) => {
                let measure = |report: Report| self.measure_text(row, folder, set, *sizes, report);
                (self.text_code_hash(row)?, Box::new(measure))
            }
        };
        let earlier = found.status.results();
        let earlier = earlier.filter(|earlier| earlier.encoding == code.hash);
        // Rows of lines were once scored at unequal widths, and without their plain beam.
        let has_lines = matches!(input, RowInput::Code(draw) if draw.set.has_lines());
        let is_comparable = |earlier: &Results| !has_lines || earlier.test.width.is_some();
        if earlier.is_some_and(is_comparable) && (code.covers_scores || self.assumes_unchanged) {
            return Ok(None);
        }
        report(Event::Started(row));
        let (started, model) = (Instant::now(), folder.join(files::MODEL));
        let keeps_weights = code.covers_weights || self.assumes_unchanged;
        if let Some(earlier) = earlier.filter(|_| keeps_weights && model.is_dir())
            && row.trainable.is_none()
            && let RowInput::Code(draw) = input
        {
            let model = self.catalog().repairer(&model, &self.device)?;
            let scored = results(System::Model(&model), row, folder, draw)?;
            return Ok(Some(scored.trained_as(earlier)));
        }
        // What is written from here on must not pass for part of an earlier result.
        _ = fs::remove_file(folder.join(files::ROW));
        if !keeps_weights {
            _ = fs::remove_file(code.checkpoint(folder));
        }
        let results = measure(report)?;
        Ok(Some(Results {
            encoding: code.hash,
            device: self.device.to_string(),
            seconds: started.elapsed().as_secs_f64(),
            ..results
        }))
    }

    fn measure(
        &self,
        RunRow { row, folder, .. }: &RunRow,
        job: Job,
        draw: &Draw,
        report: Report,
    ) -> Result<Results, Error> {
        let training = draw.samples(Split::Train)?;
        let validation = draw.samples(Split::Validation)?;
        draw.names_only()?;

        let checkpoint = job.code.checkpoint(folder);
        let results = match job.source {
            Source::Training(start) => {
                let parent = match &start {
                    Start::Untrained(_) => None,
                    Start::Trained(parent) => Some(parent.model()),
                };
                let mut recipe = self.recipe(row, &checkpoint, parent);
                // The hash is of the tokens as they are now, so older ones must not be trained on.
                recipe.keeps_encoded = job.code.covers_scores;
                let trained =
                    recipe.train_on(start, &training, Some(&validation), steps(row, report))?;
                let results = results(System::Model(&trained.model), row, folder, draw)?;
                (trained.model).save(folder.join(files::MODEL), Precision::Full)?;
                _ = fs::remove_file(&checkpoint);
                Results {
                    pairs: trained.pairs,
                    training: trained.progress,
                    ..results
                }
            }
            Source::Trainable(name, pair) => {
                let (task, encoded) = Task::fit_and_encode(&pair, &training, |_| 0)?;
                let pairs = [encoded.pairs, task.pairs(&validation)?];
                let (model, progress) = self.fit(&name, row, folder, &pairs, report)?;
                let (task, model) = (&task, &*model);
                Results {
                    pairs: pairs[0].len(),
                    training: progress,
                    ..results(System::Tokens(Predictor { task, model }), row, folder, draw)?
                }
            }
            Source::Finished(Named::Repairer(model)) => {
                results(System::Model(&model), row, folder, draw)?
            }
            Source::Finished(Named::Outside(proposer)) => {
                let task = Task::for_other_system(None, draw.set.site_kinds(), &training)?;
                results(System::Outside(&task, &proposer), row, folder, draw)?
            }
        };
        Ok(Results {
            ranking: job.ranking,
            ..results
        })
    }

    /// A model that is trained further keeps all but the row's training settings.
    pub(super) fn recipe(&self, row: &Row, checkpoint: &Path, from: Option<&Model>) -> Training {
        let mut settings = from.map_or(&row.settings, Model::settings).clone();
        settings.training = row.settings.training.clone();
        let mut recipe = Training::new(settings, self.device.clone());
        recipe.architectures = self.architectures.clone();
        recipe.vectors = row.embedding.map(Vectors::Learned);
        recipe.checkpoint = Some(checkpoint.into());
        recipe.assumes_unchanged = self.assumes_unchanged;
        recipe
    }
}

impl Results {
    /// These scores, with the record of the training that made their model.
    fn trained_as(self, earlier: &Self) -> Self {
        Self {
            is_lossless: self.is_lossless,
            decoded: self.decoded,
            criterion: self.criterion,
            validation: self.validation,
            test: self.test,
            real_bugs: self.real_bugs,
            ..earlier.clone()
        }
    }

    /// The scores alone, of a system that was not trained.
    pub(super) fn new(
        [source, target]: [&str; 2],
        data: &DataRecord,
        validation: Scored,
        test: Scored,
    ) -> Self {
        Self {
            source: source.into(),
            target: target.into(),
            ranking: Vec::new(),
            data: data.clone(),
            encoding: String::new(),
            release: env!("CARGO_PKG_VERSION").into(),
            device: String::new(),
            seconds: 0.0,
            parameters: 0,
            pairs: 0,
            training: Progress::default(),
            is_lossless: false,
            decoded: 0.0,
            criterion: merits(&validation)[0],
            validation,
            test,
            real_bugs: None,
        }
    }
}

/// Reports each step of a row's training.
pub(super) fn steps(
    row: &Row,
    report: Report,
) -> impl FnMut(repairkit_repair::Event) -> ControlFlow<()> {
    move |event| {
        if let repairkit_repair::Event::Step(progress) = event {
            report(Event::Step(row, progress));
        }
        ControlFlow::Continue(())
    }
}

/// Scores a system, and writes its answers on the test samples into the row's folder.
fn results(system: System, row: &Row, folder: &Path, draw: &Draw) -> Result<Results, Error> {
    let (search, with_intervals) = (row.settings.search, ReportSettings::default());
    let mut without = with_intervals.clone();
    without.resamples = 0;
    let score = |samples: Samples, settings| {
        let (scored, ..) = draw.score(system, &samples, search, settings, |_, _| {})?;
        Ok(scored)
    };
    let validation = score(draw.samples(Split::Validation)?, &without)?;
    let real_bugs = match draw.real_bugs().map(|bugs| score(bugs, &with_intervals)) {
        Some(Err(Error::Score(repairkit_score::Error::Codec(NeedsSource)))) => None,
        scored => scored.transpose()?,
    };
    let (mut outputs, test) = (Outputs::new(system), draw.samples(Split::Test)?);
    let keep = |sample: &Sample, prediction: &_| outputs.add(sample, prediction);
    let (test, verdicts, _) = draw.score(system, &test, search, &with_intervals, keep)?;
    outputs.write(folder, &verdicts)?;

    let codecs = system.task().codecs();
    let names = [codecs.source(), codecs.target()].map(|info| &*info.name);
    let (names, parameters) = match system {
        System::Model(repairer) => (names, repairer.model().parameters()),
        System::Tokens(predictor) => (names, predictor.model.parameters()),
        _ => ([SOURCE_TEXT; 2], 0),
    };
    Ok(Results {
        parameters,
        is_lossless: codecs.target().is_lossless,
        decoded: outputs.decoded(),
        real_bugs,
        ..Results::new(names, &draw.set.record, validation, test)
    })
}
