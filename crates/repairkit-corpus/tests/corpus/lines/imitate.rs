use repairkit_corpus::{Error, ImitateOptions, Manifest, Split, imitate};
use repairkit_java::Java;

use super::assert_fixes;
use crate::{Folder, assert_says};

/// A folder with a data set of one fix, to the first of these lines.
fn real(buggy: &str, fixed: &str, others: &str) -> Folder {
    let [before, after] = [buggy, fixed]
        .map(|line| format!("package p;\nclass A {{\n  void f() {{\n{line}\n{others}\n  }}\n}}\n"));
    let folder = Folder::new();
    folder.write_pair("c1", "java", &before, &after);
    folder.read_pairs(&Java, None).unwrap();
    folder
}

fn run(real: &Folder, out: &Folder) -> Result<Manifest, Error> {
    let options = ImitateOptions::default();
    imitate(&real.dataset(), &Java, &options, &out.path("data"), |_| {})
}

#[track_caller]
fn assert_plants(real: &Folder, expected: &str) {
    let out = Folder::new();
    run(real, &out).unwrap();
    assert_fixes(&out, &Java, &Split::ALL, &[expected]);
}

#[test]
fn a_fix_is_undone_with_the_names_of_another_line() {
    let real = real("move(y, x);", "move(x, y);", "draw(w, h);\ndraw(w, 1);");
    assert_plants(&real, "p: draw ( h , w ) ; -> draw(w, h);");
}

#[test]
fn a_name_is_removed_only_if_the_file_still_has_it() {
    let others = "put(k, a);\nput(k, once);\nlog(a);";
    let real = real("open(a);", "open(a, b);", others);
    assert_plants(&real, "p: put ( k ) ; -> put(k, a);");
}

#[test]
fn it_says_when_nothing_fits_and_never_replaces_its_input() {
    let (real, out) = (real("i--;", "i++;", "return;"), Folder::new());
    assert_says(run(&real, &out), "none of its fixes can be undone");
    assert_says(run(&real, &real), "is the data set that is being read");
}
