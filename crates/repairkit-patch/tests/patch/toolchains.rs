use repairkit_patch::Status::{Compilable, Plausible, Uncompilable};

use crate::{Project, has, statuses};

const RANGE: &str = "\
class Range {
    static boolean contains(int low, int high, int value) {
        return low <= value && value < high;
    }
}
";

const RANGE_TEST: &str = "\
class RangeTest {
    public static void main(String[] arguments) {
        if (!Range.contains(1, 3, 3) || Range.contains(1, 3, 4)) throw new AssertionError();
    }
}
";

#[test]
fn javac_and_java_label_patches() {
    if !has("javac") || !has("java") {
        return;
    }
    let project = Project::new(&[
        ("src/Range.java", RANGE),
        ("src/RangeTest.java", RANGE_TEST),
    ]);
    let patches = ["<= top", "> high", "<= high"];
    let patches = patches.map(|new| project.patch("src/Range.java", "< high", new));
    let (build, test) = ("javac -d out src/*.java", "java -cp out RangeTest");
    assert_eq!(
        statuses(&patches, &project.validation(Some(build), Some(test))),
        [Uncompilable, Compilable, Plausible]
    );
    assert_eq!(project.entries(), 1);
}

#[test]
fn node_labels_patches() {
    if !has("node") {
        return;
    }
    let test = "require('assert').equal(require('./span.js')(2, 5), 3);\n";
    let span = "module.exports = (start, end) => start - end;\r\n";
    let project = Project::new(&[("span.js", span), ("test.js", test)]);
    let patches = ["start -", "start + end", "end - start"];
    let patches = patches.map(|new| project.patch("span.js", "start - end", new));
    let (build, test) = ("node --check span.js", "node test.js");
    assert_eq!(
        statuses(&patches, &project.validation(Some(build), Some(test))),
        [Uncompilable, Compilable, Plausible]
    );
}
