//! Scoring a model, a proposer or a file of predictions on a data set.

mod lines;
mod log;
mod options;
mod other;

use std::fs;
use std::path::Path;

use repairkit_core::{Protocol, SiteKind};
use repairkit_corpus::{Content, Dataset, ReadOptions, Split, TextPair};
use repairkit_score::{
    Comparison, Evaluation, LineComparison, LineReport, NamesOnly, Prediction, Report,
    ReportSettings, SampleRanks, Samples, Verdict,
};
use repairkit_seq2seq::{Device, Search};
use repairkit_study::report::Report as Tables;
use repairkit_study::{System, Unscored};
use serde::Serialize;

use self::log::Log;
pub use self::options::{EvalOptions, LineEvalOptions};
pub(super) use self::other::undecodable;
use super::device::on_device;
use super::samples::search;
use super::{Error, Monitor, Result, Toolkit, at};

/// SequenceR's number of candidates.
const DEFAULT_BEAM: usize = 50;

/// What [`Toolkit::eval`] measured.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluated {
    /// The split that the samples are of.
    pub split: Split,
    /// The scores.
    #[serde(flatten)]
    pub report: EvalReport,
    /// What of another system's answers could not be scored.
    #[serde(flatten)]
    pub unscored: Unscored,
    /// How the scores were computed.
    #[serde(skip)]
    pub settings: ReportSettings,
}

/// The scores, and the paired tests against another run. Their shape depends on the data set.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields of both are as above")]
pub enum EvalReport {
    /// Of calls and binary expressions, or of parallel text.
    #[non_exhaustive]
    Sites {
        #[serde(flatten)]
        scores: Report,
        comparisons: Vec<Comparison>,
    },
    /// Of lines or hunks.
    #[non_exhaustive]
    Lines {
        #[serde(flatten)]
        scores: Box<LineReport>,
        comparisons: Vec<LineComparison>,
    },
}

impl EvalReport {
    /// The scores, unless they are of lines.
    pub fn sites(&self) -> Option<&Report> {
        match self {
            Self::Sites { scores, .. } => Some(scores),
            Self::Lines { .. } => None,
        }
    }
}

/// One evaluation under way.
struct Evaluator<'a> {
    toolkit: &'a Toolkit,
    options: &'a EvalOptions,
    monitor: &'a Monitor,
    device: &'a Device,
    data: Dataset,
    split: Split,
}

impl Toolkit {
    /// Scores a model, a proposer or a file of predictions, beside the trivial baselines.
    pub fn eval(&self, options: &EvalOptions, monitor: &Monitor) -> Result<Evaluated> {
        options.check()?;
        on_device(options.device, monitor, |device| {
            let evaluator = Evaluator {
                toolkit: self,
                options,
                monitor,
                device,
                data: Dataset::open(&options.data)?,
                split: options.split.unwrap_or(Split::Test),
            };
            monitor.abandonable(|| evaluator.run())
        })
    }
}

