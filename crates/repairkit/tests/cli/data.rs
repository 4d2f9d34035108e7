//! `corpus`, `dataset`, `encode` and `embed`.

use serde_json::json;

use crate::{Folder, assert_holds};

#[test]
fn encode_gives_lines_columns_and_tokens() {
    let folder = Folder::new();
    folder.write(
        "app.js",
        "\u{feff}f(é, 1);\r\n\té = poll(rowCount, 'a b');\r\n",
    );
    let sites = &folder.json("encode app.js --repr wt1 --line 2")["sites"];
    let tokens = ["poll", "(", "rowCount", ",", "a b", ")"];
    assert_eq!(
        *sites,
        json!([{ "line": 2, "column": 6, "kind": "call", "tokens": tokens }])
    );

    let names = |data| {
        folder.json(&format!("encode app.js --repr TF1 {data}"))["sites"][1]["tokens"][2].clone()
    };
    assert_eq!([names(""), names("--data @data")], ["rowCount", "Var_1"]);
    folder.fails("encode app.js --repr WT9", &["`WT9`", "WT1, WT2"]);
}

#[test]
fn bad_files_of_a_corpus_are_skipped_and_counted() {
    let folder = Folder::new();
    folder.write_corpus();
    folder.write("corpus/a/broken.js", "poll(1,, 2);");
    folder.write("corpus/b/latin.js", b"poll('\xe9', 2);");
    let mutate = "dataset mutate corpus --out";
    let (stdout, stderr) = folder.exits(0, &format!("{mutate} data --bug Swapped-Arguments"));
    assert_holds(&stderr, &["a/broken.js: syntax error at line 1"]);
    assert_holds(&stdout, &["not UTF-8", "does not parse"]);

    for (rest, parts) in [
        ("data --bug typo", &["`typo`", "wrong-operator"][..]),
        ("corpus/a", &["something other than a data set"]),
    ] {
        folder.fails(&format!("{mutate} {rest}"), parts);
    }
    assert_eq!(folder.read("corpus/a/broken.js"), "poll(1,, 2);");
    folder.write("empty/notes.txt", "");
    folder.fails("dataset mutate empty --out none", &["empty"]);
}

#[test]
fn fetch_names_an_unknown_key_of_its_list() {
    let folder = Folder::new();
    folder.write("list.toml", "[training]\n");
    folder.fails(
        "corpus fetch list.toml --out corpus",
        &["list.toml", "training", "validation"],
    );
}

#[test]
fn audit_gives_round_trips_and_ceilings() {
    let folder = Folder::new();
    for sites in ["", "--corpus @corpus"] {
        let audit = folder.json(&format!(
            "dataset audit @data --repr WT1 --repr DB3 {sites}"
        ));
        let [words, types] = [0, 1].map(|index| &audit["representations"][index]);
        // Three files, three bugs, and a buggy and a correct sample of each.
        assert_eq!(words["without_leak"], json!({ "count": 18, "total": 18 }));
        assert_eq!(words["round_trip"], json!({ "count": 300, "total": 300 }));
        assert_eq!(
            words["ceilings"]["swapped-operands"],
            json!({ "count": 150, "total": 150 })
        );
        assert_eq!(types["round_trip"], json!(null));
        assert_eq!(types["ceilings"]["swapped-operands"]["count"], 0);
    }
    assert!(folder.succeeds("dataset audit @data").contains("AST4"));
    folder.fails("dataset audit @data --repr LINE", &["LINE does not apply"]);
}

#[test]
fn embed_writes_vectors_that_start_a_model() {
    let folder = Folder::new();
    let trained = folder
        .json("embed @data --method glove --dimensions 12 --out v.txt --nearest poll --top 3");
    assert_eq!(trained["nearest"]["poll"].as_array().unwrap().len(), 3);
    let read = folder.json("embed --vectors v.txt --nearest poll --top 3");
    assert_eq!(
        read["nearest"]["poll"][0]["token"],
        trained["nearest"]["poll"][0]["token"]
    );
    folder.fails("embed --vectors v.txt --nearest absent", &["absent"]);

    let train = "train @data --device cpu --steps 1 --out model --embeddings";
    assert_eq!(
        folder.json(&format!("{train} v.txt"))["settings"]["model"]["embedding_size"],
        12
    );
    folder.fails(
        &format!("{train} v.txt --set embedding_size=8"),
        &["12 values", "`embedding_size` is 8"],
    );
    folder.fails(&format!("{train} glov"), &["no file glov", "skipgram"]);

    folder.write("notes.txt", "mine");
    folder.fails(
        "embed @data --out notes.txt",
        &["notes.txt", "left as it is"],
    );
    assert_eq!(folder.read("notes.txt"), "mine");
}

#[cfg(unix)]
#[test]
fn fetch_works_under_a_users_npm_settings_and_inside_their_project() {
    if !crate::installed::has("npm") {
        return;
    }
    let folder = Folder::new();
    // npm packs a folder without the network, so this wrapper gives it one for the package's name.
    folder.write(
        "tiny/package.json",
        r#"{"name": "tiny", "version": "1.0.0"}"#,
    );
    folder.write("tiny/index.js", "f(a, b);");
    let tiny = folder.path("tiny").display().to_string();
    let wrapper = format!(
        "#!/bin/sh\nfor it; do shift; [ $it = tiny@1.0.0 ] && it='{tiny}'; set -- \"$@\" \"$it\"; done\nPATH=$OLD_PATH exec npm --offline \"$@\"\n"
    );
    folder.write("bin/npm", wrapper);
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(folder.path("bin/npm"), executable).unwrap();
    folder.write("app/npmrc", format!("pack-destination={tiny}"));
    folder.write(
        "app/package.json",
        r#"{"devEngines": {"packageManager": {"name": "pnpm"}}}"#,
    );
    folder.write("list.toml", "[train]\n'tiny@1.0.0' = ['.']");

    let mut fetch = folder.command("corpus fetch list.toml --out corpus");
    fetch
        .env("OLD_PATH", std::env::var("PATH").unwrap())
        .env("PATH", folder.path("bin"));
    fetch
        .env("TMPDIR", folder.path("app"))
        .env("npm_config_userconfig", folder.path("app/npmrc"));
    let output = fetch.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(folder.read("corpus/tiny@1.0.0/index.js"), "f(a, b);");
}

#[test]
fn a_day_that_no_calendar_has_is_refused() {
    let folder = Folder::new();
    let mine = |day| format!("dataset mine absent --test-from {day} --out data");
    for day in ["2024-02-31", "2023-02-29", "1900-02-29", "2024-04-31"] {
        folder.fails(&mine(day), &[day]);
    }
    for day in ["2024-02-29", "2000-02-29", "2024-12-31"] {
        folder.fails(&mine(day), &["absent"]);
    }
}
