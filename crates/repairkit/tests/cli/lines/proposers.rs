//! Models of any kind, and source text, in `fix`, `eval`, `benchmark` and studies.

use std::process::Command;

use serde_json::{Value, json};

use super::{LINES, column};
use crate::{Folder, TINY, TINY_ANY};

/// Offers a line that does not parse, and then two that do.
const PROGRAM: &str = r#"
while read -r request; do
  id=$(printf '%s' "$request" | sed 's/.*"id":"\([^"]*\)".*/\1/')
  printf '{"id": "%s", "candidates": [{"text": "return x =< y;"}, {"text": "return x <= y;"}, {"text": "return x;"}]}\n' "$id"
done
"#;
const OUTSIDE: &str = "exec:sh~propose.sh";

fn with_program() -> Folder {
    let folder = Folder::new();
    folder.write("propose.sh", PROGRAM);
    folder
}

#[test]
fn a_programs_patches_are_filtered_validated_and_applied() {
    let folder = with_program();
    let class = |body| format!("class A {{ Object f() {{\r\n{body}\r\n}} }}\r\n");
    folder.write("A.java", class("return x\r\n< y;"));
    let fix = format!("fix A.java --line 2-3 --model {OUTSIDE} --test grep~-F~'x;'~A.java --apply");
    let patches = &folder.json(&fix)["patches"];
    assert_eq!(column(patches, "end_line"), json!([3, 3]));
    let passing = patches
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["status"] == "plausible");
    assert_eq!(passing.count(), 1);
    assert_eq!(folder.read("A.java"), class("return x;"));

    let inserted = folder.json(&format!("fix A.java --line 2-1 --model {OUTSIDE}"));
    assert!(
        inserted["diff"]
            .as_str()
            .unwrap()
            .contains("+return x <= y;\r\n return x;")
    );
    folder.fails(
        &format!("fix A.java --line 2-9 --model {OUTSIDE}"),
        &["A.java", "9"],
    );
    let crash = "fix A.java --line 2 --model exec:echo~no~memory~>&2;~exit~3";
    folder.fails(crash, &["no memory", "3"]);
}

#[test]
fn a_benchmark_takes_a_program_or_a_file_of_text() {
    let folder = with_program();
    folder.write("p/A.java", "class A { Object f() {\nreturn x < y;\n} }\n");
    let row = json!({
        "id": "a", "project": "p", "file": "A.java", "line": 2,
        "test": "grep -F '<=' A.java", "fix": "return x <= y;",
    });
    folder.write("rows.jsonl", row.to_string());
    let texts = ["return x =< y;", "return x <= y;", "return x;"].map(|it| json!({"text": it}));
    folder.write(
        "a.jsonl",
        json!({"id": "a", "candidates": texts}).to_string(),
    );
    for (index, system) in [&format!("--model {OUTSIDE}"), "--predictions a.jsonl"]
        .iter()
        .enumerate()
    {
        let report = folder.json(&format!("benchmark rows.jsonl {system} --out out{index}"));
        let expected = json!({"generated": 2, "compilable": 2, "plausible": 1, "identical": 1});
        assert_eq!(report["patches"], expected);
    }
}

#[test]
fn a_program_is_told_how_the_tests_fail() {
    let folder = with_program();
    folder.write("p/A.java", "class A { Object f() {\nreturn x < y;\n} }\n");
    let (model, test) = ("exec:tee~request~|~sh~propose.sh", "echo expected 2; false");
    let failure = |command: String| {
        folder
            .command(&format!("{command} --model {model}"))
            .output()
            .unwrap();
        folder.read("request").parse::<Value>().unwrap()["failure"].clone()
    };
    let fix = |test: &str| {
        failure(format!(
            "fix p/A.java --line 2 --project p --test {}",
            test.replace(' ', "~")
        ))
    };
    assert_eq!(fix(test), "expected 2\n");
    assert_eq!(fix("echo fine"), Value::Null);

    let row = json!({"id": "a", "project": "p", "file": "A.java", "line": 2, "test": test, "fix": "return x;"});
    folder.write("rows.jsonl", row.to_string());
    assert_eq!(
        failure("benchmark rows.jsonl --out out".into()),
        "expected 2\n"
    );
}

