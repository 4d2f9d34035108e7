use std::fs;

use repairkit_corpus::Split::{Test, Train, Validation};
use repairkit_corpus::{CodRepOptions, Error, Manifest, Split, TestTasks, codrep};
use repairkit_java::Java;

use super::{assert_fixes, class, left_out, samples};
use crate::{Folder, assert_says};

/// CodRep's five empty data sets, and options that hold out the fifth.
fn empty() -> (Folder, CodRepOptions) {
    let (folder, mut options) = (Folder::new(), CodRepOptions::default());
    for set in 1..=5 {
        fs::create_dir_all(folder.path(&format!("Datasets/Dataset{set}/Tasks"))).unwrap();
    }
    task(&folder, 5, 1, "held.out", "return v;", "return w;");
    options.held_out = vec!["dataset5".into()];
    (folder, options)
}

fn task(folder: &Folder, set: u32, number: u32, package: &str, buggy: &str, fixed: &str) {
    let text = format!("{fixed}\n\n{}", class(package, buggy));
    write_task(folder, set, number, text, "4");
}

/// A task that returns `value`, and should return 0.
fn returning(folder: &Folder, set: u32, number: u32, package: &str, value: u32) {
    let buggy = format!("return {value};");
    task(folder, set, number, package, &buggy, "return 0;");
}

fn write_task(folder: &Folder, set: u32, number: u32, task: impl AsRef<[u8]>, solution: &str) {
    let path = |part| format!("Datasets/Dataset{set}/{part}/{number}.txt");
    folder.write(&path("Tasks"), task);
    folder.write(&path("Solutions"), solution);
}

fn run(folder: &Folder, options: &CodRepOptions) -> Result<Manifest, Error> {
    let (root, data) = (folder.path(""), folder.path("data"));
    codrep(&root, &Java, options, &data, |_| {})
}

fn ids(folder: &Folder, split: Split) -> Vec<String> {
    let samples = samples(folder, &Java, &[split]);
    samples.into_iter().map(|sample| sample.id).collect()
}

#[test]
fn a_task_is_a_sample_however_it_was_saved() {
    let (folder, options) = empty();
    let (buggy, fixed) = ("return 1; // old", "/* c */ return 2; // new");
    task(&folder, 1, 1, "org.a.b.c", buggy, fixed);
    let saved = format!("\u{feff}return é;\n\n{}", class("x", "return 3;")).replace('\n', "\r\n");
    write_task(&folder, 2, 1, saved, "\u{feff}4\r\n\r\n");
    run(&folder, &options).unwrap();
    let expected = [
        "org.a.b: return 1; -> return 2;",
        "x: return 3; -> return é;",
    ];
    assert_fixes(&folder, &Java, &[Train], &expected);
}

#[test]
fn no_context_and_fix_is_in_two_splits() {
    let (folder, mut options) = empty();
    for (set, number, value) in [
        (4, 2, 1),
        (4, 9, 2),
        (4, 10, 1),
        (1, 1, 1),
        (1, 2, 2),
        (1, 3, 3),
        (2, 1, 3),
        (5, 2, 3),
    ] {
        returning(&folder, set, number, "p", value);
    }
    let elsewhere = class("p", "return 1;").replace("f()", "g()");
    write_task(&folder, 3, 1, format!("return 0;\n\n{elsewhere}"), "4");

    let manifest = run(&folder, &options).unwrap();
    assert_eq!(ids(&folder, Test), ["Dataset4/2", "Dataset4/9"]);
    assert_eq!(ids(&folder, Train), ["Dataset1/3", "Dataset3/1"]);
    let [train, validation] = [Train, Validation].map(|split| left_out(&manifest, &[split]));
    assert_eq!(train, ["duplicate: 1", "equals a test sample: 2"]);
    assert_eq!(validation, ["equals a training sample: 1"]);

    options.test = TestTasks::Listed(folder.write("list.txt", "\u{feff}10\r\n2\r\n\r\n"));
    let listed = run(&folder, &options).unwrap();
    assert_eq!(ids(&folder, Test), ["Dataset4/2", "Dataset4/10"]);
    assert_eq!(left_out(&listed, &[Test]), ["not in the task list: 1"]);
    assert_eq!(listed.splits[&Train], manifest.splits[&Train]);
}

