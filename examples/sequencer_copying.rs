//! SequenceR's second question, and its Figure 9: how often does a fix need a token that is not in
//! the vocabulary, from which part of the context is it copied, and from how far?
//!
//! ```text
//! cargo run --release --example sequencer_copying -- data model > docs/results/sequencer/copying.json
//! ```

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::iter::zip;
use std::path::Path;

use repairkit::codec::{Registry, token};
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::java::Java;
use repairkit::repair::{FrontEnds, Origin, Repairer, Samples};
use repairkit::seq2seq::{Device, Search, Side};
use serde::Serialize;

/// The exact fixes whose farthest token comes from one place.
#[derive(Debug, Default, Serialize)]
pub struct Fixes {
    /// How many have each number of tokens.
    pub by_length: BTreeMap<usize, usize>,
    /// For each that copies from outside the line, how many tokens away the farthest copy is.
    pub distances: Vec<usize>,
}

/// The exact fixes in a plain beam of 50.
pub fn run(data: &Path, repairer: &Repairer) -> Result<BTreeMap<Origin, Fixes>, Box<dyn Error>> {
    let (data, java) = (Dataset::open(data)?, FrontEnds::new().with(Java));
    let test = Samples::new(&data, Split::Test, &ReadOptions::default(), &java)?;
    let vocabulary = repairer.model().vocabulary(Side::Target).iter();
    let vocabulary: HashSet<_> = vocabulary.map(|known| token::unescape(known)).collect();
    let mut all = BTreeMap::<Origin, Fixes>::new();
    test.batches(|batch| {
        for (sample, found) in zip(&batch, repairer.predict(&batch, Search::new(50))?) {
            let pair = repairer.task().encode(sample)?;
            let Some((context, fix)) = pair.filter(|(_, fix)| found.candidates.contains(fix))
            else {
                continue;
            };
            let origins = Origin::of_fix(sample, |token| vocabulary.contains(token));
            let farthest = origins.iter().copied().max();
            let fixes = all
                .entry(farthest.unwrap_or(Origin::Vocabulary))
                .or_default();
            *fixes.by_length.entry(fix.len()).or_default() += 1;
            let copied = zip(&fix, origins).filter(|(_, origin)| *origin > Origin::Line);
            let distances = copied.filter_map(|(token, _)| distance(&context, token));
            fixes.distances.extend(distances.max());
        }
        Ok(())
    })?;
    Ok(all)
}

/// From the buggy line to the nearest use of a token, where the line's neighbour is 1 away.
pub fn distance(context: &[String], token: &str) -> Option<usize> {
    let place = |marker| context.iter().position(|own| own == marker);
    let (start, end) = (place("<START_BUG>")?, place("<END_BUG>")?);
    let before = context[..=start].iter().rev().position(|own| own == token);
    let after = context[end..].iter().position(|own| own == token);
    before.into_iter().chain(after).min()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, data, model] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: sequencer_copying DATA MODEL".into());
    };
    let repairer = Repairer::load(model, &Registry::builtin(), &Device::auto())?;
    println!(
        "{}",
        serde_json::to_string(&run(data.as_ref(), &repairer)?)?
    );
    Ok(())
}
