//! The fourth question of Namavar et al.: can a suggestion be applied by a program, and if not,
//! does it still help a person? The first is measured, and for the second `OUT/survey.html` asks.
//!
//! ```text
//! cargo run --release --example patchability -- corpus runs/patchability
//! ```
//!
//! `--full` trains the paper's model on all samples.

use std::error::Error;
use std::path::Path;

use repairkit::js::JavaScript;
use repairkit::repair::FrontEnds;
use repairkit::seq2seq::Device;
use repairkit::study::report::{Report, Section};
use repairkit::study::survey::{Sampling, Survey};
use repairkit::study::{RowSpec, Runner, Study};

/// What each representation can give, and what each makes of the same bug.
pub fn run(
    runner: &Runner,
    corpus: &Path,
    out: &Path,
    steps: Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::new("patchability");
    study.corpus = Some(corpus.into());
    study.bugs = vec!["swapped-arguments".into()];
    if let Some(steps) = steps {
        study.set("steps", steps);
        study.samples.training = 40_000;
        study.samples.validation = 1_000;
        study.samples.test = 2_000;
    } else {
        study.preset = "reptory".into();
        study.set("embedding", "cbow");
    }
    study.set("protocol", "paper");
    let representations = ["WT1", "TF1", "AST1", "DB3", "FS2", "AST4"];
    study.rows = representations.map(RowSpec::representation).into();

    let run = runner.run(&study, out, |_| {})?;
    let questionnaire = Survey::of(&run)?.questionnaire(&Sampling::default())?;
    std::fs::write(out.join("survey.html"), questionnaire.html)?;

    let mut text = Report::of(&run)?.text(&[Section::Representations]) + "\n";
    for (row, results) in run.finished() {
        for example in row.examples()?.into_iter().take(1) {
            let hint = example.candidates.first().map(|tokens| tokens.join(" "));
            let suggestion = match example.patched {
                Some(code) => format!("the patch `{code}`"),
                None => format!("the hint `{}`", hint.unwrap_or_default()),
            };
            text += &format!(
                "For `{}`, {} gives {suggestion}\n",
                example.buggy, results.target
            );
        }
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, corpus, out] = &arguments[..] else {
        return Err("usage: patchability CORPUS OUT [--full]".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::auto());
    let steps = (!is_full).then_some(600);
    let text = run(&runner, corpus.as_ref(), out.as_ref(), steps)?;
    print!("{text}");
    Ok(())
}
