//! SequenceR's Figures 5 and 6: how many distinct tokens does the data have, and how long is an
//! abstract buggy context? It draws 2,000 samples from each split, or with `--full` reads them all.
//!
//! ```text
//! cargo run --release --example sequencer_data -- data --full > docs/results/sequencer/data.json
//! ```

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::iter::successors;
use std::path::Path;

use repairkit::codec::{Input, Registry};
use repairkit::core::{Protocol, Sample};
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::java::Java;
use repairkit::repair::{FrontEnds, Samples};
use serde_json::{Value, json};

/// For each split, the lengths before truncation, and how often its tokens occur.
pub fn run(data: &Path, limit: Option<usize>) -> Result<Value, Box<dyn Error>> {
    let (data, java) = (Dataset::open(data)?, FrontEnds::new().with(Java));
    let pair = Registry::builtin().pair("ABC-UNLIMITED", "LINE")?;
    let codecs = pair.fitter(Protocol::Strict).finish();
    let encode = |sample: &Sample| {
        let input = Input::new(&sample.buggy);
        let fix = codecs.encode_target(input, &sample.fixed);
        (codecs.encode_source(input), fix)
    };
    let mut splits = BTreeMap::new();
    for split in [Split::Train, Split::Test] {
        let (mut contexts, mut fixes) = (Vec::new(), Vec::new());
        let mut counts = HashMap::<String, usize>::new();
        let samples = Samples::new(&data, split, &ReadOptions::limited(limit, 0), &java)?;
        samples.stream(encode, |(context, fix)| {
            let (context, fix) = (context?, fix?);
            contexts.push(context.len());
            fixes.push(fix.len());
            for token in context.into_iter().chain(fix) {
                *counts.entry(token).or_default() += 1;
            }
            Ok(())
        })?;
        let counts = counts.into_values().collect();
        splits.insert(split, summary(contexts, fixes, counts));
    }
    Ok(json!(splits))
}

fn summary(mut contexts: Vec<usize>, mut fixes: Vec<usize>, mut counts: Vec<usize>) -> Value {
    contexts.sort();
    fixes.sort();
    counts.sort_by(|a, b| b.cmp(a));
    let ranks = successors(Some(1), |rank| Some(2 * rank));
    let by_rank = ranks.map_while(|rank: usize| Some([rank, *counts.get(rank - 1)?]));
    let up_to = |length| contexts.partition_point(|&own| own <= length);
    let by_length = (1..=30).map(|bin| [100 * bin, up_to(100 * bin) - up_to(100 * (bin - 1))]);
    json!({
        "samples": contexts.len(),
        "distinct_tokens": counts.len(),
        "occurrences_by_rank": Vec::from_iter(by_rank),
        "contexts_by_length": Vec::from_iter(by_length),
        "contexts_over_1000": contexts.len() - up_to(1000),
        "context_median": contexts.get(contexts.len() / 2),
        "fix_median": fixes.get(fixes.len() / 2),
        "fixes_over_30": fixes.iter().filter(|&&length| length > 30).count(),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_full = arguments.pop_if(|last| last == "--full").is_some();
    let [_, data] = &arguments[..] else {
        return Err("usage: sequencer_data DATA [--full]".into());
    };
    println!("{}", run(data.as_ref(), (!is_full).then_some(2000))?);
    Ok(())
}
