//! One call of the library, in a process of its own.

use std::env;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use clap::Args;
use repairkit::workflow::{Monitor, ReportOptions, RunOptions, Toolkit};
use repairkit_codec::{Input, Registry};
use repairkit_core::{Protocol, Sample};
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_js::JavaScript;

use crate::{Result, process};

/// Holds the name of the command whose work the benchmark's program is to call.
pub const AS_LIBRARY: &str = "REPAIRKIT_BENCH_AS_LIBRARY";

pub fn caller(command: &str) -> Result<Command> {
    let mut caller = Command::new(env::current_exe()?);
    caller.env(AS_LIBRARY, command);
    Ok(caller)
}

pub fn be_the_caller() -> Result {
    let start = Instant::now();
    let (toolkit, monitor) = (Toolkit::builtin(), &Monitor::default());
    match env::var(AS_LIBRARY)?.as_str() {
        "dataset mine" => drop(toolkit.mine(&options()?, monitor)?),
        "dataset mutate" => drop(toolkit.mutate(&options()?, monitor)?),
        "dataset export" => encode()?,
        "train" => drop(toolkit.train(&options()?, monitor)?),
        "eval" => drop(toolkit.eval(&options()?, monitor)?),
        "study run" => {
            let options: RunOptions = options()?;
            toolkit.run_study(&options, monitor)?.check()?;
            toolkit.report_study(&ReportOptions::new(options.out), monitor)?;
        }
        "fix" => assert!(!toolkit.fix(&options()?, monitor)?.patches.is_empty()),
        "check" => drop(toolkit.check(&options()?, monitor)?),
        "locate" => assert!(!toolkit.locate(&options()?, monitor)?.locations.is_empty()),
        "repair" => assert!(!toolkit.repair(&options()?, monitor)?.patches.is_empty()),
        "verify" => assert!(!toolkit.verify(&options()?, monitor)?.mended.is_empty()),
        command => return Err(format!("there is no call for `{command}`").into()),
    }
    eprintln!("{} {}", process::SECONDS, start.elapsed().as_secs_f64());
    process::print_memory()
}

fn options<T: Args>() -> Result<T> {
    let matches = T::augment_args(clap::Command::new("library")).try_get_matches()?;
    Ok(T::from_arg_matches(&matches)?)
}

/// What Python's `Dataset.encode` gives, for each split. The arguments start `DATA --repr NAME`.
fn encode() -> Result {
    let arguments: Vec<_> = env::args().collect();
    let (data, name) = (Dataset::open(&arguments[1])?, &arguments[3]);
    let pair = Registry::builtin().pair(name, name)?;
    let codecs = pair.fitter(Protocol::Strict).finish();
    let encode = |sample: &Sample| {
        let input = Input::of(sample, Protocol::Strict);
        let target = codecs.encode_target(input, &sample.fixed);
        (sample.id.clone(), codecs.encode_source(input), target)
    };
    let splits =
        Split::ALL.map(|split| data.map(split, &JavaScript, &ReadOptions::default(), encode));
    for split in splits {
        // Python's clock, too, stops before the tokens are freed.
        black_box(split?.leak());
    }
    Ok(())
}
