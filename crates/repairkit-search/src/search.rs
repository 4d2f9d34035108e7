//! Handing candidates to workers until enough pass or the time is spent.

use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use repairkit_locate::{Sources, Suspect, Traced};
use repairkit_patch::{Status, Validation};
use repairkit_propose::{Proposer, Usage};
use serde::{Deserialize, Serialize};

use crate::conversation::Conversations;
use crate::frontier::Frontier;
use crate::trial::{Reply, Trials};
use crate::{Error, Repair};

const POLL: Duration = Duration::from_millis(20);
/// A batch goes out as it is once the proposer has been filling it for this long.
const FILLING: Duration = Duration::from_secs(5);
/// More workers than this seldom repay their copies of the project.
const MOST_WORKERS: usize = 8;

/// How to search. Start from [`Search::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// The project and its commands. Its `cancel` ends the search with what has been found.
    pub validation: Validation,
    /// No candidate is started after this long. The default is 3 minutes.
    pub budget: Duration,
    /// A patch that has passed by then may be confirmed for this much longer. The default has no limit.
    pub overtime: Duration,
    /// How many candidates, or batches of them, are tried at once. The default is the number of cores, up to 8.
    pub workers: NonZeroUsize,
    /// It stops once this many are recommended. The default is 1.
    pub wanted: usize,
    /// The search sets this when it is out of time, cancelled or done. Make it the
    /// [flag that cancels](repairkit_propose::OpenOptions::cancel) a slow proposer.
    pub stopped: Arc<AtomicBool>,
}

