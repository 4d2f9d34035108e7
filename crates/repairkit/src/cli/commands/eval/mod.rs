mod files;
mod line_text;
mod lines;
mod text;

use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::{Protocol, SiteKind};
use repairkit_corpus::{Content, Dataset, ReadOptions, Split, TextPair};
use repairkit_repair::{
    Comparison, Evaluation, NamesOnly, Prediction, Report, ReportSettings, Samples, Task, Verdict,
};
use repairkit_seq2seq::{Device, DeviceChoice, Model};
use serde::Serialize;

use self::files::{Answers, Log, read_lines};
use self::lines::LineOptions;
use crate::cli::device::{DeviceParser, on_device};
use crate::cli::options::{self, Selection};
use crate::cli::output::{Format, note};
use crate::cli::{Result, Status, Toolkit, at};

/// Score a model, or another system's predictions, beside the trivial baselines
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit eval data --model model --limit 5000 --out ours.jsonl
  repairkit eval data --predictions theirs.jsonl --repr WT1 --compare ours.jsonl
  repairkit eval codrep --model model --baseline --out-of 4711")]
pub struct Eval {
    /// A data set
    data: PathBuf,
    /// The model's folder
    #[arg(long, value_name = "MODEL", required_unless_present = "predictions")]
    model: Option<PathBuf>,
    /// JSON Lines with `id`, `candidates` and optionally `suspicion`
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    predictions: Option<PathBuf>,
    /// The representation of those candidates, unless the file names it [default for lines: LINE]
    #[arg(
        long,
        visible_alias = "target-repr",
        value_name = "NAME",
        conflicts_with = "model"
    )]
    repr: Option<String>,
    /// train, validation or test
    #[arg(long, default_value = "test")]
    split: Split,
    #[command(flatten)]
    selection: Selection,
    /// Candidates for each sample [default: the model's beam or all in the file; for lines, 50]
    #[arg(long, value_name = "K", value_parser = options::candidates())]
    beam: Option<usize>,
    /// The suspicion above which correct code counts as a false alarm
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = options::suspicion, allow_negative_numbers = true)]
    suspicion_threshold: f64,
    /// Write each sample's candidates and the rank of its fix to this JSON Lines file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Test against the file that another run's --out wrote, by exact McNemar
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    /// Resamples for the 95% intervals; 0 gives none
    #[arg(long, value_name = "N", default_value_t = 1000)]
    resamples: usize,
    /// Training samples that the names-only baseline of `strict` is fitted on; 0 leaves it out
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    names_only: usize,
    /// Where the model runs
    #[arg(long, default_value = "auto", value_parser = DeviceParser)]
    device: DeviceChoice,
    /// Seed of --limit and of the resampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    lines: LineOptions,
}

#[derive(Serialize)]
struct Results {
    split: Split,
    #[serde(flatten)]
    report: Report,
    /// Samples that the predictions file has no line for.
    missing: usize,
    comparisons: Vec<Comparison>,
}

impl Eval {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(self.device, |device| self.run_on(device, toolkit, format))
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        let data = Dataset::open(&self.data)?;
        if data.manifest().site_kinds == [SiteKind::Line] {
            return self.of_lines(device, toolkit, &data, format);
        }
        if self.lines != LineOptions::default() {
            return Err(at(&self.data)(
                "is not a data set of lines, which --out-of, --solved, --baseline, \
                 --filtered-only and --width are for",
            ));
        }
        let other = self
            .compare
            .as_deref()
            .map(read_lines::<Verdict>)
            .transpose()?;
        let mut log = Log::new(self.out.as_deref(), self.selection.count(&data, self.split))?;
        let (mut evaluation, missing) = match (&self.model, &self.predictions) {
            (Some(folder), _) => (self.of_model(folder, device, toolkit, &data, &mut log)?, 0),
            (None, Some(path)) => self.of_file(path, toolkit, &data, &mut log)?,
            (None, None) => return Err("name --model or --predictions".into()),
        };
        log.finish()?;
        if self.names_only > 0 && data.manifest().protocol == Some(Protocol::Strict) {
            let read = |split, options| Samples::new(&data, split, options, &toolkit.front_ends);
            let scored = self.selection.options(self.seed);
            let mut fitted = ReadOptions::limited(Some(self.names_only), self.seed);
            fitted.bug.clone_from(&scored.bug);
            let baseline = NamesOnly::fit(&read(Split::Train, &fitted)?)?;
            evaluation.add_names_only(&baseline, &read(self.split, &scored)?)?;
        }

