use repairkit_corpus::{LineOptions, Split, file_pairs};
use repairkit_java::Java;

use super::{class, fixes, left_out, samples};
use crate::{Folder, assert_says};

#[test]
fn each_layout_gives_its_one_line_fixes() {
    let folder = Folder::new();
    let (corpus, data) = (folder.path("in"), folder.path("data"));
    let run = || file_pairs(&corpus, &Java, &LineOptions::default(), &data, |_| {});
    folder.write("in/A.java", "class A {}");
    assert_says(run(), &["no java file in a folder named P_dir"]);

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
    assert_eq!(
        fixes(&samples(&folder, &Java, &Split::ALL)),
        ["p: a(); -> b();", "q: c(); -> d();"]
    );
    assert_eq!(
        left_out(&manifest, &Split::ALL),
        ["not a replacement of one line: 1", "unreadable: 1"]
    );
}

#[test]
fn a_minified_file_is_no_one_line_fix() {
    let folder = Folder::new();
    for (pair, count) in [("plain", 1), ("minified", 2000)] {
        for (name, call) in [("before", "a();"), ("after", "b();")] {
            folder.write(
                &format!("in/{pair}/{name}.java"),
                class("p", &call.repeat(count)),
            );
        }
    }
    let (corpus, data) = (folder.path("in"), folder.path("data"));
    let manifest = file_pairs(&corpus, &Java, &LineOptions::default(), &data, |_| {});
    assert_eq!(manifest.unwrap().skipped_counts["minified"], 1);
}