#[test]
fn a_benchmark_goes_on_with_the_answers_that_a_program_gave() {
    let folder = with_program();
    folder.write("p/A.java", "class A { Object f() {\nreturn x < y;\n} }\n");
    let row = json!({
        "id": "a", "project": "p", "file": "A.java", "line": 2,
        "test": "grep -F 'x;' A.java", "fix": "return x;",
    });
    folder.write("rows.jsonl", row.to_string());
    let run = format!("benchmark rows.jsonl --model {OUTSIDE} --out out");
    let whole = folder.json(&run);
    assert_eq!(whole["patches"]["plausible"], 1);

    let mut stopped: Value = folder.read("out/results.json").parse().unwrap();
    stopped["results"][0]["patches"][1]["status"] = Value::Null;
    folder.write("out/results.json", stopped.to_string());
    folder.write("propose.sh", PROGRAM.replace("<=", ">="));
    assert_eq!(folder.json(&format!("{run} --assume-unchanged")), whole);
    let edited = &folder.json(&run)["results"][0]["patches"];
    assert_eq!(
        column(edited, "new_line"),
        json!(["return x >= y;", "return x;"])
    );
    assert_eq!(column(edited, "status"), json!(["compilable", "plausible"]));
    folder.write("propose.sh", PROGRAM);
    folder.fails(&run.replace("sh~propose", "sh~./propose"), &["another"]);
}

#[test]
fn a_study_runs_a_program_again_unless_it_is_assumed_unchanged() {
    let (folder, lines) = (with_program(), &*LINES);
    folder.write("main.sh", "sh propose.sh");
    folder.write("s.toml", "[[rows]]\nmodel = 'exec:sh main.sh'");
    let share = |flags| {
        let run = folder.json(&format!(
            "study run s.toml --data {lines}/data --out run {flags}"
        ));
        run["rows"][0]["test"]["groups"][0]["system"]["in_beam"]["value"].as_f64()
    };
    assert_eq!(share(""), Some(0.5));
    folder.write("propose.sh", PROGRAM.replace("<=", ">="));
    assert_eq!(share("--assume-unchanged"), Some(0.5));
    assert_eq!(share(""), Some(0.0));
}

#[test]
fn a_searched_bugs_patch_is_identical_by_its_tokens_and_is_searched_for_again() {
    if !crate::installed::has("node") {
        return;
    }
    let folder = Folder::new();
    folder.write(
        "p/words.js",
        "exports.join = (words) => {\n  return words.join(\",\");\n};\n",
    );
    folder.write(
        "p/words.test.js",
        "const { join } = require('./words.js');\nrequire('node:test')('joins', () => {\n  \
         require('node:assert').equal(join(['a', 'b']).replace(' ', ''), 'ab');\n});\n",
    );
    let fix = "return words.join(\" \");";
    let row =
        json!({"id": "a", "project": "p", "file": "words.js", "test": "node --test", "fix": fix});
    folder.write("rows.jsonl", row.to_string());
    let counts = |line: &str| {
        let answer = json!([{ "text": line }]);
        let start = &PROGRAM[..PROGRAM.find("  printf '{").unwrap()];
        let end = format!(
            "printf '{{\"id\": \"%s\", \"candidates\": %s}}\\n' \"$id\" '{answer}'\ndone\n"
        );
        folder.write("propose.sh", start.to_owned() + &end);
        let bugs =
            &folder.json(&format!("benchmark rows.jsonl --model {OUTSIDE} --out out"))["bugs"];
        ["plausible", "identical"].map(|kind| bugs[kind].as_u64().unwrap())
    };
    assert_eq!(counts("  return words.join(\"\");"), [1, 0]);
    assert_eq!(counts("  return words.join( \" \" ); // by spaces"), [1, 1]);
}

#[test]
fn a_program_that_fails_on_some_samples_keeps_its_other_answers() {
    let (folder, lines) = (with_program(), &*LINES);
    let eval = format!("eval {lines}/data --split train --limit 12 --model exec:sh~once.sh");
    folder.write(
        "once.sh",
        "test -e asked && exit 3; touch asked; head -n 1 | sh propose.sh",
    );
    let report = folder.json(&eval);
    assert_eq!(report["missing"], 11, "{report}");
    folder.fails(&eval, &["the sample `", "3"]);
}

