//! The last experiment of Namavar et al.: do models that were trained on planted bugs repair real
//! ones? The bugs are JSON Lines, in the format that docs/studies.md gives.
//!
//! ```text
//! cargo run --release --example real_bugs -- corpus real-bugs.jsonl runs/real_bugs
//! ```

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
    steps: u32,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::new("real bugs");
    study.corpus = Some(corpus.into());
    study.real_bugs = Some(bugs.into());
    study.bugs = ["swapped-arguments", "wrong-operator", "swapped-operands"]
        .map(String::from)
        .into();
    study.samples.training = 40_000;
    study.samples.validation = 1_000;
    study.samples.test = 2_000;
    study.set("protocol", "paper").set("copy", false);
    study.set("embedding", "cbow").set("steps", steps);
    study.rows = ["WT1", "DB3", "TF1"].map(RowSpec::representation).into();

    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::RealBugs]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, corpus, bugs, out] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: real_bugs CORPUS BUGS OUT".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::auto());
    let text = run(&runner, corpus.as_ref(), bugs.as_ref(), out.as_ref(), 600)?;
    print!("{text}");
    Ok(())
}
