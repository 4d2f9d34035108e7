use repairkit_corpus::{Dataset, ImitateOptions, LineOptions, Split, file_pairs, imitate};
use repairkit_java::Java;

use super::{fixes, samples};
use crate::{Folder, assert_says};

/// A data set of one fix, to the first of these lines.
fn real(folder: &Folder, buggy: &str, fixed: &str, others: &str) -> Dataset {
    for (name, line) in [("before", buggy), ("after", fixed)] {
        let text = format!("package p;\nclass A {{\n  void f() {{\n{line}\n{others}\n  }}\n}}\n");
        folder.write(&format!("in/c1/{name}.java"), text);
    }
    let (corpus, real) = (folder.path("in"), folder.path("real"));
    file_pairs(&corpus, &Java, &LineOptions::default(), &real, |_| {}).unwrap();
    Dataset::open(real).unwrap()
}

fn planted(buggy: &str, fixed: &str, others: &str) -> Vec<String> {
    let folder = Folder::new();
    let (real, out) = (real(&folder, buggy, fixed, others), folder.path("data"));
    imitate(&real, &Java, &ImitateOptions::default(), &out, |_| {}).unwrap();
    fixes(&samples(&folder, &Java, &Split::ALL))
}

#[test]
fn a_fix_is_undone_with_the_names_of_another_line() {
    assert_eq!(
        planted("move(y, x);", "move(x, y);", "draw(w, h);\ndraw(w, 1);"),
        ["p: draw ( h , w ) ; -> draw(w, h);"]
    );
}

#[test]
fn a_name_is_removed_only_if_the_file_still_has_it() {
    assert_eq!(
        planted(
            "open(a);",
            "open(a, b);",
            "put(k, a);\nput(k, once);\nlog(a);"
        ),
        ["p: put ( k ) ; -> put(k, a);"]
    );
}

#[test]
fn it_says_when_nothing_fits_and_never_replaces_its_input() {
    let folder = Folder::new();
    let real = real(&folder, "i--;", "i++;", "return;");
    let run = |out| {
        imitate(
            &real,
            &Java,
            &ImitateOptions::default(),
            &folder.path(out),
            |_| {},
        )
    };
    assert_says(run("data"), &["none of its fixes can be undone"]);
    assert_says(run("real"), &["is the data set that is being read"]);
}
