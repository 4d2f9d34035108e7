//! The candidates of all lines as one queue, which asks the proposer only as far as is needed.

use std::collections::HashSet;

use repairkit_locate::{Failure, Sources, Suspect};
use repairkit_patch::Patch;
use repairkit_propose::{Error, Evidence, Proposer, Request, Suggestion};

use crate::Doubt;
use crate::conversation::describe;

/// How many candidates a line is asked for, each time that the last ones are used up.
const TOPS: [usize; 3] = [20, 100, 500];
/// How many lines are asked about at once.
const BATCH: usize = 4;
/// A proposer that fails for this many lines before it answers at all is broken.
const MOST_FAILURES: usize = 3;
/// The log-likelihood that a line's best candidate is expected to have.
const BEST_CANDIDATE: f64 = -1.5;
/// The chance that each further answer for the buggy line holds its fix.
const YIELD: f64 = 0.1;
/// A line's score is divided by this power of its rank. Bugs lie nearer the top than scores say.
const RANK_POWER: f64 = 0.5;
/// The logarithm of how much rarer an insertion before a line is than a change to it.
const INSERTION: f64 = -1.5;
/// Below this log-likelihood of line and change, no patch of a validation bug was right.
const UNLIKELY: f64 = -10.0;

/// A candidate patch, and why it was tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repair {
    /// The change.
    pub patch: Patch,
    /// The line that it was made for.
    pub suspect: Suspect,
    /// The log-likelihood of the line, by its score and its rank, plus that of the change.
    pub score: f64,
    /// What speaks against it. That is known once it has passed.
    pub doubts: Vec<Doubt>,
    /// The logarithm of how much longer it takes to try than one in a batch, once it has been left out of one.
    pub(crate) delay: Option<f64>,
    /// Whether a screen has rejected it, and the user's commands are now to decide.
    pub(crate) is_appeal: bool,
    /// Whether its score is a likelihood, and too low for it to be recommended.
    pub(crate) is_unlikely: bool,
}

/// A question that the proposer has not been asked yet.
struct Question<'a> {
    suspect: &'a Suspect,
    inserts: bool,
    /// An index into [`TOPS`].
    round: usize,
    /// The log-likelihood of its line, and of an insertion there.
    prior: f64,
    /// The best log-likelihood that its answer is expected to hold.
    best: f64,
}

pub(crate) struct Frontier<'a> {
    sources: &'a Sources<'a>,
    proposer: &'a dyn Proposer,
    failure: Option<String>,
    evidence: Evidence,
    /// Both have their best last.
    questions: Vec<Question<'a>>,
    candidates: Vec<Repair>,
    seen: HashSet<(&'a std::path::Path, u32, u32, String)>,
    /// Whether the proposer has answered for any replacement, and for any insertion.
    has_answered: [bool; 2],
    failures: usize,
    is_batched: bool,
    /// Candidates with a lower score are no longer wanted.
    floor: f64,
}

