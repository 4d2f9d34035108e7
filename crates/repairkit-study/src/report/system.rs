//! A run's models, gathered into what a table compares.

use repairkit_core::Protocol;
use repairkit_metrics::Score;

use super::table::Number;
use super::{OtherSystem, distinct};
use crate::{Error, GroupScores, Results, Row, Run, RunRow, SampleVerdict, Scored, Scores};

/// The systems that were tested on the same samples: those of one bug and protocol.
pub struct Experiment<'a> {
    pub bug: &'a str,
    pub protocol: Protocol,
    /// The study's rows in order, and then other systems. It is never empty.
    pub systems: Vec<System<'a>>,
}

/// A row of the study with its finished seeds, or another system.
pub struct System<'a> {
    pub name: &'a str,
    /// Its representations, and its architecture, embedding and copying where those vary.
    pub model: String,
    pub origin: Origin<'a>,
}

pub enum Origin<'a> {
    /// Never empty.
    Seeds(Vec<(&'a RunRow, &'a Results)>),
    Other(&'a OtherSystem),
}

/// One score of each of a system's seeds. It is never empty.
pub struct Repeats<'a>(Vec<&'a Score>);

pub const UNCHANGED: &str = "input unchanged";

/// A baseline's name and scores.
pub type Baseline<'a> = (&'static str, &'a Scores);

impl<'a> Experiment<'a> {
    pub fn all(run: &'a Run, others: &'a [OtherSystem]) -> Vec<Self> {
        let key = |it: &'a RunRow| (it.row.bug.as_str(), it.row.protocol);
        let experiment = |(bug, protocol)| {
            let rows = || run.rows.iter().filter(|it| key(it) == (bug, protocol));
            let planned: Vec<_> = rows().map(|it| &it.row).collect();
            let ours = |name| {
                let seeds = rows().filter(|it| it.row.name == name);
                let seeds = seeds.filter_map(|it| Some((it, it.status.results()?)));
                let seeds: Vec<_> = seeds.collect();
                let (first, results) = seeds.first()?;
                Some(System {
                    name,
                    model: describe(&first.row, results, &planned),
                    origin: Origin::Seeds(seeds),
                })
            };
            let names = distinct(planned.iter().map(|row| row.name.as_str()));
            let others = others.iter();
            let others = others.filter(|it| (it.bug.as_str(), it.protocol) == (bug, protocol));
            let others = others.map(|other| System {
                name: &other.name,
                model: format!("other system, {}", other.representation),
                origin: Origin::Other(other),
            });
            Self {
                bug,
                protocol,
                systems: names.into_iter().filter_map(ours).chain(others).collect(),
            }
        };
        let keys = distinct(run.finished().map(|it| key(it.0)));
        keys.into_iter().map(experiment).collect()
    }

    /// One system outside any study.
    pub fn alone(system: &'a OtherSystem) -> Self {
        Self {
            bug: &system.bug,
            protocol: system.protocol,
            systems: vec![System {
                name: &system.name,
                model: system.representation.clone(),
                origin: Origin::Other(system),
            }],
        }
    }

    /// The study's own rows, each with its first finished seed.
    pub fn rows(&self) -> impl Iterator<Item = (&System<'a>, &'a RunRow, &'a Results)> {
        self.systems.iter().filter_map(|system| {
            let (row, results) = system.first_seed()?;
            Some((system, row, results))
        })
    }

    /// The row that speaks for each target: the first that also reads it, or else the first.
    pub fn one_row_for_each_target(&self) -> Vec<(&'a RunRow, &'a Results)> {
        let speaker = |target: &String| {
            let writers = self.rows().filter(|it| it.2.target == *target);
            let (_, row, results) = writers.min_by_key(|it| it.2.source != *target)?;
            Some((row, results))
        };
        let targets = distinct(self.rows().map(|it| &it.2.target));
        targets.into_iter().filter_map(speaker).collect()
    }

    /// The row whose baselines stand for all. A lossy target would count the unchanged input as a
    /// fix, and a narrow beam would cut the fixed rule short.
    pub fn yardstick(&self) -> &System<'a> {
        let flaws = |system: &&System| {
            let is_lossy = !system.first_seed().is_some_and(|it| it.1.is_lossless);
            (is_lossy, std::cmp::Reverse(system.beam()))
        };
        (self.systems.iter().min_by_key(flaws)).unwrap_or(&self.systems[0])
    }
}

impl<'a> System<'a> {
    pub fn first_seed(&self) -> Option<(&'a RunRow, &'a Results)> {
        self.seeds().first().copied()
    }

