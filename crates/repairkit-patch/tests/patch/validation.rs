use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{fs, thread};

use repairkit_patch::Status::{Compilable, Plausible, TimedOut, Uncompilable};
use repairkit_patch::{Error, Event, Exit, Validation, validate};

use crate::{Project, statuses};

const BUILD: Option<&str> = Some("sh -n 'my lib/a.sh' && cat 'my lib/a.sh' b.sh > built.sh");
const TEST: Option<&str> = Some("test $(sh built.sh) = 5");

fn sum() -> Project {
    Project::new(&[("my lib/a.sh", "a=2\n"), ("b.sh", "echo $((a + 2))\n")])
}

/// A command that records the id of its last background process in the project's `pids`.
fn record(project: &Project) -> String {
    format!("echo $! >> '{}'", project.path("pids").display())
}

fn recording(project: &Project, build: Option<&str>, test: &str) -> Validation {
    let mut validation = project.validation(build, Some(test));
    validation.confinement.writable.push(project.path("pids"));
    validation
}

fn assert_all_ended(project: &Project) {
    let ids = project.read("pids");
    assert!(!ids.is_empty());
    for id in ids.lines() {
        // A zombie has ended, and waits only for its parent.
        let script = "kill -0 $0 && ! grep -q ') Z' /proc/$0/stat";
        let check = Command::new("sh").args(["-c", script, id]).output();
        assert!(!check.unwrap().status.success(), "{id} is still running");
    }
}

#[test]
fn patches_of_several_files_are_labelled_and_the_project_is_untouched() {
    let project = sum();
    let patches = [
        project.patch("my lib/a.sh", "2", "("),
        project.patch("b.sh", "+", "*"),
        project.patch("b.sh", "echo", "sleep 600; echo"),
        project.patch("my lib/a.sh", "2", "3"),
        // Passes only if the patch before it is gone.
        project.patch("b.sh", "2", "3"),
    ];
    let mut validation = project.validation(BUILD, TEST);
    validation.timeout = Some(Duration::from_secs(3));
    let mut tried = Vec::new();
    let report = validate(&patches, &validation, |event| {
        if let Event::Tried(index, outcome) = event {
            tried.push((index, outcome.status));
        }
    })
    .unwrap();

    let expected = [Uncompilable, Compilable, TimedOut, Plausible, Plausible];
    assert_eq!(tried, (0..).zip(expected).collect::<Vec<_>>());
    assert_eq!(report.baseline.status, Compilable);
    assert_eq!(report.best(), Some(3));
    assert_eq!(project.entries(), 2);
    assert_eq!(project.read("my lib/a.sh"), "a=2\n");
}

#[test]
fn without_tests_the_first_compilable_patch_is_best() {
    let project = sum();
    let patches = ["(", "3", "4"].map(|new| project.patch("my lib/a.sh", "2", new));
    let mut validation = project.validation(BUILD, None);
    validation.stop_at_first = true;
    let report = validate(&patches, &validation, |_| {}).unwrap();
    assert_eq!((report.best(), report.outcomes.len()), (Some(1), 2));
    assert_eq!(report.outcomes[1].status, Compilable);
}

#[test]
fn each_run_starts_from_the_project_as_it_is() {
    let project = Project::new(&[("a", "1"), ("data", "x"), ("d/e", ""), (".git/HEAD", "")]);
    symlink(project.path("data"), project.path("link")).unwrap();
    let test = "test $(cat data) = x -a ! -e junk -a -f d/e -a ! -e .git \
                && mkdir -p junk/deep && echo y > link && rm -r d && touch d && pwd -P";
    let patches = ["2", "3"].map(|new| project.patch("a", "1", new));
    let mut warned = false;
    let report = validate(&patches, &project.validation(None, Some(test)), |event| {
        warned |= matches!(event, Event::TestsAlreadyPass);
    })
    .unwrap();

    assert!(warned && report.outcomes.iter().all(|it| it.passed()));
    assert_eq!(project.read("data"), "x");
    let scratch = Path::new(report.baseline.runs[0].output.trim());
    assert!(scratch.is_absolute() && !scratch.exists());
}

