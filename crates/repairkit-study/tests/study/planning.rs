use repairkit_core::Protocol;
use repairkit_study::{Error, Row, RowSpec, Study};

use crate::{Lab, assert_refused};

fn plan(text: &str) -> Result<Vec<Row>, Error> {
    let lab = Lab::new();
    lab.runner.plan(&Study::read(lab.file("mine.toml", text))?)
}

fn builtin(name: &str) -> Vec<Row> {
    let study = Study::builtin(name).unwrap();
    Lab::new().runner.plan(&study).unwrap()
}

#[test]
fn the_matrix_has_51_rows_under_each_protocol() {
    for (name, protocol) in [("paper", Protocol::Paper), ("STRICT", Protocol::Strict)] {
        let mut rows = builtin(name);
        rows.retain(|row| row.name.starts_with('E'));
        assert_eq!(rows.len(), 51);
        assert!(rows.iter().all(|row| row.protocol == protocol));
        assert!(rows.iter().all(|row| row.settings == rows[0].settings));
        assert_eq!(rows[0].settings.model.copy, protocol == Protocol::Strict);

        let row = |id: &str| rows.iter().find(|row| row.is_named(id));
        assert!(row("swapped-arguments/E6").is_some() && row("wrong-operator/E6").is_none());
        let [mixed, embedded] = ["E15", "E20"].map(|name| row(name).unwrap());
        assert_eq!((mixed.stage, mixed.among.len()), (2, 13));
        assert_eq!((embedded.stage, embedded.among.len()), (3, 17));
        assert!(!embedded.among.iter().any(|id| id.contains("E14")));
    }
}

#[test]
fn every_built_in_study_takes_every_preset() {
    assert_eq!(builtin("copy").len(), 3 * 4 * 2 * 2);
    let runner = Lab::new().runner;
    // These need a data set of lines, and the command line's tests give them one.
    let of_lines = ["sequencer-ablation", "real-fixes", "methods"];
    for name in Study::builtin_names().filter(|name| !of_lines.contains(name)) {
        for preset in repairkit_seq2seq::Settings::PRESETS {
            let mut study = Study::builtin(name).unwrap();
            study.preset = preset.to_string();
            runner.plan(&study).unwrap();
        }
    }
}

#[test]
fn a_row_differs_from_the_base_only_in_its_factors() {
    let rows = plan(
        "bugs = ['swapped-operands']\nseeds = [4, 9]\nbase.steps = 7\nbase.dropout = 0.3\n\
         [[rows]]\nname = 'R'\ndropout = 0.5\nvary.target = ['TF1', 'DB1']\nvary.copy = [false]",
    );
    let rows = rows.unwrap();
    let ids: Vec<_> = rows.iter().map(|row| &row.id[17..]).collect();
    let [first, second] = ["R copy=false target=TF1", "R copy=false target=DB1"];
    let expected = [(first, 4), (first, 9), (second, 4), (second, 9)];
    assert_eq!(ids, expected.map(|(name, seed)| format!("{name}/{seed}")));

    let mut settings = repairkit_seq2seq::Settings::small();
    (settings.training.steps, settings.training.dropout) = (7, 0.5);
    (settings.training.seed, settings.model.copy) = (9, false);
    assert_eq!((&rows[3].settings, &*rows[3].source), (&settings, "WT1"));
}

#[test]
fn repeats_add_seeds_and_leave_the_choice_to_the_first() {
    let mut study = Study::builtin("strict").unwrap();
    study.repeat = vec!["wrong-operator/e1".into(), "E15".into()];
    let rows = Lab::new().runner.plan(&study).unwrap();
    assert_eq!(rows.len(), builtin("strict").len() + 2 + 3 * 2);
    let mut among = rows.iter().flat_map(|row| &row.among);
    assert!(among.all(|id| id.ends_with("/0")));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "bugs = ['wrong-operator']\n[[rows]]\nname = 'A'\nsource = 'DB1'\nbatch_size = 8\n";
    let odd = clean.replace("wrong", "Wrong").replace("DB1", "db1");
    let odd = format!("\u{feff}{}\r\n", odd.replace('\n', "\r\n"));
    let [clean, odd] = [clean, &odd].map(|text| plan(text).unwrap().remove(0));
    assert_eq!(
        (clean.id, clean.source, clean.settings),
        (odd.id, odd.source, odd.settings)
    );
}

#[test]
fn a_mistake_is_named_with_what_would_do() {
    for (text, parts) in [
        ("seed = 1", &["mine.toml", "`seed`", "`seeds`"][..]),
        ("version = 2\nnovel = 1", &["version 2", "newer than 1"]),
        ("", &["no rows"]),
        ("seeds = []", &["`seeds` is empty"]),
        ("preset = 'huge'", &["huge", "reptory"]),
        ("bugs = ['typo']", &["typo", "wrong-operator"]),
        ("rows = [{ stpes = 1 }]", &["stpes", "steps", "protocol"]),
        ("rows = [{ name = 'A', steps = 0 }]", &["row A", "`steps`"]),
        ("rows = [{ source = 'WT9' }]", &["WT9", "WT2"]),
        ("rows = [{ embedding = 'bert' }]", &["bert", "glove"]),
        ("rows = [{ vary.copy = [] }]", &["no level of `copy`"]),
        ("rows = [{ name = 'a' }, { name = 'A' }]", &["two rows"]),
        ("rows = [{ source = '#1' }]", &["`#1`", "`among`"]),
        ("rows = [{ among = ['later'] }]", &["earlier row `later`"]),
        ("rows = [{}]\nrepeat = ['E1']", &["`E1`", "/base"]),
        (
            "rows = [{ source = 'FS1', bugs = ['wrong-operator'] }]",
            &["FS1 does not apply to a binary expression", "TF1"],
        ),
        (
            "bugs = ['wrong-operator']\nrows = [{ source = 'FS1' }]",
            &["FS1 does not apply"],
        ),
    ] {
        assert_refused(plan(text), parts);
    }
    assert_refused(Study::builtin("papers"), &["papers", "quickstart"]);
}

#[test]
fn the_estimate_follows_the_work() {
    let lab = Lab::new();
    let mut study = lab.study(&[]);
    let row = |name, steps| RowSpec::new(name).with("steps", steps);
    let tree = row("tree", 100).with("representation", "AST1");
    study.rows = vec![row("short", 100), row("long", 200), tree];
    let seconds = lab.runner.estimate(&study).unwrap();
    assert!(seconds[0] < seconds[1] && seconds[0] < seconds[2]);
}
