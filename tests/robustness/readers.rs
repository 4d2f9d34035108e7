//! No damage to what people and other tools write makes a reader, or what uses its result, panic.

use std::fs;

use repairkit::codec::Registry;
use repairkit::core::{FrontEnd, Protocol, Sample};
use repairkit::corpus::{self, CodRepOptions, Dataset, PackageList, ParallelFiles, TestTasks};
use repairkit::corpus::{ReadOptions, Split};
use repairkit::embed::Embeddings;
use repairkit::java::Java;
use repairkit::js::JavaScript;
use repairkit::locate::{Localisers, Reports, Sources, Spectrum, StackTraces};
use repairkit::patch::LocationList;
use repairkit::repair::benchmark::Benchmark;
use repairkit::repair::{Baseline, Config, ReportSettings, Samples, Task};
use repairkit::score::{Evaluation, Prediction};
use repairkit::study::survey::Survey;
use repairkit::study::{RowSpec, Run, Status, Study};
use serde_json::json;

use crate::{Folder, JAVA, Outcome, fuzz, runner};

fn one_file(name: &str, text: &str, read: impl Fn(&std::path::Path) -> Outcome) {
    let folder = Folder::new(&[]);
    let path = folder.file(name, text);
    fuzz::files(300, folder.root(), &[name], || read(&path));
}

#[test]
fn embeddings() {
    let text = "3 2\nlength 0.25 -1.5\ntwo\\u{20}words 0.5 0.125\n\\u{} -0.75 2\n";
    one_file("vectors.txt", text, |path| {
        let embeddings = Embeddings::load(path)?;
        embeddings.nearest(&embeddings.tokens()[0], 5)?;
        let table = embeddings.table(["length", "unseen"], 0);
        assert!(table.iter().all(|value| value.is_finite()), "{table:?}");
        Ok(())
    });
}

#[test]
fn locations() {
    let text = "# ranked\nsrc/a b.js:12\nC:\\src\\B.java,7,0.5\nc.js\t3\n";
    one_file("ranked.txt", text, |path| {
        Ok(LocationList::read(path).map(drop)?)
    });
}

#[test]
fn configurations_and_baselines() {
    let text = "exclude = ['dist/**', '!a.js']\nthreshold = 0.5\n[bugs]\nwrong-operator = false\n";
    one_file("repairkit.toml", text, |path| {
        Config::read(path)?.excludes(&path.with_file_name("dist/a.js"));
        Ok(())
    });
    let text = include_str!("fixtures/v2/baseline.json");
    one_file("baseline.json", text, |path| {
        Ok(Baseline::read(path)?.save()?)
    });
}

#[test]
fn components_and_flow() {
    let vue =
        "<template><a b='>'/>é</template><!-- c -->\n<script lang=\"ts\">f(a as B, 1)</script>";
    let flow = "/* @flow */\ncomponent A(b: ?C) { return f((b: any), 1); }\nenum D { E }";
    for (name, text) in [("A.vue", vue), ("a.js", flow)] {
        one_file(name, text, |path| {
            for site in JavaScript.sites(&corpus::load(path, &JavaScript)?) {
                JavaScript.edited(&site, &site.swap(0, 1)?.edit)?;
            }
            Ok(())
        });
    }
}

/// The rows are only read: running damaged shell commands could do anything.
#[test]
fn benchmark_rows() {
    let text = include_str!("../../examples/java/bugs.jsonl");
    one_file("bugs.jsonl", text, |path| {
        Ok(Benchmark::read(path).map(drop)?)
    });
}

#[test]
fn package_lists() {
    let text = "[train]\n\"a@1.0.0\" = [\"lib\", \".\"]\n[test]\n\"@b/c@2.1.0-rc.1\" = [\"src\"]\n";
    one_file("packages.toml", text, |path| {
        for package in PackageList::read(path)?.packages() {
            assert!(
                !package.folder().starts_with(['.', '/', '-']),
                "{package:?}"
            );
        }
        Ok(())
    });
}

#[test]
fn parallel_text() {
    let folder = Folder::new(&[]);
    let source = folder.file(
        "source.txt",
        "a < b\nf ( two％0020words , 1 )\n％FFFF\nc\nd\n",
    );
    let target = folder.file("target.txt", "a > b\nf ( 1 , two％0020words )\nx\n\ny\n");
    let (files, out) = (ParallelFiles::new(&source, target), folder.path("data"));
    fuzz::files(100, folder.root(), &["source.txt", "target.txt"], || {
        for tokens in corpus::read_token_lines(&source)? {
            assert_eq!(corpus::split_tokens(&corpus::join_tokens(&tokens)), tokens);
        }
        corpus::import(&files, &Default::default(), &out)?;
        let data = Dataset::open(&out).unwrap();
        data.pairs(Split::Train, &ReadOptions::default()).unwrap();
        Ok(())
    });
}