#[test]
fn a_study_refuses_factors_that_a_given_model_would_ignore() {
    let (folder, lines) = (with_program(), &*LINES);
    let plan = format!("study plan s.toml --data {lines}/data");
    folder.write("s.toml", "[[rows]]\nfrom = 'bundled:java'\ntarget = 'LINE'");
    folder.fails(&plan, &["`from`", "`target`"]);
    folder.write(
        "s.toml",
        "[[rows]]\nrepresentation = 'LINE'\nmodel_name = 'small'",
    );
    folder.fails(&plan, &["`model_name`", "`model`"]);
}

#[test]
fn a_slurm_job_finds_a_program_by_its_relative_path() {
    let (folder, lines) = (with_program(), &*LINES);
    folder.write(
        "s.toml",
        "[[rows]]\nname = 'program'\nmodel = 'exec:sh ./propose.sh'",
    );
    folder.succeeds(&format!("study slurm s.toml --data {lines}/data --out run"));
    for script in ["prepare.sbatch", "stage-1-1.sbatch"] {
        let mut job = Command::new("bash");
        job.arg(script).current_dir(folder.path("run/slurm"));
        let output = job.env("SLURM_ARRAY_TASK_ID", "0").output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn a_study_holds_every_kind_of_model_and_scores_each_as_eval_does() {
    let (folder, lines) = (with_program(), &*LINES);
    let rows = format!(
        "[base]\nrepresentation = 'LINE'\n\
         [[rows]]\nname = 'lstm'\nencoder_size = 16\ndecoder_size = 32\n\
         [[rows]]\nname = 'transformer'\npreset = 'transformer'\nfeed_forward_size = 32\n\
         [[rows]]\nname = 'program'\nmodel = 'exec:sh propose.sh'\n\
         [[rows]]\nname = 'saved'\nmodel = '{lines}/model'\n\
         [[rows]]\nname = 'tuned'\nfrom = '{lines}/model'\nsteps = 10\n"
    );
    folder.write("all.toml", rows);
    let settings = "--steps 150 --set min_count=15 --set max_target_tokens=10";
    let run = format!("study run all.toml --data {lines}/data --out run {TINY_ANY} {settings}");
    let rows = folder.json(&run)["rows"].clone();
    for row in rows.as_array().unwrap() {
        let model = match row["id"].as_str().unwrap().split('/').nth(1).unwrap() {
            "program" => OUTSIDE.into(),
            "saved" => format!("{lines}/model"),
            _ => format!("{}/model", row["folder"].as_str().unwrap()),
        };
        let eval = format!("eval {lines}/data --model {model} --beam 5 --baseline --device cpu");
        let (evaluated, studied) = (&folder.json(&eval)["all"], &row["test"]["groups"][0]);
        assert!(
            studied["system"]["in_beam"]["value"].as_f64() >= Some(0.5),
            "{row}"
        );
        for (key, system) in [("filtered", "system"), ("frequent_edits", "frequent_edits")] {
            for (places, score) in [("1", "top_1"), ("5", "in_beam")] {
                assert_eq!(
                    evaluated[key][places]["share"],
                    studied[system][score]["value"]
                );
            }
        }
    }
    assert_eq!(folder.json(&run)["reused"], 4);

    let report = folder.json("study report --out run");
    let mut tables = report["tables"].as_array().unwrap().iter();
    let paired = &tables.find(|it| it["section"] == "paired").unwrap()["rows"];
    let is_tested = |question: &str, row: &str, against: &str| {
        let wanted = [("question", question), ("row", row), ("against", against)];
        let matches = |it: &&Value| wanted.iter().all(|(key, value)| it[key] == *value);
        let mut found = paired.as_array().unwrap().iter().filter(matches);
        found.any(|it| it["p_value"].is_number())
    };
    for [row, against] in [
        ["transformer", "lstm"],
        ["program", "lstm"],
        ["program", "transformer"],
    ] {
        assert!(is_tested("model", row, against), "{paired}");
        assert!(is_tested("baseline", row, "baseline"), "{paired}");
    }
}

#[test]
fn the_developers_own_lines_are_right_for_every_kind_of_hunk() {
    let folder = Folder::new();
    let git = |words: &str| {
        let mut git = Command::new("git");
        git.current_dir(folder.path("history"))
            .env("GIT_CONFIG_GLOBAL", folder.path("none"))
            .args(["-c", "user.name=A", "-c", "user.email=a@example.com"]);
        assert!(
            git.args(words.split(' '))
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    let changes = |n: &str| {
        [
            (
                "replace-line",
                format!("\ta{n}(x<1);\n"),
                format!("\ta{n}( x <= 1 ); // é\n"),
            ),
            (
                "replace-lines",
                format!("\tb{n}(1);\n"),
                format!("\tb{n}(1,\n\t\t`two`);\n"),
            ),
            ("insert", String::new(), format!("\tif (!c{n}) return;\n")),
            ("delete", format!("\td{n}();\n"), String::new()),
        ]
    };
    for commit in 0..=20 {
        for n in 0..20 {
            let hunks = changes(&n.to_string()).map(|(name, buggy, fixed)| {
                format!(
                    "\tkeep('{name}');\n{}",
                    if n < commit { fixed } else { buggy }
                )
            });
            folder.write(
                &format!("history/{n}.js"),
                format!("function f() {{\n{}}}\n", hunks.concat()),
            );
        }
        for words in ["init", "add .", "commit -m Change"] {
            git(words);
        }
    }
    folder.succeeds("dataset mine history --max-lines 3 --leave-out all --max-files 1 --out data");
    folder.fails(
        "dataset mine history --leave-out docs --out other",
        &["docs", "version-bumps"],
    );
    folder.fails(
        "dataset mine history --max-lines 3 --fixes --out other",
        &["the message names no fix"],
    );

    let share = |answer: fn(String, String) -> String| {
        let mut predictions = String::new();
        for line in folder.read("data/train.jsonl").lines() {
            let file: Value = line.parse().unwrap();
            let name = file["path"].as_str().unwrap().rsplit('/').next().unwrap();
            for sample in file["samples"].as_array().unwrap() {
                let mut all = changes(name.trim_end_matches(".js")).into_iter();
                let (_, buggy, fixed) = all.find(|it| sample["variant"] == it.0).unwrap();
                let candidates = json!([{"text": answer(buggy, fixed)}]);
                predictions += &format!(
                    "{}\n",
                    json!({"id": sample["id"], "candidates": candidates})
                );
            }
        }
        folder.write("theirs.jsonl", predictions);
        let report = folder.json("eval data --split train --predictions theirs.jsonl");
        assert!(report["all"]["tasks"].as_u64() > Some(60), "{report}");
        report["all"]["filtered"]["1"]["share"].clone()
    };
    assert_eq!(share(|_, fixed| fixed), 1.0);
    assert_eq!(share(|buggy, _| buggy), 0.0);
    assert_eq!(share(|_, fixed| fixed + "more();\n"), 0.0);

    let settings = "--steps 400 --set min_count=15 --set max_target_tokens=14";
    folder.succeeds(&format!(
        "train data --repr LINE --out model {TINY} {settings}"
    ));
    folder.write("app.js", "function f() {\n\tstop();\n}\n");
    let deleted = folder.json("fix app.js --line 2 --model model --top 1");
    assert_eq!(deleted["patches"][0]["new_line"], "");
}

#[cfg(feature = "model-java")]
#[test]
fn a_bundled_model_is_evaluated_and_trained_further_by_name() {
    let (folder, lines) = (Folder::new(), &*LINES);
    let eval = |model: &str| {
        let command = format!("eval {lines}/data --model {model} --beam 1 --device cpu");
        folder.json(&command)["tokens"]["perplexity"]
            .as_f64()
            .unwrap()
    };
    folder.succeeds(&format!(
        "train {lines}/data --from bundled:java --steps 20 --set batch_size=8 \
         --set warmup_steps=0 --device cpu --out tuned"
    ));
    assert_ne!(eval("bundled:java"), eval("tuned"));
    folder.fails(
        &format!("eval {lines}/data --model bundled:cobol"),
        &["cobol", "java"],
    );
    let outside = format!("train {lines}/data --from {OUTSIDE} --out other");
    folder.fails(&outside, &["exec:"]);
}
