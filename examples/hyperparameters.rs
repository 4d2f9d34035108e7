//! Table 4 of Namavar et al.: which hyperparameters suit plain words? Each row changes one, and
//! the choice is made on the validation split. `--full` starts from the paper's model, with all samples.
//!
//! ```text
//! cargo run --release --example hyperparameters -- corpus runs/hyperparameters
//! ```

use std::error::Error;
use std::path::Path;

use repairkit::js::JavaScript;
use repairkit::repair::FrontEnds;
use repairkit::seq2seq::Device;
use repairkit::study::{Runner, SampleSizes, Study};

/// Each row's accuracy on the validation split. Without `steps`, the study has its true size.
pub fn run(
    runner: &Runner,
    corpus: &Path,
    out: &Path,
    steps: Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::builtin("hyperparameters")?;
    study.corpus = Some(corpus.into());
    if let Some(steps) = steps {
        study.samples.training = 5_000;
        study.samples.validation = 200;
        study.samples.test = 20;
        study.set("steps", steps).set("warmup_steps", steps / 10);
        study.set("batch_size", 16).set("beam", 5);
    } else {
        (study.preset, study.samples) = ("reptory".into(), SampleSizes::default());
    }

    let run = runner.run(&study, out, |_| {})?;
    let mut text = String::new();
    for row in &run.rows {
        let results = row.status.results();
        // Training fails where the loss is not finite, as it may be at the highest rates.
        let accuracy = results.and_then(|results| results.validation.mean("in_beam"));
        let accuracy = accuracy.map_or("failed".into(), |share| format!("{:.1}%", 100.0 * share));
        text += &format!("{:<24}{accuracy:>7}\n", row.row.name);
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, corpus, out] = &arguments[..] else {
        return Err("usage: hyperparameters CORPUS OUT [--full]".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), Device::auto());
    let steps = (!is_full).then_some(150);
    print!("{}", run(&runner, corpus.as_ref(), out.as_ref(), steps)?);
    Ok(())
}
