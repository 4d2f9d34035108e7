//! SequenceR's Tables II and III: what does each part of the model contribute? Every row is an
//! eighth as wide and briefly trained, so that only large effects show. `--full` trains them as published.
//!
//! ```text
//! cargo run --release --example sequencer_ablation -- data runs/sequencer_ablation
//! ```

use std::error::Error;
use std::path::Path;

use repairkit::java::Java;
use repairkit::repair::FrontEnds;
use repairkit::seq2seq::Device;
use repairkit::study::report::{Report, Section};
use repairkit::study::{RowSpec, Runner, Study};

/// Each row's scores. Without `steps`, the study has its true size.
pub fn run(
    runner: &Runner,
    data: &Path,
    out: &Path,
    steps: Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let mut study = Study::builtin("sequencer-ablation")?;
    study.data = Some(data.into());
    let pretraining = RowSpec::new("4-pretraining").with("embedding", "cbow");
    study.rows.push(pretraining);
    if let Some(steps) = steps {
        study.samples.training = 1_000;
        study.samples.validation = 20;
        study.samples.test = 100;
        study.set("steps", steps).set("batch_size", 8);
        study.set("optimizer", "adam").set("learning_rate", 0.02);
        study.set("encoder_size", 16).set("decoder_size", 32);
        study.set("embedding_size", 32).set("beam", 25);
        // A row's own steps and sizes shrink as the golden model's do.
        for (factor, level) in study.rows.iter_mut().flat_map(|row| &mut row.factors) {
            match (factor.as_str(), level.to_string().parse::<u32>()) {
                ("steps", Ok(own)) => *level = (own * steps / 10_000).into(),
                ("encoder_size" | "decoder_size", Ok(own)) => *level = (own / 8).into(),
                _ => {}
            }
        }
    }
    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::Scores]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, data, out] = &arguments[..] else {
        return Err("usage: sequencer_ablation DATA OUT [--full]".into());
    };
    let runner = Runner::new(FrontEnds::new().with(Java), Device::auto());
    let steps = (!is_full).then_some(500);
    print!("{}", run(&runner, data.as_ref(), out.as_ref(), steps)?);
    Ok(())
}
