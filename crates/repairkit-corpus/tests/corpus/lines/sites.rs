use repairkit_corpus::{Dataset, Error, Manifest, Split, real_sites};
use repairkit_js::JavaScript;

use super::history::History;
use super::{of_hunks, samples};
use crate::{Folder, assert_says};

/// Mines one commit that makes each change in a file of its own.
fn sites_of(folder: &Folder, changes: &[(&str, &str)]) -> Result<Manifest, Error> {
    let history = History::new(folder, "repository");
    for side in [0, 1] {
        let file = |(n, &(old, new))| {
            let text = format!("function f{n}() {{\n{}\n}}\n", [old, new][side]);
            (format!("{n:02}.js"), text)
        };
        let files = Vec::from_iter(changes.iter().enumerate().map(file));
        history.commit("Fix it", &files);
    }
    folder.mine("repository", &of_hunks(3))?;
    let (hunks, data) = (folder.path("hunks"), folder.path("data"));
    std::fs::rename(&data, &hunks).unwrap();
    real_sites(&Dataset::open(hunks)?, &JavaScript, &data, |_| {})
}

#[test]
fn fixes_that_only_rearrange_a_site_become_samples_beside_their_fixed_code() {
    let folder = Folder::new();
    let manifest = sites_of(
        &folder,
        &[
            ("if (i <= n && ok) go();", "if (i < n && ok) go();"),
            ("x = f(a.b, 1, c(d));", "x = f(c(d), 1, a.b);"),
            ("g(a,\nb);", "g(b,\na);"),
            ("return (start - end) / 2;", "return (end-start) / 2;"),
            ("while (i <= n) go();", "while (i < n) go();"),
            ("a == b;", "a === b;"),
            ("a === b;", "b === a;"),
            ("f(a, b);", "f(a, c);"),
            ("a < b; c < d;", "a > b; c > d;"),
        ],
    );
    let (correct, buggy): (Vec<_>, Vec<_>) =
        (samples(&folder, &JavaScript, &Split::ALL).into_iter()).partition(|it| it.is_correct);
    let described = buggy.iter().map(|sample| {
        assert!(sample.commit.as_ref().unwrap().is_fix);
        let [old, new] = [&sample.buggy, &sample.fixed].map(|site| site.text().unwrap());
        format!("{}: {old} -> {new}", sample.bug)
    });
    assert_eq!(
        Vec::from_iter(described),
        [
            "wrong-operator: i <= n -> i < n",
            "swapped-arguments: f(a.b, 1, c(d)) -> f(c(d), 1, a.b)",
            "swapped-arguments: g(a,\nb) -> g(b,\na)",
            "swapped-operands: start - end -> end - start",
        ]
    );
    assert_eq!(correct[0].buggy.text(), Some("i < n"));
    let manifest = manifest.unwrap();
    let bugs = manifest.splits[&Split::Train].bugs.iter();
    let left_out = bugs.flat_map(|bug| bug.left_out.keys());
    assert_eq!(
        Vec::from_iter(left_out),
        ["keeps the behaviour", "duplicate", "nearly equal operator"]
    );
}

#[test]
fn fixes_without_any_such_are_an_error() {
    let result = sites_of(&Folder::new(), &[("f(a, b);", "f(a, c);")]);
    assert_says(result, "hunks … none of its fixes");
}
