//! `check`, with the tiny model that knows `poll(name, 100)` and `name < size`.

use serde_json::{Value, json};

use crate::{Folder, assert_holds, items, run};

pub const BUG: &str = "poll(100, tick);\n";

/// Lines as long as [`BUG`] that differ, then a right call: what a file always does is its style, and is not reported.
pub fn bugs(count: usize) -> String {
    (0..count)
        .map(|n| format!("poll(100, t{n:03});\n"))
        .chain(["poll(tick, 100);\n".into()])
        .collect()
}

impl Folder {
    /// The report of `check` with the shared model, whose exit status must agree with it.
    #[track_caller]
    pub fn check(&self, words: &str) -> Value {
        let mut command = self.command(&format!("check {words} --model @model --format json"));
        let (status, stdout, stderr) = run(&mut command);
        assert_eq!(stderr, "");
        let report: Value = stdout.parse().unwrap();
        let has_findings = report["findings"] != json!([]);
        assert_eq!(status, Some(has_findings.into()));
        report
    }
}

/// The values of some keys, for each item of a list.
pub fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let row = |item: &Value| Vec::from_iter(keys.iter().map(|key| cell(&item[key]))).join(" | ");
    items(list).map(row).collect()
}

fn paths(report: &Value) -> Vec<String> {
    rows(&report["findings"], &["path"])
}

#[cfg(feature = "model-js")]
#[test]
fn the_bundled_model_finds_the_example_and_says_nothing_else() {
    let folder = Folder::new();
    let example = include_str!("../../../../examples/thumbnail.js");
    folder.write("thumbnail.js", example);
    folder.write("Other.java", "class Other {}\n");
    let (stdout, stderr) = folder.exits(1, "check .");
    assert!(stdout.starts_with("warning[swapped-arguments]"), "{stdout}");
    assert_holds(&stdout, &["thumbnail.js:8:10"]);
    assert_eq!(stderr, "1 warning in 1 file (14 lines)\n");
}

#[cfg(feature = "model-js")]
#[test]
fn the_bundled_model_keeps_a_weaker_suspicion_to_itself() {
    let folder = Folder::new();
    folder.write("retry.js", include_str!("../../../../examples/retry.js"));
    folder.exits(1, "check retry.js --threshold 0.4");
    folder.succeeds("check retry.js");
    folder.exits(1, "fix retry.js");
}

#[test]
fn findings_are_the_same_however_a_file_was_saved() {
    let folder = Folder::new();
    let clean = "say('é😀'); poll(100, tick);\n\n\tif (used <= size) stop();\n";
    let crlf = clean.replace('\n', "\r\n");
    let keys = ["line", "column", "bug", "original", "replacement"];
    let mut printed = Vec::new();
    for text in [clean, &crlf, &format!("\u{feff}{}", crlf.trim_end())] {
        folder.write("my src/my app.js", text);
        let report = folder.check("my~src");
        assert_eq!([&report["files"], &report["lines"]], [1, 3]);
        assert_eq!(paths(&report), ["my src/my app.js"; 2]);
        assert_eq!(
            rows(&report["findings"], &keys),
            [
                "1 | 12 | swapped-arguments | poll(100, tick) | poll(tick, 100)",
                "3 | 6 | wrong-operator | used <= size | used < size",
            ]
        );
        printed.push(folder.exits(1, "check my~src --model @model"));
    }
    printed.dedup();
    let [(stdout, stderr)] = &printed[..] else {
        panic!("{printed:#?}");
    };
    let parts = [
        "warning[wrong-operator]: this may be the wrong operator\n --> my src/my app.js:3:6\n",
        "my src/my app.js:1:12",
        "^^^^^^^^^^^^ confidence ",
        "say('é😀'); poll(tick, 100);",
    ];
    assert_holds(stdout, &parts);
    assert_eq!(stderr, "2 warnings in 1 file (3 lines)\n");
}

