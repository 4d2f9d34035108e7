//! Which differences between rows, and from the baselines, are more than chance, in the samples or in the seed.

use std::collections::BTreeMap;

use repairkit_metrics::{Detection, McNemar, RecallAtFalseAlarms, mcnemar};

use super::Section;
use super::scores::{IN_BEAM, REPAIR, TOP_1, headline};
use super::table::{Cell, Column, Line, MODEL, ROW, Table, Unit};
use crate::experiment::{Experiment, Repeats, System, UNCHANGED, baselines, kind};
use crate::runner::choose::best_first;
use crate::{Error, GroupScores, Results, SampleVerdict, Scores};

const SIGNIFICANCE: f64 = 0.05;
/// The rate that [`REPAIR`] is measured at.
const FALSE_ALARMS: f64 = 0.01;

const AGAINST: Column = Column::text("against", "Against");
const AGAINST_MODEL: Column = Column::text("against_model", "Its model");
const QUESTION: Column = Column::text("question", "Question");
const SCORE: Column = Column::text("score", "Score");
const DIFFERENCE: Column = Column::new("difference", "Difference", Unit::Points)
    .meaning("the row's score minus the other's, in percentage points");
const WINS: Column = Column::new("wins", "Wins", Unit::Count)
    .meaning("bugs that only the row fixes, each with its first seed");
const LOSSES: Column = Column::new("losses", "Losses", Unit::Count);
const P_VALUE: Column = Column::new("p_value", "p", Unit::Probability)
    .meaning("McNemar's exact test of the wins and losses, with Holm's correction over the table's pairs of rows, and apart from that over its baselines");
const SPREAD: Column = Column::share("spread", "Spread").meaning(
    "the wider of the two rows' ranges over seeds. For a row with one seed, the widest range of \
     any row stands in",
);
const MARGIN: Column = Column::share("margin", "Margin").meaning(
    "the two rows' 95% margins of error, added in quadrature. They count the chance in a threshold \
     that a few correct sites set, which p does not",
);
const RESULT: Column = Column::text("result", "Result").meaning(
    "a tie unless p is under 0.05 and the difference is beyond the spread and any margin. Without a \
     spread, it holds for these seeds alone",
);

const COLUMNS: &[Column] = &[
    QUESTION,
    ROW,
    MODEL,
    AGAINST,
    AGAINST_MODEL,
    SCORE,
    DIFFERENCE,
    WINS,
    LOSSES,
    P_VALUE,
    SPREAD,
    MARGIN,
    RESULT,
];

/// A question, and the places in the experiment of the two systems that answer it.
type Pair = (&'static str, usize, usize);

/// One side of a test.
struct Side<'a> {
    name: &'a str,
    model: &'a str,
    scores: SideScores<'a>,
    verdicts: Vec<SampleVerdict>,
}

enum SideScores<'a> {
    System(&'a System<'a>),
    Baseline(&'a Scores),
}

struct Test {
    line: Line,
    mcnemar: McNemar,
    difference: f64,
    /// What the difference must exceed.
    noise: f64,
}

pub fn tables(experiment: &Experiment) -> Result<Vec<Table>, Error> {
    let sides = experiment.systems.iter().map(Side::of_system);
    let sides = sides.collect::<Result<Vec<_>, _>>()?;
    let baseline_row = experiment.baseline_row().verdicts()?;
    let pairs = pairs(experiment);
    let table = |like| {
        let mut table = Table::new(Section::Paired, experiment, COLUMNS).on(like);
        let baselines = baselines(like)
            .into_iter()
            .filter(|entry| entry.0 != UNCHANGED);
        let baselines: Vec<_> = baselines
            .filter_map(|baseline| Side::of_baseline(baseline, &baseline_row))
            .collect();
        let of_rows = pairs.iter();
        let of_rows =
            of_rows.map(|&(question, row, against)| (question, &sides[row], &sides[against]));
        let of_baselines = sides.iter().flat_map(|row| {
            baselines
                .iter()
                .map(move |baseline| ("baseline", row, baseline))
        });
        for family in [of_rows.collect::<Vec<_>>(), of_baselines.collect()] {
            let tests = family
                .into_iter()
                .map(|(question, row, against)| test(experiment, question, [row, against], like));
            let tests: Vec<_> = (tests.filter_map(Result::transpose)).collect::<Result<_, _>>()?;
            let p_values = holm(tests.iter().map(|it| it.mcnemar.p_value).collect());
            for (mut test, p_value) in tests.into_iter().zip(p_values) {
                let result = test.result(p_value);
                (test.line.set(P_VALUE, Some(p_value))).set(RESULT, Some(result));
                table.lines.push(test.line);
            }
        }
        Ok(table)
    };
    let variants = experiment.baseline_row().tests[0].variants();
    variants.map(table).collect()
}

