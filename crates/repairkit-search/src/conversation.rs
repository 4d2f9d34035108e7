//! Asking a rewriter about the suspect functions, and telling it why its patches fail.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use repairkit_locate::{Failure, Frame, Lines, Sources, Suspect, Traced};
use repairkit_patch::Patch;
use repairkit_propose::{
    FailingTest, Function, FunctionRequest, Mask, Meter, Rejected, Rewriter, Usage, abridged,
};

use crate::frontier::line_prior;
use crate::trial::{Reply, Trials};
use crate::{Error, Repair};

/// The code in the first request, and in each other. The first is short, since it is the likeliest to hold the bug.
const FIRST_BYTES: usize = 8_000;
const GROUP_BYTES: usize = 20_000;
const SUSPICIOUS_LINES: usize = 3;
const WATCHED_FUNCTIONS: usize = 10;
const VALUE_CHARACTERS: usize = 200;
const FAILING_TESTS: usize = 3;
const FRAMES: usize = 5;
/// The limit for a test's source, for its failure, and for the reason against a patch.
const TEXT_BYTES: usize = 4_000;
/// The requests of one conversation, the conversations about one group, and the requests of a search.
const ROUNDS: usize = 3;
const SAMPLES: usize = 4;
const MOST_REQUESTS: u64 = 40;
/// One request may fail for its own sake, as by its length.
const MOST_FAILURES: usize = 2;
/// What is left of a group's weight after each conversation, and of that if the model had no new patch.
const DECAY: f64 = 0.3;
const UNCHANGED: f64 = 0.1;

/// What the threads that ask one rewriter share.
pub(crate) struct Conversations<'a> {
    rewriter: &'a dyn Rewriter,
    trials: &'a Trials<'a>,
    suspects: &'a [Suspect],
    sources: &'a Sources<'a>,
    groups: Mutex<Vec<Group>>,
    failures: Vec<FailingTest>,
    /// The diffs that have been tried.
    tried: Mutex<HashSet<String>>,
    /// The functions that the latest patch has changed. A fix may need them and one of another group.
    changed: Mutex<Vec<Function>>,
    mask: Mask,
    meter: Meter,
    requests: AtomicU64,
}

/// Functions that are shown together.
#[derive(Default)]
struct Group {
    functions: Vec<Function>,
    weight: f64,
    samples: usize,
}

/// Why a rewriter's patch will not do.
pub(crate) struct Feedback {
    pub reason: String,
    /// Where the project's own code was when a test failed with it.
    pub frames: Vec<Frame>,
}

impl From<String> for Feedback {
    fn from(reason: String) -> Self {
        let frames = Vec::new();
        Self { reason, frames }
    }
}

impl<'a> Conversations<'a> {
    pub fn new(
        rewriter: &'a dyn Rewriter,
        trials: &'a Trials<'a>,
        traced: &Traced,
        suspects: &'a [Suspect],
        sources: &'a Sources<'a>,
    ) -> Self {
        let mask = Mask::near(sources.project());
        let mut groups = group(suspects, sources, &mask);
        add_values(&mut groups, trials, traced, sources, &mask);
        let hide = |text: &str| abridged(&mask.hide(text), TEXT_BYTES);
        let failures = traced.run.failures(sources).into_iter().take(FAILING_TESTS);
        let failures = failures.map(|failure| FailingTest {
            name: hide(&failure.test),
            source: failure.source.as_deref().map(hide),
            failure: hide(&describe(&failure)),
        });
        Self {
            failures: failures.collect(),
            groups: Mutex::new(groups),
            tried: Mutex::default(),
            changed: Mutex::default(),
            meter: Meter::default(),
            requests: AtomicU64::new(0),
            rewriter,
            trials,
            suspects,
            sources,
            mask,
        }
    }

    /// A program or Python counts no requests itself.
    pub fn usage(&self) -> Usage {
        let mut usage = self.meter.usage();
        if usage.tokens == 0 {
            usage.requests = self.requests.load(Ordering::SeqCst).min(MOST_REQUESTS);
        }
        usage
    }

