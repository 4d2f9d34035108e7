//! Running a study into a run folder.

pub(crate) mod choose;
mod data;
mod folder;
mod job;
mod judge;
mod outputs;
mod real_bugs;
mod row;
mod text;
mod trainable;

use std::path::Path;

use repairkit_codec::Registry;
use repairkit_core::{Protocol, SiteKind};
use repairkit_corpus::{Content, Dataset, Operators};
use repairkit_propose::Proposers;
use repairkit_repair::{BundledModel, Catalog, FrontEnds, builtin_architectures};
use repairkit_seq2seq::{Architectures, Device, Progress};

use self::data::Draw;
pub(crate) use self::folder::claim;
use self::row::RowInput;
use crate::plan::{self, Bug, Planner};
use crate::run::TOKENS;
use crate::{Error, Row, Run, RunRow, Study, Trainables};

/// What a study's names can refer to, and where it runs. Register your own in the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Runner {
    /// The representations.
    pub representations: Registry,
    /// The architectures, with their presets.
    pub architectures: Architectures,
    /// The kinds of outside proposer that a row's `model` can name.
    pub proposers: Proposers,
    /// The kinds of outside model that a row's `model` can name, to be trained on its representations.
    pub trainables: Trainables,
    /// What `bundled:NAME` can name. There is none at first.
    pub models: Vec<BundledModel>,
    /// The bugs that can be planted.
    pub operators: Operators,
    /// The languages.
    pub front_ends: FrontEnds,
    /// Where models are trained.
    pub device: Device,
    /// Whether to take it that no program, server or code of the caller's own has been edited since
    /// the last run, and so to reuse all that it made. The default is false.
    pub assumes_unchanged: bool,
}

