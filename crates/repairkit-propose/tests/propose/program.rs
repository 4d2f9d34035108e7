use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use repairkit_js::JavaScript;
use repairkit_propose::{Candidate, Error, Fault, OpenOptions, Proposers, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{ask, ask_and_cancel, assert_says, js, open, options, this_test_again, wait_until};

/// A script in a folder of its own. It notes each start, and `answer` prints a good answer.
struct Script {
    folder: TempDir,
    name: String,
}

impl Script {
    fn new(body: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("script");
        let opening = r#"cd "$(dirname "$0")"; echo $$ >>starts; start=$(wc -l <starts)
            answer() { echo '{"id": "1", "candidates": [{"text": "b();", "score": -1.5}]}'; }
            serve() { while read -r line; do printf '%s\n' "$line" >>requests; answer; done; }"#;
        fs::write(&path, format!("{opening}\n{body}")).unwrap();
        let name = format!("exec:sh '{}'", path.display());
        Self { folder, name }
    }

    fn lines(&self, file: &str) -> Vec<String> {
        let text = fs::read_to_string(self.folder.path().join(file)).unwrap_or_default();
        text.lines().map(String::from).collect()
    }

    fn starts(&self) -> usize {
        self.lines("starts").len()
    }

    /// How many of its processes still run, of those that it noted.
    fn alive(&self) -> usize {
        let ids = [self.lines("starts"), self.lines("children")].concat();
        ids.iter().filter(|id| is_alive(id)).count()
    }
}

fn is_alive(id: &str) -> bool {
    if Path::new("/proc/self").exists() {
        return fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|it| !it.contains(") Z "));
    }
    let probe = Command::new("kill").args(["-0", id]).output();
    probe.unwrap().status.success()
}

fn impatient() -> OpenOptions {
    let mut options = options();
    options.timeout = Duration::from_millis(500);
    options
}

const LINGER: &str = "trap '' TERM HUP; sleep 600 & echo $! >>children; wait";

#[test]
fn one_start_serves_every_request_in_the_documented_protocol() {
    let script = Script::new("serve; echo closed >ending");
    let proposer = open(&script.name, &options());
    let text = "é();\r\na();\r\nc();\r\n";
    let mut expected = Vec::new();
    for (lines, end_line, failure) in [
        (2..3, 2, None),
        (1..4, 3, Some("no\n\"way\"")),
        (1..1, 0, None),
    ] {
        let mut request = Request::hunk(&js(text), lines.clone(), &JavaScript).unwrap();
        (request.id, request.failure) = ("1".into(), failure.map(String::from));
        assert_eq!(
            proposer.propose(&request).unwrap(),
            [Candidate::scored("b();", -1.5)]
        );
        let mut object = json!({"id": "1", "language": "javascript", "path": "a.js", "text": text,
            "line": lines.start, "end_line": end_line, "top": 50});
        if let Some(failure) = failure {
            object["failure"] = failure.into();
        }
        expected.push(object);
    }
    let requests = script.lines("requests");
    let requests = requests.iter().map(|it| it.parse::<Value>().unwrap());
    assert_eq!(requests.collect::<Vec<_>>(), expected);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(ask(&proposer, 1).unwrap(), ["b();"]));
        }
    });
    drop(proposer);
    assert_eq!(
        (script.starts(), script.lines("ending")),
        (1, vec!["closed".into()])
    );
}

#[test]
fn blank_lines_other_keys_a_missing_newline_and_much_logging_are_fine() {
    let script = Script::new(
        r#"read -r line; yes log | head -c 1000000 >&2
        printf '\r\n\n{"id": "1", "seconds": 2, "candidates": [{"text": "", "score": null}]}'"#,
    );
    let proposer = open(&script.name, &options());
    // It ends after each answer, and is started again.
    for starts in 1..5 {
        assert_eq!(ask(&proposer, 1).unwrap(), [""]);
        assert_eq!(script.starts(), starts);
    }
}

