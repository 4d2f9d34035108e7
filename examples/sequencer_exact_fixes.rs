//! SequenceR's first question: to what extent can the fixed line be predicted perfectly?
//!
//! ```text
//! repairkit dataset codrep CodRep --out data
//! cargo run --release --example sequencer_exact_fixes -- data model
//! ```

use std::error::Error;
use std::ops::ControlFlow;
use std::path::Path;

use repairkit::codec::Registry;
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::java::Java;
use repairkit::repair::{FrontEnds, LineReport, LineSettings, ReportSettings, Samples, Training};
use repairkit::seq2seq::{Device, Precision, Settings};

/// Trains on the abstract buggy context, saves the model, and counts its exact fixes.
pub fn run(data: &Path, model: &Path, training: &Training) -> Result<LineReport, Box<dyn Error>> {
    let (data, java) = (Dataset::open(data)?, FrontEnds::new().with(Java));
    let pair = Registry::builtin().pair("ABC", "LINE")?;
    let trained = training.train(&pair, &data, &java, |_| ControlFlow::Continue(()))?;
    let repairer = trained.model;
    repairer.save(model, Precision::Full)?;

    let test = Samples::new(&data, Split::Test, &ReadOptions::default(), &java)?;
    let evaluation = repairer.evaluate_lines(&test, &LineSettings::new(50), |_, _, _| {})?;
    Ok(evaluation.report(&ReportSettings::default(), None)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, data, model] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: sequencer_exact_fixes DATA MODEL".into());
    };
    let training = Training::new(Settings::sequencer(), Device::auto());
    let report = run(data.as_ref(), model.as_ref(), &training)?;
    for group in [&report.all].into_iter().chain(&report.subsets) {
        let fixed = group.filtered[&50].count;
        println!("{}: {fixed} of {} fixed", group.name, group.tasks);
    }
    if let Some(tokens) = report.tokens {
        println!("token accuracy {:.3}", tokens.accuracy);
        println!("perplexity {:.3}", tokens.perplexity);
    }
    Ok(())
}
