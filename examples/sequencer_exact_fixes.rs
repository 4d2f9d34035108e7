//! SequenceR's first question: to what extent can the fixed line be predicted perfectly? It trains
//! a small model briefly and tests it on 300 tasks. `--full` trains the golden model, and tests on all.
//!
//! ```text
//! repairkit dataset codrep CodRep --in-functions --out data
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
pub fn run(
    data: &Path,
    model: &Path,
    training: &Training,
    tasks: Option<usize>,
) -> Result<LineReport, Box<dyn Error>> {
    let (data, java) = (Dataset::open(data)?, FrontEnds::new().with(Java));
    let pair = Registry::builtin().pair("ABC", "LINE")?;
    let trained = training.train(&pair, &data, &java, |_| ControlFlow::Continue(()))?;
    let repairer = trained.model;
    repairer.save(model, Precision::Full)?;

    let test = Samples::new(&data, Split::Test, &ReadOptions::limited(tasks, 0), &java)?;
    let evaluation = repairer.evaluate_lines(&test, &LineSettings::new(50), |_, _, _| {})?;
    Ok(evaluation.report(&ReportSettings::default(), None)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, data, model] = &arguments[..] else {
        return Err("usage: sequencer_exact_fixes DATA MODEL [--full]".into());
    };
    let mut training = Training::new(Settings::sequencer(), Device::auto());
    if !is_full {
        training.settings = Settings::small();
        training.settings.model.max_source_tokens = 1000;
        training.settings.training.steps = 500;
        training.settings.training.batch_size = 16;
        training.samples = ReadOptions::limited(Some(4000), 0);
        training.validation_pairs = 200;
    }
    let tasks = (!is_full).then_some(300);
    let report = run(data.as_ref(), model.as_ref(), &training, tasks)?;
    for group in [&report.all].into_iter().chain(&report.subsets) {
        if let Some(plain) = &group.unfiltered {
            let fixed = plain[&50].count;
            println!("{}: {fixed} of {} fixed", group.name, group.tasks);
        }
    }
    if let Some(tokens) = report.tokens {
        println!("token accuracy {:.3}", tokens.accuracy);
        println!("perplexity {:.3}", tokens.perplexity);
    }
    Ok(())
}
