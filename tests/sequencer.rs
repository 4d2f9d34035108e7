//! The example programs for SequenceR's questions at a tiny size, and the Java bugs beside them.
#![allow(dead_code, reason = "no example's `main` is called")]

#[path = "support/installed.rs"]
mod installed;
#[path = "support/project.rs"]
mod project;

use std::fs;
use std::process::Command;

use repairkit::codec::Registry;
use repairkit::corpus::{CodRepOptions, codrep};
use repairkit::java::Java;
use repairkit::repair::benchmark::Benchmark;
use repairkit::repair::{Origin, Repairer, Training};
use repairkit::seq2seq::{Device, Settings};

use self::project::Project;

#[path = "../examples/sequencer_benchmark.rs"]
mod benchmark;
#[path = "../examples/sequencer_copying.rs"]
mod copying;
#[path = "../examples/sequencer_exact_fixes.rs"]
mod exact_fixes;
#[path = "../examples/sequencer_operators.rs"]
mod operators;

const BUGS: &str = "examples/java/bugs.jsonl";

#[test]
fn the_four_questions_are_answered() {
    let folder = Project::new(&[]);
    let [tasks, data, model, out] = ["tasks", "data", "model", "out"].map(|name| folder.path(name));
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

    let mut settings = Settings::small();
    let tiny = "steps=150 batch_size=16 warmup_steps=10 learning_rate=0.02 embedding_size=16 \
        encoder_size=16 decoder_size=32 min_count=10 max_target_tokens=12";
    for (name, value) in tiny.split(' ').filter_map(|word| word.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    let report = exact_fixes::run(&data, &model, &Training::new(settings, Device::cpu())).unwrap();
    assert_eq!(report.all.filtered[&1].count, 3);

    let repairer = Repairer::load(&model, &Registry::builtin(), &Device::cpu()).unwrap();
    let copied = copying::run(&data, &repairer).unwrap()[&Origin::Line];
    assert_eq!((copied.fixes, copied.tokens), (3, 6));
    assert_eq!(
        operators::run(&data, &repairer).unwrap()["off by one"].len(),
        3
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
