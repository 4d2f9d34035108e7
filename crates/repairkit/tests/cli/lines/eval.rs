//! `eval` on lines.

use serde_json::{Value, json};

use super::{LINES, column};
use crate::{Folder, assert_holds, items};

/// Answers for three of the four test tasks. The filter drops four of those for task 2.
fn answered() -> (Folder, String) {
    let answers = [
        json!({"id": "Dataset4/1", "candidates": ["return a1 + b1 ;"]}),
        json!({"id": "Dataset4/2", "candidates": [
            "return <unk> ;", "return x < y ;", "return x > y ;", "return x > y ;", "return x y <",
            "return x <= y ;",
        ]}),
        json!({"id": "Dataset4/4", "candidates": ["return x ;", "return y ;", "return x < limit ;"]}),
    ];
    let folder = Folder::new();
    folder.write_json_lines("theirs.jsonl", answers);
    let eval = format!("eval {}/data --predictions theirs.jsonl", *LINES);
    (folder, eval)
}

fn counts(hits: &Value) -> Value {
    let count = |(cut, hits): (&String, &Value)| (cut.clone(), hits["count"].clone());
    hits.as_object().unwrap().iter().map(count).collect()
}

fn ranks(folder: &Folder, name: &str) -> Value {
    column(&folder.read_json_lines(name).into(), "rank")
}

#[test]
fn places_that_the_filter_frees_go_to_later_candidates() {
    let (folder, eval) = answered();
    let report = folder.json(&format!("{eval} --beam 5 --out-of 10 --out five.jsonl"));
    assert_eq!(ranks(&folder, "five.jsonl"), json!([1, 2, null, 3]));
    let all = &report["all"];
    assert_eq!(counts(&all["filtered"]), json!({"1": 1, "5": 3}));
    assert_eq!(counts(&all["unfiltered"]), json!({"1": 1, "5": 2}));
    assert_eq!(counts(&all["unchanged"]), json!({"1": 0, "5": 0}));
    assert_eq!(all["filtered"]["5"]["share"], 0.3);
    assert_eq!(report["headline"]["value"], 0.3);
    assert_eq!(report["missing"], 1);

    let report = folder.json(&format!("{eval} --beam 2 --compare five.jsonl"));
    assert_eq!(counts(&report["all"]["filtered"]), json!({"1": 1, "2": 2}));
    assert_eq!(column(&report["comparisons"], "only_second"), json!([0, 1]));
}

#[test]
fn tasks_are_broken_down_beside_the_baseline() {
    let (folder, eval) = answered();
    let report = folder.json(&format!("{eval} --beam 5 --baseline"));
    assert_eq!(
        counts(&report["all"]["frequent_edits"]),
        json!({"1": 1, "5": 3})
    );
    let groups = |key: &str| -> Value {
        let groups = items(&report[key]);
        let brief = |group: &Value| {
            json!([
                group["name"],
                group["tasks"],
                group["filtered"]["5"]["count"]
            ])
        };
        groups.map(brief).collect()
    };
    let subsets = json!([
        ["short methods", 3, 3],
        ["distinct pairs of lines", 3, 3],
        ["pairs not in training", 3, 2],
    ]);
    assert_eq!(groups("subsets"), subsets);
    assert_eq!(groups("projects"), json!([["one", 3, 2], ["two", 1, 1]]));

    let text = folder.succeeds(&format!("{eval} --beam 5 --baseline"));
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_holds(&text, &["frequent edits 1 25.00% 3 75.00%"]);
}

#[test]
fn a_list_of_solved_tasks_is_compared() {
    let (folder, eval) = answered();
    folder.write("solved.txt", "\u{feff}2\r\nDataset4/3\r\n\r\n");
    let report = folder.json(&format!("{eval} --beam 5 --solved solved.txt"));
    assert_eq!(column(&report["comparisons"], "only_first"), json!([2, 2]));
    assert_eq!(column(&report["comparisons"], "only_second"), json!([1, 2]));

    folder.write("other.txt", "Dataset1/2\n");
    let parts = ["other.txt", "no sample in common"];
    folder.fails(&format!("{eval} --solved other.txt"), &parts);
    folder.fails(&format!("{eval} --out-of 3"), &["out of 3", "there are 4"]);
    folder.fails("eval @data --model @model --baseline", &["of lines"]);
}

