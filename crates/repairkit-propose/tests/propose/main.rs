//! Proposers as a consumer uses them. Programs are shell scripts, and servers are mocks on loopback.

mod admit;
mod conformance;
mod functions;
#[cfg(feature = "server")]
mod mock;
#[cfg(unix)]
mod program;
#[cfg(feature = "server")]
mod providers;
mod ranker;
mod real_model;
mod registry;
#[cfg(feature = "server")]
mod replies;
mod rules;
#[cfg(feature = "server")]
mod server;
mod sources;

use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{env, thread};

use repairkit_core::{FrontEnd, ParsedFile, SourceFile};
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_propose::{Candidate, Error, OpenOptions, Proposers, Request, SharedProposer};

fn js(text: &str) -> ParsedFile {
    let source = SourceFile::new("a.js", text).unwrap();
    JavaScript.parse(source).unwrap()
}

fn java(text: &str) -> ParsedFile {
    let source = SourceFile::new("A.java", text).unwrap();
    Java.parse(source).unwrap()
}

fn open(name: &str, options: &OpenOptions) -> SharedProposer {
    Proposers::builtin().open(name, options).unwrap().unwrap()
}

fn options() -> OpenOptions {
    let mut options = OpenOptions::default();
    options.model_name = Some("tiny".into());
    options.timeout = Duration::from_secs(60);
    options
}

/// Asks for `top` replacements of a file's only line, with the id `1`.
fn ask(proposer: &SharedProposer, top: usize) -> Result<Vec<String>, Error> {
    let file = js("a();\n");
    let mut request = Request::line(&file, 1, &JavaScript).unwrap();
    (request.id, request.top) = ("1".into(), top);
    let candidates: Vec<Candidate> = proposer.propose(&request)?;
    Ok(candidates.into_iter().map(|it| it.text).collect())
}

#[track_caller]
fn assert_says(error: &Error, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let is_met = |_| {
        thread::sleep(Duration::from_millis(10));
        condition()
    };
    assert!((0..6000).any(is_met), "it never happened");
}

/// Asks, and cancels once `is_waiting` holds.
fn ask_and_cancel(name: &str, is_waiting: impl Fn() -> bool) -> SharedProposer {
    let options = options();
    let proposer = open(name, &options);
    thread::scope(|scope| {
        let asking = scope.spawn(|| ask(&proposer, 1));
        wait_until(is_waiting);
        options.cancel.store(true, Ordering::Relaxed);
        assert!(matches!(asking.join().unwrap(), Err(Error::Cancelled)));
    });
    proposer
}

/// Runs the current test in a process of its own, for an environment or a death of its own.
fn this_test_again() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap()]);
    command
}