#[test]
fn what_a_file_keeps_doing_is_its_style() {
    let folder = Folder::new();
    for (times, warnings) in [(2, 2), (3, 0)] {
        folder.write("app.js", BUG.repeat(times));
        assert_eq!(paths(&folder.check("app.js")).len(), warnings);
    }
}

#[test]
fn every_dialect_is_checked() {
    let folder = Folder::new();
    let files = [
        ("a.cjs", "#!/usr/bin/env node\nreturn poll(100, tick);"),
        ("b.js", "const view = <p id='x'>{poll(100, tick)}</p>;"),
        ("c.jsx", "export default () => <>{poll(100, tick)}</>;"),
        ("d.mjs", "import poll from 'p';\nawait poll(100, tick);"),
        ("e.ts", "@tag class A<T> { x: T = <T>poll(100, tick); }"),
        ("f.tsx", "const v: Node = <A<T> b={poll(100, tick)!} />;"),
    ];
    files
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    let expected = files.map(|(name, _)| format!("./{name} | poll(tick, 100)"));
    assert_eq!(
        rows(&folder.check(".")["findings"], &["path", "replacement"]),
        expected
    );
}

#[test]
fn a_folder_is_walked_as_git_sees_it() {
    let folder = Folder::new();
    // What lies above a repository does not count inside it.
    folder.write(".gitignore", "*.js\n");
    folder.write("app/.git/HEAD", "");
    folder.write("app/.gitignore", "dist/\r\n*.gen.js\r\n");
    for name in [
        "src/a.js",
        "src/b.gen.js",
        "dist/c.js",
        "node_modules/d/d.js",
        ".cache/e.js",
    ] {
        folder.write(&format!("app/{name}"), BUG);
    }
    assert_eq!(paths(&folder.check("app")), ["app/src/a.js"]);
    assert_eq!(paths(&folder.check("app/src")), ["app/src/a.js"]);
    assert_eq!(
        paths(&folder.check("app --no-ignore")),
        ["app/dist/c.js", "app/src/a.js", "app/src/b.gen.js"]
    );
    // What is named is checked, and once.
    assert_eq!(
        paths(&folder.check("app ./app/src/a.js app/src app/dist/c.js app/src/../src")),
        ["./app/src/a.js", "app/dist/c.js"]
    );
}

#[test]
fn a_bad_file_is_skipped_unless_it_is_all_there_is() {
    let folder = Folder::new();
    folder.write("src/good.js", BUG);
    let nested = format!("{}x{}", "(\n".repeat(100_000), ")\n".repeat(100_000));
    let bad: [(_, Vec<u8>, _); 7] = [
        (
            "src/broken.js",
            "a;\npoll(1,, 2);".into(),
            "line 2, column 8",
        ),
        ("src/huge.js", vec![b'\n'; 17 << 20], "16 MiB"),
        ("src/latin.js", b"'\xe9'".into(), "not UTF-8"),
        ("src/lib.min.js", BUG.into(), "minified"),
        ("src/mac.js", "a;\r".repeat(100).into(), "CR alone"),
        ("src/nested.js", nested.into(), "limit of 4000"),
        ("A.java", "class A {}".into(), "is java"),
    ];
    for (name, text, cause) in &bad {
        folder.write(name, text);
        folder.fails(&format!("check {name} --model @model"), &[name, cause]);
    }
    let report = folder.check("src A.java");
    assert_eq!(paths(&report), ["src/good.js"]);
    let skipped = rows(&report["skipped"], &["path", "reason"]);
    assert_eq!(skipped.len(), bad.len());
    for (row, (name, _, cause)) in skipped.iter().zip(bad) {
        assert!(row.starts_with(name) && row.contains(cause), "{row}");
    }
    let (_, stderr) = folder.exits(1, "check src --model @model");
    assert!(stderr.starts_with("skipped src/broken.js: "), "{stderr}");
    assert!(stderr.ends_with("(1 line); 6 skipped\n"), "{stderr}");

    folder.fails("check src absent --model @model", &["absent"]);
    folder.fails("check src --threshold 2", &["from 0 to 1"]);
    folder.fails("fix src/good.js --format sarif", &["only `check`"]);
}

