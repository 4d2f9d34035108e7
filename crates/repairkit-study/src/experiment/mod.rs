//! A run's models, gathered into what a table compares.

mod other;

use repairkit_core::Protocol;
use repairkit_metrics::Score;

pub use self::other::OtherSystem;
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
    /// Another system has none.
    pub seeds: Vec<(&'a RunRow, &'a Results)>,
    /// Its scores on test, for each seed. It is never empty.
    pub tests: Vec<&'a Scored>,
    pub beam: usize,
    pub other: Option<&'a OtherSystem>,
}

/// One score of each of a system's seeds. It is never empty.
pub struct Repeats<'a>(Vec<&'a Score>);

pub const UNCHANGED: &str = "input unchanged";

/// A baseline's name and scores.
pub type Baseline<'a> = (&'static str, &'a Scores);

impl<'a> Experiment<'a> {
    pub fn all(run: &'a Run, others: &'a [OtherSystem]) -> Vec<Self> {
        let key = |row: &'a RunRow| (row.row.bug.as_str(), row.row.protocol);
        let experiment = |(bug, protocol)| {
            let rows = || run.rows.iter().filter(|row| key(row) == (bug, protocol));
            let planned: Vec<_> = rows().map(|it| &it.row).collect();
            let ours = |name| {
                let seeds = rows().filter(|row| row.row.name == name);
                let seeds = seeds.filter_map(|row| Some((row, row.status.results()?)));
                let seeds: Vec<_> = seeds.collect();
                let (first, results) = seeds.first()?;
                Some(System {
                    name,
                    model: describe(&first.row, results, &planned),
                    tests: seeds.iter().map(|(_, results)| &results.test).collect(),
                    beam: first.row.settings.search.n_best,
                    other: None,
                    seeds,
                })
            };
            let names = distinct(planned.iter().map(|row| row.name.as_str()));
            let others = others.iter();
            let others =
                others.filter(|other| (other.bug.as_str(), other.protocol) == (bug, protocol));
            let others = others.map(|other| System::of_other(other, "other system, "));
            Self {
                bug,
                protocol,
                systems: names.into_iter().filter_map(ours).chain(others).collect(),
            }
        };
        let keys = distinct(run.finished().map(|row| key(row.0)));
        keys.into_iter().map(experiment).collect()
    }

    /// One system outside any study.
    pub fn alone(system: &'a OtherSystem) -> Self {
        Self {
            bug: &system.bug,
            protocol: system.protocol,
            systems: vec![System::of_other(system, "")],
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
            let writers = self.rows().filter(|row| row.2.target == *target);
            let (_, row, results) = writers.min_by_key(|row| row.2.source != *target)?;
            Some((row, results))
        };
        let targets = distinct(self.rows().map(|it| &it.2.target));
        targets.into_iter().filter_map(speaker).collect()
    }

    /// The row whose baselines stand for all. A lossy target would count the unchanged input as a
    /// fix, and a narrow beam would cut the fixed rule short.
    pub fn baseline_row(&self) -> &System<'a> {
        let flaws = |system: &&System| {
            let is_lossy = !system.first_seed().is_some_and(|it| it.1.is_lossless);
            (is_lossy, std::cmp::Reverse(system.beam))
        };
        (self.systems.iter().min_by_key(flaws)).unwrap_or(&self.systems[0])
    }
}

impl<'a> System<'a> {
    fn of_other(other: &'a OtherSystem, prefix: &str) -> Self {
        Self {
            name: &other.name,
            model: format!("{prefix}{}", other.representation),
            seeds: Vec::new(),
            tests: vec![&other.scored],
            beam: other.scored.beam,
            other: Some(other),
        }
    }

    pub fn first_seed(&self) -> Option<(&'a RunRow, &'a Results)> {
        self.seeds.first().copied()
    }

    /// How its first seed did on each test sample.
    pub fn verdicts(&self) -> Result<Vec<SampleVerdict>, Error> {
        match self.other {
            Some(other) => Ok(other.verdicts.clone()),
            None => self.seeds[0].0.verdicts(),
        }
    }

    /// One of its test scores on the same samples as `like`.
    pub fn score(&self, like: &GroupScores, name: &str) -> Option<Repeats<'a>> {
        Repeats::of(self.tests.iter().copied(), like, name)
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
        Some(Self(scores.collect::<Option<_>>()?)).filter(|scores| !scores.0.is_empty())
    }

    pub fn single(score: &'a Score) -> Self {
        Self(vec![score])
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|it| it.value).sum::<f64>() / self.0.len() as f64
    }

    /// The highest value minus the lowest, if there are several.
    pub fn spread(&self) -> Option<f64> {
        let [lowest, highest] = hull(self.0.iter().map(|score| [score.value; 2]))?;
        (self.0.len() > 1).then_some(highest - lowest)
    }

    /// Half the width of the first seed's interval.
    pub fn margin(&self) -> f64 {
        (self.0[0].interval).map_or(0.0, |interval| (interval.high - interval.low) / 2.0)
    }

    /// An interval that covers that of every seed.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let intervals = self.0.iter().filter_map(|it| it.interval);
        hull(intervals.map(|interval| [interval.low, interval.high]))
    }
}

/// The group with the same samples as `like`.
pub fn group<'a>(scored: &'a Scored, like: &GroupScores) -> Option<&'a GroupScores> {
    (scored.groups.iter())
        .find(|group| (&group.variant, &group.subset) == (&like.variant, &like.subset))
}

pub fn baselines(group: &GroupScores) -> Vec<Baseline<'_>> {
    let all = [
        (UNCHANGED, &group.unchanged),
        ("fixed rule", &group.fixed_rule),
        ("names only", &group.names_only),
        ("frequent edits", &group.frequent_edits),
    ];
    all.into_iter()
        .filter(|entry| !entry.1.is_empty())
        .collect()
}

/// What a row is, apart from its representations and settings.
pub fn kind(row: &Row) -> &str {
    let given = match &row.model {
        Some(model) => row.model_name.as_ref().or(Some(model)),
        None => row.from.as_ref().or(row.trainable.as_ref()),
    };
    given.map_or(row.settings.architecture.name(), String::as_str)
}

fn hull(ranges: impl Iterator<Item = [f64; 2]>) -> Option<[f64; 2]> {
    ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)])
}

fn describe(row: &Row, results: &Results, planned: &[&Row]) -> String {
    let mut text = distinct([&*results.source, &*results.target]).join(" → ");
    if row.from.is_some() {
        text += &format!(", from {}", kind(row));
    } else if planned.iter().any(|other| kind(other) != kind(row))
        || row.model.is_some()
        || row.trainable.is_some()
    {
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

/// The first of each value, in order.
pub fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}
