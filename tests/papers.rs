//! The papers' pages, the example programs for SequenceR's questions at a tiny size, and their Java bugs.
#![allow(dead_code, reason = "no example's `main` is called")]

#[path = "support/installed.rs"]
mod installed;
#[path = "support/project.rs"]
mod project;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use repairkit::codec::Registry;
use repairkit::corpus::{CodRepOptions, codrep};
use repairkit::java::Java;
use repairkit::repair::benchmark::Benchmark;
use repairkit::repair::{FrontEnds, Origin, Repairer, Training};
use repairkit::seq2seq::{Device, Settings};
use repairkit::study::{Run, Runner};
use serde_json::{Value, json};

use self::project::Project;

#[path = "../examples/sequencer_ablation.rs"]
mod ablation;
#[path = "../examples/sequencer_benchmark.rs"]
mod benchmark;
#[path = "../examples/sequencer_copying.rs"]
mod copying;
#[path = "../examples/sequencer_data.rs"]
mod data;
#[path = "../examples/sequencer_exact_fixes.rs"]
mod exact_fixes;
#[path = "../examples/sequencer_operators.rs"]
mod operators;
#[path = "../examples/paper_pages/main.rs"]
mod pages;

const BUGS: &str = "examples/java/bugs.jsonl";

/// A data set in which each fix turns `<` into `<=`, between names that occur once.
fn loops(folder: &Project) -> PathBuf {
    let [tasks, data] = ["tasks", "data"].map(|name| folder.path(name));
    for (set, count) in [(1, 60), (4, 3)] {
        for n in 1..=count {
            let line = |operator| format!("while (a{set}_{n} {operator} b{set}_{n}) {{");
            let (buggy, fixed) = (line("<"), line("<="));
            let task = format!("{fixed}\n\nclass A {{ void f() {{\n{buggy}\n}} }} }}\n");
            folder.write(format!("tasks/Dataset{set}/Tasks/{n}.txt"), task);
            folder.write(format!("tasks/Dataset{set}/Solutions/{n}.txt"), "2");
        }
    }
    let mut options = CodRepOptions::default();
    options.training = vec![1];
    codrep(&tasks, &Java, &options, &data, |_| {}).unwrap();
    data
}

/// The page with the paper's figures, and no result of ours.
fn empty_page() -> Project {
    let folder = Project::new(&[]);
    for name in ["sequencer.md", "results/sequencer/table-iii.csv"] {
        folder.write(name, fs::read(Path::new("docs").join(name)).unwrap());
    }
    folder
}

fn page_of(folder: &Project) -> String {
    let mut files = pages::sequencer::files(folder.root()).unwrap();
    files.remove(&folder.root().join("sequencer.md")).unwrap()
}

#[test]
fn the_pages_and_their_plots_agree_with_the_data() {
    for (path, text) in pages::files(Path::new("docs")).unwrap() {
        assert!(
            fs::read_to_string(&path).is_ok_and(|committed| committed == text),
            "{path:?} is stale: cargo run --release --example paper_pages -- docs"
        );
    }
}

#[test]
fn a_run_is_added_to_the_page_by_its_file_alone() {
    let folder = empty_page();
    let add = |name: &str, count: u32, out_of: u32| {
        let hits = json!({"50": {"count": count, "share": 0.3}});
        let group = json!({"out_of": out_of, "unfiltered": hits, "frequent_edits": hits});
        let run = json!({"split": "test", "all": group, "subsets": [group, group, group]});
        folder.write(format!("results/sequencer/{name}.json"), run.to_string());
    };
    assert!(page_of(&folder).contains("| 887 ± 34, 942 | +3% | not run |"));
    add("golden-seed-0", 700, 4711);
    add("golden-seed-1", 900, 4711);
    add("no-bridge-seed-0", 1000, 4711);
    let page = page_of(&folder);
    assert!(
        page.contains("| -14% | 800 (2 seeds: 700 to 900) |"),
        "{page}"
    );
    assert!(page.contains("| +3% | 1,000 | +25%† |"), "{page}");

    add("golden-last-seed-1", 850, 4711);
    let page = page_of(&folder);
    assert!(page.contains("| `golden` | 1 | 900 | 850 |"), "{page}");
    assert!(page.contains("| 800 (2 seeds: 700 to 900) |"), "{page}");

    let refusal = || {
        pages::sequencer::files(folder.root())
            .unwrap_err()
            .to_string()
    };
    add("no-bridge-seed-0", 1000, 4329);
    assert!(refusal().contains("4711 test tasks"));
    add("no-bridge-seed-0", 1000, 4711);
    add("no-bridge-last-seed-1", 1000, 4711);
    assert!(refusal().contains("seed 1 needs both no-bridge and no-bridge-last"));
    add("no-brigde-seed-1", 1000, 4711);
    assert!(refusal().contains("no-brigde-seed-1.json is not"));
}

