//! The example programs, each at a tiny size.
#![allow(dead_code, reason = "no example's `main` is called")]

use std::path::PathBuf;
use std::process::ExitCode;

use repairkit::cli::{self, Toolkit};
use repairkit::propose::{Rules, UndeclaredNames};
use repairkit::seq2seq::Device;
use repairkit::study::{Run, Runner};
use repairkit_core::{Edit, ParseError, Site, SourceFile};
use serde_json::Value;

use self::project::Project as Folder;

#[path = "../examples/custom_architecture/main.rs"]
mod custom_architecture;
#[path = "../examples/custom_operator.rs"]
mod custom_operator;
#[path = "../examples/custom_representation.rs"]
mod custom_representation;
#[path = "../examples/embeddings.rs"]
mod embeddings;
#[path = "../examples/hyperparameters.rs"]
mod hyperparameters;
#[path = "../examples/mixed_representations.rs"]
mod mixed_representations;
#[path = "../examples/patchability.rs"]
mod patchability;
#[path = "../examples/python_front_end.rs"]
mod python_front_end;
#[path = "../examples/real_bugs.rs"]
mod real_bugs;
#[path = "../examples/repair.rs"]
mod repair;
#[path = "../examples/representations.rs"]
mod representations;
#[path = "../examples/vocabulary_coverage.rs"]
mod vocabulary_coverage;

#[path = "support/installed.rs"]
mod installed;
#[path = "support/project.rs"]
mod project;

const TINY: &str = "--device cpu --steps 250 --set batch_size=32 --set warmup_steps=10 \
    --set learning_rate=0.02 --set encoder_size=16 --set decoder_size=32 --set min_count=20";

impl Folder {
    /// The paper's protocol splits by file, so this corpus has many, and short ones.
    fn of_many_files() -> (Self, [PathBuf; 2]) {
        let folder = Self::new(&[]);
        for n in 0..30 {
            let text = format!("if (used{n} < size) poll(task{n}, 100);\n");
            folder.write(format!("corpus/project{}/{n}.js", n % 3), text);
        }
        let paths = ["corpus", "out"].map(|name| folder.path(name));
        (folder, paths)
    }

    /// `@name` stands for a path in the folder.
    fn run(&self, toolkit: &Toolkit, command: &str) {
        let resolve = |word: &str| match word.strip_prefix('@') {
            Some(name) => self.path(name).into_os_string(),
            None => word.into(),
        };
        let words = command.split_whitespace().map(resolve);
        let status = cli::run(toolkit, ["example".into()].into_iter().chain(words));
        assert_eq!(status, ExitCode::SUCCESS, "{command}");
    }

    /// The first candidate of each sample, which must be the right one.
    fn right_answers(&self, name: &str) -> Vec<Value> {
        let text = self.text(name);
        let rows: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
        assert!(rows.iter().all(|row| row["rank"] == 1), "{text}");
        rows.iter()
            .map(|row| row["candidates"][0].clone())
            .collect()
    }
}

#[test]
fn a_new_representation_is_trained_and_compared() {
    let folder = Folder::with_corpus(60);
    let toolkit = custom_representation::toolkit().unwrap();
    let run = |command: &str| folder.run(&toolkit, command);
    run("dataset mutate @corpus --bug swapped-operands --out @data");
    for (name, compare) in [("WT1", ""), ("parents", "--compare @WT1.jsonl")] {
        run(&format!("train @data --repr {name} --out @{name} {TINY}"));
        let out = format!("--device cpu --resamples 0 --beam 3 --out @{name}.jsonl {compare}");
        run(&format!("eval @data --model @{name} {out}"));
    }
    let answers = folder.right_answers("parents.jsonl");
    assert_eq!(answers.len(), 120);
    assert_eq!(answers[0][0], "<IfStatement>");
}

#[test]
fn a_new_bug_is_planted_learned_and_fixed() {
    let (folder, toolkit) = (Folder::with_corpus(60), custom_operator::toolkit().unwrap());
    let run = |command: &str| folder.run(&toolkit, command);
    run("dataset mutate @corpus --bug flipped-comparison --out @data");
    run(&format!("train @data --out @model {TINY}"));
    folder.write("app.js", "while (used > size) grow();\n");
    run("fix @app.js --model @model --apply");
    assert_eq!(folder.text("app.js"), "while (used < size) grow();\n");
}

