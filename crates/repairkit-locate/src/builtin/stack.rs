use std::collections::BTreeMap;

use repairkit_core::Site;

use crate::{Clue, Error, Localiser, Method, Sources, Suspect, TestRun};

/// The weight of the innermost frame. The next has half of it, then a third, and so on.
const INNERMOST: f64 = 1.5;
/// The same where the trace, or a compiler's error, is all that is known.
const ALONE: f64 = 4.0;

/// Suspects the lines in the stack traces of failures. Without coverage, it also suspects the
/// other lines of their functions.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackTraces;

impl Localiser for StackTraces {
    fn clues(&self, run: &TestRun, sources: &Sources, _: &[Suspect]) -> Result<Vec<Clue>, Error> {
        let (mut depths, mut may_change) = (BTreeMap::new(), BTreeMap::new());
        for test in run.failing() {
            let own = test.frames.iter().filter(|(file, _)| {
                *(may_change.entry(file)).or_insert_with(|| sources.may_change(file, run))
            });
            for (depth, frame) in (1..).zip(own) {
                let least = depths.entry(frame).or_insert(depth);
                *least = depth.min(*least);
            }
        }
        let innermost = if run.method == Method::StackTraces {
            ALONE
        } else {
            INNERMOST
        };
        let mut clues = BTreeMap::new();
        for ((file, line), depth) in depths {
            let function = (sources.parse(file))
                .filter(|_| run.method == Method::StackTraces)
                .and_then(|(parsed, _)| {
                    let span = Site::line(&parsed, *line).ok()?.function()?.span();
                    let line_at = |offset| parsed.source().position(offset).line;
                    Some(line_at(span.start)..=line_at(span.end))
                });
            for other in function.into_iter().flatten() {
                let clue = || Clue::new(file, other, 0.0, "in a function of the stack trace");
                clues.entry((file, other)).or_insert_with(clue);
            }
            let clue = Clue::new(
                file,
                *line,
                innermost / f64::from(depth),
                "in the stack trace",
            );
            clues.insert((file, *line), clue);
        }
        Ok(clues.into_values().collect())
    }
}
