//! One row: reuse it, or train and score it.

use std::fs;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::time::Instant;

use repairkit_codec::{CodecPair, Input, Pair};
use repairkit_core::Sample;
use repairkit_corpus::Split;
use repairkit_propose::OpenOptions;
use repairkit_repair::{Repairer, ReportSettings, Task, Trained, Training, Vectors};
use repairkit_score::SOURCE_TEXT;
use repairkit_seq2seq::{Model, Precision, Progress};

use super::choose::{choose, merits};
use super::data::{Draw, Set};
use super::folder::{hash, lock};
use super::outputs::Outputs;
use super::system::System;
use super::{Event, Report, Runner};
use crate::run::{RowFile, files};
use crate::{DataRecord, Error, Results, Row, RunRow, SampleSizes, Scored, Status};

/// What the rows of one data set read.
pub(super) enum Material<'a> {
    Code(Box<Draw<'a>>),
    Text(&'a Set, SampleSizes),
}

/// A row that is ready to be run.
struct Job<'a> {
    row: &'a Row,
    folder: &'a Path,
    draw: &'a Draw<'a>,
    /// The ids of the rows that it is chosen among, best first.
    ranking: Vec<String>,
    start: Start,
    /// What shows of its code and its given model. The folder's name vouches for everything else.
    encoding: String,
}

type Measure<'a> = Box<dyn FnOnce(Report) -> Result<Results, Error> + 'a>;

/// Where a row's system comes from.
enum Start {
    Untrained(Pair),
    Pretrained(Box<Repairer>),
    Finished(Box<Repairer>),
    Outside(String),
}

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
            let earlier = found.status.results();
            let mut renew = |encoding: String, measure: Measure| {
                if earlier.is_some_and(|it| it.encoding == encoding) {
                    return Ok::<_, Error>(None);
                }
                report(Event::Started(row));
                // What is written from here on must not pass for part of an earlier result.
                _ = fs::remove_file(folder.join(files::ROW));
                let started = Instant::now();
                let results = measure(report)?;
                Ok(Some(Results {
                    encoding,
                    device: self.device.to_string(),
                    seconds: started.elapsed().as_secs_f64(),
                    ..results
                }))
            };
            match material {
                Material::Code(draw) => {
                    let job = self.job(row, folder, rows, draw)?;
                    renew(
                        job.encoding.clone(),
                        Box::new(|report| self.measure(job, report)),
                    )
                }
                Material::Text(set, sizes) => {
                    let measure =
                        |report: Report| self.measure_text(row, folder, set, *sizes, report);
                    renew(self.text_encoding(row)?, Box::new(measure))
                }
            }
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

    fn job<'a>(
        &self,
        row: &'a Row,
        folder: &'a Path,
        rows: &[RunRow],
        draw: &'a Draw<'a>,
    ) -> Result<Job<'a>, Error> {
        let (mut ranking, probed) = (Vec::new(), draw.probed()?);
        let (start, encoding) = match row.model.as_ref().or(row.from.as_ref()) {
            None => {
                let choice = choose(row, rows, &self.representations)?;
                let pair = self.representations.pair(&choice.source, &choice.target)?;
                let encoding = encoding(&pair.fit(row.protocol, probed), probed);
                ranking = choice.ranking;
                (Start::Untrained(pair), encoding)
            }
            Some(name) if row.from.is_none() && self.catalog().is_outside(Path::new(name)) => {
                (Start::Outside(name.clone()), SOURCE_TEXT.into())
            }
            Some(name) => {
                let given = self.catalog().repairer(Path::new(name), &self.device)?;
                let encoding = encoding(given.task().codecs(), probed);
                let encoding = hash(format!("{encoding} {}", given.model().fingerprint()?));
                match row.from {
                    Some(_) => (Start::Pretrained(given.into()), encoding),
                    None => (Start::Finished(given.into()), encoding),
                }
            }
        };
        Ok(Job {
            row,
            folder,
            draw,
            ranking,
            start,
            encoding,
        })
    }

    fn measure(&self, job: Job, report: Report) -> Result<Results, Error> {
        let Job {
            row, folder, draw, ..
        } = job;
        let [training, validation, _] = Split::ALL.map(|split| draw.samples(split));
        let (training, validation) = (training?, validation?);
        draw.names_only()?;

        let checkpoint = folder.join(format!("{}.checkpoint", job.encoding));
        let on_step = |event: repairkit_repair::Event| {
            if let repairkit_repair::Event::Step(progress) = event {
                report(Event::Step(row, progress));
            }
            ControlFlow::Continue(())
        };
        let keep = |trained: Trained<Repairer>| {
            let results = results(System::Model(&trained.model), row, folder, draw)?;
            trained.model.save(folder.join("model"), Precision::Full)?;
            _ = fs::remove_file(&checkpoint);
            Ok::<_, Error>(Results {
                pairs: trained.pairs,
                training: trained.progress,
                ..results
            })
        };
        let results = match job.start {
            Start::Untrained(pair) => {
                let recipe = self.recipe(row, &checkpoint, None);
                keep(recipe.train_on(&pair, &training, &validation, on_step)?)?
            }
            Start::Pretrained(given) => {
                let recipe = self.recipe(row, &checkpoint, Some(given.model()));
                keep(recipe.train_further_on(*given, &training, &validation, on_step)?)?
            }
            Start::Finished(given) => results(System::Model(&given), row, folder, draw)?,
            Start::Outside(name) => {
                let mut options = OpenOptions::default();
                (options.model_name, options.seed) = (row.model_name.clone(), row.seed);
                let opened = self
                    .catalog()
                    .open(Path::new(&name), &options, &self.device)?;
                let task = Task::for_other_system(None, draw.set.site_kinds(), &training)?;
                results(System::Outside(&task, opened.proposer()), row, folder, draw)?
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
        recipe
    }
}

impl Results {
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
    let (validation, _) = system.score(
        draw,
        &draw.samples(Split::Validation)?,
        search,
        &without,
        |_, _| {},
    )?;
    let real_bugs = draw.real_bugs();
    let real_bugs =
        match real_bugs.map(|it| system.score(draw, &it, search, &with_intervals, |_, _| {})) {
            Some(Err(Error::Repair(repairkit_repair::Error::Codec(
                repairkit_codec::Error::NeedsSource,
            )))) => None,
            scored => scored.transpose()?.map(|(scored, _)| scored),
        };
    let mut outputs = Outputs::new(system);
    let keep = |sample: &Sample, prediction: &_| outputs.add(sample, prediction);
    let (test, verdicts) = system.score(
        draw,
        &draw.samples(Split::Test)?,
        search,
        &with_intervals,
        keep,
    )?;
    outputs.write(folder, &verdicts)?;

    let codecs = system.task().codecs();
    let (names, parameters) = match system {
        System::Model(it) => (
            [codecs.source(), codecs.target()].map(|it| &*it.name),
            it.model().parameters(),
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

/// A hash of the representations' names and of what they make of some samples. Their code is part
/// of a row's settings, and this is what shows of it.
fn encoding(codecs: &CodecPair, samples: &[Sample]) -> String {
    let mut text = format!("{} {}", codecs.source().name, codecs.target().name);
    for sample in samples {
        let input = Input::of(sample, codecs.protocol());
        let sides = [
            codecs.encode_source(input),
            codecs.encode_target(input, &sample.fixed),
        ];
        for tokens in sides {
            text += &tokens.unwrap_or_default().join("\0");
            text.push('\n');
        }
    }
    hash(text)
}
