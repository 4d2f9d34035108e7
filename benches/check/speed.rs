//! Time and memory of the command, each run in a process of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use rayon::prelude::*;
use repairkit::files::{WalkOptions, walk_all};
use repairkit_core::SourceFile;
use repairkit_corpus::load;
use repairkit_js::{JavaScript, bare_parse};

use crate::process::{self, Run};
use crate::{Options, Result};

const ROUNDS: usize = 3;
const STARTS: usize = 11;
const COPIES: usize = 4;

pub fn measure(packages: &[PathBuf], options: &Options) -> Result {
    let mut sources: Vec<SourceFile> = walk_all(packages, &JavaScript, &WalkOptions::default())?
        .filter_map(|path| Some(load(&path.ok()?, &JavaScript).ok()?.source().clone()))
        .collect();
    let lines: f64 = sources
        .iter()
        .map(|source| f64::from(source.line_count()))
        .sum();
    let threads = rayon::current_num_threads();
    println!("{} files, {lines} lines, {threads} threads", sources.len());

    // The bare parse has no guard against depth, so it needs the stack.
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(64 << 20)
        .build()?;
    let (mut parse, mut seconds, mut peak_mb) = (f64::INFINITY, f64::INFINITY, 0.0f64);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        if !pool.install(|| sources.par_iter().all(bare_parse)) {
            return Err("swc alone refuses a file that the front end takes".into());
        }
        parse = parse.min(start.elapsed().as_secs_f64());
        let run = check(packages, options)?;
        (seconds, peak_mb) = (seconds.min(run.seconds), peak_mb.max(run.peak_mb));
    }
    println!(
        "check: {seconds:.2} s, {:.0} lines a second, {:.1} times swc's bare parse ({parse:.3} s); best of {ROUNDS}",
        lines / seconds,
        seconds / parse,
    );

    let copies = tempfile::tempdir()?;
    for copy in 0..COPIES {
        for (index, source) in sources.iter().enumerate() {
            let folder = copies.path().join(format!("{copy}/{index:06}"));
            fs::create_dir_all(&folder)?;
            let name = source.path().file_name().unwrap_or_default();
            fs::write(folder.join(name), source.text())?;
        }
    }
    let large = check(&[copies.path()], options)?;
    println!(
        "peak memory: {peak_mb:.0} MB; with {COPIES} times the files, {:.0} MB and {:.1} times the time",
        large.peak_mb,
        large.seconds / seconds,
    );

    sources.sort_by_key(SourceFile::line_count);
    for (name, percentile) in [("median", 50), ("95th percentile", 95), ("longest", 100)] {
        let source = &sources[(sources.len() - 1) * percentile / 100];
        let runs = (0..STARTS).map(|_| Ok(check(&[source.path()], options)?.seconds));
        let mut runs = runs.collect::<Result<Vec<_>>>()?;
        runs.sort_by(f64::total_cmp);
        println!(
            "one file from process start, {name} ({} lines): {:.3} s; median of {STARTS}",
            source.line_count(),
            runs[STARTS / 2],
        );
    }
    Ok(())
}

fn check(paths: &[impl AsRef<Path>], options: &Options) -> Result<Run> {
    let mut command = process::command_line()?;
    command.args(["check", "--no-ignore"]);
    command.args(paths.iter().map(AsRef::as_ref));
    if let Some(model) = &options.model {
        command.arg("--model").arg(model);
    }
    process::measure(command.stdout(Stdio::null()))
}