#[test]
fn codrep_tasks() {
    let folder = Folder::new(&[]);
    for (set, task) in [(1, 1), (1, 2), (1, 3), (4, 1)] {
        let fix = format!("        return size > {set}{task} ? -1 : (from >> 1);");
        let text = format!("{fix}\n\n{JAVA}");
        folder.write(format!("Dataset{set}/Tasks/{task}.txt"), text);
        folder.write(format!("Dataset{set}/Solutions/{task}.txt"), "8");
    }
    let mut options = CodRepOptions::default();
    options.training = vec![1];
    options.test = TestTasks::Listed(folder.file("tasks.txt", "1\n"));
    let names = [
        "Dataset4/Tasks/1.txt",
        "Dataset4/Solutions/1.txt",
        "tasks.txt",
    ];
    fuzz::files(100, folder.root(), &names, || {
        let out = folder.path("data");
        corpus::codrep(folder.root(), &Java, &options, &out, |_| {})?;
        // Whatever was written can be read.
        let data = Dataset::open(&out).unwrap();
        if data.len(Split::Test) > 0 {
            data.map(Split::Test, &Java, &ReadOptions::default(), |_| ())
                .unwrap();
        }
        Ok(())
    });
}

#[test]
fn predictions() {
    let folder = Folder::v1();
    let run = Run::open(folder.path("run")).unwrap();
    let data = Dataset::open(folder.path("run/data/strict-swapped-arguments")).unwrap();
    let options = ReadOptions::limited(Some(run.study.samples.test), 0);
    let samples = data.map(Split::Test, &JavaScript, &options, Sample::clone);
    let samples = Samples::held(samples.unwrap(), Protocol::Strict, &JavaScript);
    let task = Task::fit(&Registry::builtin().pair("WT1", "WT1").unwrap(), &samples).unwrap();
    let mut settings = ReportSettings::default();
    settings.resamples = 5;
    let row = &run.rows[0];
    fuzz::files(200, &row.folder, &["predictions.jsonl"], || {
        let predictions = row.predictions()?;
        let answer = |sample: &Sample| {
            let found = predictions
                .iter()
                .find(|answer| answer.id == sample.id)
                .cloned();
            found.unwrap_or_else(|| Prediction::new(&sample.id, Vec::new()))
        };
        let system = |batch: &[Sample]| Ok(batch.iter().map(answer).collect());
        Evaluation::of_sites(&task, &samples, system, |_, _, _| {})?.report(&settings)?;
        Ok(())
    });
}

#[test]
fn study_files() {
    let (folder, runner) = (Folder::v1(), runner());
    fuzz::files(300, folder.root(), &["study.toml"], || {
        runner.plan(&Study::read(folder.path("study.toml"))?)?;
        Ok(())
    });
}

#[test]
fn real_bugs() {
    let (folder, runner) = (Folder::v1(), runner());
    let mut study = Study::read(folder.path("study.toml")).unwrap();
    study.set("steps", 1).bugs.push("wrong-operator".into());
    study.set("max_target_tokens", 30).samples.training = 2;
    study.rows = ["WT2", "DB3", "FS4", "TF1", "AST1"]
        .map(RowSpec::representation)
        .into();
    fuzz::files(12, folder.root(), &["real-bugs.jsonl"], || {
        _ = fs::remove_dir_all(folder.path("run/rows"));
        for row in runner.run(&study, folder.path("run"), |_| {})?.rows {
            if let Status::Failed { error, .. } = row.status {
                assert!(!error.contains("panicked"), "{error}");
                return Err(error.into());
            }
        }
        Ok(())
    });
}

#[test]
fn survey_answers() {
    let folder = Folder::v1();
    let survey = Survey::of(&Run::open(folder.path("run")).unwrap()).unwrap();
    let page = survey.questionnaire(&Default::default()).unwrap().html;
    let is_id = |word: &&str| word.len() == 16 && word.chars().all(|c| c.is_ascii_hexdigit());
    let id = page.split('"').find(is_id).unwrap();
    let answers = json!({
        "format": "repairkit-answers", "version": 1,
        "respondent": "a", "scores": { id: 4 }, "comment": "fine",
    });
    let copy = folder.file("copy.json", answers.to_string());
    one_file("answers.json", &answers.to_string(), |path| {
        for it in survey.read_answers(&[path, &copy])?.usefulness {
            assert!((1.0..=5.0).contains(&it.mean), "{it:?}");
        }
        Ok(())
    });
}

#[test]
fn reports_of_tests_and_coverage() {
    let folder = Folder::new(&[]);
    folder.write("a.js", "function f() {\n  g();\n}\n");
    folder.write(
        "lcov.info",
        "TN:bad\nSF:/ci/a.js\nDA:2,1\nDA:4294967295,1\nend_of_record\n",
    );
    let failure = "<failure message='no'>at f (/ci/a.js:2:3)\nat A.f(A.java:9)</failure>";
    folder.write(
        "junit.xml",
        format!("<testsuite><testcase name='bad'>{failure}</testcase></testsuite>"),
    );
    let sources = Sources::new(folder.root(), [&JavaScript as &dyn FrontEnd]).unwrap();
    let mut reports = Reports::default();
    (reports.lcov, reports.junit) = (vec!["lcov.info".into()], vec!["junit.xml".into()]);
    let mut localisers = Localisers::empty();
    localisers.register(Spectrum);
    localisers.register(StackTraces);
    fuzz::files(300, folder.root(), &["lcov.info", "junit.xml"], || {
        let run = reports.read(folder.root(), "", &sources)?;
        Ok(localisers.rank(&run, &sources).map(drop)?)
    });
}
