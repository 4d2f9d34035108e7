//! `fix`.

use serde_json::Value;

use crate::{Folder, TINY};

const BUGGY: &str = "// Polls.\npoll(go, 100);\n\npoll(100, tick);\nif (used <= size) poll(100, up), poll(100, on);\n";
const FIXED: &str = "// Polls.\npoll(go, 100);\n\npoll(tick, 100);\nif (used < size) poll(up, 100), poll(on, 100);\n";
const FIX: &str = "fix app.js --model @model";

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("app.js", BUGGY);
    folder
}

fn column<'a>(report: &'a Value, key: &str) -> Vec<&'a Value> {
    report["patches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|patch| &patch[key])
        .collect()
}

#[cfg(feature = "model-js")]
#[test]
fn the_bundled_model_fixes_the_example() {
    let folder = Folder::new();
    let example = include_str!("../../../../examples/thumbnail.js");
    folder.write("thumbnail.js", example);
    let diff = folder.succeeds("fix thumbnail.js");
    let added: Vec<_> = diff.lines().filter(|line| line.starts_with("+ ")).collect();
    assert_eq!(added, ["+  return scale(width, height, factor);"]);
}

#[cfg(feature = "model-js")]
#[test]
fn a_swap_that_reaches_past_the_line_is_offered_for_it() {
    let folder = Folder::new();
    folder.write("retry.js", include_str!("../../../../examples/retry.js"));
    let diffs = folder.succeeds("fix retry.js --line 8");
    assert!(diffs.contains("\n+    }, delay);\n"), "{diffs}");
}

#[test]
fn a_line_gets_ranked_distinct_changes() {
    let folder = project();
    let report = folder.json(&format!("{FIX} --line 5 --top 3"));
    assert_eq!(column(&report, "rank"), [1, 2, 3]);
    let first = &report["patches"][0];
    assert_eq!([&first["path"], &first["status"]], ["app.js", "untested"]);
    assert_eq!(first["line"], 5);
    assert!(
        first["diff"]
            .as_str()
            .unwrap()
            .starts_with("--- a/app.js\n+++ b/app.js\n@@")
    );

    let lines = column(&report, "new_line");
    let expected = [
        "if (used < size) poll(100, up), poll(100, on);",
        "if (used <= size) poll(up, 100), poll(100, on);",
        "if (used <= size) poll(100, up), poll(on, 100);",
    ];
    assert!(
        expected
            .iter()
            .all(|line| lines.iter().any(|it| it == line)),
        "{lines:?}"
    );
    assert!(
        column(&report, "score")
            .iter()
            .map(|score| score.as_f64())
            .rev()
            .is_sorted()
    );
    assert_eq!(folder.read("app.js"), BUGGY);
    folder.exits(1, &format!("{FIX} --line 2"));
}

#[test]
fn without_a_line_the_suspicious_sites_are_patched_however_the_file_was_saved() {
    let folder = Folder::new();
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    folder.write("my app.js", saved(BUGGY));
    let diff = folder.succeeds("fix my~app.js --model @model");
    assert_eq!(diff.matches("\n@@ ").count(), 1, "{diff}");
    folder.exits(1, "fix my~app.js --model @model --threshold 1");
    folder.exits(0, "fix my~app.js --model @model --threshold 0");
    assert_eq!(
        folder.json("fix my~app.js --model @model --apply")["applied"],
        true
    );
    assert_eq!(folder.read("my app.js"), saved(FIXED));

    let (stdout, _) = folder.exits(1, "fix my~app.js --model @model --format json");
    assert_eq!(column(&stdout.parse().unwrap(), "rank").len(), 0);
}

#[test]
fn what_a_project_has_accepted_or_excluded_is_not_patched() {
    let folder = project();
    folder.succeeds("check app.js --model @model --write-baseline");
    for setting in [
        "baseline = 'repairkit-baseline.json'",
        "exclude = ['app.js']",
    ] {
        folder.write("repairkit.toml", setting);
        folder.exits(1, &format!("{FIX} --apply"));
        assert_eq!(folder.read("app.js"), BUGGY);
    }
}

#[test]
fn a_bad_line_or_file_says_which() {
    let folder = project();
    for (line, cause) in [
        (0, "count from 1"),
        (6, "past the end"),
        (3, "blank"),
        (1, "a comment"),
    ] {
        folder.fails(&format!("{FIX} --line {line}"), &["app.js", cause]);
    }
    let nested = format!("{}x{}", "(\n".repeat(100_000), ")\n".repeat(100_000));
    for (name, text, cause) in [
        ("broken.js", "a;\npoll(1,, 2);".into(), "line 2, column 8"),
        ("latin.js", b"'\xe9'".to_vec(), "not UTF-8"),
        ("packed.js", "f(a,b);".repeat(100).into(), "minified"),
        ("huge.js", vec![b'\n'; 17 << 20], "16 MiB"),
        ("nested.js", nested.into(), "limit"),
        ("notes.txt", Vec::new(), "javascript"),
    ] {
        folder.write(name, text);
        folder.fails(&format!("fix {name} --model @model"), &[name, cause]);
    }
    folder.fails("fix absent.js --model @model", &["absent.js"]);
    folder.write("A.java", "class A {}\n");
    folder.fails(
        "fix A.java --line 1 --model @model",
        &["javascript", "java"],
    );
}

