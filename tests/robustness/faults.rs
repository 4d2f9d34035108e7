//! Inputs that would exhaust the memory, run without end, or be misread.

use std::fs;

use repairkit::core::{FrontEnd, Operator, SourceFile};
use repairkit::corpus::{self, CodRepOptions, Dataset, TestTasks};
use repairkit::java::Java;
use repairkit::js::JavaScript;
use repairkit::seq2seq::{Device, Model, Pairs, Settings};
use repairkit::study::{RowSpec, Run, Study, report};

use crate::{Folder, assert_refused, runner};

#[test]
fn await_as_a_name_in_a_class_field_stays_a_name_in_its_mutant() {
    let text = "async function run() { class A { p = await - a; } }";
    let file = JavaScript.parse(SourceFile::new("app.js", text).unwrap());
    let site = JavaScript.sites(&file.unwrap()).remove(0);
    let edit = site.with_operator(Operator::Add).unwrap().edit;
    let mutant = JavaScript.edited(&site, &edit).unwrap();
    assert_eq!(mutant.text(), Some("await + a"));
}

#[test]
fn weights_that_are_not_finite_are_refused() {
    let folder = Folder::v1();
    let spoil = |name| {
        let mut bytes = fs::read(folder.path(name)).unwrap();
        bytes.last_chunk_mut::<4>().unwrap().fill(0xff);
        folder.write(name, bytes);
    };
    spoil("model.checkpoint");
    assert_refused(folder.train(310), &["model.checkpoint", "not finite"]);
    spoil("model/weights.safetensors");
    assert_refused(folder.repairer(), &["weights.safetensors", "not finite"]);
}

#[test]
fn a_shared_vocabulary_must_be_one() {
    let folder = Folder::v1();
    folder.set("model/model.json", "/target_vocabulary/0", "other");
    assert_refused(folder.repairer(), &["model.json", "vocabularies differ"]);
}

#[test]
fn a_model_cannot_name_an_endless_search() {
    for setting in ["search/beam", "search/n_best", "model/max_target_tokens"] {
        let (folder, pointer) = (Folder::v1(), format!("/settings/{setting}"));
        folder.set("model/model.json", &pointer, 1_048_576);
        assert_refused(folder.repairer(), &["model.json", "from 1 to 10000"]);
    }
}

#[test]
fn sizes_that_multiply_past_any_memory_are_refused() {
    let mut settings = Settings::small();
    (settings.model.encoder_layers, settings.model.encoder_size) = (16, 8192);
    let pairs: Pairs = [(["a"], ["b"])].into_iter().collect();
    assert_refused(
        Model::new(&settings, &pairs, &Device::cpu()),
        &["weights", "limit"],
    );

    let mut study = Study::new("grid");
    let factors = ["steps", "batch_size", "patience", "min_count", "beam"];
    let vary = |row: RowSpec, factor| row.varying(factor, 1..100);
    study.rows = vec![factors.into_iter().fold(RowSpec::default(), vary)];
    assert_refused(runner().plan(&study), &["`vary`", "10000"]);
}

#[test]
fn a_line_over_the_limit_is_refused_and_still_checked() {
    let repairer = Folder::v1().repairer().unwrap();
    let text = "a;".repeat(1000) + "poll(100, tick);";
    let file = JavaScript
        .parse(SourceFile::new("app.js", text).unwrap())
        .unwrap();
    let scanner = repairer.scanner(&JavaScript).unwrap();
    assert_eq!(scanner.file(&file).unwrap().len(), 1);
    let suggester = repairer.suggester(file, &JavaScript).unwrap();
    assert_refused(
        suggester.at_line(1, 5),
        &["app.js", "line 1", "2000 tokens"],
    );
}

#[test]
fn any_number_of_patches_can_be_asked_for() {
    let repairer = Folder::v1().repairer().unwrap();
    let file = JavaScript.parse(SourceFile::new("app.js", "poll(100, tick);").unwrap());
    let suggester = repairer.suggester(file.unwrap(), &JavaScript).unwrap();
    assert_eq!(suggester.at_line(1, usize::MAX).unwrap().len(), 1);
}

#[test]
fn a_manifest_may_have_a_byte_order_mark_but_not_impossible_counts() {
    let folder = Folder::v1();
    folder.replace("dataset/manifest.json", "{", "\u{feff}{");
    Dataset::open(folder.path("dataset")).unwrap();
    let impossible = format!("\"buggy\": {}", u64::MAX);
    folder.replace("dataset/manifest.json", "\"buggy\": 12", &impossible);
    let opened = Dataset::open(folder.path("dataset"));
    assert_refused(opened, &["manifest.json", "more samples"]);
}

#[test]
fn a_misspelt_real_bug_is_not_passed_over() {
    let folder = Folder::v1();
    folder.replace("real-bugs.jsonl", "swapped-arguments", "swapped arguments");
    let study = Study::read(folder.path("study.toml")).unwrap();
    let run = runner().run(&study, folder.path("run"), |_| {});
    assert_refused(
        run,
        &["real-bugs.jsonl", "swapped arguments", "swapped-arguments"],
    );
}

#[test]
fn an_empty_list_of_tasks_is_refused() {
    let folder = Folder::new(&[]);
    folder.write("Dataset4/Tasks/1.txt", "");
    let mut options = CodRepOptions::default();
    options.training.clear();
    options.test = TestTasks::Listed(folder.file("tasks.txt", "\r\n"));
    let made = corpus::codrep(folder.root(), &Java, &options, &folder.path("data"), |_| {});
    assert_refused(made, &["tasks.txt", "lists no task"]);
}

#[test]
fn an_impossible_score_does_not_stretch_the_picture_without_end() {
    let folder = Folder::v1();
    let row = Run::open(folder.path("run")).unwrap().rows.remove(0).folder;
    let score = "/outcome/test/groups/0/system/repair_at_1_percent/value";
    folder.set(row.join("row.json"), score, 1e308);
    let picture = report::overview(&[&Run::open(folder.path("run")).unwrap()]);
    assert!(picture.unwrap().contains(">100<"));
}
