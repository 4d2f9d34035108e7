//! The first question of Namavar et al.: does the representation of code matter? One model learns
//! to swap arguments back, from words, types, signatures, renamed names and trees in turn.
//!
//! ```text
//! cargo run --release --example representations -- corpus runs/representations
//! ```
//!
//! `--full` trains the paper's model on all samples.

use std::error::Error;
use std::path::Path;

use repairkit::js::JavaScript;
use repairkit::repair::FrontEnds;
use repairkit::seq2seq::Device;
use repairkit::study::report::{Report, Section};
use repairkit::study::{RowSpec, Runner, Study};

/// Each representation's scores beside the paper's, and a test of each against plain words.
pub fn run(
    runner: &Runner,
    corpus: &Path,
    out: &Path,
    steps: Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::new("representations");
    study.corpus = Some(corpus.into());
    study.bugs = vec!["swapped-arguments".into()];
    if let Some(steps) = steps {
        study.set("steps", steps);
        study.samples.training = 40_000;
        study.samples.validation = 1_000;
        study.samples.test = 2_000;
    } else {
        study.preset = "reptory".into();
    }
    study.set("protocol", "paper").set("copy", false);
    study.set("embedding", "cbow");
    let representations = ["WT1", "WT2", "DB1", "DB3", "FS2", "TF1", "AST1", "AST3"];
    study.rows = representations.map(RowSpec::representation).into();

    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::Scores, Section::Paired]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, corpus, out] = &arguments[..] else {
        return Err("usage: representations CORPUS OUT [--full]".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::auto());
    let steps = (!is_full).then_some(600);
    let text = run(&runner, corpus.as_ref(), out.as_ref(), steps)?;
    print!("{text}");
    Ok(())
}