#[test]
fn a_damaged_or_newer_model_is_named() {
    let folder = project();
    let read = |name: &str| std::fs::read(crate::SHARED.join("model").join(name)).unwrap();
    let mut description: Value = serde_json::from_slice(&read("model.json")).unwrap();
    folder.write("cut/model.json", description.to_string());
    folder.write(
        "cut/weights.safetensors",
        &read("weights.safetensors")[..1000],
    );
    folder.fails(
        "fix app.js --model cut",
        &["weights.safetensors is damaged"],
    );

    description["metadata"]["repairer"]["format_version"] = 99.into();
    folder.write("newer/model.json", description.to_string());
    folder.write("newer/weights.safetensors", read("weights.safetensors"));
    folder.fails("fix app.js --model newer", &["newer", "version 99"]);
}

#[test]
fn a_lossy_model_gives_hints_and_no_patch() {
    let folder = project();
    folder.succeeds(&format!(
        "train @data --bug swapped-arguments --repr DB3 --steps 150 --out lossy {TINY}"
    ));
    let (stdout, _) = folder.exits(1, "fix app.js --line 4 --top 1 --model lossy --apply");
    assert!(
        stdout.ends_with("hint, not a patch: ID poll ( ID unknown , LIT number )\n"),
        "{stdout}"
    );
    assert_eq!(folder.read("app.js"), BUGGY);
}

#[test]
fn a_location_that_fits_two_files_names_both() {
    let folder = Folder::new();
    folder.write("api/src/app.js", "poll(100, a);\n");
    folder.write("web/src/app.js", "poll(100, a);\n");
    folder.write("list.txt", "src/app.js:1\n");
    let both = ["api/src/app.js", "web/src/app.js"];
    folder.fails("fix --locations list.txt --model @model", &both);
}

#[test]
fn locations_keep_their_order_and_survive_a_bad_one() {
    let folder = project();
    folder.write("other.js", "poll(100, other);\n");
    folder.write("list.txt", "other.js:1\napp.js:3\napp.js:5\n");
    let (stdout, stderr) = folder.exits(
        0,
        "fix --locations list.txt --model @model --top 1 --format json",
    );
    assert_eq!(
        column(&stdout.parse().unwrap(), "path"),
        ["other.js", "app.js"]
    );
    assert!(
        stderr.contains("skipped app.js: line 3 is blank"),
        "{stderr}"
    );
}

#[cfg(unix)]
#[test]
fn validation_labels_each_patch_and_applies_the_one_that_passes() {
    let folder = project();
    let fix = format!("{FIX} --line 5 --top 3");
    let second = folder.json(&fix)["patches"][1]["new_line"]
        .as_str()
        .unwrap()
        .to_owned();
    folder.write("wanted.txt", &second);

    folder.fails(
        &format!("{fix} --build false"),
        &["before any patch", "`false`"],
    );
    folder.fails(&format!("{fix} --test no-such-program"), &["not found"]);
    let (stdout, _) = folder.exits(
        1,
        &format!("{FIX} --line 4 --test sleep~60 --timeout 0.05 --apply --format json"),
    );
    assert_eq!(column(&stdout.parse().unwrap(), "status"), ["timed_out"]);
    assert_eq!(folder.read("app.js"), BUGGY);

    let (stdout, stderr) = folder.exits(1, &format!("{fix} --test false"));
    assert!(stdout.contains(", tests fail\n") && !(stdout + &stderr).contains("compilable"));

    let report = folder.json(&format!(
        "{fix} --test grep~-Ff~wanted.txt~app.js --first --apply"
    ));
    assert_eq!(
        column(&report, "status"),
        ["compilable", "plausible", "untested"]
    );
    assert_eq!(folder.read("app.js").lines().last(), Some(&*second));
}

#[cfg(unix)]
#[test]
fn a_file_that_changed_meanwhile_is_not_overwritten() {
    let folder = project();
    folder.write(
        "edit.sh",
        format!("echo 'edited();' >> '{}'", folder.path("app.js").display()),
    );
    let (_, stderr) = folder.exits(
        2,
        &format!("{FIX} --line 4 --test sh~edit.sh --apply --allow-write app.js"),
    );
    assert!(stderr.contains("has changed"), "{stderr}");
    assert!(
        folder
            .read("app.js")
            .starts_with(&format!("{BUGGY}edited();"))
    );
}

#[test]
fn a_model_of_lines_offers_only_lines_that_parse() {
    let folder = Folder::new();
    let class = |line: &str| format!("class A {{\n  int f() {{\n    {line} // why\n  }}\n}}\n");
    for n in 0..100 {
        folder.write(
            &format!("pairs/{n}/before/A.java"),
            class(&format!("return n{n} - 1;")),
        );
        folder.write(
            &format!("pairs/{n}/after/A.java"),
            class(&format!("return n{n} + 1;")),
        );
    }
    folder.succeeds("dataset pairs pairs --out data");
    folder.succeeds(&format!(
        "train data --repr LINE --steps 150 --out model {TINY}"
    ));

    folder.write("A.java", class("return rows - 1;"));
    let report = folder.json("fix A.java --line 3 --top 4 --model model");
    let lines = column(&report, "new_line");
    assert_eq!(lines[0], "    return rows + 1; // why");
    assert!(lines.len() > 1);
    for line in lines.iter().map(|line| line.as_str().unwrap()) {
        use repairkit::core::{FrontEnd, SourceFile};
        let patched = SourceFile::new("A.java", class(line)).unwrap();
        assert_eq!(repairkit::java::Java.syntax_errors(&patched), 0, "{line}");
        assert!(
            !line.contains("<unk>") && !line.contains("rows - 1;"),
            "{line}"
        );
    }
    folder.fails("fix A.java --model model", &["--line"]);
}
