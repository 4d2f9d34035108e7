//! Each row's test scores beside the baselines and the paper's: its Tables 6 to 8.

use super::table::{Column, Line, MODEL, Number, ROW, Table, Unit};
use super::{Section, distinct, published};
use crate::GroupScores;
use crate::experiment::{Baseline, Experiment, Repeats, System, baselines, group};

pub const IN_BEAM: Column = Column::share("in_beam", "Accuracy")
    .meaning("bugs whose fix is anywhere among the candidates, with a 95% bootstrap interval");
pub const TOP_1: Column =
    Column::share("top_1", "Top-1").meaning("bugs whose fix is the first candidate");
pub const REPAIR: Column = Column::share("repair_at_1_percent", "Repair at 1%").meaning(
    "bugs that are flagged at 1% false alarms and fixed by the first change, with a 95% \
     bootstrap interval",
);
pub const PAPER_ACCURACY: Column =
    Column::share("paper_accuracy", "Paper's accuracy").meaning(published::MEANING);
pub const UNCHANGED: Column = Column::share("unchanged", "Unchanged").meaning(
    "the accuracy of giving the input back in this row's target, which hides that many bugs",
);
const SYSTEM: Column = MODEL.meaning(
    "what a row reads → writes. The fixed rule always swaps, or tries operators by frequency, \
     names only is logistic regression on the names at the site, and frequent edits are the commonest \
     training edits that fit a line",
);
const RECALL: Column = Column::share("recall_at_1_percent", "Recall at 1%")
    .meaning("bugs that are flagged at 1% false alarms");
const FALSE_ALARMS: Column = Column::share("false_alarms", "False alarms")
    .meaning("correct sites where a change is likelier than the code as written");
const AUC: Column = Column::new("auc", "AUC", Unit::Decimals(3))
    .meaning("the chance that a bug is more suspicious than a correct site");
const BLEU: Column = Column::new("bleu", "BLEU", Unit::Decimals(1))
    .meaning("smoothed BLEU-4 of the first candidate, in this row's own tokens");
const CODE_BLEU: Column = Column::new("codebleu", "CodeBLEU", Unit::Decimals(1))
    .meaning("of each function with its first patch");
const POSITION: Column =
    Column::new("position", "Position", Unit::Decimals(1)).meaning("the mean rank of the fixes");
const PAPER_BLEU: Column = Column::new("paper_bleu", "Paper's BLEU", Unit::Decimals(1));
const PAPER_POSITION: Column = Column::new("paper_position", "Paper's position", Unit::Decimals(1));
const CEILING: Column = Column::share("ceiling", "Ceiling")
    .meaning("bugs that the target representation lets any system repair");
const COMPARED: Column = Column::text("compared_as", "Compared as")
    .meaning("a row that is compared as tokens gives a hint, and no patch");
const VALIDATION: Column = Column::share("validation", "Validation")
    .meaning("the headline score on the validation split, by which rows are chosen");
const BEAM: Column = Column::new("beam", "Beam", Unit::Count);
const WIDTH: Column = Column::new("width", "Width", Unit::Count).meaning(
    "how many candidates a system is asked for, of which the filter keeps the first that parse",
);
const UNFILTERED: Column = Column::share("unfiltered_in_beam", "Plain beam").meaning(
    "accuracy without the wider search and the filter, as SequenceR counts it. For a proposer or a \
     file, it is that of its first candidates",
);
const SEEDS: Column = Column::new("seeds", "Seeds", Unit::Count)
    .meaning("with several, scores are their means, and an interval covers that of each seed");
const SPREAD: Column = Column::share("spread", "Spread")
    .meaning("the headline score of the best seed minus that of the worst");