#[test]
fn a_baseline_that_cannot_work_says_which_command_and_why() {
    let project = sum();
    for (build, test, cause) in [
        ("./absent", "true", "build command `./absent` was not found"),
        ("true", "./absent", "test command `./absent` was not found"),
        (
            "true",
            "true && absent-tool",
            "needs `absent-tool`, which was not found",
        ),
        ("echo oh; exit 3", "true", "failed with status 3\n    oh"),
        ("sleep 600", "true", "build command `sleep 600` timed out"),
    ] {
        let mut validation = project.validation(Some(build), Some(test));
        validation.timeout = cause.ends_with("out").then_some(Duration::from_millis(100));
        let message = validate(&[], &validation, |_| {}).unwrap_err().to_string();
        assert!(message.starts_with("before any patch") && message.contains(cause));
    }
    let error = validate(&[], &project.validation(None, None), |_| {});
    assert!(matches!(error, Err(Error::NoCommand)));
}

#[test]
fn a_bug_that_hangs_and_floods_its_output_can_be_fixed() {
    let project = Project::new(&[("a.sh", "while true; do echo again; done")]);
    let mut validation = project.validation(None, Some("sh a.sh"));
    validation.timeout = Some(Duration::from_secs(2));
    let patches = [project.patch("a.sh", "true", "false")];
    let report = validate(&patches, &validation, |_| {}).unwrap();
    assert_eq!((report.baseline.status, report.best()), (TimedOut, Some(0)));
    assert!((1..=1 << 20).contains(&report.baseline.runs[0].output.len()));
}

#[test]
fn children_are_killed_after_an_exit_and_after_a_time_out() {
    let project = Project::new(&[("pids", "")]);
    let child = format!("trap '' TERM; sleep 600 & {}", record(&project));
    let test = format!("{child}; wait");
    let mut validation = recording(&project, Some(&child), &test);
    validation.timeout = Some(Duration::from_secs(2));
    let runs = validate(&[], &validation, |_| {}).unwrap().baseline.runs;
    assert_eq!([runs[0].exit, runs[1].exit], [Exit::Passed, Exit::TimedOut]);
    assert_all_ended(&project);
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_that_left_the_process_group_is_counted_and_killed() {
    if !crate::has("setsid") {
        return;
    }
    let project = Project::new(&[("pids", "")]);
    let test = format!(
        "(setsid sh -c ': > ready; exec sleep 600' >/dev/null 2>&1 & {}); \
         until test -e ready; do :; done",
        record(&project)
    );
    let validation = recording(&project, Some("true"), &test);
    let runs = validate(&[], &validation, |_| {}).unwrap().baseline.runs;
    assert_eq!([runs[0].left_behind, runs[1].left_behind], [0, 1]);
    assert!(runs[1].to_string().contains("left 1 process behind"));
    assert_all_ended(&project);
}

#[test]
fn cancelling_kills_the_command() {
    let project = Project::new(&[("pids", "")]);
    let test = format!("sleep 600 & {}; wait", record(&project));
    let validation = recording(&project, None, &test);
    thread::scope(|scope| {
        let running = scope.spawn(|| validate(&[], &validation, |_| {}));
        while project.read("pids").is_empty() && !running.is_finished() {
            thread::sleep(Duration::from_millis(5));
        }
        validation.cancel.store(true, Ordering::Relaxed);
        assert!(matches!(running.join().unwrap(), Err(Error::Cancelled)));
    });
    assert_all_ended(&project);
}

#[test]
fn a_patch_must_be_for_the_project_as_it_is() {
    let (project, other) = (sum(), sum());
    let validation = project.validation(BUILD, TEST);
    let error = validate(&[other.patch("b.sh", "2", "3")], &validation, |_| {});
    assert!(matches!(error, Err(Error::OutsideProject { .. })));

    let patches = [project.patch("b.sh", "2", "3")];
    assert_eq!(statuses(&patches, &validation), [Plausible]);
    fs::write(project.path("b.sh"), "echo 1\n").unwrap();
    let error = validate(&patches, &validation, |_| {});
    assert!(matches!(error, Err(Error::Changed(_))));
}

#[test]
fn a_command_that_works_on_the_original_is_refused() {
    let project = sum();
    project.write(
        "check.sh",
        "test $(cat 'my lib/a.sh' b.sh | sh) = 5 || { echo wrong sum; false; }",
    );
    let root = project.root().display();
    for test in [
        format!("cd '{root}' && sh check.sh"),
        format!("cd {root}; false"),
    ] {
        let error = validate(&[], &project.validation(None, Some(&test)), |_| {});
        assert!(
            matches!(error, Err(Error::TestsOriginal { .. })),
            "{error:?}"
        );
    }
    let harmless = format!("sh '{root}/check.sh'");
    let patches = [project.patch("b.sh", "2", "3")];
    assert_eq!(
        statuses(&patches, &project.validation(None, Some(&harmless))),
        [Plausible]
    );
}
