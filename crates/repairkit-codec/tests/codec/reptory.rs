//! The test expressions that the first paper's authors published (`annon-reptory/reptory`).

use std::path::PathBuf;

use repairkit_codec::{Input, Registry, State, token};
use repairkit_core::{Operand, Protocol, Site};
use repairkit_metrics::{MeanEditDistance, Metric, edit_distance};
use serde::Deserialize;
use serde_json::json;

fn read(name: &str) -> String {
    let folder = std::env::var_os("REPAIRKIT_REPTORY").expect("REPAIRKIT_REPTORY is not set");
    std::fs::read_to_string(PathBuf::from(folder).join(name)).expect(name)
}

fn site(row: &State) -> Site {
    fn field<'a, T: Deserialize<'a>>(value: &'a State, name: &str) -> T {
        T::deserialize(&value[name]).unwrap()
    }
    let [left, right] = [&row["left"], &row["right"]].map(|side| {
        let name: &str = field(side, "name");
        Operand::new(name, field(side, "kind"), field(side, "type"))
    });
    Site::binary(left, field(row, "operator"), right)
}

fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "needs REPAIRKIT_REPTORY, a folder with binary-test.jsonl and binary-tf1-idioms.json"]
fn matches_the_published_rows_and_edit_distances() {
    let rows: Vec<State> = read("binary-test.jsonl")
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(rows.len(), 142_503);
    let idioms: State = read("binary-tf1-idioms.json").parse().unwrap();
    let texts = |name: &str| -> Vec<String> {
        let source = json!({ "name": name, "state": { "kept": idioms } });
        let saved = json!({ "version": 1, "protocol": Protocol::Strict, "source": source });
        let codecs = Registry::builtin().restore(&saved).unwrap();
        let text = |row| token::readable(&codecs.encode_source(Input::new(&site(row))).unwrap());
        rows.iter().map(|row| collapse(&text(row))).collect()
    };
    let wt1 = texts("WT1");
    // The last column is the paper's Table 9.
    for (name, allowed, distance) in [
        ("WT1", 0, "0.0"),
        ("WT2", 9, "13.9"),
        ("DB1", 0, "6.7"),
        ("DB3", 0, "23.4"),
        ("TF1", 0, "15.5"),
    ] {
        let ours = texts(name);
        let differs =
            |(text, row): &(&String, &State)| **text != collapse(row[name].as_str().unwrap());
        let mismatches = ours.iter().zip(&rows).filter(differs).count();
        let distances: Vec<_> = ours
            .iter()
            .zip(&wt1)
            .map(|(text, plain)| edit_distance(text, plain))
            .collect();
        let mean = MeanEditDistance.value(&distances).unwrap();
        println!("{name}: {mismatches} rows differ, mean edit distance {mean:.4}");
        assert!(mismatches <= allowed, "{name}");
        assert_eq!(format!("{mean:.1}"), distance, "{name}");
    }
}