#[test]
fn a_folder_without_a_checked_file_says_why() {
    let folder = Folder::new();
    folder.write("broken/a.js", "(");
    folder.fails(
        "check broken --model @model",
        &["broken/a.js", "syntax error"],
    );
    folder.write("docs/notes.txt", BUG);
    folder.write("app/.ignore", "dist");
    folder.write("app/dist/a.js", BUG);
    folder.write("app/A.java", "class A {}");
    for (path, why) in [
        ("docs", "none of a known language"),
        (
            "app",
            "passed over 1: named by a .gitignore or .ignore file",
        ),
        ("app", "passed over 1: in java"),
        ("broken --exclude a.js", "passed over 1: excluded"),
    ] {
        let (_, stderr) = folder.exits(0, &format!("check {path} --model @model"));
        assert!(
            stderr.starts_with("found no file to check\n") && stderr.contains(why),
            "{stderr}"
        );
    }
}

#[test]
fn a_long_data_uri_does_not_make_a_file_minified() {
    let folder = Folder::new();
    let uri = format!(
        "const logo = 'data:image/png;base64,{}';\n",
        "QUJD".repeat(5000)
    );
    folder.write("a.js", uri + &bugs(9));
    assert_eq!(paths(&folder.check("a.js")).len(), 9);
    folder.write("b.js", "function a(b){return b+1}".repeat(100));
    folder.fails("check b.js --model @model", &["minified"]);
}

#[test]
fn flow_files_and_the_scripts_of_components_are_checked_and_patched() {
    let folder = Folder::new();
    for (name, around) in [
        ("a.js", "// @flow\nopaque type Id = ?string;\nBUG"),
        ("c.js", "// @flow\nexport v from './m';\nBUG"),
        (
            "B.vue",
            "<template><p title=\"<template>\"/></template><docs><script></docs>\n<script>/* @flow */ let a: ?B;\nBUG</script>",
        ),
        (
            "B.svelte",
            "{@html `<script>${a}</script>`}<script type=\"text/x\"><b></script>\n<script lang = 'ts'>let a: B;\nBUG</script>",
        ),
        ("b.js", "export v from './m';\n\nBUG"),
        (
            "A.vue",
            "<template><p>é {{ poll(100, a) }}</p></template>\n<script setup lang=\"ts\">let a: Id;\nBUG</script>\n",
        ),
        (
            "A.svelte",
            "<!-- <script> -->\r\n<script>\r\nBUG</script>\r\n{#if a}<b>é</b>{/if}",
        ),
    ] {
        folder.write(name, around.replace("BUG", BUG));
        let found = rows(&folder.check(name)["findings"], &["line"]);
        assert_eq!(found, ["3"], "{name}");
        folder.succeeds(&format!("fix {name} --model @model --apply"));
        assert_eq!(
            folder.read(name),
            around.replace("BUG", "poll(tick, 100);\n")
        );
    }
}

#[test]
fn files_of_many_batches_keep_their_own_findings_at_any_thread_count() {
    let folder = Folder::new();
    let padding = "// Fills a batch.\n".repeat(5_000);
    let mut expected = Vec::new();
    for n in 10..30 {
        let before = "poll(tick, 100);\n".repeat(if n == 12 { 5_000 } else { n });
        let bug = if n % 3 == 0 { BUG } else { "" };
        folder.write(&format!("src/{n}.js"), [&before, bug, &padding].concat());
        expected
            .extend((n % 3 == 0).then(|| format!("src/{n}.js | {}", before.lines().count() + 1)));
    }
    let report = folder.check("src");
    assert_eq!(rows(&report["findings"], &["path", "line"]), expected);
    let mut command = folder.command("check src --model @model --format json");
    let (_, stdout, _) = run(command.env("RAYON_NUM_THREADS", "3"));
    assert_eq!(stdout.parse::<Value>().unwrap(), report);
}

