use repairkit_codec::{Codec, Error, Info, Input, Stateless, Writer};
use repairkit_core::{Site, SiteKind};
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_js::JavaScript;
use repairkit_repair::{Samples, Task};
use repairkit_score::Prediction;
use repairkit_study::report::OtherSystem;
use repairkit_study::{Example, RowSpec, Run, Status};
use serde_json::json;

use crate::{Lab, assert_refused, results};

fn real_bug() -> String {
    let limit = json!({"name": "100", "kind": "LIT", "type": "number"});
    let task = json!({"name": "job", "kind": "ID", "type": "unknown"});
    let buggy = json!({"callee": "poll", "arguments": [limit, task]});
    let fixed = json!({"callee": "poll", "arguments": [task, limit]});
    json!({"bug": "swapped-arguments", "buggy": buggy, "fixed": fixed}).to_string()
}

fn chosen(name: &str, source: &str, target: &str, among: &str) -> RowSpec {
    let mut row = RowSpec::new(name).with("source", source);
    row.among = vec![among.into()];
    row.with("target", target)
}

/// A consumer's representation, which reads the source text.
struct Spelled;

impl Codec for Spelled {
    fn write(&self, site: &Site, _: Input, out: &mut Writer) -> Result<(), Error> {
        site.file().ok_or(Error::NeedsSource)?;
        out.operands(site, |out, operand| {
            out.text(site.text_of(operand).unwrap_or_default());
        });
        Ok(())
    }
}

#[test]
fn a_row_records_its_scores_beside_the_baselines_and_each_sample() {
    let mut lab = Lab::new();
    let own = Stateless::new(Info::lossless("OWN", &[SiteKind::Call]), Spelled);
    lab.runner.representations.register(own).unwrap();
    let mut study = lab.study(&["WT1", "own"]);
    study.set("steps", 150).set("validate_every", 50);
    let saved_oddly = format!("\u{feff}{}\r\n\r\n", real_bug());
    study.real_bugs = Some(lab.file("real.jsonl", &saved_oddly));
    let (ran, _) = lab.run(&study);
    let run = Run::open(lab.path("out")).unwrap();
    assert_eq!(run.rows[0].status, ran.rows[0].status);

    let (words, own) = (results(&run, "WT1"), results(&run, "own"));
    let group = &words.test.groups[0];
    assert_eq!((group.buggy, group.correct), (10, 10));
    let top_1 =
        [&group.system, &group.unchanged, &group.fixed_rule].map(|scores| scores["top_1"].value);
    assert_eq!(top_1, [1.0, 0.0, 1.0]);
    assert_eq!(group.fixed_rule["false_alarms"].value, 1.0);
    assert_eq!(group.names_only["false_alarms"].value, 0.0);
    assert_eq!(group.names_only["repair_at_1_percent"].value, 1.0);
    assert_eq!((words.decoded, words.training.validations.len()), (1.0, 3));
    assert_eq!(words.real_bugs.as_ref().unwrap().mean("top_1"), Some(1.0));
    assert_eq!((own.test.mean("top_1"), &own.real_bugs), (Some(1.0), &None));

    let [examples, others] = [0, 1].map(|row| run.rows[row].examples().unwrap());
    let ids = |all: &[Example]| Vec::from_iter(all.iter().map(|example| example.id.clone()));
    assert_eq!(ids(&examples), ids(&others));
    let example = &examples[0];
    assert_eq!(example.patched.as_ref(), Some(&example.fixed));
    // `poll ( c7 , 100 )`: the name is in no vocabulary, so it is copied from its place.
    assert!(example.copying[2] > 0.5 && example.attention[2][4] > 0.5);
    assert_eq!((example.copying.len(), example.attention[0].len()), (7, 7));

    // Its own predictions, given as another system's, get its own scores.
    let predictions = run.rows[0].predictions().unwrap();
    let judged = OtherSystem::judge(&lab.runner, &run, "same", "WT1", &predictions);
    let judged = &judged.unwrap()[0];
    assert_eq!(judged.scored, words.test);
    assert_eq!(judged.verdicts, run.rows[0].verdicts().unwrap());
    let silent = [Prediction::new(&predictions[0].id, Vec::new())];
    let judged = OtherSystem::judge(&lab.runner, &run, "silent", "WT1", &silent);
    assert_eq!(judged.unwrap()[0].scored.mean("top_1"), Some(0.0));
}