        let mut settings = ReportSettings::default();
        settings.paper_sites = true;
        (settings.threshold, settings.resamples, settings.seed) =
            (self.suspicion_threshold, self.resamples, self.seed);
        let comparisons = other.map(|other| evaluation.compare(&other)).transpose()?;
        let results = Results {
            split: self.split,
            report: evaluation.report(&settings)?,
            missing,
            comparisons: comparisons.unwrap_or_default(),
        };
        format.print(&results, |out| text::write(out, &results, &settings))?;
        Ok(Status::Success)
    }

    fn of_model(
        &self,
        folder: &Path,
        device: &Device,
        toolkit: &Toolkit,
        data: &Dataset,
        log: &mut Log,
    ) -> Result<Evaluation> {
        let options = self.selection.options(self.seed);
        note(format!("device: {device}"));
        if data.manifest().content == Content::Text {
            let model = Model::load(folder, device)?;
            let predict = |pairs: &[TextPair]| {
                let sources: Vec<_> = pairs.iter().map(|pair| &pair.source).collect();
                let found = model.try_predict(&sources, options::search(&model, self.beam))?;
                let found = pairs.iter().zip(found);
                Ok(found
                    .map(|(pair, found)| Prediction::from_hypotheses(&pair.id, found))
                    .collect())
            };
            let pairs = data.pairs(self.split, &options)?;
            return Ok(Evaluation::try_of_text(&pairs, predict, |it, verdict| {
                log.add(it, verdict, None)
            })?);
        }
        let repairer = toolkit.repairer(folder, device)?;
        let samples = Samples::new(data, self.split, &options, &toolkit.front_ends)?;
        let (search, task) = (
            options::search(repairer.model(), self.beam),
            repairer.task(),
        );
        Ok(repairer.evaluate(&samples, search, |it, verdict| {
            log.add(it, verdict, Some(task))
        })?)
    }

    fn of_file(
        &self,
        path: &Path,
        toolkit: &Toolkit,
        data: &Dataset,
        log: &mut Log,
    ) -> Result<(Evaluation, usize)> {
        let mut answers = Answers::read(path, self.beam, self.repr.as_deref())?;
        let options = self.selection.options(self.seed);
        let evaluation = if data.manifest().content == Content::Text {
            let answer = |pairs: &[TextPair]| pairs.iter().map(|it| answers.take(&it.id)).collect();
            let pairs = data.pairs(self.split, &options)?;
            Evaluation::of_text(&pairs, answer, |it, verdict| log.add(it, verdict, None))?
        } else {
            let name = answers.representation.as_deref();
            let name = name.ok_or_else(|| {
                at(path)("names no representation; give that of its candidates with --repr")
            })?;
            let pair = toolkit.pair([name; 2], data, self.selection.bug.as_deref())?;
            let read = |split, options| Samples::new(data, split, options, &toolkit.front_ends);
            let all = ReadOptions::default();
            let task = Task::fit(&pair, &read(Split::Train, &all)?)?;
            Evaluation::of_sites(
                &task,
                &read(self.split, &options)?,
                |samples| Ok(samples.iter().map(|it| answers.take(&it.id)).collect()),
                |it, verdict| log.add(it, verdict, Some(&task)),
            )?
        };
        if answers.found == 0 {
            return Err(at(path)(format!(
                "none of its ids is that of a sample of the {} split",
                self.split
            )));
        }
        Ok((evaluation, answers.missing))
    }
}
