use repairkit_corpus::Split;
use repairkit_java::Java;

use super::{assert_fixes, class, left_out};
use crate::{Folder, assert_says};

#[test]
fn each_layout_gives_its_one_line_fixes() {
    let folder = Folder::new();
    let run = || folder.read_pairs(&Java, None);
    folder.write("in/A.java", "class A {}");
    assert_says(run(), "no java file in a folder named P_dir");

    for (name, text) in [
        ("c1/P_dir/src/before/A.java", class("p", "a();")),
        (
            "c1/F_dir/src/before/A.java",
            class("p", "b();").replace('\n', "\r\n"),
        ),
        ("c2/before.java", class("q", "c();")),
        ("c2/after.java", format!("\u{feff}{}\n", class("q", "d();"))),
        ("c3/before/A.java", class("p", "a();")),
        ("c3/after/A.java", class("p", "a();\nb();")),
        ("c4/P_dir/A.java", class("p", "a();")),
    ] {
        folder.write(&format!("in/{name}"), text);
    }
    let manifest = run().unwrap();
    let expected = ["p: a(); -> b();", "q: c(); -> d();"];
    assert_fixes(&folder, &Java, &Split::ALL, &expected);
    assert_eq!(
        left_out(&manifest, &Split::ALL),
        ["not a replacement of one line: 1", "unreadable: 1"]
    );
}

#[test]
fn a_minified_file_is_no_one_line_fix() {
    let folder = Folder::new();
    for (pair, count) in [("plain", 1), ("minified", 2000)] {
        let [before, after] = ["a();", "b();"].map(|call| class("p", &call.repeat(count)));
        folder.write_pair(pair, "java", &before, &after);
    }
    let manifest = folder.read_pairs(&Java, None);
    assert_eq!(manifest.unwrap().skipped_counts["minified"], 1);
}
