use serde_json::json;

use super::{LINES, column};
use crate::Folder;

#[test]
fn the_ablation_runs_on_a_data_set_of_lines() {
    let options = format!(
        "sequencer-ablation --data {}/data --out run --device cpu --preset small --steps 1 \
         --set batch_size=2 --set beam=2 --set max_target_tokens=8 --validation-samples 2",
        *LINES
    );
    let folder = Folder::new();
    let run = folder.json(&format!("study run {options} --row no-copy --row 0-golden"));
    let rows = &run["rows"];
    assert_eq!(column(rows, "source"), json!(["LINE", "ABC"]));
    assert_eq!(rows[1]["test"]["groups"][0]["buggy"], 4);

    let plan = &folder.json(&format!("study plan {options}"))["rows"];
    let seconds = |row: usize| plan[row]["seconds"].as_f64().unwrap();
    assert_eq!(plan[11]["name"], "11-no-context");
    assert!(seconds(11) < seconds(2));
}

#[test]
fn the_study_of_real_fixes_runs_each_representation_in_each_architecture() {
    let run = Folder::new().json(&format!(
        "study run real-fixes --data {}/data --out run --device cpu --steps 1 \
         --set batch_size=2 --set beam=2 --set max_target_tokens=8 --validation-samples 2",
        *LINES
    ));
    let sources = column(&run["rows"], "source");
    let mut sources: Vec<String> = serde_json::from_value(sources).unwrap();
    assert_eq!(sources.len(), 24);
    sources.sort();
    sources.dedup();
    assert_eq!(sources, ["ABC-METHOD", "EDIT", "LINE", "rk-SCOPE"]);
}
