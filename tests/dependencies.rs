//! Each crate stays free of the dependencies that its users should not have to build.

use std::collections::BTreeSet;
use std::process::Command;

const BURN: &[&str] = &["burn", "cubecl", "wgpu"];
const PARSERS: &[&str] = &["swc", "tree-sitter"];
const SWC: &[&str] = &["swc"];
const TREE_SITTER: &[&str] = &["tree-sitter"];
const HTTP: &[&str] = &["ureq", "rustls"];
const OURS: &[&str] = &["repairkit"];
/// Every crate here that knows of code.
const CODE: &[&str] = &["repairkit-core"];
/// The two wings. A program that trains links no test runner, and one that locates no data sets.
const RESEARCH: &[&str] = &["repairkit-codec", "repairkit-corpus", "repairkit-score"];
const TEST_RUNS: &[&str] = &[
    "repairkit-locate",
    "repairkit-search",
    "repairkit-benchmark",
];
const ANYTHING: &[&str] = &[""];

/// Each crate, and the beginnings of the names that it must not depend on, even indirectly.
const RULES: &[(&str, &[&[&str]])] = &[
    ("repairkit-atomic", &[OURS, BURN, PARSERS]),
    ("repairkit-core", &[OURS, BURN, PARSERS]),
    ("repairkit-files", &[BURN, PARSERS, RESEARCH, TEST_RUNS]),
    ("repairkit-js", &[BURN, TREE_SITTER]),
    ("repairkit-tree-sitter", &[BURN, SWC]),
    ("repairkit-java", &[BURN, SWC]),
    ("repairkit-corpus", &[BURN, PARSERS]),
    ("repairkit-codec", &[BURN, PARSERS]),
    ("repairkit-embed", &[CODE, BURN, PARSERS]),
    ("repairkit-sequence", &[OURS, BURN, PARSERS]),
    ("repairkit-transformer", &[CODE, PARSERS]),
    ("repairkit-seq2seq", &[CODE, PARSERS]),
    ("repairkit-metrics", &[OURS, BURN, PARSERS]),
    ("repairkit-patch", &[BURN, PARSERS]),
    ("repairkit-propose", &[BURN, PARSERS, RESEARCH, TEST_RUNS]),
    ("repairkit-score", &[BURN, PARSERS, HTTP, TEST_RUNS]),
    ("repairkit-locate", &[BURN, PARSERS, HTTP, RESEARCH]),
    ("repairkit-search", &[BURN, PARSERS, HTTP, RESEARCH]),
    ("repairkit-benchmark", &[BURN, PARSERS, HTTP, RESEARCH]),
    ("repairkit-repair", &[PARSERS, TEST_RUNS]),
    ("repairkit-study", &[PARSERS, TEST_RUNS]),
    ("repairkit-model-java", &[ANYTHING]),
    ("repairkit-model-js", &[ANYTHING]),
    ("repairkit-model-js-lines", &[ANYTHING]),
    ("repairkit", &[]),
    ("repairkit-python", &[]),
];

fn tree(arguments: &[&str]) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges=normal,build", "--prefix=none"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines()
        .skip(1)
        .map(|line| line.trim_end_matches(" (*)").into())
        .collect()
}

/// What a consumer of `package` builds with all its features on.
fn dependencies(package: &str) -> BTreeSet<String> {
    let lines = tree(&["--all-features", "--package", package]);
    lines
        .iter()
        .filter_map(|line| line.split(' ').next())
        .map(String::from)
        .collect()
}

fn forbidden(package: &str, groups: &[&[&str]]) -> Vec<String> {
    let is_forbidden = |name: &String| groups.concat().iter().any(|start| name.starts_with(start));
    dependencies(package)
        .into_iter()
        .filter(is_forbidden)
        .collect()
}

#[test]
fn no_crate_has_a_forbidden_dependency() {
    for (package, groups) in RULES {
        assert_eq!(forbidden(package, groups), [""; 0], "in {package}");
    }
}

#[test]
fn the_check_sees_indirect_dependencies() {
    assert!(forbidden("repairkit-repair", &[BURN]).contains(&"burn-flex".to_owned()));
}

/// Cargo would build Burn again for the wheel if a feature of any crate under it differed.
#[test]
fn the_wheel_shares_the_build_of_burn_and_the_tests_need_no_python() {
    let features = |selection: &[&str]| tree(&[selection, &["--format={p} {f}"]].concat());
    let ours = features(&[]);
    let wheel = features(&["--package=repairkit-python", "--features=python"]);
    let burn = dependencies("repairkit-seq2seq");
    let is_under_burn = |line: &&String| {
        burn.contains(line.split(' ').next().unwrap()) && !line.starts_with("repairkit")
    };
    assert_eq!(
        Vec::from_iter(wheel.difference(&ours).filter(is_under_burn)),
        [""; 0]
    );
    assert!(wheel.iter().any(|line| line.starts_with("pyo3 ")));
    assert!(!ours.iter().any(|line| line.starts_with("pyo3")));
}

#[test]
fn every_crate_has_a_rule() {
    for entry in std::fs::read_dir("crates").unwrap() {
        let name = entry.unwrap().file_name();
        assert!(
            RULES.iter().any(|(package, _)| name == *package),
            "{name:?}"
        );
    }
}
