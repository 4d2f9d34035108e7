//! The usefulness study: a questionnaire about a run's suggestions, and the means of its answers.
//!
//! ```no_run
//! use repairkit_study::Run;
//! use repairkit_study::survey::{Sampling, Survey};
//!
//! let survey = Survey::of(&Run::open("runs/paper")?)?;
//! std::fs::write("survey.html", survey.questionnaire(&Sampling::default())?.html)?;
//! // Once respondents have returned their files:
//! for it in survey.read_answers(&["answers"])?.usefulness {
//!     println!("{} in {}: {:.1}", it.bug, it.representation, it.mean);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;

use minijinja::context;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use repairkit_codec::token;
use repairkit_core::Protocol;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

pub use self::answers::{Answers, Usefulness};
use crate::experiment::{Experiment, distinct};
use crate::{Error, Example, Row, Run, template};

/// Every question that a run allows: each of its example bugs, in each target representation.
#[derive(Clone, Debug)]
pub struct Survey {
    questions: Vec<Question>,
}

/// Which questions are asked. Start from the default, which is the paper's, and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sampling {
    /// Samples of each bug in the pool, each in every representation. The default is 5.
    pub samples: usize,
    /// Questions that each respondent draws from the pool. The default is 10.
    pub questions: usize,
    /// Seed of the samples.
    pub seed: u64,
}

/// A page to hand to respondents.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Questionnaire {
    /// The page. It needs no other file and no server, and does not name the representations.
    pub html: String,
    /// The questions that it holds.
    pub pool: usize,
    /// How many of them each respondent gets.
    pub asked: usize,
}

#[derive(Clone, Debug, Serialize)]
struct Question {
    /// A hash of all else, so that answers need no key and fit no other suggestion.
    id: String,
    bug: String,
    protocol: Protocol,
    representation: String,
    sample: String,
    buggy: String,
    fixed: String,
    suggestion: String,
}

impl Survey {
    /// The questions of a run's finished rows.
    pub fn of(run: &Run) -> Result<Self, Error> {
        let mut questions = Vec::new();
        for experiment in Experiment::all(run, &[]) {
            for (row, results) in experiment.one_row_for_each_target() {
                let ask = |example| Question::new(&row.row, &results.target, example);
                questions.extend(row.examples()?.into_iter().map(ask));
            }
        }
        if questions.is_empty() {
            let cause = "has no finished row with suggestions to ask about";
            return Err(Error::invalid(&run.folder, cause));
        }
        Ok(Self { questions })
    }

    /// Samples a pool of questions into one page.
    pub fn questionnaire(&self, sampling: &Sampling) -> Result<Questionnaire, Error> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(sampling.seed);
        let mut pool = Vec::new();
        for key in distinct(
            self.questions
                .iter()
                .map(|question| (&question.bug, question.protocol)),
        ) {
            let questions = || {
                (self.questions.iter()).filter(|question| (&question.bug, question.protocol) == key)
            };
            let mut samples = distinct(questions().map(|it| &it.sample));
            samples.shuffle(&mut random);
            samples.truncate(sampling.samples);
            pool.extend(questions().filter(|question| samples.contains(&&question.sample)));
        }
        let asked = sampling.questions.min(pool.len());
        if asked == 0 {
            let cause = "a questionnaire needs at least one sample and one question";
            return Err(Error::Study(cause.into()));
        }
        pool.shuffle(&mut random);
        let values = context! {
            questions => pool,
            asked,
            format => answers::FORMAT.name,
            version => answers::FORMAT.version,
        };
        Ok(Questionnaire {
            html: template::render("survey.html", values)?,
            pool: pool.len(),
            asked,
        })
    }
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            samples: 5,
            questions: 10,
            seed: 0,
        }
    }
}

impl Question {
    /// The suggestion is what a developer would be shown: the patch if there is one, else the hint.
    fn new(row: &Row, representation: &str, example: Example) -> Self {
        let hint = || Some(token::readable(example.candidates.first()?));
        let suggestion = example.patched.clone().or_else(hint);
        let suggestion = suggestion.unwrap_or_else(|| "(nothing)".into());
        let (bug, protocol, sample) = (&row.bug, row.protocol, &example.id);
        let key = format!("{bug}\0{protocol}\0{representation}\0{sample}\0{suggestion}");
        Self {
            id: format!("{:016x}", xxh3_64(key.as_bytes())),
            bug: row.bug.clone(),
            protocol: row.protocol,
            representation: representation.into(),
            sample: example.id,
            buggy: example.buggy,
            fixed: example.fixed,
            suggestion,
        }
    }
}
