//! SequenceR's second question: how often does a fix need a token that is not in the vocabulary,
//! and from which part of the context is it copied?
//!
//! ```text
//! cargo run --release --example sequencer_copying -- data model
//! ```

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use repairkit::codec::Registry;
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::java::Java;
use repairkit::repair::{FrontEnds, LineSettings, Origin, OriginCounts};
use repairkit::repair::{Repairer, ReportSettings, Samples};
use repairkit::seq2seq::Device;

/// The exact fixes, by the farthest place that one of their tokens comes from.
pub fn run(
    data: &Path,
    repairer: &Repairer,
) -> Result<BTreeMap<Origin, OriginCounts>, Box<dyn Error>> {
    let (data, java) = (Dataset::open(data)?, FrontEnds::new().with(Java));
    let test = Samples::new(&data, Split::Test, &ReadOptions::default(), &java)?;
    let mut settings = LineSettings::new(50);
    settings.unfiltered = false;
    let evaluation = repairer.evaluate_lines(&test, &settings, |_, _, _| {})?;
    Ok(evaluation.report(&ReportSettings::default(), None)?.origins)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, data, model] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: sequencer_copying DATA MODEL".into());
    };
    let repairer = Repairer::load(model, &Registry::builtin(), &Device::auto())?;
    for (origin, counts) in run(data.as_ref(), &repairer)? {
        let OriginCounts { fixes, tokens, .. } = counts;
        println!("{origin:?}: {fixes} fixes, {tokens} tokens");
    }
    Ok(())
}
