use proptest::prelude::*;
use repairkit_core::{Sample, Site};
use repairkit_corpus::{
    Error, ImportOptions, Manifest, ParallelFiles, ReadOptions, Split, TextPair,
};
use repairkit_corpus::{import, join_tokens, read_token_lines, split_tokens};
use repairkit_js::JavaScript;

use crate::{Folder, assert_says};

fn files(folder: &Folder, name: &str, source: &str, target: &str) -> ParallelFiles {
    let write = |side, text| folder.write(&format!("{name}/{side}.txt"), text);
    ParallelFiles::new(write("source", source), write("target", target))
}

fn import_text(folder: &Folder, source: &str, target: &str) -> Result<Manifest, Error> {
    let files = files(folder, "main", source, target);
    import(&files, &ImportOptions::default(), &folder.path("data"))
}

fn pairs(folder: &Folder) -> [Vec<TextPair>; 3] {
    let (data, all) = (folder.dataset(), ReadOptions::default());
    Split::ALL.map(|split| data.pairs(split, &all).unwrap_or_default())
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
    let [source, target] =
        ["a", "b"].map(|word| String::from_iter((1..=40).map(|n| format!("{word} {n}\n"))));
    import_text(&folder, &source, &target).unwrap();
    let clean = pairs(&folder);
    assert_eq!(clean.each_ref().map(Vec::len), [36, 2, 2]);
    for pair in clean.iter().flatten() {
        assert!(pair.source == ["a", &pair.id] && pair.target == ["b", &pair.id]);
    }

    let saved = format!("\u{feff}{}\r\n", source.replace('\n', "\r\n"));
    import_text(&folder, &saved, target.trim_end()).unwrap();
    assert_eq!(pairs(&folder), clean);

    let mut given = ImportOptions::default();
    given.validation = Some(files(&folder, "validation", "x", "y"));
    let main = files(&folder, "main", &source, &target);
    import(&main, &given, &folder.path("data")).unwrap();
    assert_eq!(pairs(&folder).each_ref().map(Vec::len), [40, 1, 0]);
}

#[test]
fn copies_of_a_pair_stay_in_one_split() {
    let folder = Folder::new();
    let text: String = (0..200).map(|n| format!("a {}\n", n % 20)).collect();
    import_text(&folder, &text, &text).unwrap();
    let [train, validation, test] = pairs(&folder);
    assert_eq!([train.len(), validation.len(), test.len()], [180, 10, 10]);
    for held_out in validation.iter().chain(&test) {
        assert!(train.iter().all(|pair| pair.source != held_out.source));
    }
}

#[test]
fn bad_parallel_text_says_why() {
    for (source, target, cause) in [
        (
            "a\nb\nc\n",
            "a\nb\n",
            "source.txt has 3 lines … target.txt has 2",
        ),
        ("\n", "", "source.txt: is empty"),
        ("a\n\nc\n", "a\nb\nc\n", "source.txt: line 2 is blank"),
        ("a\nb\n", "a\nb\n", "three distinct lines … has 2"),
    ] {
        assert_says(import_text(&Folder::new(), source, target), cause);
    }
}

#[test]
fn an_export_keeps_ids_and_tokens_with_spaces() {
    let folder = Folder::with_splits("\nf('a b', c); x < y;", "v;", "t;");
    folder.plant("all");
    let tokens = |site: &Site| site.tokens().unwrap().texts().map(String::from).collect();
    let encode = |Sample { buggy, fixed, .. }: &Sample| {
        buggy.as_call().map(|_| (tokens(buggy), tokens(fixed)))
    };
    let (data, all) = (folder.dataset(), ReadOptions::default());
    let export = |out| data.export(&JavaScript, "LINE", &all, &folder.path(out), encode);
    let counts = export("text").unwrap()[&Split::Train];
    assert_eq!((counts.samples, counts.left_out), (2, 6));

    let sources = read_token_lines(&folder.path("text/train.source.txt")).unwrap();
    let targets = read_token_lines(&folder.path("text/train.target.txt")).unwrap();
    assert_eq!(sources[0], ["f", "(", "c", ",", "'a b'", ")"]);
    assert_eq!(targets, [sources[1].clone(), sources[1].clone()]);
    let rows = folder.read("text/train.jsonl");
    let row: serde_json::Value = serde_json::from_str(rows.lines().next().unwrap()).unwrap();
    assert_eq!(row["id"], folder.samples(Split::Train)[0].id);
    assert_eq!(row["line"], 2);
    assert_eq!(row["source"][4], "'a b'");

    let manifest: serde_json::Value = folder.read("text/manifest.json").parse().unwrap();
    assert_eq!(manifest["format"], "repairkit-export");
    assert_eq!(manifest["version"], 1);
    assert_eq!(manifest["language"], "javascript");
    assert_eq!(manifest["protocol"], "strict");
    export("text").unwrap();
    assert_says(export("data"), "holds something other than an export");
}

#[test]
fn the_last_target_may_be_empty() {
    let folder = Folder::new();
    import_text(&folder, "a\nb\nc\nd\n", "w\nx\ny\n\n").unwrap();
    let mut pairs = pairs(&folder).into_iter().flatten();
    let last = pairs.find(|pair| pair.source == ["d"]);
    assert!(last.unwrap().target.is_empty());
}
