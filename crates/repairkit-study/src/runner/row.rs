//! One row: reuse it, or train and score it.

use std::fs;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::time::Instant;

use repairkit_core::Sample;
use repairkit_corpus::Split;
use repairkit_repair::{Named, Repairer, ReportSettings, Task, Trained, Training, Vectors};
use repairkit_score::SOURCE_TEXT;
use repairkit_seq2seq::{Model, Precision, Progress};

use super::choose::merits;
use super::data::{Draw, Set};
use super::folder::lock;
use super::job::{Job, Start};
use super::outputs::Outputs;
use super::{Event, Report, Runner};
use crate::run::{RowFile, files};
use crate::{DataRecord, Error, Results, Row, RunRow, SampleSizes, Scored, Status, System};

/// What the rows of one data set read.
pub(super) enum Material<'a> {
    Code(Box<Draw<'a>>),
    Text(&'a Set, SampleSizes),
}

type Measure<'a> = Box<dyn FnOnce(Report) -> Result<Results, Error> + 'a>;

impl Runner {
    /// Brings a row to its end. Only a failure to record that is an error.
    pub(super) fn settle(
        &self,
        RunRow { row, folder, .. }: &RunRow,
        rows: &[RunRow],
        material: &Material,
        report: Report,
    ) -> Result<RunRow, Error> {
        let _lock = lock(folder)?;
        let mut found = RunRow::open(row.clone(), folder.clone())?;
        let was_done = found.status.results().is_some();
        // A consumer's representation may panic, and that is one row's failure too.
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            self.renew(&found, rows, material, report)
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
    fn renew(
        &self,
        found: &RunRow,
        rows: &[RunRow],
        material: &Material,
        report: Report,
    ) -> Result<Option<Results>, Error> {
        let RunRow { row, folder, .. } = found;
        let (evidence, measure): (_, Measure) = match material {
            Material::Code(draw) => {
                let job = self.job(row, rows, draw)?;
                let evidence = job.evidence.clone();
                let measure = |report: Report| self.measure(found, job, draw, report);
                (evidence, Box::new(measure))
            }
            Material::Text(set, sizes) => {
                let measure = |report: Report| self.measure_text(row, folder, set, *sizes, report);
                (self.text_evidence(row)?, Box::new(measure))
            }
        };
        let earlier = found.status.results();
        let earlier = earlier.filter(|earlier| earlier.encoding == evidence.hash);
        // Rows of lines were once scored at unequal widths, and without their plain beam.
        let has_lines = matches!(material, Material::Code(draw) if draw.set.has_lines());
        let is_comparable = |earlier: &Results| !has_lines || earlier.test.width.is_some();
        if earlier.is_some_and(is_comparable) && (evidence.covers_scores || self.assumes_unchanged)
        {
            return Ok(None);
        }
        report(Event::Started(row));
        let (started, model) = (Instant::now(), folder.join(files::MODEL));
        let keeps_weights = evidence.covers_weights || self.assumes_unchanged;
        if let Some(earlier) = earlier.filter(|_| keeps_weights && model.is_dir())
            && let Material::Code(draw) = material
        {
            let model = self.catalog().repairer(&model, &self.device)?;
            let scored = results(System::Model(&model), row, folder, draw)?;
            return Ok(Some(scored.trained_as(earlier)));
        }
        // What is written from here on must not pass for part of an earlier result.
        _ = fs::remove_file(folder.join(files::ROW));
        if !keeps_weights {
            _ = fs::remove_file(evidence.checkpoint(folder));
        }
        let results = measure(report)?;
        Ok(Some(Results {
            encoding: evidence.hash,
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
        let [training, validation, _] = Split::ALL.map(|split| draw.samples(split));
        let (training, validation) = (training?, validation?);
        draw.names_only()?;

        let checkpoint = job.evidence.checkpoint(folder);
        let recipe = |from| {
            let mut recipe = self.recipe(row, &checkpoint, from);
            // The hash is of the tokens as they are now, so older ones must not be trained on.
            recipe.keeps_encoded = job.evidence.covers_scores;
            recipe
        };
        let on_step = |event: repairkit_repair::Event| {
            if let repairkit_repair::Event::Step(progress) = event {
                report(Event::Step(row, progress));
            }
            ControlFlow::Continue(())
        };
        let keep = |trained: Trained<Repairer>| {
            let results = results(System::Model(&trained.model), row, folder, draw)?;
            (trained.model).save(folder.join(files::MODEL), Precision::Full)?;
            _ = fs::remove_file(&checkpoint);
            Ok::<_, Error>(Results {
                pairs: trained.pairs,
                training: trained.progress,
                ..results
            })
        };
        let results = match job.start {
            Start::Untrained(pair) => {
                keep(recipe(None).train_on(&pair, &training, &validation, on_step)?)?
            }
            Start::Pretrained(parent) => {
                let recipe = recipe(Some(parent.model()));
                keep(recipe.train_further_on(*parent, &training, &validation, on_step)?)?
            }
            Start::Finished(Named::Repairer(model)) => {
                results(System::Model(&model), row, folder, draw)?
            }
            Start::Finished(Named::Outside(proposer)) => {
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

/// Scores a system, and writes its answers on the test samples into the row's folder.
fn results(system: System, row: &Row, folder: &Path, draw: &Draw) -> Result<Results, Error> {
    let (search, with_intervals) = (row.settings.search, ReportSettings::default());
    let mut without = with_intervals.clone();
    without.resamples = 0;
    let (validation, ..) = draw.score(
        system,
        &draw.samples(Split::Validation)?,
        search,
        &without,
        |_, _| {},
    )?;
    let real_bugs = draw.real_bugs();
    let real_bugs = match real_bugs
        .map(|samples| draw.score(system, &samples, search, &with_intervals, |_, _| {}))
    {
        Some(Err(Error::Score(repairkit_score::Error::Codec(
            repairkit_codec::Error::NeedsSource,
        )))) => None,
        scored => scored.transpose()?.map(|(scored, ..)| scored),
    };
    let mut outputs = Outputs::new(system);
    let keep = |sample: &Sample, prediction: &_| outputs.add(sample, prediction);
    let (test, verdicts, _) = draw.score(
        system,
        &draw.samples(Split::Test)?,
        search,
        &with_intervals,
        keep,
    )?;
    outputs.write(folder, &verdicts)?;

    let codecs = system.task().codecs();
    let (names, parameters) = match system {
        System::Model(repairer) => (
            [codecs.source(), codecs.target()].map(|info| &*info.name),
            repairer.model().parameters(),
        ),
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
