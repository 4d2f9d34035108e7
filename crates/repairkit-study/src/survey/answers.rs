//! The files that respondents return.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use repairkit_atomic::Format;
use repairkit_core::Protocol;
use serde::{Deserialize, Serialize};

use super::{Question, Survey};
use crate::Error;
use crate::experiment::distinct;
use crate::run::files;

pub const FORMAT: Format = Format {
    name: Some("repairkit-answers"),
    version: 1,
    description: "a file of answers",
};

/// What respondents said.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answers {
    /// How many there were.
    pub respondents: usize,
    /// The mean score of each representation that any of them was asked about.
    pub usefulness: Vec<Usefulness>,
    /// Their free comments.
    pub comments: Vec<String>,
}

/// The scores of one representation's suggestions for one bug.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usefulness {
    /// The bug.
    pub bug: String,
    /// The protocol of the rows that made the suggestions.
    pub protocol: Protocol,
    /// Their target representation.
    pub representation: String,
    /// How many scores there are.
    pub answers: usize,
    /// Their mean, from 1 for not useful at all to 5 for absolutely useful.
    pub mean: f64,
    /// The ids of the questions that were asked about it.
    #[serde(default)]
    questions: Vec<String>,
}

#[derive(PartialEq, Deserialize)]
struct Returned {
    respondent: String,
    scores: BTreeMap<String, f64>,
    #[serde(default)]
    comment: String,
}

impl Survey {
    /// Reads files of answers. A folder stands for its `.json` files, and a copy counts once.
    pub fn read_answers(&self, paths: &[impl AsRef<Path>]) -> Result<Answers, Error> {
        let mut all = Vec::<(PathBuf, Returned)>::new();
        let listed = paths.iter().map(|path| list(path.as_ref()));
        for path in listed.collect::<Result<Vec<_>, _>>()?.concat() {
            let returned = self.read(&path)?;
            match all
                .iter()
                .find(|entry| entry.1.respondent == returned.respondent)
            {
                None => all.push((path, returned)),
                Some((_, earlier)) if *earlier == returned => {}
                Some((other, _)) => {
                    let other = other.display();
                    let cause = format!("and {other} are one respondent's, and differ; keep one");
                    return Err(Error::invalid(&path, cause));
                }
            }
        }
        let usefulness = |key @ (bug, protocol, representation): (&str, _, &str)| {
            let questions = self
                .questions
                .iter()
                .filter(|question| subject(question) == key);
            let questions = Vec::from_iter(questions.map(|question| question.id.clone()));
            let given = |id| all.iter().filter_map(move |(_, file)| file.scores.get(id));
            let scores: Vec<f64> = questions.iter().flat_map(given).copied().collect();
            (!scores.is_empty()).then(|| Usefulness {
                bug: bug.into(),
                protocol,
                representation: representation.into(),
                answers: scores.len(),
                mean: scores.iter().sum::<f64>() / scores.len() as f64,
                questions,
            })
        };
        let subjects = distinct(self.questions.iter().map(subject));
        let comments = all.iter().map(|file| file.1.comment.trim().to_owned());
        Ok(Answers {
            respondents: all.len(),
            usefulness: subjects.into_iter().filter_map(usefulness).collect(),
            comments: comments.filter(|comment| !comment.is_empty()).collect(),
        })
    }

    /// Whether a mean is of suggestions that the rows still make.
    pub(crate) fn still_asks(&self, usefulness: &Usefulness) -> bool {
        let is_asked = |id: &String| self.questions.iter().any(|question| question.id == *id);
        usefulness.questions.iter().all(is_asked)
    }

    fn read(&self, path: &Path) -> Result<Returned, Error> {
        let refuse = |cause: String| Error::invalid(path, cause);
        let parsed = FORMAT.parse(files::read(path)?.as_bytes());
        let returned: Returned = parsed.map_err(|cause| Error::invalid(path, cause))?;
        for (id, score) in &returned.scores {
            if !self.questions.iter().any(|question| question.id == *id) {
                return Err(refuse(format!(
                    "answers the question {id}, which this run does not ask: the questionnaire \
                     is of another run, or its rows have been trained again"
                )));
            }
            if ![1.0, 2.0, 3.0, 4.0, 5.0].contains(score) {
                let cause =
                    format!("gives the question {id} a {score}; a score is 1, 2, 3, 4 or 5");
                return Err(refuse(cause));
            }
        }
        Ok(returned)
    }
}

fn subject(question: &Question) -> (&str, Protocol, &str) {
    (&question.bug, question.protocol, &question.representation)
}

fn list(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = path.read_dir().map_err(Error::io(path))?;
    let paths: Result<Vec<_>, _> = entries.map(|entry| Ok(entry?.path())).collect();
    let mut paths = paths.map_err(Error::io(path))?;
    let is_json = |extension: &OsStr| extension.eq_ignore_ascii_case("json");
    paths.retain(|path| path.extension().is_some_and(is_json));
    paths.sort();
    if paths.is_empty() {
        return Err(Error::invalid(path, "holds no .json file of answers"));
    }
    Ok(paths)
}
