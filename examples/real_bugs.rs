//! The last experiment of Namavar et al.: do models that were trained on planted bugs repair real
//! ones? The bugs are JSON Lines, in the format that docs/studies.md gives.
//!
//! ```text
//! cargo run --release --example real_bugs -- corpus real-bugs.jsonl runs/real_bugs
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

/// How many of the real bugs each model repairs, beside the baselines.
pub fn run(
    runner: &Runner,
    corpus: &Path,
    bugs: &Path,
    out: &Path,
    steps: Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::new("real bugs");
    study.corpus = Some(corpus.into());
    study.real_bugs = Some(bugs.into());
    study.bugs = ["swapped-arguments", "wrong-operator", "swapped-operands"]
        .map(String::from)
        .into();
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
    study.rows = ["WT1", "DB3", "TF1"].map(RowSpec::representation).into();

    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::RealBugs]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, corpus, bugs, out] = &arguments[..] else {
        return Err("usage: real_bugs CORPUS BUGS OUT [--full]".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::auto());
    let steps = (!is_full).then_some(600);
    let text = run(&runner, corpus.as_ref(), bugs.as_ref(), out.as_ref(), steps)?;
    print!("{text}");
    Ok(())
}
