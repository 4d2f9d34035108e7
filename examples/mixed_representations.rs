//! The second question of Namavar et al.: does it help to read the bug in one representation and
//! write the fix in another, and does their order matter?
//!
//! ```text
//! cargo run --release --example mixed_representations -- corpus runs/mixed_representations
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

/// The scores, and tests of each mixture against its reverse and against its two halves.
pub fn run(
    runner: &Runner,
    corpus: &Path,
    out: &Path,
    steps: Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::new("mixed representations");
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

    // `#1` and `#2` stand for the best two of these on the validation split.
    let plain = ["WT1", "FS2", "TF1"];
    study.rows = plain.map(RowSpec::representation).into();
    for (name, source, target) in [("mixed", "#1", "#2"), ("reversed", "#2", "#1")] {
        let mut row = RowSpec::new(name)
            .with("source", source)
            .with("target", target);
        row.among = plain.map(String::from).into();
        study.rows.push(row);
    }

    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::Scores, Section::Paired]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, corpus, out] = &arguments[..] else {
        return Err("usage: mixed_representations CORPUS OUT [--full]".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::auto());
    let steps = (!is_full).then_some(600);
    let text = run(&runner, corpus.as_ref(), out.as_ref(), steps)?;
    print!("{text}");
    Ok(())
}