impl Evaluator<'_> {
    fn run(&self) -> Result<Evaluated> {
        let Self { options, data, .. } = self;
        if let Some(folder) = &options.report {
            if !Tables::has_room_for_evaluation(folder) {
                let refusal =
                    "holds something other than a report of `eval`; name a new or empty folder";
                return Err(Error::refusal(folder, refusal));
            }
            // A folder that cannot be made must not cost the whole evaluation.
            fs::create_dir_all(folder).map_err(at(folder))?;
        }
        let mut settings = ReportSettings::default();
        settings.resamples = options.resamples.unwrap_or(settings.resamples);
        settings.seed = options.seed;
        let (report, unscored) = if data.manifest().site_kinds == [SiteKind::Line] {
            self.score_lines(&settings)?
        } else {
            (settings.paper_sites, settings.threshold) = (true, options.suspicion_threshold);
            self.score_sites(&settings)?
        };
        Ok(Evaluated {
            split: self.split,
            report,
            unscored,
            settings,
        })
    }

    fn score_sites(&self, settings: &ReportSettings) -> Result<(EvalReport, Unscored)> {
        let Self { options, data, .. } = self;
        if options.lines != LineEvalOptions::default() {
            return Err(Error::refusal(
                &options.data,
                "is not a data set of lines, which --out-of, --solved, --baseline, \
                 --filtered-only and --width are for",
            ));
        }
        let compare = options.compare.as_deref();
        let other = compare.map(Verdict::read_all).transpose()?;
        let mut log = self.log()?;
        let (mut evaluation, unscored) = match data.manifest().content {
            Content::Text => self.judge_text(&mut log)?,
            _ => self.judge_sites(&mut log)?,
        };
        log.finish()?;
        let names_only = options.names_only.unwrap_or(200_000);
        if names_only > 0 && data.manifest().protocol == Some(Protocol::Strict) {
            let mut fitted = ReadOptions::limited(Some(names_only), options.seed);
            fitted.bug.clone_from(&options.selection.bug);
            let baseline = NamesOnly::fit(&self.read(Split::Train, &fitted)?)?;
            evaluation.add_names_only(&baseline, &self.samples()?)?;
        }
        let comparisons = other.map_or(Ok(Vec::new()), |other| evaluation.compare(&other))?;
        let scores = evaluation.report(settings)?;
        self.save_report(|| Ok((scores.clone(), evaluation.ranks())))?;
        Ok((
            EvalReport::Sites {
                scores,
                comparisons,
            },
            unscored,
        ))
    }

    fn judge_text(&self, log: &mut Log) -> Result<(Evaluation, Unscored)> {
        let options = self.options;
        let pairs = self.data.pairs(self.split, &self.selected())?;
        let each = |prediction: &Prediction, verdict: &Verdict| log.add(prediction, verdict, None);
        let mut unscored = Unscored::default();
        if let Some(name) = &options.model.model {
            self.monitor.note(format!("device: {}", self.device));
            let model = self.toolkit.catalog().model(name, self.device)?;
            let search = search(&model, options.beam);
            let predict = |pairs: &[TextPair]| repairkit_study::predict_text(&model, pairs, search);
            return Ok((Evaluation::of_text(&pairs, predict, each)?, unscored));
        }
        let file = self.recorded()?;
        let answer = |pairs: &[TextPair]| {
            let answer =
                |pair: &TextPair| unscored.answer(&pair.id, file.get(&pair.id, options.beam));
            Ok(pairs.iter().map(answer).collect())
        };
        let evaluation = Evaluation::of_text(&pairs, answer, each)?;
        self.check_recorded(&file, unscored, pairs.len())?;
        Ok((evaluation, unscored))
    }

    fn judge_sites(&self, log: &mut Log) -> Result<(Evaluation, Unscored)> {
        let (samples, beam) = (self.samples()?, self.options.beam);
        self.judge(false, log, |system, each| {
            let search = match system {
                System::Model(repairer) => search(repairer.model(), beam),
                _ => Search::new(beam.unwrap_or(DEFAULT_BEAM)),
            };
            Ok(system.evaluate(&samples, search, each)?)
        })
    }

    fn read(&self, split: Split, options: &ReadOptions) -> Result<Samples<'_>> {
        let front_ends = &self.toolkit.front_ends;
        Ok(Samples::new(&self.data, split, options, front_ends)?)
    }

    fn training(&self) -> Result<Samples<'_>> {
        self.read(Split::Train, &ReadOptions::default())
    }

    fn selected(&self) -> ReadOptions {
        self.options.selection.options(self.options.seed)
    }

    /// Those that are scored.
    fn samples(&self) -> Result<Samples<'_>> {
        self.read(self.split, &self.selected())
    }

    /// About how many they are.
    fn count(&self) -> u64 {
        self.options.selection.count(&self.data, self.split)
    }

    fn log(&self) -> Result<Log> {
        Log::new(self.options.out.as_deref(), self.count(), self.monitor)
    }

    fn save_report(
        &self,
        scores: impl FnOnce() -> Result<(Report, Vec<SampleRanks>)>,
    ) -> Result<()> {
        let options = self.options;
        let Some(folder) = &options.report else {
            return Ok(());
        };
        // A command line or an address is no name for a table, and may hold a secret.
        let is_private = |name: &Path| {
            let (name, kinds) = (name.to_string_lossy(), ["exec:", "http:", "https:"]);
            kinds.iter().any(|kind| name.starts_with(kind))
        };
        let named = (options.model.model.as_deref()).or(options.predictions.as_deref());
        let name = named
            .filter(|name| !is_private(name))
            .and_then(Path::file_name);
        let mut name = name.map_or("proposer".into(), |name| name.display().to_string());
        if self.split != Split::Test {
            name += &format!(" ({} split)", self.split);
        }
        let (scores, ranks) = scores()?;
        let tables = Tables::of_evaluation(&name, &scores, &ranks)?;
        super::study::save_report(&tables, folder, self.monitor)
    }
}
