//! Encoding a data set from Python, as a ratio to the same in Rust.
//!
//! `REPAIRKIT_DATA=DIR REPAIRKIT_PYTHON=PROGRAM cargo bench --bench python`, with the wheel installed for that Python.

use std::env;
use std::error::Error;
use std::process::Command;
use std::time::Instant;

use repairkit_codec::{Input, Registry};
use repairkit_core::{Protocol, Sample};
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_js::JavaScript;

const ROUNDS: usize = 3;
const SCRIPT: &str = "
import sys, time, repairkit
data, codec = repairkit.Dataset(sys.argv[1]), repairkit.Codec(sys.argv[2])
start = time.perf_counter()
pairs = data.encode('test', codec)
print(len(pairs), time.perf_counter() - start)";

fn main() -> Result<(), Box<dyn Error>> {
    let (Some(folder), Some(python)) = (
        env::var_os("REPAIRKIT_DATA"),
        env::var_os("REPAIRKIT_PYTHON"),
    ) else {
        println!(
            "skipped: set REPAIRKIT_DATA to planted bugs, and REPAIRKIT_PYTHON to an interpreter"
        );
        return Ok(());
    };
    let data = Dataset::open(&folder)?;
    for name in ["WT1", "AST1", "CONTEXT"] {
        let codecs = Registry::builtin()
            .pair(name, name)?
            .fitter(Protocol::Strict)
            .finish();
        let encode = |sample: &Sample| {
            let input = Input::new(&sample.buggy);
            (
                sample.id.clone(),
                codecs.encode_source(input),
                codecs.encode_target(input, &sample.fixed),
            )
        };
        let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            let pairs = data.map(Split::Test, &JavaScript, &ReadOptions::default(), encode)?;
            ours = ours.min(start.elapsed().as_secs_f64());

            let output = Command::new(&python)
                .args(["-c", SCRIPT])
                .arg(&folder)
                .arg(name)
                .output()?;
            let printed = String::from_utf8(output.stdout)?;
            let seconds = printed.strip_prefix(&format!("{} ", pairs.len()));
            let seconds =
                seconds.ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
            theirs = theirs.min(seconds.trim().parse()?);
        }
        let samples = data.len(Split::Test);
        println!(
            "{name}: {samples} samples, Rust {ours:.3} s, Python {theirs:.3} s, ratio {:.2}; best of {ROUNDS}",
            theirs / ours
        );
    }
    Ok(())
}