#[test]
fn a_new_language_is_mined_learned_and_fixed() {
    let (folder, toolkit) = (Folder::new(&[]), python_front_end::toolkit());
    let run = |command: &str| folder.run(&toolkit, command);
    let text = |a: &str, operator: &str, b: &str| {
        format!("def fits({a}, {b}):\n    return {a} {operator} {b}  # inclusive\n")
    };
    // Validation and test each take a twentieth of the commits.
    for fixed in (0..=80).step_by(2) {
        for n in 0..80 {
            let operator = if n < fixed { "<=" } else { "<" };
            let text = text(&format!("a{n}"), operator, &format!("b{n}"));
            folder.write(format!("history/m{n}.py"), text);
        }
        let without_settings = "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1";
        let commit = "cd history && git init && git add . && git commit -m Change";
        folder.shell(&format!("{without_settings}; {commit}"));
    }
    run("dataset mine @history --out @data");
    run(&format!(
        "train @data --repr LINE --out @model {TINY} --set max_target_tokens=10"
    ));
    folder.write("app.py", text("used", "<", "size"));
    run("fix @app.py --line 2 --model @model --apply");
    assert_eq!(folder.text("app.py"), text("used", "<=", "size"));
}

#[test]
fn python_that_is_nested_too_deeply_is_refused() {
    let toolkit = python_front_end::toolkit();
    let python = toolkit.front_ends.named("python").unwrap();
    let blocks = (0..900).map(|depth| " ".repeat(depth) + "if 'a':\n");
    let source = SourceFile::new("deep.py", blocks.collect::<String>()).unwrap();
    let refusal = python.parse(source).unwrap_err();
    assert!(matches!(refusal, ParseError::Limit { .. }), "{refusal}");
}

#[test]
fn a_new_language_gets_rules_and_undeclared_names_from_its_roles() {
    let toolkit = python_front_end::toolkit();
    let python = toolkit.front_ends.named("python").unwrap();
    let text = "def f(foreign):\n    pass\ndef g(rows, columns):\n    return rows\n";
    let file = python.parse(SourceFile::new("a.py", text).unwrap());
    let site = Site::line(&file.unwrap(), 4).unwrap();
    let edits = Rules::edits(&site);
    assert_eq!(site.text_after(&edits[0]).unwrap(), "return columns");

    let undeclared = UndeclaredNames::new(&site).unwrap();
    let found = ["return len(columns)", "return foreign"].map(|patch| {
        let patched = python.edited(&site, &Edit::new(site.span().unwrap(), patch));
        undeclared.are_in(&patched.unwrap())
    });
    assert_eq!(found, [false, true]);
}

fn runner() -> Runner {
    Runner::new(Toolkit::builtin().front_ends, Device::cpu())
}

/// The words of each line of a table that starts with `first`.
fn lines<'a>(text: &'a str, first: &str) -> Vec<Vec<&'a str>> {
    let lines = text.lines().filter(|line| line.starts_with(first));
    lines
        .map(|line| line.split_whitespace().collect())
        .collect()
}

#[test]
fn representations_stand_beside_the_papers() {
    let (_folder, [corpus, out]) = Folder::of_many_files();
    let text = representations::run(&runner(), &corpus, &out, Some(3)).unwrap();
    assert!(
        lines(&text, "TF1")[0].ends_with(&["99.8", "99.9", "1.0"]),
        "{text}"
    );
    assert_eq!(lines(&text, "representation ").len(), 7, "{text}");

    // Each fix has a name of its own, which only an abstraction hides.
    let table = vocabulary_coverage::run(&out).unwrap();
    let covered = |row| {
        let line = table
            .lines()
            .find(|line| line.split(',').nth(1) == Some(row));
        line.unwrap().rsplit(',').next().unwrap()
    };
    assert_eq!(["WT1", "FS2"].map(covered), ["0.0", "1.0"], "{table}");
}

#[test]
fn a_mixture_is_tested_against_its_halves_and_its_reverse() {
    let (_folder, [corpus, out]) = Folder::of_many_files();
    let text = mixed_representations::run(&runner(), &corpus, &out, Some(3)).unwrap();
    assert_eq!(lines(&text, "mixing ").len(), 4, "{text}");
    let order = &lines(&text, "order ")[0];
    assert_eq!([order[1], order[5]], ["reversed", "mixed"]);
    assert_eq!([order[2], order[4]], [order[8], order[6]]);
}

#[test]
fn a_new_architecture_is_a_row_beside_the_built_in_ones() {
    let folder = Folder::with_corpus(60);
    let [corpus, out] = ["corpus", "out"].map(|name| folder.path(name));
    let text = custom_architecture::run(runner(), &corpus, &out, 80).unwrap();
    let run = Run::open(&out).unwrap();
    let (row, results) = run.finished().last().unwrap();
    assert_eq!(row.row.settings.architecture.name(), "plain-lstm", "{text}");
    assert!(results.test.mean("top_1").unwrap() > 0.9, "{text}");
    assert_eq!(lines(&text, "model ").len(), 3, "{text}");
}