    /// One thread's life. It ends with the search, with the groups, or once the rewriter keeps failing.
    pub fn serve(&self, reply: &dyn Fn(Reply)) -> Result<(), Error> {
        let mut failures = 0;
        while let Some((index, mut request)) = self.next() {
            while request.attempts.len() < ROUNDS {
                let number = self.requests.fetch_add(1, Ordering::SeqCst) + 1;
                if number > MOST_REQUESTS {
                    return Ok(());
                }
                request.id = format!("functions:{number}");
                let (replies, error) = match self.rewriter.rewrite(&request) {
                    Ok(replies) => (replies, None),
                    Err(error) => (Vec::new(), Some(error)),
                };
                failures = if error.is_some() { failures + 1 } else { 0 };
                reply(Reply::Asked(error));
                if failures == MOST_FAILURES {
                    return Ok(());
                }
                let mut rejected = None;
                for text in replies {
                    let reason = self
                        .try_reply(&mut request, &text, reply)?
                        .map(|reason| abridged(&self.mask.hide(&reason), TEXT_BYTES));
                    rejected = rejected.or(reason.map(|reason| Rejected {
                        reply: text,
                        reason,
                    }));
                }
                match rejected.filter(|_| !self.trials.is_over()) {
                    Some(rejected) => request.attempts.push(rejected),
                    None => break,
                }
            }
            if request.attempts.is_empty() {
                self.groups.lock()[index].weight *= UNCHANGED;
            }
        }
        Ok(())
    }

    fn next(&self) -> Option<(usize, FunctionRequest)> {
        let mut groups = self.groups.lock();
        let open = groups
            .iter_mut()
            .enumerate()
            .filter(|(_, group)| group.samples < SAMPLES);
        let (index, group) = open
            .max_by(|a, b| a.1.weight.total_cmp(&b.1.weight))
            .filter(|_| !self.trials.is_over())?;
        let mut request = FunctionRequest::default();
        (request.functions, request.sample) = (group.functions.clone(), group.samples);
        let is_missing = |changed: &&Function| {
            !group
                .functions
                .iter()
                .any(|shown| holds(shown, changed.path.as_ref(), changed.line))
        };
        request
            .functions
            .extend(self.changed.lock().iter().filter(is_missing).cloned());
        (request.failures, request.meter) = (self.failures.clone(), self.meter.clone());
        (group.weight, group.samples) = (group.weight * DECAY, group.samples + 1);
        Some((index, request))
    }

    /// Gives what the model should be told, if the reply has new code that will not do.
    fn try_reply(
        &self,
        request: &mut FunctionRequest,
        text: &str,
        reply: &dyn Fn(Reply),
    ) -> Result<Option<String>, Error> {
        let patch = match request.patch(text, &self.mask, |path| self.trials.front_end(path)) {
            Ok(Some(patch)) if !self.trials.is_over() => patch,
            other => return Ok(other.err()),
        };
        let diff = patch.diff();
        if !self.tried.lock().insert(diff.clone()) {
            return Ok(None);
        }
        let mut repair = self.repair(request, patch);
        let (status, feedback) = self.trials.try_rewritten(&mut repair)?;
        for frame in feedback.frames.iter().take(FRAMES) {
            self.show(frame, &repair.patch, request);
        }
        // Two patches may be cut down to the same one.
        if repair.patch.diff() == diff || self.tried.lock().insert(repair.patch.diff()) {
            reply(Reply::Tried(repair, status));
        }
        Ok(Some(feedback.reason))
    }

    /// Adds the function of a frame to a request. Mending one failure may uncover another, in code that never ran before.
    fn show(&self, frame: &Frame, patch: &Patch, request: &mut FunctionRequest) {
        let Some((file, front_end)) = self.sources.parse(&frame.path) else {
            return;
        };
        let line = line_before(patch, file.path(), frame.line);
        if (request.functions.iter()).any(|shown| holds(shown, &frame.path, line)) {
            return;
        }
        if let Some(mut function) = Function::around(&file, line, &frame.path, front_end) {
            function.text = self.mask.hide(&function.text);
            function.suspicious_lines.push(line);
            request.functions.push(function);
        }
    }

    /// A patch is as likely as the functions that it changes, and is put down to their most suspicious line.
    fn repair(&self, request: &FunctionRequest, patch: Patch) -> Repair {
        let places = patch.places();
        let is_changed = |function: &&Function| {
            let is_in = |place: &Patch| {
                place.path() == function.file().path()
                    && (function.line..=function.end_line + 1).contains(&place.line())
            };
            places.iter().any(is_in)
        };
        let mut changed = self.changed.lock();
        *changed = request
            .functions
            .iter()
            .filter(is_changed)
            .cloned()
            .collect();
        let is_within = |suspect: &Suspect| {
            changed
                .iter()
                .any(|function| holds(function, &suspect.file, suspect.line))
        };
        let within: Vec<_> = (1..)
            .zip(self.suspects)
            .filter(|(_, suspect)| is_within(suspect))
            .collect();
        let weight: f64 = within
            .iter()
            .map(|(rank, suspect)| line_prior(*rank, suspect).exp())
            .sum();
        Repair {
            suspect: within
                .first()
                .map_or(&self.suspects[0], |(_, suspect)| suspect)
                .clone(),
            score: weight.max(f64::MIN_POSITIVE).ln(),
            doubts: Vec::new(),
            delay: None,
            is_appeal: false,
            is_unlikely: false,
            patch,
        }
    }
}