#[test]
fn looking_for_a_gpu_prints_only_the_device() {
    let folder = Folder::new();
    folder.write("app.js", BUG);
    let mut command = folder.command("check app.js --model @model --device auto --format json");
    let (.., stderr) = run(command.env_remove("XDG_RUNTIME_DIR"));
    assert!(
        stderr.starts_with("device: ") && stderr.lines().count() == 1,
        "{stderr}"
    );
}

#[test]
fn a_long_function_that_moves_is_not_printed_whole() {
    let folder = Folder::new();
    let steps: String = (0..40).map(|n| format!("  step{n}();\n")).collect();
    folder.write("app.js", format!("poll(100, () => {{\n{steps}}});\n"));
    let (stdout, _) = folder.exits(1, "check app.js --model @model --threshold 0");
    assert!(
        stdout.contains("}, 100);") && !stdout.contains("step20"),
        "{stdout}"
    );
}

#[test]
fn the_library_checks_a_file_or_a_part_of_it() {
    use repairkit::core::{FrontEnd, SourceFile, Span};
    use repairkit::repair::{Finding, Repairer};
    use repairkit::{codec::Registry, js::JavaScript, seq2seq::Device};

    let model = crate::SHARED.join("model");
    let repairer = Repairer::load(model, &Registry::builtin(), &Device::cpu()).unwrap();
    let scanner = repairer.scanner(&JavaScript).unwrap();
    let source = SourceFile::new("app.js", bugs(3)).unwrap();
    let file = JavaScript.parse(source).unwrap();
    let lines = |found: Vec<Finding>| {
        Vec::from_iter(
            found
                .iter()
                .map(|finding| finding.suggestion.patch().unwrap().line()),
        )
    };
    assert_eq!(lines(scanner.file(&file).unwrap()), [1, 2, 3]);
    let in_second = Span::new(BUG.len() as u32 + 5, BUG.len() as u32 + 6);
    assert_eq!(lines(scanner.within(&file, in_second).unwrap()), [2]);
}

#[test]
fn fix_patches_what_check_reports() {
    let folder = Folder::new();
    let text = "poll(100, a);\npoll(100, b); // repairkit-ignore\nif (c <= size) poll(100, poll(100, d));\npoll(e, 100);\n";
    for flags in ["", "--threshold 0"] {
        folder.write("app.js", text);
        let report = folder.check(&format!("app.js {flags}"));
        let findings = report["findings"].as_array().unwrap();
        assert!(findings.len() >= 3 && findings.iter().all(|finding| finding["line"] != 2));
        let edits = findings.iter().map(|finding| {
            let edit = &finding["edit"];
            let places = ["line", "column", "end_line", "end_column"].map(|key| &edit[key]);
            (places, &edit["text"])
        });
        let expected = edited(text, edits);
        folder.succeeds(&format!("fix app.js {flags} --model @model --apply"));
        assert_eq!(folder.read("app.js"), expected);
    }

    folder.write("app.js", BUG);
    let confidence = folder.check("app.js")["findings"][0]["confidence"].clone();
    let found = &folder.json("fix app.js --model @model")["patches"][0];
    assert_eq!(found["confidence"], confidence);
    assert!(found["score"].as_f64().unwrap() > 1.0, "{found}");
    assert_eq!(
        folder.check(&format!("app.js --threshold {confidence}"))["findings"],
        json!([])
    );
}

/// Makes edits that are given as a start line and column, an end line and column, and text.
fn edited<'a>(text: &str, edits: impl Iterator<Item = ([&'a Value; 4], &'a Value)>) -> String {
    let offset = |line: &Value, column: &Value| {
        let [line, column] = [line, column].map(|place| place.as_u64().unwrap() as usize - 1);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + text[start..].char_indices().nth(column).unwrap().0
    };
    let mut edits: Vec<_> = edits
        .map(|([a, b, c, d], new)| (offset(a, b)..offset(c, d), new))
        .collect();
    edits.sort_by_key(|(range, _)| range.start);
    let mut text = text.to_owned();
    for (range, new) in edits.into_iter().rev() {
        text.replace_range(range, new.as_str().unwrap());
    }
    text
}

