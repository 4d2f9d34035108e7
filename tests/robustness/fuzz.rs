//! Runs seeded cases: a fixed number, or as many as fit in `REPAIRKIT_FUZZ_SECONDS`.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{Outcome, damage};

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A case may end in an error, but not in a panic. Some must succeed, or they test only the
/// first check. Case `n` has the seed `REPAIRKIT_FUZZ_SEED + n`, so that any can be run first.
pub fn cases(count: u64, mut case: impl FnMut(&mut Random) -> Outcome) {
    let variable = |name| {
        env::var(name)
            .ok()
            .map(|word| word.parse::<u64>().expect(name))
    };
    let first = variable("REPAIRKIT_FUZZ_SEED").unwrap_or(0);
    let duration = variable("REPAIRKIT_FUZZ_SECONDS").map(Duration::from_secs);
    let (started, mut run, mut accepted) = (Instant::now(), 0, 0);
    let (mut slowest, mut panics) = ((Duration::ZERO, first), BTreeMap::new());
    while duration.map_or(run < count, |duration| started.elapsed() < duration) {
        let (seed, case_started) = (first + run, Instant::now());
        match catch_unwind(AssertUnwindSafe(|| case(&mut Random::seed_from_u64(seed)))) {
            Ok(outcome) => accepted += u64::from(outcome.is_ok()),
            Err(panic) => {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let message = formatted.or(panic.downcast_ref::<&str>().copied());
                let message = message.unwrap_or_default();
                let kind = message.chars().filter(|c| !c.is_ascii_digit()).take(30);
                let first = || format!("seed {seed}: {message}");
                panics.entry(String::from_iter(kind)).or_insert_with(first);
            }
        }
        slowest = slowest.max((case_started.elapsed(), seed));
        run += 1;
    }
    let (time, seed) = slowest;
    println!("{run} cases, {accepted} accepted; the slowest, seed {seed}, took {time:.1?}");
    let panics: Vec<_> = panics.into_values().collect();
    assert!(panics.is_empty(), "{}", panics.join("\n"));
    assert!(accepted > 0, "every case was refused");
}

/// Damages the named files of a folder in up to three places for each case. Whole, they must be
/// accepted. After an abort or a hang, the folder holds the input that caused it.
pub fn files(count: u64, folder: &Path, names: &[impl AsRef<Path>], read: impl Fn() -> Outcome) {
    read().unwrap();
    println!("damaging {}", folder.display());
    let whole = names.iter().map(|name| folder.join(name));
    let whole: Vec<_> = whole.map(|path| (fs::read(&path).unwrap(), path)).collect();
    cases(count, |random| {
        let mut files = whole.clone();
        for _ in 0..*[1, 1, 1, 2, 3].choose(random).unwrap() {
            let (bytes, path) = &mut files[random.random_range(0..whole.len())];
            damage::file(path, bytes, random);
        }
        for (bytes, path) in files {
            fs::write(path, bytes).unwrap();
        }
        read()
    });
}
