//! The screen for many candidates at once. One Node process loads a mutant schema, and repeats the
//! tests for each of its variants.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use repairkit_locate::{Sources, Test};
use repairkit_patch::Status;

use super::commands::Commands;
use super::schema::Schema;
use super::variant::Variant;
use crate::{Error, Repair};

const FIRST_BATCH: usize = 100;
const LARGEST_BATCH: usize = 2000;
/// A batch should take this long, and the time of some launches more.
const BATCH_TIME: Duration = Duration::from_secs(3);
const LAUNCHES: u32 = 3;
/// A batch that does not load is halved, down to this size.
const SMALLEST_HALF: usize = 16;
/// Fewer candidates than this are sooner tried alone.
const FEWEST: usize = 3;

/// How fast batches are screened in this project, as the workers have measured it.
#[derive(Debug, Default)]
pub(crate) struct Throughput(Mutex<BatchStats>);

#[derive(Clone, Copy, Debug, Default)]
struct BatchStats {
    /// How long the failing tests take in a process of their own, if batches are possible.
    launch: Option<Duration>,
    decided: usize,
    spent: Duration,
    avoids_risks: bool,
}

impl Throughput {
    pub(super) fn begin(&self, launch: Option<Duration>) {
        self.with(|stats| stats.launch = launch);
    }

    pub(super) fn add(&self, decided: usize, spent: Duration) {
        self.with(|stats| {
            stats.decided += decided;
            stats.spent += spent;
        });
    }

    /// How many candidates to hand to a worker.
    pub fn batch_size(&self) -> usize {
        let stats = self.with(|it| *it);
        match stats.launch {
            Some(_) if stats.spent.is_zero() => FIRST_BATCH,
            Some(launch) if self.speedup() > 1.0 => {
                let share = batch_time(launch).div_duration_f64(stats.spent);
                ((stats.decided as f64 * share) as usize).clamp(FEWEST, LARGEST_BATCH)
            }
            _ => 1,
        }
    }

    /// How many candidates of a batch get a verdict in the time of one alone. It is a guess at first.
    pub fn speedup(&self) -> f64 {
        let stats = self.with(|it| *it);
        let launch = stats.launch.filter(|_| !stats.spent.is_zero());
        launch.map_or(FIRST_BATCH as f64, |launch| {
            (stats.decided as f64 * launch.div_duration_f64(stats.spent)).max(1.0)
        })
    }

    fn with<T>(&self, work: impl FnOnce(&mut BatchStats) -> T) -> T {
        work(&mut self.0.lock())
    }
}

fn batch_time(launch: Duration) -> Duration {
    BATCH_TIME + launch * LAUNCHES
}

type Variants<'v> = BTreeMap<usize, &'v Variant>;
/// By the index of the candidate. One that no test has reached has none.
pub(crate) type Verdicts = BTreeMap<usize, Status>;

pub(super) struct BatchScreen<'a> {
    commands: &'a Commands<'a>,
    throughput: &'a Throughput,
    pub launch: Duration,
    failing: Vec<&'a Test>,
}

impl<'a> BatchScreen<'a> {
    /// `None` unless the failing tests can be run alone, and end.
    pub fn new(commands: &'a Commands<'a>, throughput: &'a Throughput) -> Option<Self> {
        let failing: Vec<_> = commands.failing().filter(|it| !it.hung).collect();
        let launch = commands.shortcut_time().filter(|_| !failing.is_empty())?;
        Some(Self {
            commands,
            throughput,
            launch,
            failing,
        })
    }

    /// The failing tests judge first, and then the other tests of their files.
    pub fn screen_batch(&self, batch: &[Repair], sources: &Sources) -> Result<Verdicts, Error> {
        let variant = |(index, repair): (usize, &Repair)| {
            let (file, front_end) = sources.parse(&repair.suspect.file)?;
            self.failing.iter().find(|test| runs(test, repair))?;
            Some((index, Variant::new(&repair.patch, &file, front_end)?))
        };
        let all: Vec<_> = batch.iter().enumerate().filter_map(variant).collect();
        let mut variants: Variants = all
            .iter()
            .map(|(index, variant)| (*index, variant))
            .collect();
        if variants.len() < FEWEST {
            return Ok(Verdicts::new());
        }
        let start = Instant::now();
        let mut verdicts = self.run_what_loads(&variants)?;
        self.throughput.add(verdicts.len(), start.elapsed());

        variants.retain(|index, _| verdicts.get(index) == Some(&Status::Plausible));
        let mut others: Vec<_> = self.commands.passing_neighbours().collect();
        others.retain(|test| variants.keys().any(|index| runs(test, &batch[*index])));
        if variants.len() >= FEWEST && !others.is_empty() {
            verdicts.extend(self.run(&others, &variants)?.unwrap_or_default());
        }
        Ok(verdicts)
    }

    /// One variant that does not compile takes its whole file with it.
    fn run_what_loads(&self, variants: &Variants) -> Result<Verdicts, Error> {
        let mut safe = variants.clone();
        safe.retain(|_, variant| !variant.is_risky);
        if safe.len() < variants.len()
            && !self.throughput.with(|it| it.avoids_risks)
            && let Some(verdicts) = self.run(&self.failing, variants)?
        {
            return Ok(verdicts);
        }
        let Some(verdicts) = self.run(&self.failing, &safe)? else {
            return self.run_halves(safe);
        };
        let has_dropped = safe.len() < variants.len();
        self.throughput
            .with(|stats| stats.avoids_risks |= has_dropped);
        Ok(verdicts)
    }

    fn run_halves(&self, mut first: Variants) -> Result<Verdicts, Error> {
        let mut verdicts = Verdicts::new();
        let middle = first.keys().nth(first.len() / 2).copied();
        if let Some(middle) = middle.filter(|_| first.len() >= 2 * SMALLEST_HALF) {
            let second = first.split_off(&middle);
            for half in [first, second] {
                verdicts.extend(match self.run(&self.failing, &half)? {
                    Some(some) => some,
                    None => self.run_halves(half)?,
                });
            }
        }
        Ok(verdicts)
    }

    /// `None` if no test runs with the schema as it does without.
    fn run(&self, tests: &[&'a Test], variants: &Variants) -> Result<Option<Verdicts>, Error> {
        if variants.is_empty() {
            return Ok(None);
        }
        let (mut schema, mut verdicts) = (Schema::new(variants)?, None::<Verdicts>);
        let start = Instant::now();
        loop {
            let limit = (batch_time(self.launch) * LAUNCHES).saturating_sub(start.elapsed());
            let attempts = self.commands.repeat(tests, &schema, limit)?;
            if !attempts.has_started {
                return Ok(verdicts);
            }
            let mut has_rejected = false;
            for (&index, _) in
                (attempts.verdicts.iter()).filter(|entry| *entry.1 != Status::Plausible)
            {
                (schema.slots[index], has_rejected) = (None, true);
            }
            verdicts.get_or_insert_default().extend(attempts.verdicts);
            if !(attempts.is_cut_short && has_rejected) {
                return Ok(verdicts);
            }
        }
    }
}

/// Whether a test itself runs a candidate's line. A line that runs as its file loads is not repeated.
fn runs(test: &Test, repair: &Repair) -> bool {
    (test.lines.get(&repair.suspect.file)).is_some_and(|it| it.contains(&repair.suspect.line))
}
