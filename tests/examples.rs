//! The example programs, each through the command line at a tiny size.

use std::fs;
use std::process::ExitCode;

use repairkit::cli::{self, Toolkit};
use serde_json::Value;
use tempfile::TempDir;

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../examples/custom_operator.rs"]
mod custom_operator;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../examples/custom_representation.rs"]
mod custom_representation;

const TINY: &str = "--device cpu --steps 250 --set batch_size=32 --set warmup_steps=10 \
    --set learning_rate=0.02 --set encoder_size=16 --set decoder_size=32 --set min_count=20";

/// A folder with a corpus in it, in which `@name` stands for a path.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for project in ["a", "b", "c"] {
            let line = |n| format!("if ({project}{n} < size) poll({project}{n}, 100);\n");
            let path = folder.path().join("corpus").join(project);
            fs::create_dir_all(&path).unwrap();
            fs::write(path.join("index.js"), (0..60).map(line).collect::<String>()).unwrap();
        }
        Self(folder)
    }

    fn run(&self, toolkit: &Toolkit, command: &str) {
        let words = command
            .split_whitespace()
            .map(|word| match word.strip_prefix('@') {
                Some(name) => self.0.path().join(name).into_os_string(),
                None => word.into(),
            });
        let status = cli::run(toolkit, ["example".into()].into_iter().chain(words));
        assert_eq!(status, ExitCode::SUCCESS, "{command}");
    }

    /// The first candidate of each sample, which must be the right one.
    fn right_answers(&self, name: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.0.path().join(name)).unwrap();
        let rows: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
        assert!(rows.iter().all(|row| row["rank"] == 1), "{text}");
        rows.iter()
            .map(|row| row["candidates"][0].clone())
            .collect()
    }
}

#[test]
fn a_new_representation_is_trained_and_compared() {
    let (folder, toolkit) = (Folder::new(), custom_representation::toolkit().unwrap());
    folder.run(
        &toolkit,
        "dataset mutate @corpus --bug swapped-operands --out @data",
    );
    for (name, compare) in [("WT1", ""), ("context", "--compare @WT1.jsonl")] {
        folder.run(
            &toolkit,
            &format!("train @data --repr {name} --out @{name} {TINY}"),
        );
        let out = format!("--device cpu --resamples 0 --beam 3 --out @{name}.jsonl {compare}");
        folder.run(&toolkit, &format!("eval @data --model @{name} {out}"));
    }
    let answers = folder.right_answers("context.jsonl");
    assert_eq!(
        (answers.len(), &answers[0][0]),
        (120, &"<IfStatement>".into())
    );
}

#[test]
fn a_new_bug_is_planted_learned_and_fixed() {
    let (folder, toolkit) = (Folder::new(), custom_operator::toolkit().unwrap());
    folder.run(
        &toolkit,
        "dataset mutate @corpus --bug flipped-comparison --out @data",
    );
    folder.run(&toolkit, &format!("train @data --out @model {TINY}"));
    let file = folder.0.path().join("app.js");
    fs::write(&file, "while (used > size) grow();\n").unwrap();
    folder.run(&toolkit, "fix @app.js --model @model --apply");
    assert_eq!(
        fs::read_to_string(file).unwrap(),
        "while (used < size) grow();\n"
    );
}

#[test]
fn the_snippets_of_the_guide_are_the_examples_own() {
    let examples = [
        include_str!("../examples/custom_representation.rs"),
        include_str!("../examples/custom_operator.rs"),
    ];
    assert!(examples.iter().all(|example| example.lines().count() < 80));
    let blocks = include_str!("../docs/extending.md")
        .split("```rust\n")
        .skip(1);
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