/// What a run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A package is about to be downloaded.
    #[non_exhaustive]
    Fetching {
        /// Its `name@version`.
        package: &'a str,
    },
    /// A bug is about to be planted in the corpus.
    #[non_exhaustive]
    Mutating {
        /// The bug.
        bug: &'a str,
        /// The protocol.
        protocol: Protocol,
    },
    /// A row is about to be trained.
    Started(&'a Row),
    /// It has taken a step.
    Step(&'a Row, &'a Progress),
    /// It is done, or has failed.
    Ended(&'a RunRow),
    /// A row was done already.
    Reused(&'a RunRow),
}

type Report<'a> = &'a mut dyn FnMut(Event);

impl Runner {
    /// With the built-in representations, architectures, proposers and bugs.
    pub fn new(front_ends: FrontEnds, device: Device) -> Self {
        Self {
            representations: Registry::builtin(),
            architectures: builtin_architectures(),
            proposers: Proposers::builtin(),
            trainables: Trainables::new(),
            models: Vec::new(),
            operators: Operators::builtin(),
            front_ends,
            device,
            assumes_unchanged: false,
        }
    }

    /// Checks a study and lists its rows: bug by bug, in the study's order, and seed by seed.
    pub fn plan(&self, study: &Study) -> Result<Vec<Row>, Error> {
        self.planner(study)?.rows()
    }

    /// Roughly how many seconds each of a study's [rows](Self::plan) takes on this device, for which
    /// it times a few training steps.
    pub fn estimate(&self, study: &Study) -> Result<Vec<f64>, Error> {
        let planner = self.planner(study)?;
        let rows = planner.rows()?;
        let mut typical = Vec::new();
        for bug in &planner.bugs {
            match &study.data {
                Some(data) => typical.extend(self.few_samples(&Dataset::open(data)?, &bug.name)?),
                None => typical.push(plan::typical(bug)),
            }
        }
        plan::seconds(&rows, &typical, &planner, &self.device)
    }

    /// Runs every row that `out` does not hold yet, or whose code may have changed. A row that fails is
    /// [recorded](crate::Status::Failed), and the others go on.
    pub fn run(
        &self,
        study: &Study,
        out: impl AsRef<Path>,
        mut report: impl FnMut(Event),
    ) -> Result<Run, Error> {
        self.run_where(study, out.as_ref(), &|_| true, &mut report)
    }

    /// As [`run`](Self::run) for the rows with these [names](Row::is_named). With none, it only
    /// makes the data sets. Several processes may do this in one folder at once.
    pub fn run_rows(
        &self,
        study: &Study,
        out: impl AsRef<Path>,
        names: &[String],
        mut report: impl FnMut(Event),
    ) -> Result<Run, Error> {
        plan::require_known(names, &self.plan(study)?)?;
        let is_wanted = |row: &Row| names.iter().any(|name| row.is_named(name));
        self.run_where(study, out.as_ref(), &is_wanted, &mut report)
    }

    fn run_where(
        &self,
        study: &Study,
        out: &Path,
        is_wanted: &dyn Fn(&Row) -> bool,
        report: Report,
    ) -> Result<Run, Error> {
        let (mut run, sets) = self.prepare(study, out, report)?;
        // A row is chosen among earlier ones of its own data set, so one set is in memory at a time.
        for set in &sets {
            let input = match set.is_text() {
                true => RowInput::Text(set, study.samples),
                false => RowInput::Code(Draw::new(set, study.samples, &self.front_ends)?.into()),
            };
            for index in 0..run.rows.len() {
                let row = &run.rows[index].row;
                if set.serves(row) && is_wanted(row) {
                    run.rows[index] = self.run_row(&run.rows[index], &run.rows, &input, report)?;
                }
            }
        }
        Ok(run)
    }

    fn catalog(&self) -> Catalog<'_> {
        Catalog {
            representations: &self.representations,
            architectures: &self.architectures,
            proposers: &self.proposers,
            bundled: &self.models,
        }
    }

    fn planner<'a>(&'a self, study: &'a Study) -> Result<Planner<'a>, Error> {
        if study.data.is_some() && study.corpus.is_some() {
            let cause = "the study names both a corpus and a data set";
            return Err(Error::Study(cause.into()));
        }
        let data = study.data.as_ref().map(Dataset::open).transpose()?;
        let manifest = data.as_ref().map(Dataset::manifest);
        let is_text = manifest.is_some_and(|manifest| manifest.content == Content::Text);
        let mut bugs = match &data {
            _ if is_text => vec![Bug {
                name: TOKENS.into(),
                kinds: Vec::new(),
            }],
            Some(data) => self.bugs_in(data),
            None => self.plantable().collect(),
        };
        let mut known = Vec::new();
        if !is_text {
            known.extend(bugs.iter().map(|bug| bug.name.clone()));
            plan::require_bugs(&study.bugs, &known)?;
            bugs.retain(|bug| study.bugs.is_empty() || plan::lists(&study.bugs, &bug.name));
            known.extend(self.plantable().map(|bug| bug.name));
            known.sort();
            known.dedup();
        }
        let of_code = manifest.filter(|_| !is_text);
        Ok(Planner {
            representations: &self.representations,
            architectures: &self.architectures,
            trainables: &self.trainables,
            protocol: of_code.map(|manifest| manifest.protocol.unwrap_or_default()),
            study,
            bugs,
            known,
            is_text,
        })
    }

    fn plantable(&self) -> impl Iterator<Item = Bug> {
        self.operators.iter().map(|operator| {
            let kinds = [SiteKind::Call, SiteKind::Binary].into_iter();
            Bug {
                name: operator.name().into(),
                kinds: kinds.filter(|&kind| operator.applies_to(kind)).collect(),
            }
        })
    }

    fn bugs_in(&self, data: &Dataset) -> Vec<Bug> {
        let bug = |name: &str| {
            let planted = self.plantable().find(|bug| bug.name == name);
            planted.unwrap_or_else(|| Bug {
                name: name.into(),
                kinds: data.manifest().site_kinds.clone(),
            })
        };
        data.manifest().bugs().into_iter().map(bug).collect()
    }
}