/// What a search reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The unpatched project is being built and tested.
    Unpatched(repairkit_patch::Event<'a>),
    /// Its tests have failed.
    Traced(&'a Traced),
    /// A candidate has its verdict. A plausible one has been judged, and may have doubts.
    Tried(&'a Repair, Status),
    /// The proposer failed for a line or for some functions, which are passed over.
    Skipped(&'a repairkit_propose::Error),
    /// Candidates are tried in a slow way. The text says which, and why.
    Slow(&'a str),
}

/// What a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The patches that pass and that nothing speaks against, likeliest first. There are no more than were wanted.
    pub repairs: Vec<Repair>,
    /// The others that pass, likeliest first, each with its doubts.
    pub doubtful: Vec<Repair>,
    /// How many candidates got a verdict.
    pub tried: usize,
    /// What a rewriter was asked.
    pub usage: Usage,
    /// Why it stopped.
    pub ending: Ending,
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// It has as many patches as were wanted.
    Found,
    /// The budget is spent.
    OutOfTime,
    /// Every candidate has been tried, or every one that is likely enough to be recommended.
    OutOfCandidates,
    /// The tests have passed without a patch, so they cannot tell a fix.
    Flaky,
    /// It was cancelled.
    Cancelled,
}

impl Search {
    /// With the defaults.
    pub fn new(validation: Validation) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self {
            validation,
            budget: Duration::from_secs(180),
            overtime: Duration::MAX,
            workers: NonZeroUsize::new(cores.min(MOST_WORKERS)).unwrap_or(NonZeroUsize::MIN),
            wanted: 1,
            stopped: Arc::default(),
        }
    }

    /// Tries the proposer's candidates for the suspects. The user's files are not touched.
    ///
    /// A candidate first faces the failing tests alone, by the fastest way that reproduces their
    /// failure. It is recommended only if the full commands then pass twice in a restored copy and
    /// no [`Doubt`](crate::Doubt) is found, which may take the [overtime](Self::overtime).
    pub fn run(
        &self,
        traced: &Traced,
        suspects: &[Suspect],
        sources: &Sources,
        proposer: &dyn Proposer,
        mut progress: impl FnMut(Event<'_>),
    ) -> Result<Found, Error> {
        let failures = traced.run.failures(sources);
        let lines = if proposer.searches_lines() {
            suspects
        } else {
            &[]
        };
        let mut frontier = Frontier::new(lines, sources, proposer, failures.first());
        let start = Instant::now();
        let mut confirming = self.validation.clone();
        confirming.cancel = Arc::default();
        let trials = Trials::new(
            &confirming,
            self.stopped.clone(),
            self.wanted,
            traced,
            sources,
        );
        let ((jobs, queue), (reply, replies)) = (mpsc::channel(), mpsc::channel());
        let (queue, is_over) = (Mutex::new(queue), AtomicBool::new(false));
        let rewriter = proposer.rewriter();
        let conversations = rewriter
            .map(|rewriter| Conversations::new(rewriter, &trials, traced, suspects, sources));
        let talkers = rewriter.map_or(0, |rewriter| rewriter.concurrency().max(1));
        let mut found = thread::scope(|scope| {
            for conversations in (0..talkers).flat_map(|_| &conversations) {
                let reply = reply.clone();
                scope.spawn(move || {
                    let serve = || conversations.serve(&|message| _ = reply.send(message));
                    // The search waits for this thread, and the scope passes on its panic.
                    let ended =
                        panic::catch_unwind(AssertUnwindSafe(serve)).unwrap_or_else(|payload| {
                            _ = reply.send(Reply::Silent(Ok(())));
                            panic::resume_unwind(payload)
                        });
                    _ = reply.send(Reply::Silent(ended));
                });
            }
            for _ in (0..self.workers.get()).filter(|_| !lines.is_empty()) {
                let (trials, queue, reply) = (&trials, &queue, reply.clone());
                scope.spawn(move || work(trials, queue, &reply));
            }
            drop(reply);
            // The proposer may keep this thread busy, so another one watches the clock.
            scope.spawn(|| {
                let wait = |limit| {
                    while !is_over.load(Ordering::SeqCst)
                        && !self.is_cancelled()
                        && start.elapsed() < limit
                    {
                        thread::sleep(POLL);
                    }
                };
                wait(self.budget);
                trials.stop();
                wait(self.budget.saturating_add(self.overtime));
                confirming.cancel.store(true, Ordering::SeqCst);
            });
            let _end = SetOnDrop(&is_over);
            self.hand_out(
                &mut frontier,
                &trials,
                jobs,
                &replies,
                talkers,
                &mut progress,
            )
        })?;
        found.usage = conversations
            .as_ref()
            .map(Conversations::usage)
            .unwrap_or_default();
        for patches in [&mut found.repairs, &mut found.doubtful] {
            patches.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        found.repairs.truncate(self.wanted);
        Ok(found)
    }

    fn hand_out(
        &self,
        frontier: &mut Frontier,
        trials: &Trials,
        jobs: Sender<Vec<Repair>>,
        replies: &Receiver<Reply>,
        mut talkers: usize,
        progress: &mut impl FnMut(Event<'_>),
    ) -> Result<Found, Error> {
        let (mut repairs, mut doubtful, mut tried, mut pending) = (Vec::new(), Vec::new(), 0, 0);
        let mut slow_ways = Vec::new();
        // A rewriter that never answers fails the search, unless that has found a patch without it.
        let (mut has_answered, mut silence) = (false, None);
        loop {
            if trials.has_unlikely() {
                frontier.drop_unlikely();
            }
            let ending = if self.is_cancelled() {
                Some(Ending::Cancelled)
            } else if repairs.len() >= self.wanted {
                Some(Ending::Found)
            } else if trials.is_flaky() {
                Some(Ending::Flaky)
            } else if trials.is_stopped() {
                Some(Ending::OutOfTime)
            } else {
                let is_spent = frontier.is_empty() && talkers == 0 && !trials.appeals().remain();
                is_spent.then_some(Ending::OutOfCandidates)
            };
            if ending.is_some() && pending == 0 && talkers > 0 {
                trials.stop();
            } else if let Some(ending) = ending.filter(|_| pending == 0) {
                if let Some(error) = silence
                    .filter(|_| !has_answered && repairs.is_empty() && ending != Ending::Cancelled)
                {
                    return Err(Error::Proposer(error));
                }
                return Ok(Found {
                    usage: Usage::default(),
                    repairs,
                    doubtful,
                    tried,
                    ending,
                });
            }
            if ending.is_none()
                && pending < self.workers.get()
                && (!frontier.is_empty() || trials.appeals().remain())
            {
                let appeal = trials.appeals().next(frontier.is_empty());
                let batch = appeal.map_or_else(
                    || self.fill(frontier, trials, progress),
                    |appeal| Ok(vec![appeal]),
                )?;
                pending += usize::from(!batch.is_empty() && jobs.send(batch).is_ok());
                continue;
            }
            match replies.recv_timeout(POLL) {
                Ok(Reply::Tried(candidate, status)) => {
                    tried += usize::from(!candidate.is_appeal);
                    progress(Event::Tried(&candidate, status));
                    let kept = if candidate.doubts.is_empty() {
                        &mut repairs
                    } else {
                        &mut doubtful
                    };
                    kept.extend((status == Status::Plausible).then_some(candidate));
                }
                Ok(Reply::Slow(why)) if !slow_ways.contains(&why) => {
                    progress(Event::Slow(slow_ways.push_mut(why)))
                }
                Ok(Reply::Slow(_)) => {}
                Ok(Reply::Deferred(candidate)) => frontier.defer(candidate),
                Ok(Reply::Asked(None)) => has_answered = true,
                Ok(Reply::Asked(Some(error))) => {
                    let is_news =
                        silence.as_ref().map(ToString::to_string) != Some(error.to_string());
                    if is_news && !trials.is_stopped() {
                        progress(Event::Skipped(silence.insert(error)));
                    }
                }
                Ok(Reply::Done(Err(error)) | Reply::Silent(Err(error)))
                    if !error.is_cancelled() =>
                {
                    return Err(error);
                }
                Ok(Reply::Done(_)) => pending -= 1,
                Ok(Reply::Silent(_)) => talkers -= 1,
                Err(RecvTimeoutError::Timeout) => {}
                // The workers have panicked, which the scope passes on.
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(repairkit_patch::Error::Cancelled.into());
                }
            }
        }
    }

    fn fill(
        &self,
        frontier: &mut Frontier,
        trials: &Trials,
        progress: &mut impl FnMut(Event<'_>),
    ) -> Result<Vec<Repair>, Error> {
        let (mut batch, start) = (Vec::new(), Instant::now());
        let size = trials.batch_size();
        frontier.set_batched(size > 1);
        while batch.len() < size && !frontier.is_empty() {
            match frontier.pop() {
                Some(candidate) => batch.push(candidate),
                None if start.elapsed() >= FILLING => break,
                None => match frontier.ask() {
                    _ if trials.is_stopped() || self.is_cancelled() => return Ok(Vec::new()),
                    Ok(errors) => errors
                        .iter()
                        .for_each(|error| progress(Event::Skipped(error))),
                    Err(error) => return Err(error.into()),
                },
            }
        }
        Ok(batch)
    }

    fn is_cancelled(&self) -> bool {
        self.validation.cancel.load(Ordering::SeqCst)
    }
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

fn work(trials: &Trials, queue: &Mutex<Receiver<Vec<Repair>>>, replies: &Sender<Reply>) {
    let next = || queue.lock().recv().ok();
    trials.serve(next, |reply| _ = replies.send(reply));
}
