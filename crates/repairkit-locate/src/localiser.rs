//! The seam between whatever suspects lines and all that uses their ranking.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use repairkit_core::Site;

use crate::{Error, Sources, TestRun};

/// Finds reasons to suspect lines.
pub trait Localiser {
    /// `suspects` is the ranking by the localisers before this one. One that only reorders those
    /// gives clues to no other line.
    fn clues(
        &self,
        run: &TestRun,
        sources: &Sources,
        suspects: &[Suspect],
    ) -> Result<Vec<Clue>, Error>;
}

/// One reason to suspect one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clue {
    /// The file, relative to the project.
    pub file: PathBuf,
    /// The line, counted from 1.
    pub line: u32,
    /// The logarithm of how many times likelier it makes the line.
    pub weight: f64,
    /// What a person is told, such as "changed since the last commit". An empty one is not shown.
    pub reason: String,
}

/// A line that may hold the bug.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// The file, relative to the project.
    pub file: PathBuf,
    /// The line, counted from 1.
    pub line: u32,
    /// Its share of the suspicion. The scores of a ranking add up to 1.
    pub score: f64,
    /// Those of its clues.
    pub reasons: Vec<String>,
    /// The sum of their weights.
    pub(crate) weight: f64,
}

/// Localisers whose clues are added up.
pub struct Localisers<'a>(Vec<Box<dyn Localiser + 'a>>);

impl std::fmt::Debug for Localisers<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} localisers", self.0.len())
    }
}

impl Clue {
    /// From its fields.
    pub fn new(
        file: impl Into<PathBuf>,
        line: u32,
        weight: f64,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            file: file.into(),
            line,
            weight,
            reason: reason.into(),
        }
    }
}

impl Suspect {
    /// A further clue to this line.
    pub fn clue(&self, weight: f64, reason: impl Into<String>) -> Clue {
        Clue::new(&self.file, self.line, weight, reason)
    }
}

impl<'a> Localisers<'a> {
    /// None yet.
    pub fn empty() -> Self {
        Self(Vec::new())
    }

    /// Adds one after the others.
    pub fn register(&mut self, localiser: impl Localiser + 'a) {
        self.0.push(Box::new(localiser));
    }

    /// The lines with any clue, most suspicious first. Lines without code and those of files that
    /// [may not change](Sources::may_change) are left out.
    pub fn rank(&self, run: &TestRun, sources: &Sources) -> Result<Vec<Suspect>, Error> {
        let mut clues = BTreeMap::<(PathBuf, u32), Vec<Clue>>::new();
        let (mut files, mut suspects) = (HashMap::new(), Vec::new());
        for localiser in &self.0 {
            for clue in localiser.clues(run, sources, &suspects)? {
                let file = files.entry(clue.file.clone()).or_insert_with_key(|file| {
                    sources.may_change(file, run).then(|| sources.parse(file))?
                });
                let line = file
                    .as_ref()
                    .and_then(|(file, _)| Site::line(file, clue.line).ok());
                if line.is_some_and(|line| {
                    has_word(&line) && !Sources::may_be_test_data(&clue.file, &line)
                }) && clue.weight.is_finite()
                {
                    clues
                        .entry((clue.file.clone(), clue.line))
                        .or_default()
                        .push(clue);
                }
            }
            suspects = ranked(&clues);
        }
        Ok(suspects)
    }
}

/// A line of brackets alone is not worth a patch.
fn has_word(line: &Site) -> bool {
    let mut tokens = line.tokens().into_iter().flatten();
    tokens.any(|token| token.kind != repairkit_core::TokenKind::Punctuation)
}

fn ranked(clues: &BTreeMap<(PathBuf, u32), Vec<Clue>>) -> Vec<Suspect> {
    let suspect = |((file, line), clues): (&(PathBuf, u32), &Vec<Clue>)| Suspect {
        file: file.clone(),
        line: *line,
        score: 0.0,
        weight: clues.iter().map(|clue| clue.weight).sum(),
        reasons: (clues.iter().map(|clue| clue.reason.clone()))
            .filter(|reason| !reason.is_empty())
            .collect(),
    };
    let mut suspects: Vec<_> = clues.iter().map(suspect).collect();
    suspects.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let highest = suspects.first().map_or(0.0, |first| first.weight);
    let total: f64 = suspects
        .iter()
        .map(|suspect| (suspect.weight - highest).exp())
        .sum();
    for suspect in &mut suspects {
        suspect.score = (suspect.weight - highest).exp() / total;
    }
    suspects
}