#[test]
fn each_failure_is_retried_within_bounds_and_named() {
    for (failure, cause) in [
        ("exit 3", "exited with status 3"),
        ("exit 0", "exited with status 0"),
        ("sleep 600 & echo $! >>children; kill -9 $$", "status 137"),
        (r"printf 'Loading\033[2J\n'", r"Loading\u{1b}[2J"),
        (
            r#"echo '{"id": "1", "error": "no memory"}'"#,
            "missing field `candidates`",
        ),
        (r#"printf '{"id": "1", "cand'; exit"#, "malformed"),
        (
            r#"echo '{"id": "7", "candidates": []}'"#,
            "the id `7` instead of `1`",
        ),
        ("cat /dev/zero", "more than 16 MiB"),
    ] {
        let script = Script::new(&format!(
            r#"[ $start -gt 5 ] && serve
            read -r line; printf '0%%\r100%%\n\033[31mout of memory\n' >&2; {failure}; sleep 600"#
        ));
        let proposer = open(&script.name, &options());
        let error = ask(&proposer, 1).unwrap_err();
        let stderr = "\n    100%\n    \\u{1b}[31mout of memory";
        assert_says(&error, &[&script.name, cause, "tried 3 times", stderr]);
        assert_eq!(script.starts(), 3, "{failure}");
        // On a busy machine, a killed process takes a moment to go.
        wait_until(|| script.alive() == 0);
        // While it is down, a request gets one attempt.
        for starts in [4, 5] {
            assert_says(&ask(&proposer, 1).unwrap_err(), &[cause]);
            assert_eq!(script.starts(), starts);
        }
        assert_eq!(ask(&proposer, 1).unwrap(), ["b();"]);
    }
}

#[test]
fn a_program_that_crashes_once_is_restarted() {
    let script = Script::new("[ $start -gt 1 ] && serve; exit 1");
    assert_eq!(ask(&open(&script.name, &options()), 1).unwrap(), ["b();"]);
    assert_eq!(script.starts(), 2);
}

#[test]
fn a_missing_command_is_not_retried() {
    let error = ask(&open("exec:./no-such-proposer", &options()), 1).unwrap_err();
    assert_says(&error, &["could not be started", "no-such-proposer"]);
    assert!(matches!(error, Error::Failed { attempts: 1, .. }));
    let empty = Proposers::builtin().open("exec: ", &options());
    assert!(matches!(empty, Err(Error::NoCommand)));
}

#[test]
fn a_program_that_never_reads_a_large_request_times_out() {
    let script = Script::new(&format!("echo stuck >&2; {LINGER}"));
    let file = js(&format!("a();\n// {}\n", "long ".repeat(200_000)));
    let request = Request::line(&file, 1, &JavaScript).unwrap();
    let proposer = open(&script.name, &impatient());
    let error = proposer.propose(&request).unwrap_err();
    assert_says(&error, &["no answer within 1.5s", "tried 2 times", "stuck"]);
    assert_eq!((script.starts(), script.alive()), (2, 0));
}

#[test]
fn only_a_first_answer_has_the_longer_time_out() {
    let script = Script::new(&format!("read -r line; answer; {LINGER}"));
    let mut options = impatient();
    let (sender, faults) = std::sync::mpsc::channel();
    options.on_retry = std::sync::Arc::new(move |error, _| {
        if let Error::Failed { fault, .. } = error {
            sender.send(fault.clone()).unwrap();
        }
    });
    let proposer = open(&script.name, &options);
    for _ in 0..2 {
        assert_eq!(ask(&proposer, 1).unwrap(), ["b();"]);
    }
    let faults: Vec<_> = faults.try_iter().collect();
    assert_eq!(faults, [Fault::TimedOut(options.timeout)]);
}

#[test]
fn nothing_is_left_after_a_drop() {
    let daemon = if cfg!(target_os = "linux") {
        "setsid"
    } else {
        ""
    };
    let script = Script::new(&format!(
        "{daemon} sleep 600 & echo $! >>children; serve; {LINGER}"
    ));
    let proposer = open(&script.name, &options());
    ask(&proposer, 1).unwrap();
    assert_eq!(script.alive(), 2);
    drop(proposer);
    assert_eq!(script.alive(), 0);
}

#[test]
fn nothing_is_left_after_a_cancel() {
    let script = Script::new(LINGER);
    let proposer = ask_and_cancel(&script.name, || script.alive() == 2);
    assert_eq!(script.alive(), 0);
    assert!(matches!(ask(&proposer, 1), Err(Error::Cancelled)));
    assert_eq!(script.starts(), 1);
}

#[test]
fn nothing_is_left_after_our_death() {
    if let Ok(name) = env::var("DOOMED_PROPOSER") {
        panic!("{:?}", ask(&open(&name, &options()), 1));
    }
    let script = Script::new(LINGER);
    let mut again = this_test_again();
    again
        .env("DOOMED_PROPOSER", &script.name)
        .stdout(Stdio::null());
    let mut doomed = again.spawn().unwrap();
    wait_until(|| script.alive() == 2);
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    wait_until(|| script.alive() == 0);
}