#[test]
fn figure_7_is_drawn_from_a_curve_with_token_accuracy() {
    let folder = empty_page();
    let point = |(step, accuracy): (u32, f32)| {
        json!({
            "step": step, "training_loss": 1, "loss": 1, "token_accuracy": accuracy,
        })
    };
    let curve = json!({"validations": ([(1000, 0.5), (2000, 0.75), (3000, 0.7)].map(point))});
    folder.write("results/sequencer/training.json", curve.to_string());
    assert!(page_of(&folder).contains("highest at step 2,000, with 75.0%.\n\n![Figure 7"));
    let files = pages::sequencer::files(folder.root()).unwrap();
    assert!(files[&folder.path("results/sequencer/figure-7.svg")].contains("Token accuracy"));
}

#[test]
fn a_report_fills_the_page_of_representations() {
    let folder = Project::new(&[]);
    folder.write("reptory.md", fs::read("docs/reptory.md").unwrap());
    let page = || pages::reptory::files(folder.root()).map(|mut it| it.pop_first().unwrap().1);
    assert!(page().unwrap().contains("<!-- table-6 -->\nOurs: not run."));
    let scores = "bug,subset,row,model,in_beam,top_1,paper_accuracy\n\
        swapped-arguments,,E1,WT1,0.1,0.05,0.2\n\
        swapped-arguments,,E2,WT2,0.42,0.4,0.4\n\
        swapped-arguments,,E14,AST4,0.3,0.3,1\n\
        swapped-arguments,,baseline,fixed rule,1,1,\n";
    folder.write("results/reptory/small/scores.csv", scores);
    let covered = "bug,row,tokens,covered\nswapped-arguments,E1,2000,0.11\n";
    folder.write("results/reptory/small/vocabulary.csv", covered);
    let filled = page().unwrap();
    for line in [
        "| E1 WT1 | 20.0 | 10.0† | 11.0 | 5.0 |",
        "| E2 WT2 | 40.0 | 42.0 |  | 40.0 |",
        "| Arguments | 1.00 (2 rows) | 0.50 (3 rows) |",
        "| E1 WT1 | 20.0 | 10.0† | not run |",
    ] {
        assert!(filled.contains(line), "{line}\n{filled}");
    }
    folder.write("results/reptory/full/scores.csv", "bug,row\na,b\n");
    assert!(page().unwrap_err().to_string().contains("full/scores.csv"));
}

#[test]
fn tied_values_share_their_mean_rank() {
    use pages::reptory::correlation::spearman;
    // The ranks are 1, 2.5, 2.5, 4 and 2, 1, 3, 4.
    let found = spearman(&[[1.0, 20.0], [5.0, 10.0], [5.0, 30.0], [9.0, 99.0]]).unwrap();
    assert!((found - 3.0 / 22.5_f64.sqrt()).abs() < 1e-12, "{found}");
    assert_eq!(spearman(&[[1.0, 2.0], [1.0, 3.0]]), None);
}

#[test]
fn a_copy_is_as_far_as_its_nearest_use_outside_the_line() {
    let context = "a b c <START_BUG> d <END_BUG> e a".split(' ');
    let context = Vec::from_iter(context.map(String::from));
    let distances = ["a", "b", "c", "f"].map(|token| copying::distance(&context, token));
    assert_eq!(distances, [Some(2), Some(2), Some(1), None]);
}

#[test]
fn the_ablation_shrinks_each_row_with_the_golden_model() {
    let folder = Project::new(&[]);
    let (data, out) = (loops(&folder), folder.path("out"));
    let runner = Runner::new(FrontEnds::new().with(Java), Device::cpu());
    let text = ablation::run(&runner, &data, &out, Some(2)).unwrap();
    let run = Run::open(&out).unwrap();
    assert_eq!(run.finished().count(), 17, "{text}");
    let size = |name: &str| {
        let found = run.rows.iter().find(|row| row.row.name == name);
        let settings = &found.unwrap().row.settings;
        (settings.training.steps, settings.model.decoder_size)
    };
    let sizes = ["0-golden", "1-more-steps", "10-wider"].map(size);
    assert_eq!(sizes, [(2, 32), (4, 32), (2, 64)]);
}

