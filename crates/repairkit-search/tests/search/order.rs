//! What is tried first, what is offered, and when a search ends.

use std::sync::atomic::Ordering;
use std::time::Duration;

use repairkit_patch::Status::{Compilable, Plausible};
use repairkit_patch::Validation;
use repairkit_propose::{Candidate, Proposer, Request};
use repairkit_search::{Ending, Error};

use crate::{Project, Replacing, search};

/// The stack trace makes the line of `a.js` 2.1 times as likely as that of `b.js`.
const FAIL: &str = "{ echo 'at a.js:1'; echo 'at b.js:1'; false; }";

fn project() -> Project {
    Project::new(&[("a.js", "check(a);\n"), ("b.js", "check(b);\n")])
}

fn testing(project: &Project, condition: &str) -> Validation {
    Validation::new(
        project.root(),
        None,
        Some(&format!("{condition} || {FAIL}")),
    )
}

#[test]
fn candidates_of_all_files_are_tried_by_joint_likelihood() {
    struct Scored;
    impl Proposer for Scored {
        fn propose(&self, request: &Request) -> Result<Vec<Candidate>, repairkit_propose::Error> {
            let scored =
                |(name, score)| Candidate::scored(request.text().replace("check", name), score);
            Ok([("likely", -1.0), ("close", -1.2), ("rare", -9.0)]
                .map(scored)
                .into())
        }
        fn gives_likelihoods(&self) -> bool {
            true
        }
    }
    let project = project();
    let searched = search(testing(&project, "false"), &Scored, |_| {});
    let order: Vec<_> = searched.verdicts.iter().map(|it| &it.0).collect();
    assert_eq!(
        order,
        [
            "likely(a);",
            "close(a);",
            "likely(b);",
            "close(b);",
            "rare(a);",
            "rare(b);"
        ]
    );
    let found = searched.found.unwrap();
    assert_eq!((found.tried, found.ending), (6, Ending::OutOfCandidates));
}

#[test]
fn a_patch_that_only_deletes_does_not_end_the_search_and_is_ranked_last() {
    let (project, proposer) = (
        project(),
        Replacing(&[("check(a);", ""), ("(a)", "(c)"), ("(a)", "(d)")]),
    );
    let searched = search(
        testing(&project, "! grep -qF '(a)' a.js"),
        &proposer,
        |_| {},
    );
    assert_eq!(searched.repairs(), ["check(c);", ""]);
    assert_eq!(searched.found.unwrap().ending, Ending::Found);
}

#[test]
fn one_lucky_run_is_not_enough() {
    let (project, outside) = (project(), Project::new(&[]));
    // It passes in the screen and in the first full run.
    let lucky = format!(
        "{{ grep -q lucky a.js && echo >> {0} && test $(wc -l < {0}) -le 2; }}",
        outside.path("runs").display()
    );
    let proposer = Replacing(&[("(a)", "(lucky)"), ("(a)", "(right)")]);
    let searched = search(
        testing(&project, &format!("grep -q right a.js || {lucky}")),
        &proposer,
        |_| {},
    );
    assert_eq!(searched.statuses(), [Compilable, Plausible]);
    assert_eq!(searched.repairs(), ["check(right);"]);
}

#[test]
fn tests_that_fail_only_once_earn_no_patch() {
    let (project, outside) = (project(), Project::new(&[]));
    let once = format!("! mkdir {}", outside.path("ran").display());
    let searched = search(
        testing(&project, &once),
        &Replacing(&[("(a)", "(c)")]),
        |_| {},
    );
    assert!(matches!(searched.found, Err(Error::Flaky)));
}

#[test]
fn no_run_sees_the_files_of_an_earlier_one() {
    let (project, proposer) = (
        project(),
        Replacing(&[("(a)", "(wrong)"), ("(a)", "(right)")]),
    );
    let searched = search(
        testing(&project, "mkdir made && grep -q right a.js"),
        &proposer,
        |_| {},
    );
    assert_eq!(searched.repairs(), ["check(right);"]);
    assert!(!project.path("made").exists());
}

#[test]
fn the_budget_and_a_cancellation_end_a_candidate_that_hangs() {
    let (project, proposer) = (
        project(),
        Replacing(&[("check(a);", ""), ("(a)", "(hang)")]),
    );
    let hung = Project::new(&[]);
    let test = format!(
        "{{ grep -q hang a.js && touch {} && sleep 600; }} || ! grep -q check a.js",
        hung.path("hung").display()
    );
    let mut validation = testing(&project, &test);
    validation.timeout = Some(Duration::from_secs(600));

    let cancel = validation.cancel.clone();
    let searched = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !hung.path("hung").exists() {
                std::thread::sleep(Duration::from_millis(10));
            }
            cancel.store(true, Ordering::SeqCst);
        });
        search(validation.clone(), &proposer, |_| {})
    });
    assert_eq!(searched.repairs(), [""]);
    assert_eq!(searched.found.unwrap().ending, Ending::Cancelled);

    cancel.store(false, Ordering::SeqCst);
    let searched = search(validation, &proposer, |it| {
        it.budget = Duration::from_secs(1)
    });
    assert_eq!(searched.found.unwrap().ending, Ending::OutOfTime);
}