    pub fn seeds(&self) -> &[(&'a RunRow, &'a Results)] {
        match &self.origin {
            Origin::Seeds(seeds) => seeds,
            Origin::Other(_) => &[],
        }
    }

    /// Its scores on test, for each seed.
    pub fn tests(&self) -> Vec<&'a Scored> {
        match &self.origin {
            Origin::Seeds(seeds) => seeds.iter().map(|it| &it.1.test).collect(),
            Origin::Other(other) => vec![&other.scored],
        }
    }

    pub fn beam(&self) -> usize {
        match &self.origin {
            Origin::Seeds(seeds) => seeds[0].0.row.settings.search.n_best,
            Origin::Other(other) => other.scored.beam,
        }
    }

    /// How its first seed did on each test sample.
    pub fn verdicts(&self) -> Result<Vec<SampleVerdict>, Error> {
        match &self.origin {
            Origin::Seeds(seeds) => seeds[0].0.verdicts(),
            Origin::Other(other) => Ok(other.verdicts.clone()),
        }
    }

    /// One of its test scores on the same samples as `like`.
    pub fn score(&self, like: &GroupScores, name: &str) -> Option<Repeats<'a>> {
        Repeats::of(self.tests(), like, name)
    }
}

impl<'a> Repeats<'a> {
    pub fn of(
        seeds: impl IntoIterator<Item = &'a Scored>,
        like: &GroupScores,
        name: &str,
    ) -> Option<Self> {
        Self::of_each(seeds, |scored| group(scored, like)?.system.get(name))
    }

    pub fn of_each(
        seeds: impl IntoIterator<Item = &'a Scored>,
        score: impl Fn(&'a Scored) -> Option<&'a Score>,
    ) -> Option<Self> {
        let scores = seeds.into_iter().map(score);
        // A mean over only the seeds that have the score would flatter the row.
        Some(Self(scores.collect::<Option<_>>()?)).filter(|it| !it.0.is_empty())
    }

    pub fn single(score: &'a Score) -> Self {
        Self(vec![score])
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|it| it.value).sum::<f64>() / self.0.len() as f64
    }

    /// The highest value minus the lowest, if there are several.
    pub fn spread(&self) -> Option<f64> {
        let [lowest, highest] = hull(self.0.iter().map(|it| [it.value; 2]))?;
        (self.0.len() > 1).then_some(highest - lowest)
    }

    /// Half the width of the first seed's interval.
    pub fn margin(&self) -> f64 {
        (self.0[0].interval).map_or(0.0, |it| (it.high - it.low) / 2.0)
    }

    /// The mean, with an interval that covers that of every seed.
    pub fn number(&self) -> Number {
        let intervals = self.0.iter().filter_map(|it| it.interval);
        Number {
            value: self.mean(),
            interval: hull(intervals.map(|it| [it.low, it.high])),
            footnotes: Vec::new(),
        }
    }
}

/// The group with the same samples as `like`.
pub fn group<'a>(scored: &'a Scored, like: &GroupScores) -> Option<&'a GroupScores> {
    (scored.groups.iter()).find(|it| (&it.variant, &it.subset) == (&like.variant, &like.subset))
}

pub fn baselines(group: &GroupScores) -> Vec<Baseline<'_>> {
    let all = [
        (UNCHANGED, &group.unchanged),
        ("fixed rule", &group.fixed_rule),
        ("names only", &group.names_only),
        ("frequent edits", &group.frequent_edits),
    ];
    all.into_iter().filter(|it| !it.1.is_empty()).collect()
}

/// What a row is, apart from its representations and settings.
pub fn kind(row: &Row) -> &str {
    let given = row
        .model_name
        .as_ref()
        .filter(|_| row.model.is_some())
        .or(row.model.as_ref())
        .or(row.from.as_ref());
    given.map_or(row.settings.architecture.name(), String::as_str)
}

fn hull(ranges: impl Iterator<Item = [f64; 2]>) -> Option<[f64; 2]> {
    ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)])
}

fn describe(row: &Row, results: &Results, planned: &[&Row]) -> String {
    let mut text = distinct([&*results.source, &*results.target]).join(" → ");
    if row.from.is_some() {
        text += &format!(", from {}", kind(row));
    } else if planned.iter().any(|other| kind(other) != kind(row)) || row.model.is_some() {
        text += &format!(", {}", kind(row));
    }
    if row.embedding != planned[0].embedding {
        let embedding = row.embedding.map(|method| method.to_string());
        text += &format!(", {}", embedding.as_deref().unwrap_or("random vectors"));
    }
    let copies = |row: &Row| row.settings.model.copy;
    if copies(row) != copies(planned[0]) {
        text += if copies(row) { ", copy" } else { ", no copy" };
    }
    text
}
