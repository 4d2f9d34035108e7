use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use repairkit_study::{Event, RowSpec, Run, Status};

use crate::{Lab, assert_refused};

const NONE: [&str; 0] = [];

#[test]
fn only_what_a_change_touches_is_run_again() {
    let lab = Lab::new();
    let mut study = lab.study(&["WT1", "DB1"]);
    assert_eq!(lab.run(&study).1, ["WT1", "DB1"]);
    assert_eq!(lab.run(&study).1, NONE);

    study.rows[1].factors.insert("dropout".into(), 0.2.into());
    let listed = lab.runner.run_rows(&study, lab.path("out"), &[], |_| {});
    assert_eq!(listed.unwrap().rows[1].status, Status::Pending);
    assert_eq!(lab.run(&study).1, ["DB1"]);

    study.rows.pop();
    study.repeat.push("WT1".into());
    assert_eq!(lab.run(&study).1, ["WT1", "WT1"]);
    study.repeat.clear();
    study.samples.test = 10;
    assert_eq!(lab.run(&study).1, ["WT1"]);

    let path = "corpus/a/index.js";
    let text = lab.text(path);
    lab.write(path, &text);
    assert_eq!(lab.run(&study).1, NONE);
    lab.write(path, &(text + "wait(task, 5);\n"));
    assert_eq!(lab.run(&study).1, ["WT1"]);

    // As after `cp -p` or unpacking an archive, the size and the time stay.
    let modified = fs::metadata(lab.path(path)).unwrap().modified().unwrap();
    let text = fs::read_to_string(lab.path(path)).unwrap();
    let file = fs::File::open(lab.file(path, text.replace("wait", "stop")));
    file.unwrap().set_modified(modified).unwrap();
    assert_eq!(lab.run(&study).1, ["WT1"]);
}

#[test]
fn a_row_cut_short_goes_on_from_its_checkpoint_to_the_same_predictions() {
    let lab = Lab::new();
    let mut study = lab.study(&["WT1"]);
    study.set("steps", 60).set("checkpoint_every", 20);
    study.set("embedding", "cbow");
    let mut first_steps = Vec::new();
    let mut run = |out: &str, last: usize| {
        let mut first = None;
        let watch = |event: Event| {
            if let Event::Step(_, progress) = event {
                first.get_or_insert(progress.step);
                assert!(progress.step <= last, "cut short on purpose");
            }
        };
        let run = catch_unwind(AssertUnwindSafe(|| {
            lab.runner.run(&study, lab.path(out), watch)
        }));
        first_steps.extend(first);
        run.ok()?.unwrap().rows[0].predictions().ok()
    };
    let unbroken = run("unbroken", 60).unwrap();
    assert_eq!(run("broken", 50), None);
    assert_eq!(run("broken", 60), Some(unbroken));
    assert_eq!(first_steps, [1, 1, 41]);
}

#[test]
fn runs_at_once_in_one_folder_train_each_row_once() {
    let lab = Lab::new();
    let study = lab.study(&["WT1", "DB1", "TF1"]);
    let mut trained = std::thread::scope(|scope| {
        let runs = [(); 3].map(|()| scope.spawn(|| lab.run(&study).1));
        runs.map(|run| run.join().unwrap()).concat()
    });
    trained.sort();
    assert_eq!(trained, ["DB1", "TF1", "WT1"]);
    assert_eq!(Run::open(lab.path("out")).unwrap().finished().count(), 3);
}

#[test]
fn a_folder_of_another_study_or_a_newer_format_is_refused() {
    let lab = Lab::new();
    let mut study = lab.study(&["WT1"]);
    let prepare = |study: &_| lab.runner.run_rows(study, lab.path("out"), &[], |_| {});
    prepare(&study).unwrap();
    study.name = "other".into();
    assert_refused(prepare(&study), &["out", "this study"]);

    let index = lab.text("out/run.json");
    lab.write("out/run.json", &index[..index.len() / 2]);
    assert_refused(Run::open(lab.path("out")), &["run.json", "EOF"]);
    let newer = index.replacen("\"version\": 2", "\"version\": 3", 1);
    lab.write("out/run.json", &newer);
    assert_refused(Run::open(lab.path("out")), &["run.json", "version 3"]);
}

#[test]
fn a_finished_row_outlives_a_run_that_cannot_check_it() {
    let lab = Lab::new();
    let mut study = lab.study(&["WT1"]);
    let mut best = RowSpec::representation("#1");
    best.among = vec!["WT1".into()];
    study.rows.push(best);
    let (run, _) = lab.run(&study);
    fs::remove_dir_all(&run.rows[0].folder).unwrap();
    let alone = (lab.runner).run_rows(&study, lab.path("out"), &["#1".into()], |_| {});
    assert!(alone.unwrap().rows[1].status.results().is_none());
    assert_eq!(lab.run(&study).1, ["WT1"]);
}
