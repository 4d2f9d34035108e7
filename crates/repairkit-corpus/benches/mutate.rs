//! What `mutate` costs beside swc's bare parse, and how it scales to ten times the corpus.
//!
//! `REPAIRKIT_CORPUS=DIR cargo bench --bench mutate`. Add `-- --once` to leave out the large run,
//! which needs about 40 times the corpus's size in the temporary folder.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs, thread};

use repairkit_core::Protocol;
use repairkit_corpus::{Manifest, MutateOptions, Operators, WalkOptions, load, mutate, walk};
use repairkit_js::{JavaScript, bare_parse};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const ROUNDS: usize = 3;
const COPIES: usize = 10;

fn main() -> Result<()> {
    let Some(corpus) = env::var_os("REPAIRKIT_CORPUS").map(PathBuf::from) else {
        println!("skipped: set REPAIRKIT_CORPUS to a corpus folder");
        return Ok(());
    };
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
        let parse_all = || Cost::of(|| sources.iter().all(bare_parse));
        let (cost, all_parsed) = thread::scope(|scope| {
            thread::Builder::new()
                .stack_size(256 << 20)
                .spawn_scoped(scope, parse_all)
                .map(|t| t.join())
        })?
        .map_err(|_| "swc panicked")?;
        if !all_parsed {
            return Err("swc alone refuses a file that the front end takes".into());
        }
        parse = parse.min(cost);
        paper = paper.min(run(&corpus, Protocol::Paper, scratch.path())?.0);
        strict = strict.min(run(&corpus, Protocol::Strict, scratch.path())?.0);
    }
    println!(
        "swc's bare parse: {:.2} s of CPU (each figure is the best of {ROUNDS})",
        parse.cpu
    );
    for (name, Cost { cpu, wall }) in [("paper", paper), ("strict", strict)] {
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
        "{COPIES} times the corpus, strict, {samples} samples: {:.1} times the CPU, {:.1} times the elapsed time",
        cost.cpu / strict.cpu,
        cost.wall / strict.wall,
    );
    println!(
        "peak memory of this whole process: {} MB",
        usage().1 / 1_000_000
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

/// Seconds. CPU time is user and system time, summed over threads.
#[derive(Clone, Copy)]
struct Cost {
    cpu: f64,
    wall: f64,
}

impl Cost {
    const NONE: Cost = Cost {
        cpu: f64::INFINITY,
        wall: f64::INFINITY,
    };

    fn of<T>(work: impl FnOnce() -> T) -> (Cost, T) {
        let (cpu, wall) = (usage().0, Instant::now());
        let result = work();
        (
            Cost {
                cpu: usage().0 - cpu,
                wall: wall.elapsed().as_secs_f64(),
            },
            result,
        )
    }

    fn min(self, other: Cost) -> Cost {
        Cost {
            cpu: self.cpu.min(other.cpu),
            wall: self.wall.min(other.wall),
        }
    }
}

/// This process's CPU seconds, and its peak resident bytes.
fn usage() -> (f64, i64) {
    // SAFETY: `rusage` is plain integers, and `getrusage` writes only to the one it is given.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    (
        seconds(usage.ru_utime) + seconds(usage.ru_stime),
        usage.ru_maxrss * unit,
    )
}
