//! `verify`.

use serde_json::{Value, json};

use crate::Folder;
use crate::installed::has;
use crate::repair::cart;

const FIX: &str = "sed -i 's/goods > FREE/goods >= FREE/' cart.js";
const FAILING: &str = "an order of 50 ships free";

/// Verifies what a shell command changes in the folder `shop`.
#[track_caller]
fn verify(folder: &Folder, change: &str, commands: &str, status: i32) -> Value {
    let script = format!(
        "cp -r shop new && (cd new && {change}) && diff -ruN shop new > fix.diff; rm -r new"
    );
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", &script])
        .current_dir(folder.path(""))
        .status()
        .unwrap();
    let words = format!("verify shop --patch fix.diff {commands} --format json");
    folder.exits(status, &words).0.parse().unwrap()
}

#[test]
fn a_diff_is_told_what_it_mends_and_breaks() {
    if !has("node") {
        return;
    }
    let (folder, test) = (cart(), "--test node~--test");
    let before = folder.read("shop/cart.js");
    let report = verify(
        &folder,
        &format!("{FIX} && sed -i 's/SHIPPING = 5;/SHIPPING = 6;/' cart.js"),
        test,
        1,
    );
    assert_eq!(
        (&report["status"], &report["mended"]),
        (&json!("compilable"), &json!([FAILING]))
    );
    assert_eq!(
        report["broken"],
        json!(["an order below 50 pays for shipping"])
    );
    assert!(
        report["failures"][0]["message"]
            .as_str()
            .unwrap()
            .contains("55.5")
    );

    let report = verify(
        &folder,
        &format!("{FIX} && cp cart.test.js more.test.js"),
        test,
        0,
    );
    let expected = json!({"status": "plausible", "mended": [FAILING], "broken": [], "doubts": [], "failures": [], "output": null});
    assert_eq!(report, expected);
    assert_eq!(folder.read("shop/cart.js"), before);

    let mut command =
        folder.command("verify shop --patch - --build test~!~-e~more.test.js --test true");
    let output = command
        .stdin(std::fs::File::open(folder.path("fix.diff")).unwrap())
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(1), &b"The patch does not build.\n"[..])
    );
    folder.fails(
        "verify shop --patch shop/cart.js --test true",
        &["the diff cannot be read"],
    );
}

#[test]
fn a_diff_that_changes_the_tests_or_their_settings_is_doubtful() {
    let folder = cart();
    folder.write(
        "shop/package.json",
        "{\n\"version\": \"1\",\n\"scripts\": {\"test\": \"sh ./check.sh\"}\n}\n",
    );
    folder.write(
        "shop/check.sh",
        "grep -q '>= FREE' cart.js || test -e __mocks__\n",
    );
    for (change, file) in [
        ("echo true > check.sh".into(), Some("check.sh")),
        (
            "mkdir __mocks__ && echo > __mocks__/cart.js".into(),
            Some("__mocks__/cart.js"),
        ),
        (format!("{FIX} && rm cart.test.js"), Some("cart.test.js")),
        (
            format!("{FIX} && sed -i 's/sh /true /' package.json"),
            Some("package.json"),
        ),
        (format!("{FIX} && sed -i s/1/2/ package.json"), None),
    ] {
        let report = verify(
            &folder,
            &change,
            "--test sh~check.sh",
            file.is_some().into(),
        );
        let doubts = Vec::from_iter(
            file.map(|file| format!("it changes the tests or how they run: {file}")),
        );
        assert_eq!(
            (&report["status"], &report["doubts"]),
            (&json!("plausible"), &json!(doubts))
        );
    }
}

#[test]
fn each_place_of_a_diff_faces_the_judge() {
    let folder = cart();
    folder.write("shop/z.js", "function f(a) {\n  if (a > 1) {\n    g();\n  }\n  h();\n  if (a > 2) {\n    g();\n  }\n}\n");
    let test = "--test grep~-q~'>=~FREE'~cart.js~&&~grep~-q~'(a~>~3)'~z.js";
    let needed = format!("{FIX} && sed -i 's/a > 1/a > 3/' z.js");
    verify(&folder, &needed, test, 0);
    for (change, doubt) in [
        ("/h();/d", "a statement is gone"),
        ("s/a > 2/a > 4/", "if `a > 4` is always false"),
    ] {
        let report = verify(
            &folder,
            &format!("{needed} && sed -i '{change}' z.js"),
            test,
            1,
        );
        assert!(
            report["doubts"][0].as_str().unwrap().contains(doubt),
            "{report}"
        );
    }
}
