//! `fix` with real compilers and tests.

use serde_json::json;

use super::{LINES, column};
use crate::Folder;
use crate::installed::has;

pub const LIMIT: &str = "\
class Limit {
    static boolean allows(int used, int most) {
        return used < most; // inclusive
    }
}
";

pub const LIMIT_TEST: &str = "\
class LimitTest {
    public static void main(String[] arguments) {
        assert Limit.allows(3, 3) && !Limit.allows(4, 3);
    }
}
";

#[test]
fn javac_and_java_choose_the_patch_that_is_applied() {
    if !has("javac") {
        return;
    }
    let folder = Folder::new();
    folder.write("src/Limit.java", LIMIT);
    folder.write("src/LimitTest.java", LIMIT_TEST);
    let report = folder.json(&format!(
        "fix src/Limit.java --line 3 --top 3 --model {}/model --apply \
         --build javac~-d~out~src/*.java --test java~-ea~-cp~out~LimitTest",
        *LINES
    ));
    let statuses = json!(["uncompilable", "compilable", "plausible"]);
    assert_eq!(column(&report["patches"], "status"), statuses);
    assert_eq!(folder.read("src/Limit.java"), LIMIT.replace('<', "<="));
    assert!(!folder.path("out").exists());
}

#[test]
fn node_chooses_among_the_locations_of_a_localiser() {
    if !has("node") {
        return;
    }
    let folder = Folder::new();
    let timer = |name| format!("module.exports = (poll, {name}) =>\n  poll(100, {name});\n");
    folder.write("idle.js", timer("idle"));
    folder.write("tick.js", timer("tick"));
    let test = "require('assert').equal(require('./tick.js')(first => first, 'go'), 'go');\n";
    folder.write("test.js", test);
    folder.write("ranked.txt", "idle.js:2\ntick.js:2\n");
    let report = folder.json(
        "fix --locations ranked.txt --top 1 --model @model --apply \
         --build node~--check~tick.js --test node~test.js",
    );
    let statuses = json!(["compilable", "plausible"]);
    assert_eq!(column(&report["patches"], "status"), statuses);
    assert_eq!(folder.read("idle.js"), timer("idle"));
    assert!(folder.read("tick.js").ends_with("  poll(tick, 100);\n"));
}