/// The suspects' functions in groups of one request each, by the likelihood for their length.
fn group(suspects: &[Suspect], sources: &Sources, mask: &Mask) -> Vec<Group> {
    let mut functions = Vec::<(Function, f64)>::new();
    for (rank, suspect) in (1..).zip(suspects) {
        let is_around =
            |(function, _): &(Function, f64)| holds(function, &suspect.file, suspect.line);
        let index = functions.iter().position(is_around).or_else(|| {
            let (file, front_end) = sources.parse(&suspect.file)?;
            functions.push((
                Function::around(&file, suspect.line, &suspect.file, front_end)?,
                0.0,
            ));
            Some(functions.len() - 1)
        });
        if let Some((function, weight)) = index.map(|index| &mut functions[index]) {
            *weight += line_prior(rank, suspect).exp();
            function.suspicious_lines.push(suspect.line);
        }
    }
    functions.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (mut groups, mut left) = (Vec::<Group>::new(), 0_usize);
    for (mut function, weight) in functions {
        if groups.is_empty() || function.text.len() > left {
            left = if groups.is_empty() {
                FIRST_BYTES
            } else {
                GROUP_BYTES
            };
            groups.push(Group::default());
        }
        left = left.saturating_sub(function.text.len());
        function.suspicious_lines.truncate(SUSPICIOUS_LINES);
        function.text = mask.hide(&function.text);
        if let Some(group) = groups.last_mut() {
            group.functions.push(function);
            group.weight += weight;
        }
    }
    groups
}

/// A run that fails leaves the functions without values, which they can do without.
fn add_values(
    groups: &mut [Group],
    trials: &Trials,
    traced: &Traced,
    sources: &Sources,
    mask: &Mask,
) {
    let functions = groups.iter_mut().flat_map(|group| &mut group.functions);
    let mut functions: Vec<_> = functions.take(WATCHED_FUNCTIONS).collect();
    let mut lines = Lines::new();
    for function in &functions {
        lines
            .entry(function.path.clone().into())
            .or_default()
            .extend(&function.suspicious_lines);
    }
    let seen = trials.tracing().watch(&traced.run, sources, &lines);
    for ((file, line), values) in seen.unwrap_or_default() {
        let shown = |value: &String| mask.hide(value).chars().take(VALUE_CHARACTERS).collect();
        if let Some(function) = functions
            .iter_mut()
            .find(|function| holds(function, &file, line))
        {
            function
                .values
                .insert(line, values.iter().map(shown).collect());
        }
    }
}

/// Where a line of a patched file stood before.
fn line_before(patch: &Patch, file: &Path, mut line: u32) -> u32 {
    for place in patch.places() {
        if place.path() == file && place.line() <= line {
            let after = place.line() + place.new_line().lines().count() as u32;
            line = (line.checked_sub(after))
                .map_or(place.line(), |below| place.end_line() + 1 + below);
        }
    }
    line
}

fn holds(function: &Function, file: &Path, line: u32) -> bool {
    file == Path::new(&function.path) && (function.line..=function.end_line).contains(&line)
}

/// A failure as a proposer reads it.
pub(crate) fn describe(failure: &Failure) -> String {
    let values = [("Expected", &failure.expected), ("Actual", &failure.actual)];
    let is_cut = values.iter().any(|(_, value)| {
        value
            .as_ref()
            .is_some_and(|value| !failure.message.contains(value))
    });
    let values = values
        .iter()
        .filter(|_| is_cut)
        .filter_map(|(label, value)| Some(format!("\n{label}: {}", value.as_ref()?)));
    let frames = (failure.frames.iter())
        .map(|frame| format!("\n    at {}:{}", frame.path.display(), frame.line));
    failure.message.clone() + &String::from_iter(values.chain(frames.take(FRAMES)))
}
