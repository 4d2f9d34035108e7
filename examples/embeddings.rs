//! The third question of Namavar et al.: does it matter how the token vectors are learned? Their
//! GloVe rows won on binary bugs because the other three went through a tokeniser that split
//! operators. Here all four get the same tokens.
//!
//! ```text
//! cargo run --release --example embeddings -- corpus runs/embeddings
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

/// Each embedding's scores beside the paper's, and a test of each against CBOW.
pub fn run(
    runner: &Runner,
    corpus: &Path,
    out: &Path,
    steps: Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::new("embeddings");
    study.corpus = Some(corpus.into());
    study.bugs = vec!["wrong-operator".into()];
    if let Some(steps) = steps {
        study.set("steps", steps);
        study.samples.training = 40_000;
        study.samples.validation = 1_000;
        study.samples.test = 2_000;
    } else {
        study.preset = "reptory".into();
    }
    study.set("protocol", "paper").set("copy", false);
    study.set("representation", "DB3");
    study.set("freeze_embeddings", true);
    let methods = ["cbow", "skipgram", "glove", "fasttext"];
    study.rows = vec![RowSpec::default().varying("embedding", methods)];

    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::Scores, Section::Paired]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, corpus, out] = &arguments[..] else {
        return Err("usage: embeddings CORPUS OUT [--full]".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::auto());
    let steps = (!is_full).then_some(600);
    let text = run(&runner, corpus.as_ref(), out.as_ref(), steps)?;
    print!("{text}");
    Ok(())
}