/// For inputs that are all buggy.
const REPAIRING: &[Column] = &[
    ROW,
    SYSTEM,
    IN_BEAM,
    UNFILTERED,
    TOP_1,
    BLEU,
    CODE_BLEU,
    POSITION,
    UNCHANGED,
    VALIDATION,
    BEAM,
    WIDTH,
    SEEDS,
    SPREAD,
    PAPER_ACCURACY,
    PAPER_BLEU,
    PAPER_POSITION,
];
/// For inputs with correct code among them.
const DETECTING: &[Column] = &[
    ROW,
    SYSTEM,
    REPAIR,
    RECALL,
    AUC,
    TOP_1,
    FALSE_ALARMS,
    CEILING,
    VALIDATION,
    SEEDS,
    SPREAD,
    COMPARED,
];

pub fn tables(experiment: &Experiment) -> Vec<Table> {
    let groups = experiment.baseline_row().tests[0].groups.iter();
    groups.map(|like| table(experiment, like)).collect()
}

/// The score that rows are judged by.
pub fn headline(group: &GroupScores) -> Column {
    if group.correct > 0 { REPAIR } else { IN_BEAM }
}

pub fn baseline((name, scores): Baseline, columns: &[Column]) -> Line {
    let mut line = Line::named("baseline", name);
    line.is_baseline = true;
    for &column in columns {
        let score = scores.get(column.key).map(Repeats::single);
        line.set(column, score.map(Number::from));
    }
    line
}

fn table(experiment: &Experiment, like: &GroupScores) -> Table {
    let columns = match like.correct {
        0 => REPAIRING,
        _ => DETECTING,
    };
    let mut table = Table::new(Section::Scores, experiment, columns).on(like);
    table.headline = Some(headline(like));
    let systems = || experiment.systems.iter();
    let beams = distinct(systems().map(|it| it.beam));
    if let [beam] = beams[..] {
        table.caption += &format!(", {beam} candidates each");
    }
    let is_repeated = systems().any(|system| system.seeds.len() > 1);
    for system in systems() {
        let mut line = line(system, like, columns);
        let seeds = system.seeds.len();
        line.set(BEAM, (beams.len() > 1).then_some(system.beam))
            .set(SEEDS, (is_repeated && seeds > 0).then_some(seeds));
        if line.value(&headline(like)).is_none() {
            table.notes.push(format!(
                "{} rates no change to any site, so it has no score at 1% false alarms.",
                system.name
            ));
        }
        table.lines.push(line);
        if let Some(other) = system.other.filter(|other| other.missing > 0) {
            table.notes.push(format!(
                "{} has no prediction for {} of the {} test samples of this bug, and so no fix.",
                other.name,
                other.missing,
                other.verdicts.len()
            ));
        }
    }
    let baselines = baselines(like).into_iter();
    (table.lines).extend(baselines.map(|named| baseline(named, columns)));
    table.notes.extend(published::left_out(experiment));
    table
}

fn line(system: &System, like: &GroupScores, columns: &[Column]) -> Line {
    let mut line = Line::named(system.name, &system.model);
    for &column in columns {
        line.set(column, system.score(like, column.key).map(Number::from));
    }
    let headline = headline(like).key;
    let validations = system.seeds.iter().map(|it| &it.1.validation);
    let validation = Repeats::of(validations, like, headline);
    let spread = system
        .score(like, headline)
        .and_then(|scores| scores.spread());
    let test = system.tests[0];
    let unfiltered = Repeats::of_each(system.tests.iter().copied(), |scored| {
        group(scored, like)?.unfiltered.get(IN_BEAM.key)
    });
    line.set(VALIDATION, validation.map(|scores| scores.mean()))
        .set(SPREAD, spread)
        .set(UNFILTERED, unfiltered.map(Number::from))
        .set(WIDTH, test.width)
        .set(COMPARED, Some(test.compared_as.as_str()));
    if let Some(group) = group(test, like) {
        let unchanged = group.unchanged.get(IN_BEAM.key);
        line.set(CEILING, group.ceiling)
            .set(UNCHANGED, unchanged.map(|it| it.value));
    }
    if let Some(paper) = published::model(system) {
        line.set(PAPER_ACCURACY, Some(paper.accuracy()))
            .set(PAPER_BLEU, Some(paper.bleu()))
            .set(PAPER_POSITION, Some(paper.position()));
    }
    line
}