#[test]
fn each_embedding_is_tested_against_cbow() {
    let (_folder, [corpus, out]) = Folder::of_many_files();
    let text = embeddings::run(&runner(), &corpus, &out, Some(3)).unwrap();
    let against: Vec<_> = lines(&text, "setting ")
        .iter()
        .map(|line| line[4])
        .collect();
    assert_eq!(against, ["embedding=cbow"; 3], "{text}");
    assert!(text.contains("NLTK"));
}

#[test]
fn each_hyperparameter_gets_its_accuracy_on_validation() {
    let (_folder, [corpus, out]) = Folder::of_many_files();
    let text = hyperparameters::run(&runner(), &corpus, &out, Some(1)).unwrap();
    assert_eq!(text.matches("%\n").count(), 27, "{text}");
    assert_eq!(lines(&text, "units=").len(), 3, "{text}");
}

#[test]
fn a_lossless_representation_gives_a_patch_and_a_lossy_one_a_hint() {
    let (_folder, [corpus, out]) = Folder::of_many_files();
    let text = patchability::run(&runner(), &corpus, &out, Some(60)).unwrap();
    assert!(text.contains("WT1 gives the patch `poll(task"), "{text}");
    assert!(text.contains("FS2 gives the hint `poll ( arg0"), "{text}");
    assert_eq!(
        [lines(&text, "WT1")[0][2], lines(&text, "FS2")[0][2]],
        ["yes", "no"]
    );
    assert!(out.join("survey.html").exists());
}

#[test]
fn a_real_bug_like_the_planted_ones_is_repaired() {
    let (folder, [corpus, out]) = Folder::of_many_files();
    let task = r#"{"name": "refresh", "kind": "ID", "type": "unknown"}"#;
    let delay = r#"{"name": "100", "kind": "LIT", "type": "number"}"#;
    let call = |a, b| format!(r#"{{"callee": "poll", "arguments": [{a}, {b}]}}"#);
    let (buggy, fixed) = (call(delay, task), call(task, delay));
    let bug = format!(r#"{{"bug": "swapped-arguments", "buggy": {buggy}, "fixed": {fixed}}}"#);
    let bugs = folder.file("bugs.jsonl", bug);
    let text = real_bugs::run(&runner(), &corpus, &bugs, &out, Some(60)).unwrap();
    // Without copying, WT1 cannot write a name that it has never seen.
    assert_eq!(
        [lines(&text, "WT1")[0][2], lines(&text, "DB3")[0][2]],
        ["0.0", "100.0"],
        "{text}"
    );
}

#[test]
fn the_snippets_of_the_guide_are_the_examples_own() {
    let examples = [
        include_str!("../examples/custom_representation.rs"),
        include_str!("../examples/custom_operator.rs"),
    ];
    assert!(examples.iter().all(|example| example.lines().count() < 80));
    let others = [
        include_str!("../examples/custom_architecture/main.rs"),
        include_str!("../examples/custom_architecture/sequencer.rs"),
        include_str!("../examples/python_front_end.rs"),
        include_str!("../crates/repairkit-codec/tests/codec/project.rs"),
    ];
    let examples = [&examples[..], &others].concat();
    let guides = [
        include_str!("../docs/extending.md"),
        include_str!("../docs/languages.md"),
    ];
    let blocks = guides
        .iter()
        .flat_map(|guide| guide.split("```rust\n").skip(1));
    let snippets: Vec<_> = blocks
        .filter_map(|block| block.split("```").next())
        .collect();
    assert!(!snippets.is_empty());
    for snippet in snippets {
        assert!(
            examples.iter().any(|example| example.contains(snippet)),
            "{snippet}"
        );
    }
}

/// The Python package's tests hold it to the command line in the same way.
#[test]
fn the_repair_example_gives_the_result_of_the_command_line() {
    if !installed::has("node") {
        return;
    }
    let mut ours =
        serde_json::to_value(repair::repair("examples/cart", "node --test").unwrap()).unwrap();
    let words = "repair examples/cart --jobs 1 --test".split(' ');
    let called = cli::Caller::new(|_| {}).call(&Toolkit::builtin(), words.chain(["node --test"]));
    let printed = called.unwrap().result;
    let new_line = ours["patches"][0]["new_line"].as_str().unwrap();
    assert!(new_line.contains("goods >= FREE"));
    // How many candidates a batch takes depends on the clock.
    ours["tried"] = printed["tried"].clone();
    assert_eq!(ours, printed);
}
