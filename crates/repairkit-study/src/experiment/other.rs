//! Another system's predictions, judged as a row is.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use repairkit_core::Protocol;
use repairkit_score::{Prediction, Predictions, Report, SOURCE_TEXT, SampleRanks};

use super::{Experiment, distinct};
use crate::run::TOKENS;
use crate::{Error, Run, Runner, SampleVerdict, Scored};

/// How another system did on a run's test samples of one bug and protocol.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OtherSystem {
    /// What tables call it.
    pub name: String,
    /// That of its candidates, or `text`.
    pub representation: String,
    /// The bug.
    pub bug: String,
    /// The protocol.
    pub protocol: Protocol,
    /// Its scores.
    pub scored: Scored,
    /// How it did on each sample.
    pub verdicts: Vec<SampleVerdict>,
    /// Test samples that it has no prediction for.
    pub missing: usize,
    /// Its candidates that do not decode in that representation.
    pub undecodable: usize,
}

impl OtherSystem {
    /// Judges predictions whose candidates are source text, or tokens of `representation`, on each bug and
    /// protocol that their ids belong to. A sample without a prediction is a miss.
    pub fn judge(
        runner: &Runner,
        run: &Run,
        name: &str,
        representation: &str,
        predictions: &[Prediction],
    ) -> Result<Vec<Self>, Error> {
        let refuse = |cause: String| Err(Error::Study(format!("the predictions `{name}` {cause}")));
        let mut by_id = HashMap::new();
        for prediction in predictions {
            if by_id.insert(&prediction.id, prediction).is_some() {
                return refuse(format!("have the sample `{}` twice", prediction.id));
            }
        }
        let representation = match predictions.iter().any(|answer| !answer.texts.is_empty()) {
            true => None,
            false if representation == TOKENS => Some(TOKENS.into()),
            false => Some(runner.representations.get(representation)?.info().name),
        };
        let mut systems = Vec::new();
        for experiment in Experiment::all(run, &[]) {
            let (bug, protocol) = (experiment.bug, experiment.protocol);
            let verdicts = experiment.systems[0].verdicts()?;
            let ids: HashSet<_> = verdicts.into_iter().map(|it| it.id).collect();
            let given = ids.iter().filter_map(|id| by_id.get(id));
            let given: Vec<_> = given.map(|&answer| answer.clone()).collect();
            if !given.is_empty() {
                let missing = ids.len() - given.len();
                let (scored, verdicts, undecodable) =
                    runner.judge(run, bug, protocol, representation.as_deref(), given)?;
                systems.push(Self {
                    name: name.into(),
                    representation: representation.clone().unwrap_or(SOURCE_TEXT.into()),
                    bug: bug.into(),
                    protocol,
                    scored,
                    verdicts,
                    missing,
                    undecodable,
                });
            }
        }
        if systems.is_empty() {
            return refuse("have no id of a test sample of this run's finished rows".into());
        }
        Ok(systems)
    }

    /// An evaluation, as one system for each of its bugs.
    pub(crate) fn by_bug(name: &str, scores: &Report, ranks: &[SampleRanks]) -> Vec<Self> {
        let of_bug = |bug: &Option<Arc<str>>| {
            let mut scores = scores.clone();
            scores.groups.retain(|group| group.group.bug == *bug);
            let ranks = ranks.iter().filter(|sample| sample.bug == *bug);
            Self {
                name: name.into(),
                representation: scores.representation.clone().unwrap_or(TOKENS.into()),
                bug: bug.as_deref().unwrap_or(TOKENS).into(),
                protocol: scores.protocol.unwrap_or_default(),
                scored: scores.into(),
                verdicts: ranks.cloned().map(Into::into).collect(),
                missing: 0,
                undecodable: 0,
            }
        };
        let bugs = distinct(scores.groups.iter().map(|it| &it.group.bug));
        bugs.into_iter().map(of_bug).collect()
    }

    /// The same as [`judge`](Self::judge) for a JSON Lines file, whose stem names the system. `representation` is for a
    /// file whose lines name none.
    pub fn read(
        runner: &Runner,
        run: &Run,
        path: &Path,
        representation: Option<&str>,
    ) -> Result<Vec<Self>, Error> {
        let file = Predictions::read(path)?;
        let named = match file.are_text() {
            _ if run.rows.iter().all(|row| row.row.bug == TOKENS) => Some(TOKENS),
            true => Some(SOURCE_TEXT),
            false => file.representation(),
        };
        let representation = named.or(representation).ok_or_else(|| {
            let cause = "names no representation, so that of its candidates must be given";
            Error::invalid(path, cause)
        })?;
        let predictions: Vec<_> = file.iter().cloned().collect();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::judge(runner, run, &name, representation, &predictions)
    }
}
