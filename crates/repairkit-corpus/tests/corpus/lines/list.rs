use std::fs;

use repairkit_corpus::{Error, Manifest, MineOptions, RepositoryList, Split, check_out, mine_list};
use repairkit_js::JavaScript;

use super::history::History;
use super::{fixes, left_out, samples};
use crate::{Folder, assert_says, names_in, options};

/// A repository for each split. Each has an early fix of its own, a late one that all share, and
/// one after its pinned commit.
fn with_list() -> Folder {
    let (folder, mut list) = (Folder::new(), "exclude = ['copy']\n".to_owned());
    for split in Split::ALL {
        let name = format!("origin/our/{split}");
        let history = History::new(&folder, &name);
        let own = |n| format!("{split}({n});\n");
        history.commit(
            "Start",
            &[
                ("a.js", own(0)),
                ("b.js", "b();\n".into()),
                ("copy.js", own(7)),
            ],
        );
        history.commit_on(
            "2020-01-01",
            "Early",
            &[("a.js", own(1)), ("copy.js", own(8))],
        );
        let pin = history.commit_on("2025-01-01", "Late", &[("b.js", "b(1);\n")]);
        history.commit("Unpinned", &[("a.js", own(2))]);
        let url = folder.path(&name);
        list += &format!(
            "[javascript.{split}]\n'our/{split}' = {{ commit = '{pin}', url = {url:?} }}\n"
        );
    }
    folder.write("list.toml", list);
    folder
}

/// Also gives the repositories that were read.
fn run(
    folder: &Folder,
    clones: Option<&str>,
    options: &MineOptions,
) -> (Result<Manifest, Error>, Vec<String>) {
    let list = RepositoryList::read(&folder.path("list.toml")).unwrap();
    let (clones, mut read) = (clones.map(|it| folder.path(it)), Vec::new());
    let result = mine_list(
        &list,
        clones.as_deref(),
        &JavaScript,
        options,
        &folder.path("data"),
        |it, _| read.push(it.name.clone()),
    );
    read.dedup();
    (result, read)
}

fn fixes_of(folder: &Folder, split: Split) -> Vec<String> {
    fixes(&samples(folder, &JavaScript, &[split]))
}

#[test]
fn each_repository_goes_into_its_split_up_to_its_pinned_commit() {
    let (folder, mut options) = (with_list(), MineOptions::default());
    let manifest = run(&folder, None, &options).0.unwrap();
    assert_eq!(
        fixes_of(&folder, Split::Train),
        ["our/train: train(0); -> train(1);"]
    );
    assert_eq!(
        fixes_of(&folder, Split::Test),
        ["our/test: b(); -> b(1);", "our/test: test(0); -> test(1);"]
    );
    assert_eq!(
        left_out(&manifest, &Split::ALL),
        [
            "an excluded path: 3",
            "equals a test sample: 1",
            "equals a test sample: 1"
        ]
    );
    assert!(!folder.path("data.parts").exists());

    options.test_from = Some("2025-01-01".parse().unwrap());
    run(&folder, None, &options).0.unwrap();
    assert_eq!(fixes_of(&folder, Split::Test), ["our/test: b(); -> b(1);"]);
    assert_eq!(
        fixes_of(&folder, Split::Validation),
        ["our/validation: validation(0); -> validation(1);"]
    );
}

#[test]
fn a_run_goes_on_after_a_failure_and_takes_local_clones() {
    let (folder, mut options) = (with_list(), MineOptions::default());
    options.lines.max_lines = Some(3);
    let unbroken = run(&folder, None, &options).0.unwrap();

    fs::create_dir_all(folder.path("clones/our")).unwrap();
    fs::rename(
        folder.path("origin/our/test"),
        folder.path("clones/our/test"),
    )
    .unwrap();
    assert_says(run(&folder, None, &options).0, &["cannot fetch our/test"]);
    let (resumed, read) = run(&folder, Some("clones"), &options);
    assert_eq!(
        (resumed.unwrap(), read),
        (unbroken, vec!["our/test".to_owned()])
    );
    assert!(folder.path("clones/our/test/a.js").exists());
}

#[test]
fn a_checked_out_corpus_has_the_pinned_source_in_the_lists_splits() {
    let folder = Folder::new();
    let mut list = "exclude = ['copy']\n".to_owned();
    for split in Split::ALL {
        let (history, code) = (
            History::new(&folder, &format!("{split}")),
            format!("{split}(a, b);"),
        );
        let left_out = [
            "a.test.js",
            "dist/a.js",
            "copy.js",
            "notes.md",
            "node_modules/a.js",
        ];
        history.commit("Others", &left_out.map(|name| (name, "other(a, b);")));
        let pin = history.commit("Source", &[("src/a.js", &*code), ("b.js", "// @generated")]);
        history.commit("Unpinned", &[("src/a.js", "later(a, b);")]);
        let url = folder.path(&split.to_string());
        list += &format!(
            "[javascript.{split}]\n'our/{split}' = {{ commit = '{pin}', url = {url:?} }}\n"
        );
    }
    let list = RepositoryList::read(&folder.write("list.toml", list)).unwrap();
    let run = |list: &RepositoryList| {
        let mut written = 0;
        check_out(list, None, &JavaScript, &folder.path("corpus"), |_| {
            written += 1
        })
        .map(|()| written)
    };
    assert_eq!(run(&list).unwrap(), 3);
    assert_eq!(names_in(&folder.path("corpus/our+test")), ["src"]);
    assert_says(
        run(&RepositoryList::builtin()),
        &["corpus", "a corpus of this list"],
    );

    let options = options("swapped-arguments", Default::default());
    fs::remove_dir_all(folder.path("corpus/our+train")).unwrap();
    assert_says(folder.mutate(&options), &["our/train has not been fetched"]);
    assert_eq!(run(&list).unwrap(), 1);
    folder.mutate(&options).unwrap();
    for split in Split::ALL {
        let correct = folder.samples(split).remove(0).fixed;
        assert_eq!(correct.text().unwrap(), format!("{split}(a, b)"));
    }
}

#[test]
fn a_bad_list_is_refused_by_cause() {
    let (folder, hash) = (Folder::new(), "a".repeat(40));
    let entry = |name: &str, commit: &str| format!("'{name}' = {{ commit = '{commit}' }}\n");
    for (text, cause) in [
        (String::new(), "lists no repository"),
        (format!("[java.dev]\n{}", entry("a/b", &hash)), "dev"),
        (
            format!("[java.test]\n{}", entry("../b", &hash)),
            "owner/name",
        ),
        (
            format!("[java.test]\n{}", entry("a/b", "main")),
            "full hash",
        ),
        (
            format!("[java.test]\n{0}[java.train]\n{0}", entry("a/b", &hash)),
            "twice",
        ),
    ] {
        folder.write("list.toml", text);
        assert_says(
            RepositoryList::read(&folder.path("list.toml")),
            &["list.toml", cause],
        );
    }
    folder.write("list.toml", format!("[java.test]\n{}", entry("a/b", &hash)));
    assert_says(
        run(&folder, None, &MineOptions::default()).0,
        &["javascript", "are java"],
    );
}

#[test]
fn the_built_in_list_has_ten_licensed_repositories_in_every_split() {
    let list = RepositoryList::builtin();
    for language in ["java", "javascript"] {
        for split in Split::ALL {
            let all = list.repositories().iter();
            let found = all
                .filter(|it| it.language == language && it.split == split && it.license.is_some());
            assert!(found.count() >= 10, "{language} {split}");
        }
    }
}
