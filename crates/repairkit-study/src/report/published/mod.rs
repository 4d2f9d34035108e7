//! The figures of Namavar, Nashid and Mesbah, and which of our rows they may stand beside.

use std::sync::LazyLock;

use repairkit_core::Protocol;
use repairkit_embed::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::table::{Footnote, Number};
use crate::experiment::{Experiment, System};

pub const MEANING: &str = "as published by Namavar, Nashid and Mesbah, with their own corpus and \
    model, for the same bug, representations and embedding, without copying and with 25 candidates";

const BEAM: usize = 25;
const BUGS: [(&str, usize); 3] = [
    ("swapped-arguments", 23),
    ("wrong-operator", 37),
    ("swapped-operands", 35),
];

const TOKENISER: Footnote = Footnote {
    mark: 'a',
    text: "The paper's CBOW, skip-gram and fastText scripts tokenise with NLTK, which splits \
        != !== <= >= << >> >>>, so those models cannot emit them. That caps their accuracy on \
        its planted binary bugs at 85.996%. Its GloVe rows skip NLTK, and no row here has that fault.",
};
const LOGICAL_OPERATORS: Footnote = Footnote {
    mark: 'b',
    text: "The paper's corpus has no && or || as a correct operator, yet 15 of its 37 real \
        operator bugs need one, so most of its rows score 22 of 37 (59.46%).",
};

static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| parse(include_str!("models.csv")));
static REPRESENTATIONS: LazyLock<Vec<Representation>> =
    LazyLock::new(|| parse(include_str!("representations.csv")));

#[derive(Deserialize)]
pub struct Model {
    bug: String,
    row: String,
    source: String,
    target: String,
    embedding: Method,
    accuracy: f64,
    bleu: f64,
    position: f64,
    real_bugs: f64,
}

#[derive(Deserialize)]
pub struct Representation {
    bug: String,
    representation: String,
    pub usefulness: f64,
    pub edit_distance: f64,
}

/// The paper's model that answers the same question. Names do not decide, since E15, E16 and E19
/// to E21 take whichever representations did best.
pub fn model(system: &System) -> Option<&'static Model> {
    let (row, results) = system.first_seed()?;
    let row = &row.row;
    let is_alike = crate::experiment::kind(row) == "lstm"
        && row.protocol == Protocol::Paper
        && !row.settings.model.copy
        && system.beam == BEAM;
    MODELS.iter().filter(|_| is_alike).find(|model| {
        (&model.bug, &model.source, &model.target) == (&row.bug, &results.source, &results.target)
            && Some(model.embedding) == row.embedding
    })
}

pub fn representation(bug: &str, name: &str) -> Option<&'static Representation> {
    (REPRESENTATIONS.iter()).find(|paper| paper.bug == bug && paper.representation == name)
}

/// Says why a row that is named as one of the paper's has none of its figures, when others do.
pub fn left_out(experiment: &Experiment) -> Option<String> {
    let (matched, unmatched): (Vec<_>, Vec<_>) =
        (experiment.systems.iter()).partition(|system| model(system).is_some());
    let is_named = |name: &&str| {
        (MODELS.iter()).any(|model| model.bug == experiment.bug && model.row == *name)
    };
    let names = Vec::from_iter(unmatched.iter().map(|it| it.name).filter(is_named));
    (!matched.is_empty() && !names.is_empty()).then(|| {
        let names = names.join(", ");
        format!("The paper has no model with the representations and settings of {names}.")
    })
}

impl Model {
    pub fn accuracy(&self) -> Number {
        self.noted(share(self.accuracy))
    }

    pub fn bleu(&self) -> Number {
        self.noted(self.bleu)
    }

    pub fn position(&self) -> Number {
        self.noted(self.position)
    }

    /// Nothing if our file has another number of bugs than the paper's, and so is another file.
    pub fn real_bugs(&self, count: usize) -> Option<Number> {
        let mut number = self.noted(share(self.real_bugs));
        if self.bug == "wrong-operator" && self.writes_operators() {
            number.footnotes.push(LOGICAL_OPERATORS);
        }
        BUGS.contains(&(&self.bug, count)).then_some(number)
    }

    fn writes_operators(&self) -> bool {
        self.bug != "swapped-arguments" && self.target != "AST4"
    }

    fn noted(&self, value: f64) -> Number {
        let is_capped = self.writes_operators() && self.embedding != Method::Glove;
        Number {
            value,
            interval: None,
            footnotes: is_capped.then_some(TOKENISER).into_iter().collect(),
        }
    }
}

/// Dividing whole numbers gives the share that prints with the paper's own digits.
fn share(percent: f64) -> f64 {
    (1000.0 * percent).round() / 100_000.0
}

fn parse<T: DeserializeOwned>(table: &str) -> Vec<T> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.comment(Some(b'#')).from_reader(table.as_bytes());
    let rows: Result<_, _> = reader.into_deserialize().collect();
    rows.expect("a test reads the built-in tables")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_are_whole() {
        assert_eq!((MODELS.len(), REPRESENTATIONS.len()), (51, 30));
    }

    #[test]
    fn each_share_of_real_bugs_is_a_whole_number_of_them() {
        for model in &*MODELS {
            let (_, count) = BUGS.iter().find(|entry| entry.0 == model.bug).unwrap();
            let fixed = model.real_bugs(*count).unwrap().value * *count as f64;
            assert!((fixed - fixed.round()).abs() < 0.005, "{}", model.row);
            assert!(model.real_bugs(count + 1).is_none());
        }
    }

    #[test]
    fn the_figures_with_the_tokeniser_footnote_are_those_under_its_cap() {
        for model in MODELS
            .iter()
            .filter(|model| model.bug != "swapped-arguments")
        {
            let accuracy = model.accuracy();
            assert_eq!(accuracy.footnotes == [TOKENISER], accuracy.value <= 0.85996);
        }
    }
}
