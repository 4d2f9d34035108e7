//! What encoding all of a corpus's sites costs in each representation, beside parsing it.
//!
//! `REPAIRKIT_CORPUS=DIR cargo bench --bench encode`. Everything runs on one thread, a file at a
//! time, so that a change in the machine's load falls on parsing and encoding alike.

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use repairkit_codec::{CodecPair, Input, Registry};
use repairkit_core::{FrontEnd, Protocol, Sample, Site, SiteKind};
use repairkit_corpus::load;
use repairkit_files::{WalkOptions, walk};
use repairkit_js::{JavaScript, bare_parse};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Each file's cost is the least of this many runs.
const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let Some(corpus) = env::var_os("REPAIRKIT_CORPUS").map(PathBuf::from) else {
        println!("skipped: set REPAIRKIT_CORPUS to a corpus folder");
        return Ok(());
    };
    // A bare parse has no guard against deep nesting.
    let worker = thread::Builder::new()
        .stack_size(256 << 20)
        .spawn(move || run(&corpus))?;
    worker.join().map_err(|_| "the benchmark panicked")?
}

fn run(corpus: &Path) -> Result<()> {
    let paths = walk(corpus, &JavaScript, &WalkOptions::default())?.paths;
    let files = || paths.iter().filter_map(|path| load(path, &JavaScript).ok());
    let codecs = fit(files().flat_map(|file| JavaScript.sites(&file)))?;

    let (mut parsing, mut site_count) = (Duration::ZERO, 0);
    let mut encoding = vec![Duration::ZERO; codecs.len()];
    for file in files() {
        let sites = JavaScript.sites(&file);
        site_count += sites.len();
        parsing += least(|| Ok(bare_parse(file.source())))?;
        for (codecs, total) in codecs.iter().zip(&mut encoding) {
            *total += least(|| encode(codecs, &sites))?;
        }
    }

    println!(
        "{site_count} sites; swc's bare parse takes {:.2} s",
        parsing.as_secs_f64()
    );
    println!("encoding as a ratio to that parse\n{:8}strict   paper", "");
    for (codecs, costs) in codecs.chunks(2).zip(encoding.chunks(2)) {
        let [strict, paper] = [0, 1].map(|protocol| costs[protocol].div_duration_f64(parsing));
        println!("{:8}{strict:6.2}{paper:8.2}", codecs[0].source().name);
    }
    Ok(())
}

/// Each representation of expressions under `strict`, and then under `paper`.
fn fit(sites: impl Iterator<Item = Site>) -> Result<Vec<CodecPair>> {
    let registry = Registry::builtin();
    let mut fitters = Vec::new();
    for info in registry
        .iter()
        .filter(|info| info.applies_to(SiteKind::Call))
    {
        let pair = registry.pair(&info.name, &info.name)?;
        fitters.extend([Protocol::Strict, Protocol::Paper].map(|protocol| pair.fitter(protocol)));
    }
    for sample in sites.map(|site| Sample::correct("", "", site)) {
        fitters
            .iter_mut()
            .for_each(|fitter| fitter.observe(&sample));
    }
    Ok(fitters.into_iter().map(|fitter| fitter.finish()).collect())
}

fn encode(codecs: &CodecPair, sites: &[Site]) -> Result<()> {
    for site in sites.iter().filter(|site| codecs.applies_to(site.kind())) {
        black_box(codecs.encode_source(Input::new(site))?);
    }
    Ok(())
}

fn least<T>(work: impl Fn() -> Result<T>) -> Result<Duration> {
    (0..ROUNDS).try_fold(Duration::MAX, |least, _| {
        let start = Instant::now();
        black_box(work()?);
        Ok(least.min(start.elapsed()))
    })
}
