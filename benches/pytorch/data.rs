//! The pairs that both sides work on.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use repairkit_codec::{Input, Registry};
use repairkit_core::{Protocol, Sample};
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_js::JavaScript;

use crate::Outcome;
use crate::job::Pair;

/// Sources of `lengths` tokens with Zipf's frequencies. A target is 16 tokens, about a line of
/// Java: fixed ones, which a model learns in a few steps, in turn with ones from the source.
pub fn contexts(count: usize, lengths: std::ops::RangeInclusive<usize>) -> Vec<Pair> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let pair = |_| {
        let length = random.random_range(lengths.clone());
        let mut token = |_| format!("t{}", 20_000f64.powf(random.random()) as usize);
        let source: Vec<String> = (0..length).map(&mut token).collect();
        let two = |at: usize| [format!("t{}", at + 1), source[length / 2 + at].clone()];
        let target = (0..8).flat_map(two).collect();
        (source, target)
    };
    (0..count).map(pair).collect()
}

/// The training split of the data set in `REPAIRKIT_DATA`, in WT1, shuffled.
pub fn javascript() -> Outcome<Vec<Pair>> {
    let folder =
        std::env::var_os("REPAIRKIT_DATA").ok_or("set REPAIRKIT_DATA to a JavaScript data set")?;
    let codecs = Registry::builtin()
        .pair("WT1", "WT1")?
        .fit(Protocol::Strict, Vec::<Sample>::new());
    let encode = |sample: &Sample| -> Result<Pair, repairkit_codec::Error> {
        let input = Input::new(&sample.buggy);
        Ok((
            codecs.encode_source(input)?,
            codecs.encode_target(input, &sample.fixed)?,
        ))
    };
    let pairs =
        Dataset::open(folder)?.map(Split::Train, &JavaScript, &ReadOptions::default(), encode)?;
    let mut pairs = pairs.into_iter().collect::<Result<Vec<_>, _>>()?;
    pairs.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    Ok(pairs)
}