#[test]
fn another_system_is_judged_in_the_tokens_of_an_export() {
    let lab = Lab::new();
    for project in ["a", "b", "c"] {
        for n in 0..30 {
            let call = format!("send{n}({project}, shared{n});");
            lab.write(format!("corpus/{project}/{n}.js"), call);
        }
    }
    let mut study = lab.study(&["TF1"]);
    study.samples.training = 2;
    let (run, _) = lab.run(&study);
    let data = Dataset::open(run.folder.join(&results(&run, "TF1").data.folder)).unwrap();
    let pair = lab.runner.representations.pair("TF1", "TF1").unwrap();
    let right_when_fitted_on = |limit| {
        let (all, mut some) = (ReadOptions::default(), ReadOptions::default());
        some.limit = limit;
        let training = Samples::new(&data, Split::Train, &some, &lab.runner.front_ends).unwrap();
        let task = Task::fit(&pair, &training).unwrap();
        let right = data.map(Split::Test, &JavaScript, &all, |sample| {
            Prediction::new(&sample.id, vec![task.encode(sample).unwrap().unwrap().1])
        });
        right.unwrap()
    };
    let right = right_when_fitted_on(None);
    assert_ne!(right, right_when_fitted_on(Some(2)));
    let judged = OtherSystem::judge(&lab.runner, &run, "right", "TF1", &right);
    assert_eq!(judged.unwrap()[0].scored.mean("top_1"), Some(1.0));
}

#[test]
fn later_rows_take_the_best_lossless_rows_under_strict_and_the_best_of_all_under_paper() {
    let lab = Lab::new();
    let mut study = lab.study(&["WT1"]);
    let trained = |name| RowSpec::representation(name).with("steps", 150);
    study.rows.extend([trained("DB3"), trained("TF1")]);
    study.rows.push(chosen("mixed", "#1", "#2", "WT1..TF1"));
    let (run, _) = lab.run(&study);
    let mixed = results(&run, "mixed");
    assert_eq!((&*mixed.source, &*mixed.target), ("TF1", "WT1"));
    assert_eq!(mixed.ranking.len(), 2);

    // Both trained rows are perfect, and the earlier one wins the tie.
    let (run, _) = lab.run(study.set("protocol", "paper"));
    let mixed = results(&run, "mixed");
    assert_eq!((&*mixed.source, &*mixed.target), ("DB3", "TF1"));
    assert!(mixed.test.groups[0].names_only.is_empty());
}

#[test]
fn a_target_of_one_token_takes_the_embedding_of_the_other_rows() {
    let lab = Lab::new();
    let (run, _) = lab.run(lab.study(&["CONTEXT"]).set("embedding", "cbow"));
    assert_eq!(results(&run, "CONTEXT").test.groups[0].ceiling, Some(1.0));
}

#[test]
fn a_row_that_fails_or_panics_loses_no_other() {
    struct Broken;
    impl Codec for Broken {
        fn write(&self, _: &Site, _: Input, _: &mut Writer) -> Result<(), Error> {
            panic!("on purpose")
        }
    }
    let mut lab = Lab::new();
    let broken = Stateless::new(Info::lossless("BROKEN", &[SiteKind::Call]), Broken);
    lab.runner.representations.register(broken).unwrap();
    let mut study = lab.study(&["BROKEN", "DB1", "WT1"]);
    study.rows[1] = RowSpec::representation("DB1").with("max_target_tokens", 1);
    study.rows.push(chosen("best", "#1", "#1", "BROKEN..WT1"));
    study.rows.push(chosen("second", "#2", "#2", "BROKEN..WT1"));

    let (run, _) = lab.run(&study);
    let error = |row: usize| match &run.rows[row].status {
        Status::Failed { error, .. } => Err::<(), _>(error),
        _ => Ok(()),
    };
    assert_refused(error(0), &["on purpose"]);
    assert_refused(error(1), &["max_target_tokens"]);
    assert_refused(error(4), &["`#2`", "1 can take part"]);
    assert_eq!(results(&run, "best").source, "WT1");
    assert_eq!(lab.run(&study).1, ["DB1"]);
}

#[test]
fn a_row_is_not_chosen_before_its_rivals_have_run() {
    let lab = Lab::new();
    let mut study = lab.study(&["WT1"]);
    study.rows.push(chosen("best", "#1", "#1", "WT1"));
    let run = |name: &str| (lab.runner).run_rows(&study, lab.path("out"), &[name.into()], |_| {});
    let rows = run("best").unwrap().rows;
    assert_eq!(rows[0].status, Status::Pending);
    assert!(
        matches!(&rows[1].status, Status::Failed { error, .. } if error.contains("has not run"))
    );
    assert_refused(run("worst"), &["worst", "swapped-arguments/best"]);
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let lab = Lab::new();
    let run = |study: &_| lab.runner.run(study, lab.path("out"), |_| {});
    let mut study = lab.study(&["WT1"]);
    let second_is_cut = format!("{}\n{{\"bug\": \"x\", \"buggy\": {{}}}}", real_bug());
    study.real_bugs = Some(lab.file("real.jsonl", &second_is_cut));
    assert_refused(run(&study), &["real.jsonl", "line 2", "`callee`"]);
    (study.real_bugs, study.corpus) = (None, Some(lab.path("missing")));
    assert_refused(run(&study), &["missing"]);
    study.corpus = None;
    assert_refused(run(&study), &["needs a corpus"]);
    assert!(!lab.path("out").exists());

    let notes = lab.file("out/notes.txt", "mine");
    assert_refused(run(&lab.study(&["WT1"])), &["out", "something other"]);
    assert_refused(Run::open(lab.path("out")), &["not a run folder"]);
    assert_eq!(notes.parent().unwrap().read_dir().unwrap().count(), 1);
}