/// Pairs each system with those that differ from it in one thing.
fn pairs(experiment: &Experiment) -> Vec<Pair> {
    let rows: Vec<&Results> = experiment.rows().map(|it| it.2).collect();
    let kinds: Vec<&str> = experiment.rows().map(|row| kind(&row.1.row)).collect();
    let first_of = |kind: &str| kinds.iter().position(|&other| other == kind).unwrap_or(0);
    let mut pairs = Vec::new();
    let mut add = |question, row, against: Option<usize>| {
        let against = against.filter(|&against| against != row);
        pairs.extend(against.map(|against| (question, row, against)));
    };
    let base = experiment
        .rows()
        .position(|row| row.1.row.factors.is_empty());
    for (row, Results { source, target, .. }) in rows.iter().copied().enumerate() {
        let first = |source: &str, target: &str| {
            (0..rows.len()).find(|&other| {
                kinds[other] == kinds[row]
                    && rows[other].source == source
                    && rows[other].target == target
            })
        };
        if first_of(kinds[row]) == row && row > 0 {
            let earlier = (0..row).filter(|&other| first_of(kinds[other]) == other);
            earlier.for_each(|other| add("model", row, Some(other)));
            continue;
        }
        let halves = [source, target].map(|name| first(name, name));
        let is_first = first(source, target) == Some(row);
        if is_first && source != target && !halves.contains(&None) {
            (halves.into_iter()).for_each(|half| add("mixing", row, half));
            add(
                "order",
                row,
                first(target, source).filter(|&other| other < row),
            );
            continue;
        }
        let alike = first(source, target).filter(|_| !is_first);
        let against = base
            .filter(|&other| kinds[other] == kinds[row])
            .or(alike)
            .unwrap_or(first_of(kinds[row]));
        let is_alike = (&rows[against].source, &rows[against].target) == (source, target);
        match is_alike {
            true => add("setting", row, Some(against)),
            false => add("representation", row, Some(against)),
        }
    }

    // Choosing the best on test would make it look better than it is.
    let mut ranked: Vec<_> = (0..rows.len())
        .filter(|&index| rows[index].is_lossless)
        .collect();
    ranked.sort_by(|&a, &b| best_first(rows[a], rows[b]));
    // Of two rows alone, one has been paired with the other already.
    if let ([best, second, ..], 3..) = (&ranked[..], rows.len()) {
        add("best two", *best, Some(*second));
    }
    for other in rows.len()..experiment.systems.len() {
        add("other system", other, ranked.first().copied().or(Some(0)));
    }
    pairs
}

fn test(
    experiment: &Experiment,
    question: &str,
    [row, against]: [&Side; 2],
    like: &GroupScores,
) -> Result<Option<Test>, Error> {
    // A system without suspicions has no score at a rate of false alarms.
    let shared = [headline(like), TOP_1].into_iter().find_map(|column| {
        Some((
            column,
            [
                row.score(like, column.key)?,
                against.score(like, column.key)?,
            ],
        ))
    });
    let Some((score, both)) = shared else {
        return Ok(None);
    };
    let theirs = hits(&against.verdicts, like, score)?;
    let (ours, theirs): (Vec<_>, Vec<_>) = (hits(&row.verdicts, like, score)?.into_iter())
        .filter_map(|(id, hit)| Some((hit, *theirs.get(id)?)))
        .unzip();
    let mcnemar = mcnemar(&ours, &theirs)?;

    let spreads =
        (experiment.systems.iter()).filter_map(|system| system.score(like, score.key)?.spread());
    let widest = spreads.reduce(f64::max);
    let spread_of = |scores: &Repeats| scores.spread().or(widest);
    let spread = both.iter().filter_map(spread_of).reduce(f64::max);
    let margin = (score == REPAIR).then(|| both[0].margin().hypot(both[1].margin()));
    let difference = both[0].mean() - both[1].mean();
    let label = Cell::Text(score.title.into(), score.key.into());
    let mut line = Line::named(row.name, row.model);
    line.set(QUESTION, Some(question))
        .set(AGAINST, Some(against.name))
        .set(AGAINST_MODEL, Some(against.model))
        .set(SCORE, Some(label))
        .set(DIFFERENCE, Some(difference))
        .set(WINS, Some(mcnemar.only_first))
        .set(LOSSES, Some(mcnemar.only_second))
        .set(SPREAD, spread)
        .set(MARGIN, margin);
    Ok(Some(Test {
        line,
        mcnemar,
        difference,
        noise: spread.into_iter().chain(margin).fold(0.0, f64::max),
    }))
}

