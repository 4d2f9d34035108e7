//! `exec:COMMAND`: an outside program that answers each line of JSON with one.

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use repairkit_patch::{Exit, Process};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::fault::{ANSWER_BYTES, excerpt, printable};
use crate::retry::{Retry, Stop};
use crate::{Candidate, Error, Fault, FunctionRequest, OpenOptions, Proposer, Request, Rewriter};

/// A command that follows this gets whole functions in a search.
const FUNCTIONS: &str = "functions:";
const ATTEMPTS: u32 = 3;
/// How many times the time-out a first answer may take, since it includes loading a model.
const FIRST_ANSWER: u32 = 3;
/// How long a program gets to end by itself once its input is closed, and how long its last
/// answer gets to arrive once it has ended.
const GRACE: Duration = Duration::from_secs(2);
const STDERR_LINES: usize = 12;

/// One run of a command serves all requests, in turn, until it fails.
pub(crate) struct Program {
    name: String,
    command: String,
    rewrites: bool,
    retry: Retry,
    running: Mutex<Option<Running>>,
}

/// Threads write and read the pipes, so that a program that does neither cannot block the caller.
struct Running {
    process: Process,
    requests: Sender<String>,
    answers: Receiver<Result<Vec<u8>, Fault>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `id` and `candidates`")]
struct Answer {
    id: String,
    candidates: Vec<Candidate>,
}

impl Program {
    pub fn new(name: &str, options: &OpenOptions) -> Result<Self, Error> {
        let rest = name.strip_prefix("exec:").unwrap_or_default();
        let command = Some(rest.strip_prefix(FUNCTIONS).unwrap_or(rest))
            .filter(|command| !command.trim().is_empty())
            .ok_or(Error::NoCommand)?;
        Ok(Self {
            name: name.into(),
            rewrites: rest.starts_with(FUNCTIONS),
            command: command.into(),
            retry: Retry::new(name, options, ATTEMPTS, Duration::ZERO),
            running: Mutex::new(None),
        })
    }

    fn answer(&self, request: &Value) -> Result<Vec<Candidate>, Error> {
        let mut slot = self.running.lock();
        let answer = self.retry.run(|| self.ask(&mut slot, request));
        // A request that was cancelled before it began has left the program running.
        slot.take_if(|_| answer.is_err());
        answer
    }

    /// A program that fails is killed, because its next line might answer the wrong request.
    fn ask(&self, slot: &mut Option<Running>, request: &Value) -> Result<Vec<Candidate>, Stop> {
        let timeout = self.retry.options.timeout;
        let (mut running, limit) = match slot.take() {
            Some(running) => (running, timeout),
            None => (
                Running::start(&self.command)
                    .map_err(|error| Fault::NotStarted(error.to_string()))?,
                timeout.saturating_mul(FIRST_ANSWER),
            ),
        };
        // This fails only if the program has ended, which waiting finds out.
        let _ = running.requests.send(format!("{request}\n"));
        let answer = self.retry.wait(limit, |time| running.next_line(time));
        match answer.and_then(|line| {
            Ok(candidates(
                &line,
                request["id"].as_str().unwrap_or_default(),
            )?)
        }) {
            Ok(candidates) => {
                *slot = Some(running);
                Ok(candidates)
            }
            Err(Stop::Failed(fault, _)) => Err(Stop::Failed(fault, end(&running.process.kill()))),
            Err(Stop::Cancelled) => Err(Stop::Cancelled),
        }
    }
}

impl Proposer for Program {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        self.answer(&about_lines(request))
    }

    fn rewriter(&self) -> Option<&dyn Rewriter> {
        self.rewrites.then_some(self)
    }

    fn reads_failure(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<String> {
        Some(self.name.clone())
    }
}

impl Rewriter for Program {
    fn rewrite(&self, request: &FunctionRequest) -> Result<Vec<String>, Error> {
        let candidates = self.answer(&json!(request))?;
        let ranked = Candidate::ranked(&candidates).into_iter();
        Ok(ranked
            .map(|(candidate, _)| candidate.text.clone())
            .collect())
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if let Some(mut running) = self.running.get_mut().take() {
            drop(running.requests);
            running.process.wait(GRACE);
        }
    }
}

impl Running {
    fn start(command: &str) -> io::Result<Self> {
        let (process, mut input, output) = Process::start(command, Path::new("."))?;
        let (requests, unwritten) = mpsc::channel::<String>();
        let (read, answers) = mpsc::sync_channel(0);
        let write = move |line: String| input.write_all(line.as_bytes());
        thread::Builder::new().spawn(move || unwritten.into_iter().try_for_each(write))?;
        thread::Builder::new().spawn(move || read_lines(output, &read))?;
        Ok(Self {
            process,
            requests,
            answers,
        })
    }

    fn next_line(&mut self, time: Duration) -> Option<Result<Vec<u8>, Fault>> {
        let exit = match self.answers.recv_timeout(time) {
            Ok(line) => return Some(line),
            // A child of a program that has ended may hold its output open.
            Err(RecvTimeoutError::Timeout) => self.process.wait(Duration::ZERO)?,
            Err(RecvTimeoutError::Disconnected) => self.process.wait(time)?,
        };
        Some(self.answers.recv_timeout(GRACE).unwrap_or(Err(match exit {
            Exit::Missing => Fault::NotStarted("it was not found, or is not executable".into()),
            Exit::Failed(status) => Fault::Exited(status),
            _ => Fault::Exited(0),
        })))
    }
}

/// Passes on each line that is not blank, until the output ends or nobody listens.
fn read_lines(output: PipeReader, lines: &SyncSender<Result<Vec<u8>, Fault>>) -> Option<()> {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let mut bounded = output.by_ref().take(ANSWER_BYTES + 1);
        match bounded.read_until(b'\n', &mut line).ok()? as u64 {
            0 => return None,
            bytes if bytes > ANSWER_BYTES => return lines.send(Err(Fault::TooLarge)).ok(),
            _ if line.trim_ascii().is_empty() => {}
            _ => lines.send(Ok(line)).ok()?,
        }
    }
}

fn about_lines(request: &Request) -> Value {
    let mut object = json!({
        "id": request.id,
        "language": request.front_end().language(),
        "path": request.file().path().to_string_lossy(),
        "text": request.file().source().text(),
        "line": request.lines().start,
        "end_line": request.lines().end - 1,
        "top": request.top,
    });
    if let Some(failure) = request.masked_failure() {
        object["failure"] = failure.into();
    }
    object
}

fn candidates(line: &[u8], id: &str) -> Result<Vec<Candidate>, Fault> {
    let answer: Answer = serde_json::from_slice(line).map_err(|cause| Fault::Malformed {
        cause: excerpt(&cause.to_string()),
        answer: excerpt(&String::from_utf8_lossy(line)),
    })?;
    if answer.id != id {
        return Err(Fault::WrongId {
            found: excerpt(&answer.id),
            expected: excerpt(id),
        });
    }
    Ok(answer.candidates)
}

/// The last lines. Of a progress bar, which redraws its line, only the last state is kept.
fn end(stderr: &str) -> String {
    let lines = stderr
        .lines()
        .filter_map(|line| line.trim_end().rsplit('\r').next());
    let lines: Vec<_> = lines.filter(|it| !it.is_empty()).map(printable).collect();
    lines[lines.len().saturating_sub(STDERR_LINES)..].join("\n")
}
