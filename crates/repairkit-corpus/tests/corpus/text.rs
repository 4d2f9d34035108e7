use std::fs;

use proptest::prelude::*;
use repairkit_core::{Protocol, Sample, Site};
use repairkit_corpus::{
    Dataset, Error, ImportOptions, Manifest, ParallelFiles, ReadOptions, Split, TextPair,
};
use repairkit_corpus::{import, join_tokens, read_token_lines, split_tokens};
use repairkit_js::JavaScript;

use crate::{Folder, assert_says, options};

fn import_text(
    folder: &Folder,
    source: &str,
    target: &str,
    options: &ImportOptions,
) -> Result<Manifest, Error> {
    let files = ParallelFiles::new(
        folder.write("source.txt", source),
        folder.write("target.txt", target),
    );
    import(&files, options, &folder.path("data"))
}

fn pairs(folder: &Folder) -> [Vec<TextPair>; 3] {
    let dataset = Dataset::open(folder.path("data")).unwrap();
    Split::ALL.map(|split| {
        dataset
            .pairs(split, &ReadOptions::default())
            .unwrap_or_default()
    })
}

proptest! {
    #[test]
    fn any_tokens_survive_a_line(tokens in prop::collection::vec("([ \t\r\n％\u{feff}\u{2028}F02\\\\]|\\PC){0,6}", 0..5)) {
        let line = join_tokens(&tokens);
        prop_assert_eq!(line.split_whitespace().count(), tokens.len());
        prop_assert_eq!(split_tokens(&line), tokens);
    }
}

#[test]
fn foreign_text_reads_as_it_is() {
    assert_eq!(
        split_tokens(r#" "\n"  100％ ％zz"#),
        [r#""\n""#, "100％", "％zz"]
    );
}

#[test]
fn import_holds_pairs_out_however_the_files_were_saved() {
    let folder = Folder::new();
    let [source, target] = ["a", "b"].map(|word| {
        (1..=40)
            .map(|n| format!("{word} {n}\n"))
            .collect::<String>()
    });
    import_text(&folder, &source, &target, &ImportOptions::default()).unwrap();
    let clean = pairs(&folder);
    assert_eq!(clean.each_ref().map(Vec::len), [36, 2, 2]);
    assert!(
        clean
            .iter()
            .flatten()
            .all(|pair| pair.source == ["a", &pair.id] && pair.target == ["b", &pair.id])
    );

    let saved = format!("\u{feff}{}\r\n", source.replace('\n', "\r\n"));
    import_text(
        &folder,
        &saved,
        target.trim_end(),
        &ImportOptions::default(),
    )
    .unwrap();
    assert_eq!(pairs(&folder), clean);

    let mut given = ImportOptions::default();
    given.validation = Some(ParallelFiles::new(
        folder.write("v.src", "x"),
        folder.write("v.tgt", "y"),
    ));
    import_text(&folder, &source, &target, &given).unwrap();
    assert_eq!(pairs(&folder).each_ref().map(Vec::len), [40, 1, 0]);
}

#[test]
fn copies_of_a_pair_stay_in_one_split() {
    let folder = Folder::new();
    let text: String = (0..200).map(|n| format!("a {}\n", n % 20)).collect();
    import_text(&folder, &text, &text, &ImportOptions::default()).unwrap();
    let [train, validation, test] = pairs(&folder);
    assert_eq!([train.len(), validation.len(), test.len()], [180, 10, 10]);
    for held_out in validation.iter().chain(&test) {
        assert!(train.iter().all(|pair| pair.source != held_out.source));
    }
}

#[test]
fn bad_parallel_text_says_why() {
    let import =
        |source, target| import_text(&Folder::new(), source, target, &ImportOptions::default());
    assert_says(
        import("a\nb\nc\n", "a\nb\n"),
        &["source.txt has 3 lines", "target.txt has 2"],
    );
    assert_says(import("\n", ""), &["source.txt: is empty"]);
    assert_says(
        import("a\n\nc\n", "a\nb\nc\n"),
        &["source.txt: line 2 is blank"],
    );
    assert_says(
        import("a\nb\n", "a\nb\n"),
        &["three distinct lines", "has 2"],
    );
}

#[test]
fn an_export_keeps_ids_and_tokens_with_spaces() {
    let folder = Folder::with_splits("\nf('a b', c); x < y;", "v;", "t;");
    folder.mutate(&options("all", Protocol::Strict)).unwrap();
    let tokens = |site: &Site| {
        site.tokens()
            .unwrap()
            .map(|token| token.text.to_owned())
            .collect()
    };
    let encode = |s: &Sample| {
        s.buggy
            .as_call()
            .map(|_| (tokens(&s.buggy), tokens(&s.fixed)))
    };
    let dataset = Dataset::open(folder.path("data")).unwrap();
    let export = |out| {
        dataset.export(
            &JavaScript,
            "LINE",
            &ReadOptions::default(),
            &folder.path(out),
            encode,
        )
    };
    let counts = export("text").unwrap()[&Split::Train];
    assert_eq!((counts.samples, counts.left_out), (2, 6));

    let sources = read_token_lines(&folder.path("text/train.source.txt")).unwrap();
    let targets = read_token_lines(&folder.path("text/train.target.txt")).unwrap();
    assert_eq!(sources[0], ["f", "(", "c", ",", "'a b'", ")"]);
    assert_eq!(targets, [sources[1].clone(), sources[1].clone()]);
    let rows = fs::read_to_string(folder.path("text/train.jsonl")).unwrap();
    let row: serde_json::Value = serde_json::from_str(rows.lines().next().unwrap()).unwrap();
    assert_eq!(row["id"], folder.samples(Split::Train)[0].id);
    assert_eq!(
        (&row["line"], &row["source"][4]),
        (&2.into(), &"'a b'".into())
    );

    let manifest = fs::read_to_string(folder.path("text/manifest.json")).unwrap();
    let manifest: serde_json::Value = manifest.parse().unwrap();
    assert_eq!(
        ["format", "version", "language", "protocol"].map(|key| manifest[key].to_string()),
        [
            r#""repairkit-export""#,
            "1",
            r#""javascript""#,
            r#""strict""#
        ]
    );
    export("text").unwrap();
    assert_says(export("data"), &["holds something other than an export"]);
}

#[test]
fn the_last_target_may_be_empty() {
    let folder = Folder::new();
    import_text(
        &folder,
        "a\nb\nc\nd\n",
        "w\nx\ny\n\n",
        &ImportOptions::default(),
    )
    .unwrap();
    let last = pairs(&folder)
        .concat()
        .into_iter()
        .find(|it| it.source == ["d"]);
    assert!(last.unwrap().target.is_empty());
}
