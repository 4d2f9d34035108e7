use std::collections::HashMap;

use super::{named, with_run};
use crate::{assert_holds, items};

#[test]
fn a_users_text_stays_text() {
    let (folder, _) = with_run();
    folder.succeeds("study report --out run");
    folder.succeeds("study survey --out run");
    let page = folder.read("run/report/report.html");
    assert!(page.contains("&lt;&#x2f;script&gt;") && !page.contains("script>"));
    assert!(page.contains("=1+1_50%&lt;b&gt;") && !page.contains("50%<b>"));
    assert!(page.contains("&lt;b&gt;Bold"));
    let picture = folder.read("run/report/overview.svg");
    assert!(picture.contains("=1+1_50%&lt;b&gt;"));
    let survey = folder.read("run/survey.html");
    assert!(survey.contains("&lt;&#x2f;script&gt;"));
    assert_eq!(survey.matches("</script>").count(), 1);

    let csv = folder.read("run/report/paired.csv");
    let latex = folder.read("run/report/report.tex");
    assert!(
        csv.contains(",'=1+1_50%<b>,") && !csv.contains(",="),
        "{csv}"
    );
    assert!(latex.contains(r"=1+1\_50\%\textless{}b\textgreater{} & TF1"));
    assert!(latex.contains(r"no \&\& or \textbar{}\textbar{}"));
}

#[test]
fn the_page_has_curves_and_heat_maps_and_needs_no_other_file() {
    let (folder, _) = with_run();
    folder.succeeds("study report --out run");
    let page = folder.read("run/report/report.html");
    assert_eq!(page.matches(r#"aria-label="Learning curve""#).count(), 7);
    assert_eq!(page.matches(r#"<table class="map">"#).count(), 2 * 7);
    // Two of the seven rows copy.
    assert_eq!(page.matches("(copying)").count(), 2 * 2);
    for link in ["src=", "url(", "@import", "<link"] {
        assert!(!page.contains(link), "{link}");
    }
}

#[test]
fn csv_and_json_hold_the_runs_own_numbers() {
    let (folder, run) = with_run();
    let report = folder.json("study report --out run");
    assert_eq!(report, folder.read_json("run/report/report.json"));
    let results = named(&run, "E15").status.results().unwrap();
    let bleu = &results.test.groups[0].system["bleu"];
    let csv = folder.read("run/report/scores.csv");
    let line = csv.lines().find(|line| line.contains(",E15,")).unwrap();
    let fields: HashMap<_, _> = csv.split(',').zip(line.split(',')).collect();
    for (key, expected) in [
        ("bleu", bleu.value),
        ("bleu_low", bleu.interval.unwrap().low),
    ] {
        assert_eq!(super::row(&report, "scores", "paper", "E15")[key], expected);
        assert_eq!(fields[key].parse(), Ok(expected));
    }
}

#[test]
fn two_runs_share_one_picture() {
    let (folder, _) = with_run();
    folder.succeeds("study report --out run --beside run");
    let panels = |name| folder.read(name).matches("Strict protocol").count();
    assert_eq!(
        ["run/report/overview.svg", "run/report/comparison.svg"].map(panels),
        [1, 2]
    );
}

#[test]
fn each_table_and_plot_is_a_file_of_its_own() {
    let (folder, run) = with_run();
    folder.succeeds("study report --out run");
    let list = folder.read("run/report/.files");
    folder.write("run/report/.files", list + "plots/gone.svg\n../run.json\n");
    for name in ["plots/gone.svg", "plots/scores-mine.svg"] {
        folder.write(&format!("run/report/{name}"), "");
    }
    let report = folder.json("study report --out run");
    assert!(!folder.path("run/report/plots/gone.svg").exists());
    assert!(folder.path("run/report/plots/scores-mine.svg").exists());
    assert!(folder.path("run/run.json").exists());
    folder.fails(
        "eval @data --model @model --report run/report",
        &["run/report", "new or empty"],
    );
    let count = |name| folder.path(name).read_dir().unwrap().count();
    assert_eq!(
        count("run/report/tables"),
        report["tables"].as_array().unwrap().len()
    );

    let results = named(&run, "E15").status.results().unwrap();
    let name = format!("scores-paper-{}", run.rows[0].row.bug);
    let table = folder.read(&format!("run/report/tables/{name}.tex"));
    assert!(folder.read("run/report/report.tex").contains(&table));
    let label = format!(r"\label{{tab:{name}}}");
    assert_holds(&table, &[r"\toprule", r"\midrule", r"\bottomrule", &label]);
    let plot = folder.read(&format!("run/report/plots/{name}.svg"));
    assert!(plot.contains(&format!("E15: {}", results.source)), "{plot}");
    let plots = folder.path("run/report/plots").read_dir().unwrap();
    let names = plots.map(|plot| plot.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name.starts_with("curve-")).count(), 7);
}

#[test]
fn eval_writes_the_same_tables_with_a_bar_for_each_interval() {
    let folder = crate::Folder::new();
    let scores = folder.json("eval @data --model @model --bug swapped-operands --report out");
    let report = folder.read_json("out/report.json");
    let rows = &report["tables"][0]["rows"];
    assert_eq!(rows[0]["row"], "model");
    assert_eq!(
        rows[0]["auc"],
        scores["groups"][0]["system"]["auc"]["value"]
    );
    assert_holds(&folder.read("out/paired.csv"), &[",baseline,names only,"]);
    let page = folder.read("out/report.html");
    assert_holds(&page, &["<h1>Evaluation of model</h1>"]);

    let intervals = items(rows).filter(|row| row["repair_at_1_percent_low"].is_number());
    let plot = folder.read("out/plots/scores-strict-swapped-operands.svg");
    let bars = plot
        .lines()
        .filter(|line| line.contains("<path d=") && line.contains(" L "));
    assert_eq!([bars.count(), intervals.count()], [2, 2], "{plot}");
}

#[test]
fn a_control_character_in_a_name_is_text_in_every_format() {
    let (folder, _) = with_run();
    let index = folder.read("run/run.json");
    folder.write(
        "run/run.json",
        index.replace("\"narrow\"", r#""nar\u0001\u001b\uffffrow""#),
    );
    let printed = folder.succeeds("study report --out run --beside run --section scores,paired");
    let (list, mut named) = (folder.read("run/report/.files") + "comparison.svg", 0);
    assert!(!printed.contains(['\u{1}', '\u{1b}']));
    for name in list.lines() {
        let text = folder.read(&format!("run/report/{name}"));
        assert!(!text.contains(['\u{1}', '\u{1b}']), "{name}");
        if name.ends_with(".svg") {
            assert!(!text.contains('\u{ffff}'), "{name}");
            named += usize::from(text.contains("nar\u{fffd}\u{fffd}\u{fffd}row"));
        }
    }
    assert!(named >= 3, "{named}");
}
