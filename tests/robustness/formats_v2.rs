//! What version 2 of each format holds stays usable.

use repairkit::core::{FrontEnd, Sample, SourceFile};
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::js::JavaScript;
use repairkit::study::Run;
use repairkit::study::report::{Report, Section};

use crate::{Folder, top_1};

#[test]
fn a_data_set_gives_its_hunks() {
    let folder = Folder::of_version("v2");
    let data = Dataset::open(folder.path("dataset")).unwrap();
    let texts = |sample: &Sample| {
        [&sample.buggy, &sample.fixed].map(|site| site.text().unwrap().to_owned())
    };
    let samples = data.map(Split::Train, &JavaScript, &ReadOptions::default(), texts);
    let samples = samples.unwrap();
    for expected in [
        ["  debug(3);\n", ""],
        ["  close(a3);\n", "  close(a3,\n    true);\n  log(0);\n"],
    ] {
        assert!(samples.iter().any(|text| *text == expected), "{samples:?}");
    }
}

#[test]
fn a_mined_data_set_gives_whole_files_and_their_commits() {
    let folder = Folder::of_version("v2");
    let stored = std::fs::read_to_string(folder.path("mined/train.jsonl")).unwrap();
    assert!(stored.contains("\"changes\""));
    let describe = |sample: &Sample| {
        let file = sample.buggy.file().unwrap();
        let commit = sample.commit.as_ref().unwrap();
        let line = sample.buggy.text().unwrap().trim();
        format!("{} {line} of {}", commit.date, file.source().line_count())
    };
    let data = Dataset::open(folder.path("mined")).unwrap();
    let samples = data.map(Split::Train, &JavaScript, &ReadOptions::default(), describe);
    let expected = [4, 3, 2].map(|n| format!("2025-01-0{} poll({n}); of 31", n + 1));
    assert_eq!(samples.unwrap(), expected);
}

#[test]
fn a_transformer_fixes_a_hunk() {
    let repairer = Folder::of_version("v2").repairer().unwrap();
    let source = SourceFile::new("a.js", "function f() {\n  close(file);\n}\n").unwrap();
    let suggester = repairer.suggester(JavaScript.parse(source).unwrap(), &JavaScript);
    let found = suggester.unwrap().at_lines(2..3, 1).unwrap();
    let lines = found[0].patch().unwrap().new_line();
    assert_eq!(lines, "  close(file,\n    true);\n  log(0);");
}

#[test]
fn a_transformers_checkpoint_resumes() {
    let folder = Folder::of_version("v2");
    let (trained, taken) = folder.train(310).unwrap();
    let [.., stored, new] = trained.progress.validations[..] else {
        panic!("the learning curve is lost");
    };
    assert_eq!((taken, stored.step, new.step), (10, 300, 310));
    assert!(new.loss < stored.loss + 0.05, "{stored:?} {new:?}");
}

#[test]
fn a_run_of_given_models_reports_with_its_baseline() {
    let folder = Folder::of_version("v2");
    let run = Run::open(folder.path("run")).unwrap();
    assert_eq!(top_1(&run), [Some(1.0), Some(0.5)]);
    let report = Report::of(&run).unwrap();
    assert!(report.text(&[Section::Paired]).contains("frequent edits"));
    assert!(report.html().unwrap().contains("close"));
}
