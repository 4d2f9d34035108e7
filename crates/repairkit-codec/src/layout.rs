//! Reading tokens as a rearrangement of a site's own.

use std::ops::Range;

use repairkit_core::{Operator, Site};
use rustc_hash::FxHashMap;

use crate::arrangement::assign;
use crate::{Arrangement, Error};

/// Formats without separators can split tokens into operands in exponentially many ways.
const MAX_BACKTRACKS: usize = 1000;

/// Tokens that a repair may change, by their indices.
#[derive(Clone, Debug)]
pub(crate) enum Part {
    Operand(Range<usize>),
    Operator(usize),
}

/// A site's tokens as a pattern: fixed runs, with holes for operands and the operator between them.
pub(crate) struct Layout<'a> {
    /// Each hole, with the fixed run before it.
    holes: Vec<(&'a [String], Hole)>,
    tail: &'a [String],
    /// Each distinct way in which an operand is written, and how many operands are written so.
    spellings: Vec<(&'a [String], usize)>,
}

#[derive(Clone, Copy)]
enum Hole {
    /// Holds an operand with this spelling as written.
    Operand(usize),
    Operator,
}

/// One way to fill a hole.
struct Step {
    /// Where the fixed run before the hole starts.
    start: usize,
    /// Which of the hole's alternatives this is.
    attempt: usize,
    filling: Filling,
    /// Where the hole ends.
    end: usize,
}

#[derive(Clone, Copy)]
enum Filling {
    Spelling(usize),
    Operator(Operator),
}

impl<'a> Layout<'a> {
    pub fn new(tokens: &'a [String], parts: &[Part]) -> Self {
        let mut ids = FxHashMap::default();
        let (mut holes, mut spellings, mut done) = (Vec::new(), Vec::new(), 0);
        for part in parts {
            let (range, hole) = match part {
                Part::Operator(index) => (*index..index + 1, Hole::Operator),
                Part::Operand(range) => {
                    let run = &tokens[range.clone()];
                    let id = *ids.entry(run).or_insert_with(|| {
                        spellings.push((run, 0));
                        spellings.len() - 1
                    });
                    spellings[id].1 += 1;
                    (range.clone(), Hole::Operand(id))
                }
            };
            holes.push((&tokens[done..range.start], hole));
            done = range.end;
        }
        Self {
            holes,
            tail: &tokens[done..],
            spellings,
        }
    }

    /// The arrangement of `site` that `tokens` spell. Operands that are written alike move as
    /// little as they can.
    pub fn read(&self, site: &Site, tokens: &[String]) -> Result<Arrangement, Error> {
        let reason = "they are not the site's operands in some order, with some operator";
        let steps = (self.search(tokens)).ok_or_else(|| Error::undecodable(reason))?;
        let mut arrangement = Arrangement::of(site);
        let (mut written, mut wanted) = (Vec::new(), Vec::new());
        for (step, &(_, hole)) in steps.iter().zip(&self.holes) {
            match (hole, step.filling) {
                (Hole::Operand(own), Filling::Spelling(found)) => {
                    written.push(own);
                    wanted.push(found);
                }
                (_, Filling::Operator(operator)) => arrangement.operator = Some(operator),
                _ => {}
            }
        }
        if !written.is_empty() {
            arrangement.order = assign(&written, &wanted).unwrap_or_default();
        }
        Ok(arrangement)
    }

    /// Fills the holes from left to right, going back where one spelling is a prefix of another.
    fn search(&self, tokens: &[String]) -> Option<Vec<Step>> {
        let mut unused: Vec<usize> = self.spellings.iter().map(|&(_, count)| count).collect();
        let mut steps: Vec<Step> = Vec::with_capacity(self.holes.len());
        let (mut at, mut attempt) = (0, 0);
        for _ in 0..=MAX_BACKTRACKS {
            while let Some(step) = self.fill(steps.len(), tokens, at, attempt, &unused) {
                if let Filling::Spelling(id) = step.filling {
                    unused[id] -= 1;
                }
                (at, attempt) = (step.end, 0);
                steps.push(step);
            }
            if steps.len() == self.holes.len() && tokens[at..] == *self.tail {
                return Some(steps);
            }
            let undone = steps.pop()?;
            if let Filling::Spelling(id) = undone.filling {
                unused[id] += 1;
            }
            (at, attempt) = (undone.start, undone.attempt + 1);
        }
        None
    }

    /// The first alternative from `attempt` on that fills a hole at `start`.
    fn fill(
        &self,
        hole: usize,
        tokens: &[String],
        start: usize,
        attempt: usize,
        unused: &[usize],
    ) -> Option<Step> {
        let &(fixed, hole) = self.holes.get(hole)?;
        let rest = tokens[start..].strip_prefix(fixed)?;
        let (attempt, filling, length) = match hole {
            Hole::Operator if attempt > 0 => return None,
            Hole::Operator => {
                let operator = Operator::from_symbol(rest.first()?)?;
                (0, Filling::Operator(operator), 1)
            }
            Hole::Operand(own) => (attempt..unused.len()).find_map(|attempt| {
                let id = (own + attempt) % unused.len();
                let run = self.spellings[id].0;
                let fits = unused[id] > 0 && rest.starts_with(run);
                fits.then_some((attempt, Filling::Spelling(id), run.len()))
            })?,
        };
        Some(Step {
            start,
            attempt,
            filling,
            end: start + fixed.len() + length,
        })
    }
}

#[cfg(test)]
mod tests {
    use repairkit_core::Operand;

    use super::*;
    use crate::Writer;

    /// Reads `tokens` against a call whose arguments are written without separators.
    fn order(arguments: &[&str], tokens: &str) -> Option<Vec<usize>> {
        let operands = arguments.iter().copied().map(Operand::identifier).collect();
        let site = Site::call(None, Operand::identifier("f"), operands);
        let mut out = Writer::new();
        for argument in arguments {
            out.operand(|out| argument.split_whitespace().for_each(|word| out.text(word)));
        }
        let tokens: Vec<_> = tokens.split_whitespace().map(String::from).collect();
        Some(out.layout().read(&site, &tokens).ok()?.order)
    }

    #[test]
    fn reads_any_order() {
        assert_eq!(order(&["a", "b", "c"], "c a b"), Some(vec![2, 0, 1]));
    }

    #[test]
    fn goes_back_when_one_operand_is_a_prefix_of_another() {
        assert_eq!(order(&["a", "a b"], "a b a"), Some(vec![1, 0]));
    }

    #[test]
    fn operands_written_alike_move_as_little_as_they_can() {
        assert_eq!(order(&["y", "x", "x"], "x x y"), Some(vec![2, 1, 0]));
    }

    #[test]
    fn each_operand_is_needed_exactly_once() {
        for tokens in ["a a", "a", "a b b", "a c", ""] {
            assert_eq!(order(&["a", "b"], tokens), None);
        }
    }

    #[test]
    fn gives_up_on_an_exponential_search() {
        let runs: Vec<String> = (1..30).map(|length| "a ".repeat(length)).collect();
        let arguments: Vec<&str> = runs.iter().map(String::as_str).collect();
        assert_eq!(order(&arguments, &(runs.concat() + "b")), None);
    }
}
