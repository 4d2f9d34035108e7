//! Reading some of a mined data set, and reading it with its projects.

use repairkit_core::Sample;
use repairkit_corpus::{Error, Only, ReadOptions, Split};
use repairkit_js::JavaScript;

use super::history::History;
use crate::{Folder, assert_says};

/// Four changes to `src/a.js`, all in the test split. One also renames what its import exports.
fn mined() -> Folder {
    let folder = Folder::new();
    let history = History::new(&folder, "clones/app");
    let import = "import * as u from '../lib/u.js';";
    let file = |code: &str| ("src/a.js", format!("{import}\n{code}\n"));
    let module = |name: &str| ("lib/u.js", format!("export function {name}() {{}}\n"));
    history.commit("Start", &[file("use(0);"), module("old")]);
    history.commit("Fix a crash", &[file("use(1);")]);
    history.commit("Fix a bug", &[file("use(2);"), module("renamed")]);
    history.commit("Tidy", &[file("use(3);")]);
    history.commit("Fix an error", &[file("use(3);\nmore();")]);
    let mut options = super::of_hunks(3);
    options.test_from = "2000-01-01".parse().ok();
    folder.mine("clones/app", &options).unwrap();
    folder
}

fn read(folder: &Folder, options: &ReadOptions) -> Result<Vec<Sample>, Error> {
    (folder.dataset()).map(Split::Test, &JavaScript, options, Sample::clone)
}

/// What `show` says of each sample, sorted.
fn shown(folder: &Folder, options: &ReadOptions, show: fn(&Sample) -> String) -> Vec<String> {
    let mut shown = Vec::from_iter(read(folder, options).unwrap().iter().map(show));
    shown.sort();
    shown
}

fn fix(sample: &Sample) -> String {
    sample.fixed.text().unwrap().trim().into()
}

#[test]
fn kinds_of_change_narrow_the_draw() {
    let (folder, mut options) = (mined(), ReadOptions::default());
    let fixes = |options: &ReadOptions| shown(&folder, options, fix);
    options.only = vec![Only::SoleChanges];
    assert_eq!(fixes(&options), ["more();", "use(1);", "use(3);"]);
    options.only.push(Only::Fixes);
    assert_eq!(fixes(&options), ["more();", "use(1);"]);
    options.only.push(Only::OneLine);
    for seed in 0..10 {
        (options.limit, options.seed) = (Some(1), seed);
        assert_eq!(fixes(&options), ["use(1);"]);
    }
}

#[test]
fn a_sample_sees_its_project_as_it_was_before_its_commit() {
    let (folder, mut options) = (mined(), ReadOptions::default());
    let exports = |sample: &Sample| {
        let modules = sample.buggy.project().lookup("u");
        let members = modules.iter().flat_map(|module| module.members());
        let names = String::from_iter(members.map(|member| member.name().to_owned()));
        format!("{} {names}", fix(sample))
    };
    let alone = shown(&folder, &options, exports);
    assert_eq!(alone[2..], ["use(1); ", "use(2); ", "use(3); "]);
    options.clones = Some(folder.path("clones"));
    let expected = ["use(1); old", "use(2); old", "use(3); renamed"];
    assert_eq!(shown(&folder, &options, exports)[2..], expected);

    options.clones = Some(folder.path("elsewhere"));
    let refused = read(&folder, &options);
    assert_says(refused, "elsewhere … is not a git repository");
}