impl<'a> Frontier<'a> {
    pub fn new(
        suspects: &'a [Suspect],
        sources: &'a Sources<'a>,
        proposer: &'a dyn Proposer,
        failure: Option<&Failure>,
    ) -> Self {
        let questions = (1_u32..).zip(suspects).flat_map(|(rank, suspect)| {
            let line = line_prior(rank, suspect);
            [(false, line), (true, line + INSERTION)].map(|(inserts, prior)| Question {
                suspect,
                inserts,
                round: 0,
                prior,
                best: BEST_CANDIDATE,
            })
        });
        let mut questions: Vec<_> = questions.collect();
        questions.sort_by(|a, b| a.prior.total_cmp(&b.prior));
        let mut evidence = Evidence::default();
        if let Some(failure) = failure.cloned() {
            evidence.test = failure.source;
            (evidence.expected, evidence.actual) = (failure.expected, failure.actual);
        }
        Self {
            sources,
            proposer,
            evidence,
            failure: failure.filter(|_| proposer.reads_failure()).map(describe),
            questions,
            candidates: Vec::new(),
            seen: HashSet::new(),
            has_answered: [false; 2],
            failures: 0,
            is_batched: false,
            floor: f64::MIN,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.questions.is_empty() && self.candidates.is_empty()
    }

    /// Says whether candidates are now tried in batches.
    pub fn set_batched(&mut self, is_batched: bool) {
        self.is_batched = is_batched;
        self.sort_questions();
    }

    /// Gives up the candidates that are too unlikely to be recommended.
    pub fn drop_unlikely(&mut self) {
        self.floor = UNLIKELY;
        self.drop_below_floor();
    }

    fn drop_below_floor(&mut self) {
        self.candidates.retain(|repair| repair.score >= self.floor);
        (self.questions).retain(|question| question.prior + question.best >= self.floor);
    }

    fn sort_questions(&mut self) {
        let bound = |it: &Question| it.bound(self.is_batched);
        self.questions.sort_by(|a, b| bound(a).total_cmp(&bound(b)));
    }

    /// The best candidate, unless the proposer should be [asked](Self::ask) first.
    pub fn pop(&mut self) -> Option<Repair> {
        let bound = self
            .questions
            .last()
            .map_or(f64::MIN, |it| it.bound(self.is_batched));
        self.candidates.pop_if(|repair| repair.priority() >= bound)
    }

    /// Takes back a candidate, to come up again when it is worth its [delay](Repair::delay).
    pub fn defer(&mut self, candidate: Repair) {
        let place =
            (self.candidates).partition_point(|other| other.priority() < candidate.priority());
        self.candidates.insert(place, candidate);
    }

    /// Asks the most promising questions. It returns the errors for single lines, and fails if the
    /// proposer has given nothing but errors.
    pub fn ask(&mut self) -> Result<Vec<Error>, Error> {
        let round = self.questions.last().map(|it| it.round);
        let next = || {
            self.questions
                .pop_if(|question| Some(question.round) == round)
        };
        // Later rounds are slow, and seldom due for several lines at once.
        let size = if round == Some(0) { BATCH } else { 1 };
        let batch: Vec<_> = std::iter::from_fn(next).take(size).collect();
        let (questions, requests): (Vec<_>, Vec<_>) = (batch.into_iter())
            .filter_map(|question| self.request(&question).map(|request| (question, request)))
            .unzip();
        let mut errors = Vec::new();
        for (question, answer) in questions
            .into_iter()
            .zip(self.proposer.suggest_all(&requests))
        {
            match answer {
                Ok(suggestions) => self.add(question, &suggestions),
                // Many proposers only replace, which is no news.
                Err(_) if question.inserts && !self.has_answered[1] => {}
                Err(error) => errors.push(error),
            }
        }
        self.drop_below_floor();
        self.sort_questions();
        self.candidates
            .sort_by(|a, b| a.priority().total_cmp(&b.priority()));
        self.failures += errors.len();
        let is_broken = self.has_answered == [false; 2]
            && (self.failures >= MOST_FAILURES
                || self.questions.iter().all(|question| question.inserts));
        match errors.pop_if(|_| is_broken) {
            Some(error) => Err(error),
            None => Ok(errors),
        }
    }

    fn request(&self, question: &Question) -> Option<Request<'a>> {
        let (file, front_end) = self.sources.parse(&question.suspect.file)?;
        let line = question.suspect.line;
        let request = match question.inserts {
            true => Request::hunk(&file, line..line, front_end),
            false => Request::line(&file, line, front_end),
        };
        let mut request = request.ok()?;
        (request.top, request.failure) = (TOPS[question.round], self.failure.clone());
        request.evidence.clone_from(&self.evidence);
        Some(request)
    }

    fn add(&mut self, mut question: Question<'a>, suggestions: &[Suggestion]) {
        self.has_answered[usize::from(question.inserts)] = true;
        for (rank, suggestion) in (1_u32..).zip(suggestions) {
            // On any other scale only the order can be trusted, and hits fall off about as 1 / rank.
            question.best = match self.proposer.gives_likelihoods() {
                true => suggestion.score.min(0.0),
                false => BEST_CANDIDATE - f64::from(rank).ln(),
            };
            let Some(patch) = suggestion.patch() else {
                continue;
            };
            let file = question.suspect.file.as_path();
            if self
                .seen
                .insert((file, patch.line(), patch.end_line(), patch.new_line()))
            {
                let score = question.prior + question.best;
                self.candidates.push(Repair {
                    patch: patch.clone(),
                    suspect: question.suspect.clone(),
                    score,
                    doubts: Vec::new(),
                    delay: None,
                    is_appeal: false,
                    is_unlikely: self.proposer.gives_likelihoods() && score < UNLIKELY,
                });
            }
        }
        // A filter may have thinned out a full answer.
        let may_have_more = 2 * suggestions.len() >= TOPS[question.round];
        question.round += 1;
        if may_have_more && question.round < TOPS.len() {
            self.questions.push(question);
        }
    }
}

/// The log-likelihood that a suspect is the buggy line. Ranks start at 1.
pub(crate) fn line_prior(rank: u32, suspect: &Suspect) -> f64 {
    suspect.score.max(f64::MIN_POSITIVE).ln() - RANK_POWER * f64::from(rank).ln()
}

impl Repair {
    pub(crate) fn priority(&self) -> f64 {
        self.score - self.delay.unwrap_or_default()
    }
}

impl Question<'_> {
    /// The priority below which candidates wait for its answer. In a batch, trying a candidate
    /// takes no longer than proposing it, so what counts is the answer's yield for the cost of both.
    fn bound(&self, is_batched: bool) -> f64 {
        let average = (YIELD / (2 * TOPS[self.round]) as f64).ln();
        self.prior
            + if is_batched {
                self.best.min(average)
            } else {
                self.best
            }
    }
}
