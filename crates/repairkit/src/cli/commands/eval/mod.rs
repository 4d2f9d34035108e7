mod line_text;
mod lines;
mod log;
mod other;
mod text;

use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::{Protocol, Sample, SiteKind};
use repairkit_corpus::{Content, Dataset, ReadOptions, Split, TextPair};
use repairkit_repair::{ReportSettings, Samples};
use repairkit_score::{
    Comparison, Evaluation, NamesOnly, Prediction, Report, SampleRanks, Verdict,
};
use repairkit_seq2seq::{Device, DeviceChoice};
use repairkit_study::report::Report as Tables;
use serde::Serialize;

use self::lines::LineOptions;
use self::log::Log;
pub use self::other::undecodable;
use self::other::{System, Unscored};
use crate::cli::options::{self, Selection};
use crate::cli::output::{Format, note};
use crate::cli::{Result, Status, Toolkit, at};
use crate::workflow::ModelOptions;
use crate::workflow::device::{DeviceParser, on_device};

/// SequenceR's number of candidates.
const DEFAULT_BEAM: usize = 50;

/// Score a model, or another system's predictions, beside the trivial baselines
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit eval data --model model --limit 5000 --out ours.jsonl
  repairkit eval data --predictions theirs.jsonl --repr WT1 --compare ours.jsonl
  repairkit eval codrep --model model --baseline --out-of 4711")]
pub struct Eval {
    /// A data set
    data: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
    /// JSON Lines with `id`, `candidates` and optionally `suspicion`
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "model",
        required_unless_present = "model"
    )]
    predictions: Option<PathBuf>,
    /// The representation of those candidates, unless they are source text or the file names it [default for lines: LINE]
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
    /// Candidates for each sample [default: the model's beam or all in the file; for lines or a proposer, 50]
    #[arg(long, value_name = "K", value_parser = crate::workflow::values::candidates)]
    beam: Option<usize>,
    /// The suspicion above which correct code counts as a false alarm
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = options::suspicion, allow_negative_numbers = true)]
    suspicion_threshold: f64,
    /// Write each sample's candidates and the rank of its fix to this JSON Lines file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the scores to this folder as a study's report has them: HTML, JSON, CSV, LaTeX and plots
    #[arg(long, value_name = "DIR", conflicts_with = "out_of")]
    report: Option<PathBuf>,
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
    #[serde(flatten)]
    unscored: Unscored,
    comparisons: Vec<Comparison>,
}