#[test]
fn a_model_is_ranked_as_fix_ranks_it() {
    let (folder, lines) = (Folder::new(), &*LINES);
    let eval = format!("eval {lines}/data --model {lines}/model --device cpu --beam 5");
    let report = folder.json(&format!("{eval} --out ours.jsonl"));
    assert_eq!(ranks(&folder, "ours.jsonl"), json!([1, 3, 3, null]));
    let origins =
        json!({"vocabulary": {"fixes": 0, "tokens": 9}, "line": {"fixes": 3, "tokens": 6}});
    assert_eq!(report["origins"], origins);
    // Of 24 tokens, the operators of three tasks and the name `limit` are not the likeliest.
    let accuracy = report["tokens"]["accuracy"].as_f64().unwrap();
    assert!((0.7..0.84).contains(&accuracy), "{accuracy}");
    assert!(report["tokens"]["perplexity"].as_f64().unwrap() > 1.0);

    folder.write("A.java", "class A { Object f() {\nreturn x < y;\n} }\n");
    let fixed = folder.json(&format!(
        "fix A.java --line 2 --top 5 --model {lines}/model"
    ));
    assert_eq!(fixed["patches"][2]["new_line"], "return x <= y;");

    let quick = folder.json(&format!("{eval} --filtered-only"));
    assert_eq!(quick["all"]["filtered"], report["all"]["filtered"]);
    assert!(quick["all"]["unfiltered"].is_null() && quick["tokens"].is_null());
}

#[test]
fn exact_source_lines_are_right_and_what_does_not_decode_is_counted() {
    let folder = Folder::new();
    let fixes = ["f(\"  two  spaces\")", "x + y", "' '"];
    for (n, fix) in fixes.into_iter().enumerate() {
        super::task(&folder, 4, n, "one", "", ["x".into(), fix.into()]);
        super::task(&folder, 1, n, "two", "", [format!("x{n}"), "y".into()]);
    }
    folder.succeeds("dataset codrep tasks --train-on 1 --out data");
    let answer = |(n, fix)| {
        let line = format!("  return {fix}; // why");
        json!({"id": format!("Dataset4/{n}"), "candidates": ["return <unk> ;", line]})
    };
    folder.write_json_lines("theirs.jsonl", fixes.into_iter().enumerate().map(answer));
    let eval = "eval data --predictions theirs.jsonl";
    let report = folder.json(eval);
    assert_eq!(report["all"]["filtered"]["1"]["count"], 3);
    assert_eq!(report["undecodable"], 3);
    let (_, stderr) = folder.exits(0, &format!("{eval} --repr EDIT"));
    assert_holds(&stderr, &["6 candidates do not decode as EDIT"]);
    folder.fails(
        &format!("{eval} --compare theirs.jsonl"),
        &["theirs.jsonl", "`eval --out`"],
    );
}

#[test]
fn codebleu_of_the_patched_function_stands_beside_that_of_the_input() {
    let (folder, eval) = answered();
    let scores = &folder.json(&eval)["codebleu"];
    assert_eq!(scores["patched"], 3);

    // The same functions, as the first patches leave them.
    let long = "f ( ) ; ".repeat(25);
    let functions = |returned: [&str; 4]| {
        let lines = returned.iter().zip(["", "", &long, ""]);
        String::from_iter(
            lines.map(|(value, filler)| format!("Object f ( ) {{ {filler}return {value} ; }}\n")),
        )
    };
    folder.write(
        "fixed",
        functions(["a1 + b1", "x <= y", "x <= y", "x < limit"]),
    );
    folder.write("system", functions(["a1 + b1", "x > y", "x < y", "x"]));
    folder.write(
        "unchanged",
        functions(["a1 < b1", "x < y", "x < y", "x < y"]),
    );
    for name in ["system", "unchanged"] {
        let plain = folder.json(&format!(
            "score --references fixed --predictions {name} --language java"
        ));
        for part in ["ngrams", "weighted_ngrams", "data_flow"] {
            assert_eq!(scores[name][part], plain["codebleu"][part], "{name} {part}");
        }
    }
    assert_eq!(scores["unchanged"]["syntax"], 100.0);
    assert!(scores["system"]["syntax"].as_f64().unwrap() < 100.0);
    assert_holds(&folder.succeeds(&eval), &["CodeBLEU", "first patch, for 3"]);
}

#[test]
fn a_run_in_edit_tokens_is_written_with_source_text_and_reads_back() {
    let folder = Folder::new();
    let answer = json!({"id": "Dataset4/2", "candidates": ["@2 > @3", "@9 @1", "@2 <= @3"]});
    folder.write_json_lines("theirs.jsonl", [answer]);
    let eval = format!("eval {}/data --predictions", *LINES);
    let first = folder.json(&format!("{eval} theirs.jsonl --repr EDIT --out run.jsonl"));
    let written = &folder.read_json_lines("run.jsonl")[1];
    assert_eq!(
        written["texts"],
        json!(["return x > y;\n", null, "return x <= y;\n"])
    );
    assert_eq!(written["rank"], 2);

    let again = folder.json(&format!("{eval} run.jsonl --compare run.jsonl"));
    assert_eq!(
        [&again["all"], &again["codebleu"]],
        [&first["all"], &first["codebleu"]]
    );
    assert_eq!(column(&again["comparisons"], "second"), json!([0, 1]));
}
