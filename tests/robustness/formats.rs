//! What version 1 of each format holds stays usable, and a newer version is refused as such.

use repairkit::cli::Toolkit;
use repairkit::core::Sample;
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::js::JavaScript;
use repairkit::study::report::{OtherSystem, Report, Section};
use repairkit::study::survey::Survey;
use repairkit::study::{Event, Run, Study};

use crate::{Folder, assert_refused, check_and_fix, runner, top_1};

#[test]
fn a_data_set_gives_its_samples() {
    let folder = Folder::v1();
    let data = Dataset::open(folder.path("dataset")).unwrap();
    let describe = |sample: &Sample| {
        let [buggy, fixed] = [&sample.buggy, &sample.fixed].map(|site| site.text().unwrap());
        format!("{}: {buggy} to {fixed}", sample.bug)
    };
    let samples = data.map(Split::Train, &JavaScript, &ReadOptions::default(), describe);
    let samples = samples.unwrap();
    assert_eq!((samples.len(), data.len(Split::Test)), (96, 96));
    for expected in [
        "swapped-arguments: poll(100, maps1) to poll(maps1, 100)",
        "swapped-arguments: poll(maps1, 100) to poll(maps1, 100)",
        "swapped-operands: size < maps2 to maps2 < size",
        "wrong-operator: maps3 <= size to maps3 < size",
    ] {
        assert!(samples.iter().any(|text| text == expected), "{expected}");
    }
}

#[test]
fn a_model_checks_and_fixes() {
    let repairer = Folder::v1().repairer().unwrap();
    assert!((repairer.threshold().unwrap() - 0.03035).abs() < 1e-5);
    let (findings, offered) = check_and_fix(&repairer).unwrap();
    let [finding] = &findings[..] else {
        panic!("{findings:?}");
    };
    assert_eq!(&*finding.bug, "swapped-arguments");
    assert!(finding.confidence > 0.99, "{finding:?}");
    assert_eq!(offered[0], "if (tick < size) poll(tick, 100);");
}

#[test]
fn a_checkpoint_resumes() {
    let (trained, taken) = Folder::v1().train(310).unwrap();
    assert_eq!(taken, 10);
    let [.., stored, new] = trained.progress.validations[..] else {
        panic!("the learning curve is lost");
    };
    assert_eq!((stored.step, new.step), (300, 310));
    // Misread weights or moments would not stay near the stored loss.
    assert!(
        (stored.loss - 0.1578).abs() < 1e-4 && new.loss < 0.2,
        "{new:?}"
    );
}

#[test]
fn a_study_file_gives_the_rows_that_it_gave() {
    let folder = Folder::v1();
    let study = Study::read(folder.path("study.toml")).unwrap();
    let run = Run::open(folder.path("run")).unwrap();
    let stored: Vec<_> = run.rows.into_iter().map(|it| it.row).collect();
    assert_eq!(stored.len(), 3);
    assert_eq!(runner().plan(&study).unwrap(), stored);
}

#[test]
fn a_run_folder_reports() {
    let folder = Folder::v1();
    let run = Run::open(folder.path("run")).unwrap();
    assert_eq!(top_1(&run), [Some(1.0), Some(1.0)]);
    let report = Report::of(&run).unwrap();
    for section in [Section::Scores, Section::Paired, Section::RealBugs] {
        assert!(report.text(&[section]).contains("renamed"), "{section}");
    }
    assert!(report.html().unwrap().contains("poll"));
    let survey = Survey::of(&run).unwrap();
    assert_eq!(survey.questionnaire(&Default::default()).unwrap().pool, 6);

    let row = &run.rows[0];
    let predictions = row.predictions().unwrap();
    let judged = OtherSystem::judge(&runner(), &run, "same", "WT1", &predictions);
    let mut verdicts = judged.unwrap().remove(0).verdicts;
    // Version 1 kept no verdicts of the baselines.
    verdicts
        .iter_mut()
        .for_each(|verdict| verdict.baselines.clear());
    assert_eq!(verdicts, row.verdicts().unwrap());
}

#[test]
fn a_run_folder_resumes() {
    let folder = Folder::v1();
    let (study, mut reused) = (Study::read(folder.path("study.toml")).unwrap(), 0);
    let run = runner().run(&study, folder.path("run"), |event| {
        reused += usize::from(matches!(event, Event::Reused(_)));
    });
    assert_eq!((run.unwrap().finished().count(), reused), (3, 2));
}

#[test]
fn a_benchmark_resumes() {
    let (report, tried) = Folder::v1().benchmark().unwrap();
    assert_eq!(
        (tried, report.bugs.plausible, report.bugs.identical),
        (0, 1, 1)
    );
}

#[test]
fn only_the_first_built_in_names_lack_the_reserved_prefix() {
    let toolkit = Toolkit::builtin();
    let representations = toolkit
        .representations
        .iter()
        .map(|info| info.name.as_str());
    let names = representations.chain(toolkit.operators.iter().map(|operator| operator.name()));
    let names: Vec<_> = names.filter(|name| !name.starts_with("rk-")).collect();
    assert_eq!(
        names.join(" "),
        "WT1 WT2 DB1 DB2 DB3 FS1 FS2 FS3 FS4 TF1 AST1 AST2 AST3 AST4 CONTEXT LINE ABC \
         ABC-500 ABC-4000 ABC-UNLIMITED ABC-METHOD ABC-UNMARKED EDIT EDIT-SHORT \
         swapped-arguments wrong-operator swapped-operands"
    );
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let folder = Folder::v1();
    folder.replace("model.checkpoint", r#"version\":1"#, r#"version\":9"#);
    assert_refused(folder.train(310), &["model.checkpoint", "version 9"]);
    folder.replace("study.toml", "version = 1", "version = 9\nnew_key = 1");
    let study = Study::read(folder.path("study.toml"));
    assert_refused(study, &["study.toml", "version 9"]);
    folder.set("dataset/manifest.json", "/version", 9);
    let data = Dataset::open(folder.path("dataset"));
    assert_refused(data, &["manifest.json", "version 9"]);

    let row = Run::open(folder.path("run")).unwrap().rows.remove(0).folder;
    folder.set(row.join("row.json"), "/version", 9);
    assert_refused(Run::open(folder.path("run")), &["row.json", "version 9"]);
    folder.set("run/run.json", "/version", 9);
    assert_refused(Run::open(folder.path("run")), &["run.json", "version 9"]);

    for version in [
        "/format_version",
        "/metadata/repairer/format_version",
        "/metadata/repairer/codecs/version",
    ] {
        let folder = Folder::v1();
        folder.set("model/model.json", version, 9);
        assert_refused(folder.repairer(), &["version 9"]);
    }
}
