//! What is tried first, what is offered, and when a search ends.

use std::sync::atomic::Ordering;
use std::time::Duration;

use repairkit_patch::Validation;
use repairkit_propose::{Candidate, Proposer, Request};
use repairkit_search::{Doubt, Ending};

use crate::{Project, Replacing, allowing, search};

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

/// Other callees, with their log-likelihoods.
struct Scored([(&'static str, f64); 3]);

impl Proposer for Scored {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, repairkit_propose::Error> {
        let scored =
            |(name, score)| Candidate::scored(request.text().replace("check", name), score);
        Ok(self.0.map(scored).into())
    }
    fn gives_likelihoods(&self) -> bool {
        true
    }
}

#[test]
fn an_unlikely_patch_is_doubtful_and_no_further_one_is_tried() {
    let project = project();
    let passes = || testing(&project, "grep -q 'are(a)' a.js");
    let proposer = |score| Scored([("likely", -1.0), ("rare", score), ("spare", -20.0)]);
    assert_eq!(
        search(passes(), &proposer(-8.0), |_| {}).repairs(),
        ["rare(a);"]
    );
    let searched = search(passes(), &proposer(-12.0), |_| {});
    assert_eq!(searched.doubtful(), ["rare(a);"]);
    let found = searched.found.unwrap();
    assert_eq!(found.doubtful[0].doubts, [Doubt::Unlikely]);
    assert_eq!((found.repairs.len(), found.tried), (0, 3));
    assert_eq!(found.ending, Ending::OutOfCandidates);
}

#[test]
fn candidates_of_all_files_are_tried_by_joint_likelihood() {
    let project = project();
    let proposer = Scored([("likely", -1.0), ("close", -1.2), ("rare", -9.0)]);
    let searched = search(testing(&project, "false"), &proposer, |_| {});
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
fn a_patch_that_only_deletes_is_doubtful_and_does_not_end_the_search() {
    let (project, proposer) = (
        project(),
        Replacing(&[("check(a);", ""), ("(a)", "(c)"), ("(a)", "(d)")]),
    );
    let searched = search(
        testing(&project, "! grep -q '[a-z]' a.js || grep -q '([cd])' a.js"),
        &proposer,
        |_| {},
    );
    assert_eq!(searched.repairs(), ["check(c);"]);
    assert_eq!(searched.doubtful(), [""]);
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
        allowing(
            &outside,
            testing(&project, &format!("grep -q right a.js || {lucky}")),
        ),
        &proposer,
        |_| {},
    );
    assert_eq!(searched.repairs(), ["check(right);"]);
    assert_eq!(
        searched.found.unwrap().doubtful[0].doubts,
        [Doubt::UnsteadyPass]
    );
}

#[test]
fn tests_that_fail_only_at_first_earn_no_patch() {
    let (project, outside) = (project(), Project::new(&[]));
    let once = format!(
        "! {{ mkdir {0}/probed || mkdir {0}/plain; }}",
        outside.root().display()
    );
    let searched = search(
        allowing(&outside, testing(&project, &once)),
        &Replacing(&[("(a)", "(c)")]),
        |_| {},
    );
    let found = searched.found.unwrap();
    assert_eq!((found.repairs.len(), found.ending), (0, Ending::Flaky));
    assert_eq!(found.doubtful[0].doubts, [Doubt::UnsteadyFailure]);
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
    let mut validation = allowing(&hung, testing(&project, &test));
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
    assert_eq!(searched.doubtful(), [""]);
    assert_eq!(searched.found.unwrap().ending, Ending::Cancelled);

    cancel.store(false, Ordering::SeqCst);
    let searched = search(validation, &proposer, |it| {
        it.budget = Duration::from_secs(1)
    });
    assert_eq!(searched.found.unwrap().ending, Ending::OutOfTime);
}

#[test]
fn a_proposer_that_fails_for_some_places_is_still_asked_about_the_others() {
    struct Choosy;
    impl Proposer for Choosy {
        fn propose(&self, request: &Request) -> Result<Vec<Candidate>, repairkit_propose::Error> {
            match request.lines() {
                std::ops::Range { start: 6, end: 6 } => Ok(vec![Candidate::new("right();")]),
                lines if lines.is_empty() || lines.start == 1 => {
                    Err(repairkit_propose::Error::other("no"))
                }
                _ => Ok(Vec::new()),
            }
        }
    }
    let project = Project::new(&[("a.js", &"check(a);\n".repeat(6))]);
    let test = "grep -q right a.js || { for n in 1 2 3 4 5 6; do echo at a.js:$n; done; false; }";
    let searched = search(
        Validation::new(project.root(), None, Some(test)),
        &Choosy,
        |_| {},
    );
    assert_eq!(searched.repairs(), ["right();"]);
}

#[test]
fn no_more_patches_are_given_than_were_wanted() {
    let (project, proposer) = (
        project(),
        Replacing(&[("(a)", "(right, 1)"), ("(a)", "(right, 2)")]),
    );
    let searched = search(
        testing(&project, "grep -q right a.js"),
        &proposer,
        |search| {
            search.workers = 2.try_into().unwrap();
        },
    );
    assert_eq!(searched.repairs(), ["check(right, 1);"]);
}