#[test]
fn the_four_questions_are_answered() {
    let folder = Project::new(&[]);
    let (data, model, out) = (loops(&folder), folder.path("model"), folder.path("out"));
    let mut settings = Settings::small();
    let tiny = "steps=150 batch_size=16 warmup_steps=10 learning_rate=0.02 embedding_size=16 \
        encoder_size=16 decoder_size=32 min_count=10 max_target_tokens=12";
    for (name, value) in tiny.split(' ').filter_map(|word| word.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    let training = Training::new(settings, Device::cpu());
    let report = exact_fixes::run(&data, &model, &training, None).unwrap();
    assert_eq!(report.all.filtered[&1].count, 3);

    let repairer = Repairer::load(&model, &Registry::builtin(), &Device::cpu()).unwrap();
    let copied = copying::run(&data, &repairer).unwrap();
    assert_eq!(copied[&Origin::Line].by_length, [(7, 3)].into());
    assert_eq!(
        operators::run(&data, &repairer).unwrap()["off by one"].len(),
        3
    );

    let docs = empty_page();
    let add = |name, json: Value| docs.write(format!("results/sequencer/{name}"), json.to_string());
    add("copying.json", json!(copied));
    add("data.json", data::run(&data, None).unwrap());
    let page = page_of(&docs);
    assert!(
        page.contains("| The line | 641 (67.5%) | 3 (100.0%†) |"),
        "{page}"
    );
    assert!(
        page.contains("| The same in the test tasks | 411 | 20† |"),
        "{page}"
    );

    if has_java() {
        let loops = "class A { static int f(int i, int n) {\nwhile (i < n) {\ni++; } return i; }\n\
            public static void main(String[] a) { assert f(0, 2) == 3; } }\n";
        folder.write("loops/A.java", loops);
        let row = r#"{"id": "loops", "project": "loops", "file": "A.java", "line": 2,
            "build": "javac A.java", "test": "java -ea A", "fix": "while(i<=n){"}"#;
        let rows = folder.file("rows.jsonl", row.replace('\n', ""));
        let bugs = benchmark::run(&rows, &repairer, 5, &out).unwrap().bugs;
        assert_eq!((bugs.plausible, bugs.identical), (1, 1));
    }
}

#[test]
fn fixes_are_sorted_into_the_kinds_of_the_case_studies() {
    for (old, new, kind) in [
        ("a . get ( n ) ;", "a . get ( n - 1 ) ;", "off by one"),
        ("break ;", "continue ;", "keyword"),
        ("a . add ( n ) ;", "a . put ( n ) ;", "method call"),
        (
            "f ( a . n ) ;",
            "f ( a . getN ( ) ) ;",
            "field access to method call",
        ),
        ("if ( a ) {", "if ( a && b ) {", "if condition"),
        ("a = b ;", "a = c ;", "other"),
    ] {
        let [old, new] = [old, new].map(|line| line.split(' ').collect::<Vec<_>>());
        assert_eq!(operators::kind(&old, &new), kind);
    }
}

#[test]
fn each_java_bug_fails_its_test_until_it_is_fixed() {
    if !has_java() {
        return;
    }
    let benchmark = Benchmark::read(BUGS).unwrap();
    for is_fixed in [false, true] {
        // All programs share a folder, so that one build serves them.
        let folder = Project::new(&[]);
        for row in &benchmark.rows {
            for file in fs::read_dir(benchmark.folder.join(&row.project)).unwrap() {
                let file = file.unwrap();
                let text = fs::read_to_string(file.path()).unwrap();
                let mut lines: Vec<_> = text.lines().collect();
                if is_fixed && file.file_name() == row.file.as_os_str() {
                    lines[row.line as usize - 1] = &row.fix;
                }
                folder.write(file.file_name(), lines.join("\n"));
            }
        }
        let passes = |command: &str| {
            let mut shell = Command::new("sh");
            let shell = shell.args(["-c", command]).current_dir(folder.root());
            shell.output().unwrap().status.success()
        };
        let build = &benchmark.rows[0].build;
        assert!(passes(build.as_ref().unwrap()));
        for row in &benchmark.rows {
            assert_eq!(&row.build, build, "{}", row.id);
            assert_eq!(passes(&row.test), is_fixed, "{}", row.id);
        }
    }
}

/// Running a project's tests needs Unix.
fn has_java() -> bool {
    cfg!(unix) && installed::has("javac")
}
