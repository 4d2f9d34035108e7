//! One row: reuse it, or train and score it.

use std::fs;
use std::iter::zip;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use repairkit_codec::{Input, Pair};
use repairkit_core::{Protocol, Sample};
use repairkit_corpus::Split;
use repairkit_repair::{ReportSettings, Training, Vectors};
use repairkit_seq2seq::Precision;

use super::choose::{Choice, choose, merits};
use super::data::Draw;
use super::folder::{hash, lock};
use super::judge::{System, score};
use super::outputs::Outputs;
use super::{Event, Report, Runner};
use crate::run::{RowFile, files};
use crate::{Error, Results, Row, RunRow, Status};

/// A row whose representations are known.
struct Job<'a> {
    row: &'a Row,
    folder: &'a Path,
    draw: &'a Draw<'a>,
    choice: Choice,
    pair: Pair,
    encoding: String,
}

impl Runner {
    /// Brings a row to its end. Only a failure to record that is an error.
    pub(super) fn settle(
        &self,
        RunRow { row, folder, .. }: &RunRow,
        rows: &[RunRow],
        draw: &Draw,
        report: Report,
    ) -> Result<RunRow, Error> {
        let _lock = lock(folder)?;
        let mut found = RunRow::open(row.clone(), folder.clone())?;
        let was_done = found.status.results().is_some();
        // A consumer's representation may panic, and that is one row's failure too.
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            let job = self.job(row, folder, rows, draw)?;
            match found.status.results().filter(|it| job.gave(it)) {
                Some(_) => Ok(None),
                None => self.measure(job, report).map(Some),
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
                failed(format!("it panicked: {}", message.unwrap_or("no message")))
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
        let choice = choose(row, rows, &self.representations)?;
        let pair = self.representations.pair(&choice.source, &choice.target)?;
        Ok(Job {
            encoding: encoding(&pair, row.protocol, draw.probed()?),
            row,
            folder,
            draw,
            choice,
            pair,
        })
    }

    fn measure(&self, job: Job, report: Report) -> Result<Results, Error> {
        let Job {
            row, folder, draw, ..
        } = job;
        report(Event::Started(row));
        // What is written from here on must not pass for part of an earlier result.
        _ = fs::remove_file(folder.join(files::ROW));
        let [training, validation, test] = Split::ALL.map(|split| draw.samples(split));
        let (training, validation, test) = (training?, validation?, test?);
        let names_only = draw.names_only()?;

        let started = Instant::now();
        let checkpoint = folder.join(format!("{}.checkpoint", job.encoding));
        let mut recipe = Training::new(row.settings.clone(), self.device.clone());
        recipe.vectors = row.embedding.map(Vectors::Learned);
        recipe.checkpoint = Some(checkpoint.clone());
        let trained = recipe.train_on(&job.pair, &training, &validation, |event| {
            if let repairkit_repair::Event::Step(progress) = event {
                report(Event::Step(row, progress));
            }
            ControlFlow::Continue(())
        })?;
        let (repairer, task) = (&trained.model, trained.model.task());

        let predict: System = &mut |batch| repairer.predict(batch, row.settings.search);
        let with_intervals = ReportSettings::default();
        let mut without = with_intervals.clone();
        without.resamples = 0;
        let (validation, _) = score(task, &validation, predict, names_only, &without)?;
        let real_bugs = draw.real_bugs();
        let real_bugs =
            match real_bugs.map(|it| score(task, &it, predict, names_only, &with_intervals)) {
                Some(Err(Error::Repair(repairkit_repair::Error::Codec(
                    repairkit_codec::Error::NeedsSource,
                )))) => None,
                scored => scored.transpose()?.map(|(scored, _)| scored),
            };
        let mut outputs = Outputs::new(repairer);
        let predict_and_keep: System = &mut |batch| {
            let predictions = predict(batch)?;
            zip(batch, &predictions).for_each(|(sample, it)| outputs.add(sample, it));
            Ok(predictions)
        };
        let (test, verdicts) = score(task, &test, predict_and_keep, names_only, &with_intervals)?;
        outputs.write(folder, &verdicts)?;
        repairer.save(folder.join("model"), Precision::Full)?;
        _ = fs::remove_file(checkpoint);

        Ok(Results {
            source: job.choice.source,
            target: job.choice.target,
            ranking: job.choice.ranking,
            data: draw.set.record.clone(),
            encoding: job.encoding,
            release: env!("CARGO_PKG_VERSION").into(),
            device: self.device.to_string(),
            seconds: started.elapsed().as_secs_f64(),
            parameters: repairer.model().parameters(),
            pairs: trained.pairs,
            training: trained.progress.clone(),
            is_lossless: task.codecs().target().is_lossless,
            decoded: outputs.decoded(),
            criterion: merits(&validation)[0],
            validation,
            test,
            real_bugs,
        })
    }
}

impl Job<'_> {
    /// Whether these are its results. The folder's name vouches for everything else.
    fn gave(&self, results: &Results) -> bool {
        results.encoding == self.encoding
    }
}

/// A hash of the representations' names and of what they make of some samples. Their code is part
/// of a row's settings, and this is what shows of it.
fn encoding(pair: &Pair, protocol: Protocol, samples: &[Sample]) -> String {
    let codecs = pair.fit(protocol, samples);
    let mut text = format!("{} {}", codecs.source().name, codecs.target().name);
    for sample in samples {
        let input = Input::of(sample, protocol);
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
