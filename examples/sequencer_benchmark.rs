//! SequenceR's third question: how many bugs with a failing test get a patch that compiles, passes
//! the tests, or is the developer's own? The paper asks it of Defects4J.
//!
//! ```text
//! cargo run --release --example sequencer_benchmark -- examples/java/bugs.jsonl model results
//! ```

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use repairkit::codec::Registry;
use repairkit::java::Java;
use repairkit::repair::benchmark::{Benchmark, Report};
use repairkit::repair::{FrontEnds, Repairer};
use repairkit::seq2seq::Device;

/// Builds and tests the `top` best patches of each bug. A second run goes on from `out`.
pub fn run(
    rows: &Path,
    repairer: &Repairer,
    top: usize,
    out: &Path,
) -> Result<Report, Box<dyn Error>> {
    let mut benchmark = Benchmark::read(rows)?;
    benchmark.top = top;
    benchmark.timeout = Some(Duration::from_secs(60));
    Ok(benchmark.run(repairer, &FrontEnds::new().with(Java), out, |_| {})?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, rows, model, out] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: sequencer_benchmark ROWS MODEL OUT".into());
    };
    let repairer = Repairer::load(model, &Registry::builtin(), &Device::cpu())?;
    let report = run(rows.as_ref(), &repairer, 50, out.as_ref())?;
    for bug in &report.results {
        let place = bug.patches.iter().position(|patch| patch.identical);
        match (&bug.problem, place) {
            (Some(problem), _) => println!("{}: {problem}", bug.row.id),
            (None, Some(place)) => println!("{}: patch {} is the fix", bug.row.id, place + 1),
            (None, None) => println!("{}: no patch is the fix", bug.row.id),
        }
    }
    println!("bugs: {:?}\npatches: {:?}", report.bugs, report.patches);
    Ok(())
}