impl Eval {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(
            self.device,
            &crate::cli::meter::Terminal::new().monitor(),
            |device| self.run_on(device, toolkit, format),
        )
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        let data = Dataset::open(&self.data)?;
        if let Some(folder) = self
            .report
            .as_ref()
            .filter(|it| !Tables::has_room_for_evaluation(it))
        {
            return Err(at(folder)(
                "holds something other than a report of `eval`; name a new or empty folder",
            ));
        }
        if data.manifest().site_kinds == [SiteKind::Line] {
            return self.of_lines(device, toolkit, &data, format);
        }
        if self.lines != LineOptions::default() {
            return Err(at(&self.data)(
                "is not a data set of lines, which --out-of, --solved, --baseline, \
                 --filtered-only and --width are for",
            ));
        }
        let other = self.compare.as_deref().map(Verdict::read_all).transpose()?;
        let mut log = Log::new(self.out.as_deref(), self.selection.count(&data, self.split))?;
        let (mut evaluation, unscored) = match data.manifest().content {
            Content::Text => self.of_text(device, toolkit, &data, &mut log)?,
            _ => self.of_sites(device, toolkit, &data, &mut log)?,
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
            unscored,
            comparisons: comparisons.unwrap_or_default(),
        };
        format.print(&results, |out| text::write(out, &results, &settings))?;
        if let Some(folder) = &self.report {
            self.save_report(folder, &results.report, &evaluation.ranks())?;
        }
        Ok(Status::Success)
    }

    fn save_report(&self, folder: &Path, scores: &Report, ranks: &[SampleRanks]) -> Result<()> {
        let named = self.model.model.as_ref().or(self.predictions.as_ref());
        // A command line or an address is no name for a table, and may hold a secret.
        let is_private = |name: &&PathBuf| {
            ["exec:", "http:", "https:"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
        };
        let name = named
            .filter(|it| !is_private(it))
            .and_then(|it| it.file_name());
        let mut name = name.map_or("proposer".into(), |it| it.to_string_lossy().into_owned());
        if self.split != Split::Test {
            name += &format!(" ({} split)", self.split);
        }
        Tables::of_evaluation(&name, scores, ranks)?.save(folder)?;
        note(format!(
            "wrote {}, and beside it JSON, CSV, LaTeX and plots",
            folder.join("report.html").display()
        ));
        Ok(())
    }

    fn of_text(
        &self,
        device: &Device,
        toolkit: &Toolkit,
        data: &Dataset,
        log: &mut Log,
    ) -> Result<(Evaluation, Unscored)> {
        let pairs = data.pairs(self.split, &self.selection.options(self.seed))?;
        let each = |it: &Prediction, verdict: &Verdict| log.add(it, verdict, None);
        let Some(name) = &self.model.model else {
            let file = self.recorded()?;
            let answer = |pairs: &[TextPair]| {
                Ok(self.cut(pairs.iter().map(|it| file.answer(&it.id)).collect()))
            };
            return Ok((
                Evaluation::of_text(&pairs, answer, each)?,
                file.unscored(self.split)?,
            ));
        };
        note(format!("device: {device}"));
        let model = toolkit.catalog().model(name, device)?;
        let predict = |pairs: &[TextPair]| {
            let sources: Vec<_> = pairs.iter().map(|pair| &pair.source).collect();
            let found = model.try_predict(&sources, options::search(&model, self.beam))?;
            let found = pairs.iter().zip(found);
            Ok(found
                .map(|(pair, found)| Prediction::from_hypotheses(&pair.id, found))
                .collect())
        };
        Ok((
            Evaluation::of_text(&pairs, predict, each)?,
            Unscored::default(),
        ))
    }

    fn of_sites(
        &self,
        device: &Device,
        toolkit: &Toolkit,
        data: &Dataset,
        log: &mut Log,
    ) -> Result<(Evaluation, Unscored)> {
        let options = self.selection.options(self.seed);
        let samples = Samples::new(data, self.split, &options, &toolkit.front_ends)?;
        match self.system(toolkit, device)? {
            System::Model(repairer) => {
                let each = |it: &Prediction, verdict: &Verdict| {
                    log.add(it, verdict, Some(repairer.task()))
                };
                let search = options::search(repairer.model(), self.beam);
                Ok((
                    repairer.evaluate(&samples, search, each)?,
                    Unscored::default(),
                ))
            }
            System::Other(other) => {
                let (task, has_tokens) = other.task(toolkit, data, options.bug.as_deref(), None)?;
                let top = self.beam.unwrap_or(DEFAULT_BEAM);
                let predict = |batch: &[Sample]| {
                    Ok(self.cut(other.predict(batch, &task, samples.front_end(), top)?))
                };
                let each = |it: &Prediction, verdict: &Verdict| {
                    log.add(it, verdict, has_tokens.then_some(&task))
                };
                let evaluation = Evaluation::of_sites(&task, &samples, predict, each)?;
                Ok((evaluation, other.unscored(self.split)?))
            }
        }
    }

    /// Keeps the candidates within `--beam`.
    fn cut(&self, mut predictions: Vec<Prediction>) -> Vec<Prediction> {
        let count = self.beam.unwrap_or(usize::MAX);
        predictions.iter_mut().for_each(|it| it.truncate(count));
        predictions
    }
}