/// Whether each bug counts towards the score.
fn hits<'a>(
    verdicts: &'a [SampleVerdict],
    like: &GroupScores,
    score: Column,
) -> Result<BTreeMap<&'a str, bool>, Error> {
    let verdicts = || {
        verdicts
            .iter()
            .filter(|verdict| verdict.variant == like.variant)
    };
    let suspicion = |verdict: &SampleVerdict| verdict.suspicion.unwrap_or(f64::NEG_INFINITY);
    let is_hit: &dyn Fn(&SampleVerdict) -> bool = if score == REPAIR {
        let detections = verdicts().map(|verdict| Detection {
            suspicion: suspicion(verdict),
            buggy: !verdict.is_correct,
        });
        let detections: Vec<_> = detections.collect();
        let threshold = RecallAtFalseAlarms::new(FALSE_ALARMS).threshold(&detections)?;
        &move |verdict| verdict.change_rank == Some(1) && suspicion(verdict) > threshold
    } else if score == IN_BEAM {
        &|verdict| verdict.rank.is_some()
    } else {
        &|verdict| verdict.rank == Some(1)
    };
    let bugs = verdicts().filter(|it| !it.is_correct);
    Ok(bugs
        .map(|verdict| (verdict.id.as_str(), is_hit(verdict)))
        .collect())
}

impl<'a> Side<'a> {
    fn of_system(system: &'a System<'a>) -> Result<Self, Error> {
        Ok(Self {
            name: system.name,
            model: &system.model,
            scores: SideScores::System(system),
            verdicts: system.verdicts()?,
        })
    }

    /// `None` if the row that stands for all was run before rows kept their baselines' verdicts.
    fn of_baseline(
        (name, scores): (&'static str, &'a Scores),
        row: &[SampleVerdict],
    ) -> Option<Self> {
        let key = name.replace(' ', "_");
        let of_sample = |sample: &SampleVerdict| {
            let ranks = sample.baselines.get(&key)?;
            Some(SampleVerdict {
                rank: ranks.rank,
                change_rank: ranks.change_rank,
                suspicion: ranks.suspicion,
                ..sample.clone()
            })
        };
        let verdicts: Vec<_> = row.iter().filter_map(of_sample).collect();
        (!verdicts.is_empty()).then_some(Self {
            name: "baseline",
            model: name,
            scores: SideScores::Baseline(scores),
            verdicts,
        })
    }

    fn score(&self, like: &GroupScores, name: &str) -> Option<Repeats<'a>> {
        match self.scores {
            SideScores::System(system) => system.score(like, name),
            SideScores::Baseline(scores) => scores.get(name).map(Repeats::single),
        }
    }
}

impl Test {
    fn result(&self, p_value: f64) -> &'static str {
        let is_clear = p_value < SIGNIFICANCE && self.difference.abs() > self.noise;
        let wins = self.mcnemar.only_first > self.mcnemar.only_second;
        match (is_clear, self.difference > 0.0, wins) {
            (true, true, true) => "better",
            (true, false, false) => "worse",
            _ => "tie",
        }
    }
}

/// Holm's step-down correction: the chance of any false finding among all the tests.
fn holm(mut p_values: Vec<f64>) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut least = 0.0;
    for (done, &test) in order.iter().enumerate() {
        least = (p_values[test] * (order.len() - done) as f64).clamp(least, 1.0);
        p_values[test] = least;
    }
    p_values
}

#[cfg(test)]
mod tests {
    #[test]
    fn holm_multiplies_by_the_tests_left_and_keeps_the_order() {
        let corrected = super::holm(vec![0.25, 0.03125, 0.875, 0.3125]);
        assert_eq!(corrected, [0.75, 0.125, 0.875, 0.75]);
        assert_eq!(super::holm(vec![0.75, 0.625]), [1.0, 1.0]);
    }
}