const UNFIXED: &str = "say('😀'); poll(100,\r\n  tick);\r\nif (used <= size) stop();\r\n";

fn sarif(folder: &Folder) -> String {
    folder.write("src/my app#é.js", UNFIXED);
    folder.write("src/broken.js", "(");
    folder
        .exits(1, "check ./src --model @model --format sarif")
        .0
}

#[test]
fn the_fixes_of_a_sarif_log_repair_the_file() {
    let log: Value = sarif(&Folder::new()).parse().unwrap();
    let (run, uri) = (&log["runs"][0], "/physicalLocation/artifactLocation/uri");
    let bugs = ["swapped-arguments", "wrong-operator"];
    assert_eq!(rows(&run["tool"]["driver"]["rules"], &["id"]), bugs);
    assert_eq!(rows(&run["results"], &["ruleId"]), bugs);
    let found = &run["results"][0]["locations"][0];
    assert_eq!(found.pointer(uri).unwrap(), "src/my%20app%23%C3%A9.js");
    let skipped = &run["invocations"][0]["toolExecutionNotifications"][0]["locations"][0];
    assert_eq!(skipped.pointer(uri).unwrap(), "src/broken.js");

    let edits = items(&run["results"]).map(|result| {
        let fix = &result["fixes"][0]["artifactChanges"][0]["replacements"][0];
        let keys = ["startLine", "startColumn", "endLine", "endColumn"];
        (
            keys.map(|key| &fix["deletedRegion"][key]),
            &fix["insertedContent"]["text"],
        )
    });
    assert_eq!(
        edited(UNFIXED, edits),
        "say('😀'); poll(tick,\r\n  100);\r\nif (used < size) stop();\r\n"
    );
}

#[test]
fn a_sarif_log_has_what_code_scanning_needs() {
    let folder = Folder::new();
    folder.write("b.js", "a = };");
    let run = |text: &str| {
        folder.write("a.js", text);
        let (log, _) = folder.exits(1, "check --model @model --format sarif");
        log.parse::<Value>().unwrap()["runs"][0].take()
    };
    let prints = |run: &Value| rows(&run["results"], &["partialFingerprints"]);
    let (first, moved) = (run(&BUG.repeat(2)), run(&format!("\n\n{}", BUG.repeat(2))));
    assert_eq!(prints(&first), prints(&moved));
    assert_ne!(prints(&first)[0], prints(&first)[1]);
    let rule = &first["tool"]["driver"]["rules"][0];
    assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string());

    folder.write("b.js", "class A extends B ;");
    let skipped = &run(BUG)["invocations"][0]["toolExecutionNotifications"][0];
    assert_holds(skipped["message"]["text"].as_str().unwrap(), &["'{{'"]);
}

#[test]
#[ignore = "needs check-jsonschema on the PATH, and the SARIF 2.1.0 schema in REPAIRKIT_SARIF_SCHEMA"]
fn a_sarif_log_is_valid_against_its_schema() {
    let folder = Folder::new();
    let schema = std::env::var_os("REPAIRKIT_SARIF_SCHEMA").unwrap();
    let is_valid = |log: &str| {
        folder.write("log.json", log);
        let mut validator = std::process::Command::new("check-jsonschema");
        // One pattern of the published schema has a stray `]`, which a Unicode regex refuses.
        validator
            .args(["--regex-variant", "nonunicode", "--schemafile"])
            .arg(&schema)
            .arg(folder.path("log.json"));
        validator.status().unwrap().success()
    };
    let log = sarif(&folder);
    assert!(is_valid(&log));
    assert!(!is_valid(&log.replace("deletedRegion", "region")));
    assert!(is_valid(&folder.succeeds(
        "check @corpus/a --model @model --threshold 1 --format sarif"
    )));
}