#[test]
fn what_is_no_fix_is_counted_by_reason() {
    let (folder, mut options) = empty();
    let changes = [
        ("f(a,b);", "f(a, b);"),
        ("f(); // a", "f(); // b"),
        ("// a", "f();"),
        ("f();", "// f();"),
        ("", "f();"),
    ];
    for (number, (buggy, fixed)) in (1..).zip(changes) {
        task(&folder, 1, number, "p", buggy, fixed);
    }
    let file = class("p", "");
    write_task(&folder, 2, 1, format!("package q;\n\n{file}"), "1");
    write_task(&folder, 2, 2, format!("f();\n\n{file}"), "99");
    write_task(&folder, 2, 3, "f();\nclass A {}\n", "1");
    write_task(&folder, 2, 4, b"f();\n\n\xff", "1");
    options.lines.only_in_functions = true;
    let manifest = run(&folder, &options).unwrap();
    assert_eq!(
        left_out(&manifest, &[Train]),
        [
            "malformed: 2",
            "not UTF-8: 1",
            "only a comment changes: 1",
            "only white space changes: 1",
            "outside any function: 1",
            "the fix leaves no code on the line: 1",
            "the line is a comment: 1",
            "the line is blank: 1",
        ]
    );
    let reason = &manifest.skipped[0].reason;
    assert!(reason.contains("line 99 is past the end"));
}

#[test]
fn validation_is_a_seeded_share_or_a_named_project() {
    let (folder, mut options) = empty();
    for number in 1..=59 {
        let package = ["org.ant.a", "org.ant.b", "org.antlr"].get(number as usize - 1);
        returning(&folder, 1, number, package.unwrap_or(&"p"), number);
    }
    options.held_out = vec!["org.ant".into()];
    run(&folder, &options).unwrap();
    assert_eq!(ids(&folder, Validation), ["Dataset1/1", "Dataset1/2"]);

    options.excluded = vec!["p".into()];
    run(&folder, &options).unwrap();
    assert_eq!(ids(&folder, Split::Train), ["Dataset1/3", "Dataset5/1"]);

    options.excluded.clear();
    options.held_out.clear();
    let [first, again, other] = [1, 1, 2].map(|seed| {
        options.lines.seed = seed;
        run(&folder, &options).unwrap();
        ids(&folder, Validation)
    });
    assert!(first.len() == 3 && first == again && first != other);

    options.test = TestTasks::Drawn(20);
    run(&folder, &options).unwrap();
    let sizes = Split::ALL.map(|split| ids(&folder, split).len());
    assert_eq!(sizes, [38, 2, 20]);
}

#[test]
fn pairs_of_files_join_training_unless_they_are_test_tasks() {
    let (folder, mut options) = empty();
    returning(&folder, 4, 1, "p", 1);
    for commit in [1, 2] {
        for (side, value) in [("P_dir", commit), ("F_dir", 0)] {
            let text = class("p", &format!("return {value};"));
            folder.write(&format!("b2f/{commit}/{side}/A.java"), text);
        }
    }
    options.pairs = vec![folder.path("b2f")];
    run(&folder, &options).unwrap();
    assert_eq!(ids(&folder, Train), ["2/P_dir/A.java"]);
}

#[test]
fn bad_settings_are_named() {
    let (folder, options) = empty();
    let refuses = |cause, change: &dyn Fn(&mut CodRepOptions)| {
        let mut options = options.clone();
        change(&mut options);
        assert_says(run(&folder, &options), cause);
    };
    let listed = TestTasks::Listed(folder.write("list.txt", "7\n"));
    refuses("list.txt … `7`", &|o| o.test = listed.clone());
    refuses("`held.in` … held.out", &|o| {
        o.held_out = vec!["held.in".into()]
    });
    refuses("Dataset4 is the test data", &|o| o.training = vec![4]);
    refuses("Dataset6", &|o| o.training = vec![6]);
    assert!(!folder.path("data").exists());
}
