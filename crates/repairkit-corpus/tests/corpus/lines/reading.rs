//! Reading some of a mined data set, and reading it with its projects.

use repairkit_core::Sample;
use repairkit_corpus::{Dataset, Error, MineOptions, Only, ReadOptions, Split, mine};
use repairkit_js::JavaScript;

use super::history::History;
use crate::{Folder, assert_says};

/// Four changes to `src/a.js`, all in the test split. One also renames what its import exports.
fn mined() -> Folder {
    let folder = Folder::new();
    let history = History::new(&folder, "clones/app");
    let file = |code: &str| {
        (
            "src/a.js",
            format!("import * as u from '../lib/u.js';\n{code}\n"),
        )
    };
    let module = |name: &str| ("lib/u.js", format!("export function {name}() {{}}\n"));
    history.commit("Start", &[file("use(0);"), module("old")]);
    history.commit("Fix a crash", &[file("use(1);")]);
    history.commit("Fix a bug", &[file("use(2);"), module("renamed")]);
    history.commit("Tidy", &[file("use(3);")]);
    history.commit("Fix an error", &[file("use(3);\nmore();")]);
    let mut options = MineOptions::default();
    (options.lines.max_lines, options.test_from) = (Some(3), "2000-01-01".parse().ok());
    let (repository, out) = (folder.path("clones/app"), folder.path("data"));
    mine(&[repository], &[&JavaScript], &options, &out, |_| {}).unwrap();
    folder
}

fn read(
    folder: &Folder,
    options: &ReadOptions,
    show: fn(&Sample) -> String,
) -> Result<Vec<String>, Error> {
    let data = Dataset::open(folder.path("data"))?;
    let mut shown = data.map(Split::Test, &JavaScript, options, show)?;
    shown.sort();
    Ok(shown)
}

fn fix(sample: &Sample) -> String {
    sample.fixed.text().unwrap().trim().into()
}

#[test]
fn kinds_of_change_narrow_the_draw() {
    let (folder, mut options) = (mined(), ReadOptions::default());
    options.only = vec![Only::SoleChanges];
    assert_eq!(
        read(&folder, &options, fix).unwrap(),
        ["more();", "use(1);", "use(3);"]
    );
    options.only.push(Only::Fixes);
    assert_eq!(
        read(&folder, &options, fix).unwrap(),
        ["more();", "use(1);"]
    );
    options.only.push(Only::OneLine);
    for seed in 0..10 {
        (options.limit, options.seed) = (Some(1), seed);
        assert_eq!(read(&folder, &options, fix).unwrap(), ["use(1);"]);
    }
}

#[test]
fn a_sample_sees_its_project_as_it_was_before_its_commit() {
    let (folder, mut options) = (mined(), ReadOptions::default());
    let exports = |sample: &Sample| {
        let modules = sample.buggy.project().lookup("u");
        let names = modules.iter().flat_map(|it| it.members());
        format!(
            "{} {}",
            fix(sample),
            names.map(|it| it.name().to_owned()).collect::<String>()
        )
    };
    assert_eq!(
        read(&folder, &options, exports).unwrap()[2..],
        ["use(1); ", "use(2); ", "use(3); "]
    );
    options.clones = Some(folder.path("clones"));
    let expected = ["use(1); old", "use(2); old", "use(3); renamed"];
    assert_eq!(read(&folder, &options, exports).unwrap()[2..], expected);

    options.clones = Some(folder.path("elsewhere"));
    assert_says(
        read(&folder, &options, fix),
        &["elsewhere", "is not a git repository"],
    );
}
