//! Fetching, with a script in npm's place that serves archives from a folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use flate2::{Compression, write::GzEncoder};
use repairkit_core::Protocol;
use repairkit_corpus::{Error, FetchOptions, PackageList, Split, fetch};

use crate::{Folder, assert_says, names_in, options};

const LIST: &str =
    "\u{feff}[train]\r\n'@s/one@1.0.0' = ['./src']\r\n[test]\r\n'two@2.0.0' = ['.']\r\n\r\n";

fn publish(folder: &Folder, version: &str) {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for path in ["package/src/a.js", "package/dist/a.js"] {
        let mut header = tar::Header::new_gnu();
        header.set_size(8);
        (archive.append_data(&mut header, path, &b"f(a, b);"[..])).unwrap();
    }
    let bytes = archive.into_inner().unwrap().finish().unwrap();
    folder.write(&format!("{version}.tgz"), bytes);
}

/// The packages that had to be fetched.
fn run(folder: &Folder, list: &str) -> Result<Vec<String>, Error> {
    let mut options = FetchOptions::default();
    options.npm = folder.path("npm");
    let mut fetched = Vec::new();
    let list = PackageList::read(&folder.write("list.toml", list))?;
    fetch(&list, &options, &folder.path("corpus"), |progress| {
        fetched.extend((!progress.is_present).then(|| progress.package.spec.clone()));
    })?;
    Ok(fetched)
}

#[test]
fn a_fetch_resumes_and_keeps_only_the_listed_paths() {
    let folder = Folder::new();
    assert_says(run(&folder, LIST), "cannot run … npm … install Node.js");
    let script = "#!/bin/sh\nfor spec; do :; done\ncp \"${0%/*}/${spec##*@}.tgz\" .\n";
    let script = folder.write("npm", script);
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();

    publish(&folder, "1.0.0");
    assert_says(run(&folder, LIST), "cannot fetch two@2.0.0 … 2.0.0.tgz");
    let too_soon = folder.mutate(&options("all", Protocol::Strict));
    assert_says(too_soon, "two@2.0.0 has not been fetched");
    publish(&folder, "2.0.0");
    assert_eq!(run(&folder, LIST).unwrap(), ["two@2.0.0"]);
    assert_eq!(
        names_in(&folder.path("corpus")),
        ["@s+one@1.0.0", "repairkit-corpus.toml", "two@2.0.0"]
    );
    assert_eq!(names_in(&folder.path("corpus/@s+one@1.0.0")), ["src"]);
    assert_eq!(names_in(&folder.path("corpus/two@2.0.0")), ["dist", "src"]);

    for (list, cause) in [
        ("train.'two@2.0.0' = ['src']", "two@2.0.0 … remove it"),
        ("train.'three@2.0.0' = ['lib']", "three@2.0.0 … no `lib`"),
    ] {
        assert_says(run(&folder, list), cause);
    }
}

#[test]
fn a_bad_list_or_folder_is_refused() {
    let folder = Folder::new();
    for (list, cause) in [
        ("[trian]", "list.toml … trian … `validation`"),
        (
            "train.lodash = ['.']",
            "`lodash` is not of the form name@version",
        ),
        ("train.'lodash@4.x' = ['.']", "is a range"),
        ("", "lists no package"),
    ] {
        assert_says(run(&folder, list), cause);
    }
    folder.write("corpus/mine.js", "");
    assert_says(
        run(&folder, LIST),
        "holds something other than a fetched corpus",
    );
    assert_eq!(names_in(&folder.path("corpus")), ["mine.js"]);
}

#[test]
fn the_builtin_list_has_three_splits() {
    let list = PackageList::builtin();
    let count = |split| list.packages().iter().filter(|p| p.split == split).count();
    assert_eq!(Split::ALL.map(count), [13, 5, 5]);
}
