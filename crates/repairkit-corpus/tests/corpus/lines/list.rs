use std::fs;

use repairkit_corpus::{Error, Manifest, MineOptions, Repository, RepositoryList, Split};
use repairkit_corpus::{check_out, mine_list};
use repairkit_js::JavaScript;

use super::history::History;
use super::{assert_fixes, left_out, of_hunks};
use crate::{Folder, assert_says, names_in, options};

/// A repository for each split. Each has an early fix of its own, a late one that all share, and
/// one after its pinned commit.
fn with_list() -> Folder {
    let (folder, mut list) = (Folder::new(), "exclude = ['copy']\n".to_owned());
    for split in Split::ALL {
        let name = format!("origin/our/{split}");
        let history = History::new(&folder, &name);
        let own = |n| format!("{split}({n});\n");
        history.commit("Start", &[("b.js", "b();\n")]);
        history.commit("Add", &[("a.js", own(0)), ("copy.js", own(7))]);
        let early = [("a.js", own(1)), ("copy.js", own(8))];
        history.commit_on("2020-01-01", "Early", &early);
        let pin = history.commit_on("2025-01-01", "Late", &[("b.js", "b(1);\n")]);
        history.commit("Unpinned", &[("a.js", own(2))]);
        list += &entry(split, &pin, &folder.path(&name));
    }
    folder.write("list.toml", list);
    folder
}

fn entry(split: Split, pin: &str, url: &std::path::Path) -> String {
    format!("[javascript.{split}]\n'our/{split}' = {{ commit = '{pin}', url = {url:?} }}\n")
}

/// Also gives the repositories that were read.
fn run(
    folder: &Folder,
    clones: Option<&str>,
    options: &MineOptions,
) -> (Result<Manifest, Error>, Vec<String>) {
    let list = RepositoryList::read(&folder.path("list.toml")).unwrap();
    let (clones, mut read) = (clones.map(|name| folder.path(name)), Vec::new());
    let note = |repository: &Repository, _| read.push(repository.name.clone());
    let out = folder.path("data");
    let result = mine_list(&list, clones.as_deref(), &JavaScript, options, &out, note);
    read.dedup();
    (result, read)
}

#[test]
fn each_repository_goes_into_its_split_up_to_its_pinned_commit() {
    let (folder, mut options) = (with_list(), MineOptions::default());
    let holds = |split, fixes: &[&str]| assert_fixes(&folder, &JavaScript, &[split], fixes);
    let shared = "our/test: b(); -> b(1);";
    let manifest = run(&folder, None, &options).0.unwrap();
    holds(Split::Train, &["our/train: train(0); -> train(1);"]);
    holds(Split::Test, &[shared, "our/test: test(0); -> test(1);"]);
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
    holds(Split::Test, &[shared]);
    let own = "our/validation: validation(0); -> validation(1);";
    holds(Split::Validation, &[own]);
}

#[test]
fn a_run_goes_on_after_a_failure_and_takes_local_clones() {
    let (folder, options) = (with_list(), of_hunks(3));
    let unbroken = run(&folder, None, &options).0.unwrap();

    fs::create_dir_all(folder.path("clones/our")).unwrap();
    let [origin, clone] = ["origin", "clones"].map(|top| folder.path(top).join("our/test"));
    fs::rename(origin, clone).unwrap();
    assert_says(run(&folder, None, &options).0, "cannot fetch our/test");
    let (resumed, read) = run(&folder, Some("clones"), &options);
    assert_eq!(resumed.unwrap(), unbroken);
    assert_eq!(read, ["our/test"]);
    assert!(folder.path("clones/our/test/a.js").exists());
}

#[test]
fn a_checked_out_corpus_has_the_pinned_source_in_the_lists_splits() {
    let folder = Folder::new();
    let mut list = "exclude = ['copy']\n".to_owned();
    for split in Split::ALL {
        let history = History::new(&folder, &split.to_string());
        let code = format!("{split}(a, b);");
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
        list += &entry(split, &pin, &folder.path(&split.to_string()));
    }
    let list = RepositoryList::read(&folder.write("list.toml", list)).unwrap();
    let run = |list: &RepositoryList| {
        let (mut written, out) = (0, folder.path("corpus"));
        check_out(list, None, &JavaScript, &out, |_| written += 1).map(|()| written)
    };
    assert_eq!(run(&list).unwrap(), 3);
    assert_eq!(names_in(&folder.path("corpus/our+test")), ["src"]);
    let other = RepositoryList::builtin();
    assert_says(run(&other), "corpus … a corpus of this list");

    let options = options("swapped-arguments", Default::default());
    fs::remove_dir_all(folder.path("corpus/our+train")).unwrap();
    assert_says(folder.mutate(&options), "our/train has not been fetched");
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
    let table = |split: &str, name: &str, commit: &str| {
        format!("[java.{split}]\n'{name}' = {{ commit = '{commit}' }}\n")
    };
    let good = table("test", "a/b", &hash);
    for (text, cause) in [
        (String::new(), "lists no repository"),
        (table("dev", "a/b", &hash), "dev"),
        (table("test", "../b", &hash), "owner/name"),
        (table("test", "a/b", "main"), "full hash"),
        (good.clone() + &table("train", "a/b", &hash), "twice"),
    ] {
        let list = RepositoryList::read(&folder.write("list.toml", text));
        assert_says(list, &format!("list.toml … {cause}"));
    }
    folder.write("list.toml", good);
    let (mined, _) = run(&folder, None, &MineOptions::default());
    assert_says(mined, "javascript … are java");
}

#[test]
fn the_built_in_list_has_ten_licensed_repositories_in_every_split() {
    let list = RepositoryList::builtin();
    for language in ["java", "javascript"] {
        for split in Split::ALL {
            let all = list.repositories().iter();
            let found = all.filter(|listed| {
                listed.language == language && listed.split == split && listed.license.is_some()
            });
            assert!(found.count() >= 10, "{language} {split}");
        }
    }
}
