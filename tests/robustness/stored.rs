//! No damage to what the product stores makes a reader, or what uses its result, panic.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use repairkit::codec::Registry;
use repairkit::corpus::{self, Content, Dataset, ParallelFiles, ReadOptions, Split};
use repairkit::java::Java;
use repairkit::repair::{Samples, Task, Training};
use repairkit::seq2seq::{Device, Model, Pairs, Precision, Search, Settings, Trainer};
use repairkit::study::Run;
use repairkit::study::report::{self, Report, Section};
use repairkit::study::survey::Survey;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Folder, JAVA, Outcome, check_and_fix, files_in, front_ends, fuzz};

fn data_set(folder: &Folder, name: &str, representation: &str) {
    let path = folder.path(name);
    fuzz::files(150, &path, &["manifest.json", "train.jsonl"], || {
        // A split that differs from its manifest would be refused.
        let manifest = fs::read_to_string(path.join("manifest.json"))?;
        let mut manifest: Value = manifest.parse()?;
        if let Some(Value::Object(split)) = manifest.pointer_mut("/splits/train") {
            let bytes = fs::read(path.join("train.jsonl"))?;
            split.insert("bytes".into(), bytes.len().into());
            let fingerprint = format!("{:016x}", xxh3_64(&bytes));
            split.insert("fingerprint".into(), fingerprint.into());
        }
        fs::write(path.join("manifest.json"), manifest.to_string())?;

        let data = Dataset::open(&path)?;
        let mut some = ReadOptions::limited(Some(5), 0);
        some.bug = data.manifest().bugs().last().map(|&bug| bug.into());
        for options in [ReadOptions::default(), some] {
            if data.manifest().content == Content::Text {
                data.pairs(Split::Train, &options)?;
                continue;
            }
            let front_ends = front_ends();
            let samples = Samples::new(&data, Split::Train, &options, &front_ends)?;
            let pair = Registry::builtin().pair(representation, representation)?;
            Task::fit(&pair, &samples)?.pairs(&samples)?;
        }
        Ok(())
    });
}

#[test]
fn data_sets_of_sites() {
    data_set(&Folder::v1(), "dataset", "CONTEXT");
}

#[test]
fn data_sets_of_lines() {
    let folder = Folder::new(&[]);
    for n in 0..5 {
        folder.write(format!("pairs/{n}/before.java"), JAVA);
        let fixed = JAVA.replace("i <= size", &format!("i < size - {n}"));
        folder.write(format!("pairs/{n}/after.java"), fixed);
    }
    let (pairs, out) = (folder.path("pairs"), folder.path("lines"));
    corpus::file_pairs(&pairs, &Java, &Default::default(), &out, |_| {}).unwrap();
    data_set(&folder, "lines", "EDIT");
}

#[test]
fn data_sets_of_hunks() {
    data_set(&Folder::of_version("v2"), "dataset", "EDIT");
}

#[test]
fn data_sets_of_changes() {
    data_set(&Folder::of_version("v2"), "mined", "LINE");
}

#[test]
fn lists_of_repositories() {
    let folder = Folder::new(&[]);
    let commit = "a".repeat(40);
    let list = format!(
        "exclude = ['x']\n[java.test]\n'a/b' = {{ commit = '{commit}', license = 'MIT' }}\n"
    );
    let path = folder.file("list.toml", list);
    fuzz::files(150, folder.root(), &["list.toml"], || {
        Ok(corpus::RepositoryList::read(&path).map(drop)?)
    });
}

#[test]
fn data_sets_of_text() {
    let folder = Folder::new(&[]);
    let text = folder.file("text.txt", "a b\nb c\nc d\nd e\ne f\n");
    let files = ParallelFiles::new(&text, &text);
    corpus::import(&files, &Default::default(), &folder.path("text")).unwrap();
    data_set(&folder, "text", "");
}

fn model(folder: &Folder) {
    let names = ["model.json", "weights.safetensors"];
    fuzz::files(150, &folder.path("model"), &names, || {
        check_and_fix(&folder.repairer()?).map(drop)
    });
}

#[test]
fn models() {
    model(&Folder::v1());
}

#[test]
fn transformers() {
    let folder = Folder::of_version("v2");
    let names = ["model.json", "weights.safetensors"];
    fuzz::files(150, &folder.path("model"), &names, || {
        let repairer = folder.repairer()?;
        let model = repairer.model();
        model.try_predict(&[["debug", "(", "z"]], Search::new(2))?;
        Ok(())
    });
}

#[test]
fn models_with_every_option() {
    let folder = Folder::v1();
    let mut settings = folder.repairer().unwrap().model().settings().clone();
    for (name, value) in [
        ("min_count", "1"),
        ("encoder_layers", "2"),
        ("decoder_layers", "2"),
        ("attention", "scaled"),
        ("unknown_slots", "2"),
        ("part_buckets", "4"),
    ] {
        settings.set(name, value).unwrap();
    }
    let pair = Registry::builtin().pair("CONTEXT", "CONTEXT").unwrap();
    let data = Dataset::open(folder.path("dataset")).unwrap();
    let training = Training::new(settings, Device::cpu());
    let trained = training.train(&pair, &data, &front_ends(), |_| ControlFlow::Continue(()));
    let trained = trained.unwrap().model;
    trained.save(folder.path("model"), Precision::Full).unwrap();
    model(&folder);
}

#[test]
fn checkpoints() {
    let folder = Folder::v1();
    let mut settings: Settings = folder.repairer().unwrap().model().settings().clone();
    (settings.training.steps, settings.training.validate_every) = (6, 2);
    (settings.training.patience, settings.model.min_count) = (3, 1);
    let pairs: Pairs = [(["a", "b"], ["b", "a"]), (["c", "a"], ["a", "c"])]
        .into_iter()
        .collect();
    let run = |stop: usize| -> Outcome {
        let model = Model::new(&settings, &pairs, &Device::cpu())?;
        let trainer = Trainer::new(model, &settings.training, &pairs, &pairs)?;
        let mut trainer = trainer.with_checkpoint(folder.path("run.checkpoint"))?;
        trainer.run(|progress| match progress.step == stop {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })?;
        let model = trainer.try_into_model().unwrap();
        model.try_predict(&[["a", "z"]], settings.search).unwrap();
        Ok(())
    };
    run(4).unwrap();
    fuzz::files(150, folder.root(), &["run.checkpoint"], || run(usize::MAX));
}

#[test]
fn run_folders() {
    let folder = Folder::v1();
    let path = folder.path("run");
    let is_read = |file: &Path| !file.iter().any(|part| part == "model");
    let mut names = files_in(&path.join("rows"));
    names.retain(|file| is_read(file.strip_prefix(&path).unwrap()));
    names.push(path.join("run.json"));
    fuzz::files(60, &path, &names, || {
        let run = Run::open(&path)?;
        let report = Report::of(&run)?;
        report.text(Section::ALL);
        report.latex();
        report.html()?;
        report::overview(&[&run])?;
        for &section in Section::ALL {
            report.csv(section)?;
        }
        Survey::of(&run)?.questionnaire(&Default::default())?;
        run.finished()
            .try_for_each(|(row, _)| row.predictions().map(drop))?;
        Ok(())
    });
}

#[test]
fn benchmark_results() {
    let folder = Folder::v1();
    fuzz::files(60, &folder.path("benchmark"), &["results.json"], || {
        folder.benchmark().map(drop)
    });
}
