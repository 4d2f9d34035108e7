//! What `mutate` costs beside swc's bare parse, and how it scales to ten times the corpus.
//!
//! `REPAIRKIT_CORPUS=DIR cargo bench --bench mutate`. Add `-- --once` to leave out the large run,
//! which needs about 40 times the corpus's size in the temporary folder.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use rayon::prelude::*;
use repairkit_core::Protocol;
use repairkit_corpus::{Manifest, MutateOptions, Operators, load, mutate};
use repairkit_files::{WalkOptions, walk};
use repairkit_js::{JavaScript, bare_parse};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const ROUNDS: usize = 3;
const COPIES: usize = 10;

fn main() -> Result<()> {
    let Some(corpus) = env::var_os("REPAIRKIT_CORPUS").map(PathBuf::from) else {
        println!("skipped: set REPAIRKIT_CORPUS to a corpus folder");
        return Ok(());
    };
    // Both sides run on these threads. The bare parse has no guard, so it needs the stack.
    rayon::ThreadPoolBuilder::new()
        .stack_size(64 << 20)
        .build_global()?;
    let scratch = tempfile::tempdir()?;
    let paths = walk(&corpus, &JavaScript, &WalkOptions::default())?.paths;
    let sources = paths
        .iter()
        .filter_map(|path| Some(load(path, &JavaScript).ok()?.source().clone()));
    let sources: Vec<_> = sources.collect();
    let bytes: usize = sources.iter().map(|source| source.text().len()).sum();
    println!(
        "{} files, {} MB, {} threads",
        sources.len(),
        bytes / 1_000_000,
        rayon::current_num_threads()
    );

    let (mut parse, mut paper, mut strict) = (Cost::NONE, Cost::NONE, Cost::NONE);
    for _ in 0..ROUNDS {
        let (cost, all_parsed) = Cost::of(|| sources.par_iter().all(bare_parse));
        if !all_parsed {
            return Err("swc alone refuses a file that the front end takes".into());
        }
        let as_paper = run(&corpus, Protocol::Paper, scratch.path())?.0;
        let as_strict = run(&corpus, Protocol::Strict, scratch.path())?.0;
        eprintln!("parse {cost:.2?}, paper {as_paper:.2?}, strict {as_strict:.2?}");
        (parse, paper, strict) = (parse.min(cost), paper.min(as_paper), strict.min(as_strict));
    }
    println!(
        "swc's bare parse: {:.2} s of CPU (each figure is the best of {ROUNDS})",
        parse.cpu
    );
    for (name, Cost { cpu, wall, .. }) in [("paper", paper), ("strict", strict)] {
        println!(
            "mutate all, {name}: {cpu:.2} s of CPU, {:.2} times the parse; {wall:.2} s elapsed",
            cpu / parse.cpu
        );
    }
    if env::args().any(|argument| argument == "--once") {
        return Ok(());
    }

    drop(sources);
    let large = scratch.path().join("large");
    replicate(&corpus, &paths, &large)?;
    let (cost, manifest) = run(&large, Protocol::Strict, scratch.path())?;
    let samples: u64 = manifest.splits.values().map(|split| split.samples).sum();
    println!(
        "{COPIES} times the corpus, strict, {samples} samples: {:.1} times the CPU ({:.1} in user mode), {:.1} times the elapsed time",
        cost.cpu / strict.cpu,
        cost.user / strict.user,
        cost.wall / strict.wall,
    );
    println!(
        "peak memory of this whole process: {} MB",
        usage().peak_bytes / 1_000_000
    );
    Ok(())
}

fn run(corpus: &Path, protocol: Protocol, scratch: &Path) -> Result<(Cost, Manifest)> {
    let mut options = MutateOptions::new(Operators::builtin());
    options.protocol = protocol;
    let out = scratch.join("data");
    let (cost, manifest) = Cost::of(|| mutate(corpus, &JavaScript, &options, &out, |_| {}));
    let manifest = manifest?;
    fs::remove_dir_all(out)?;
    Ok((cost, manifest))
}

/// Copies each file within its project. A comment keeps the copies from counting as duplicates.
fn replicate(corpus: &Path, paths: &[PathBuf], large: &Path) -> Result<()> {
    for path in paths {
        let (target, text) = (large.join(path.strip_prefix(corpus)?), fs::read(path)?);
        fs::create_dir_all(target.parent().unwrap_or(large))?;
        for copy in 0..COPIES {
            let name = format!(
                "{copy}-{}",
                target.file_name().unwrap_or_default().display()
            );
            fs::write(
                target.with_file_name(name),
                [&text, format!("\n// {copy}").as_bytes()].concat(),
            )?;
        }
    }
    let list = "repairkit-corpus.toml";
    if corpus.join(list).exists() {
        fs::copy(corpus.join(list), large.join(list))?;
    }
    Ok(())
}

/// Seconds. `cpu` is user and system time, summed over threads.
#[derive(Clone, Copy, Debug)]
struct Cost {
    cpu: f64,
    user: f64,
    wall: f64,
}

impl Cost {
    const NONE: Cost = Cost {
        cpu: f64::INFINITY,
        user: f64::INFINITY,
        wall: f64::INFINITY,
    };

    fn of<T>(work: impl FnOnce() -> T) -> (Cost, T) {
        let (before, start) = (usage(), Instant::now());
        let result = work();
        let after = usage();
        let user = after.user - before.user;
        let cpu = user + after.system - before.system;
        (
            Cost {
                cpu,
                user,
                wall: start.elapsed().as_secs_f64(),
            },
            result,
        )
    }

    fn min(self, other: Cost) -> Cost {
        if other.cpu < self.cpu { other } else { self }
    }
}

struct Usage {
    user: f64,
    system: f64,
    peak_bytes: i64,
}

fn usage() -> Usage {
    // SAFETY: `rusage` is plain integers, and `getrusage` writes only to the one it is given.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Usage {
        user: seconds(usage.ru_utime),
        system: seconds(usage.ru_stime),
        peak_bytes: usage.ru_maxrss * unit,
    }
}
