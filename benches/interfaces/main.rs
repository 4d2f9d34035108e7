//! Every feature through the library, the command line and Python, at three sizes.
//!
//! `REPAIRKIT_CORPUS=DIR REPAIRKIT_PYTHON=PROGRAM cargo bench --bench interfaces -- [FEATURE...]`, with a folder
//! of JavaScript packages, and the wheel installed for that Python. It needs Linux, git and Node.

mod inputs;
mod library;
#[path = "../support/process.rs"]
mod process;

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs, path};

use self::process::Run;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The small size, the large one, and ten times that, in the units of [`inputs`].
const SIZES: [usize; 3] = [1, 20, 200];
const ROUNDS: usize = 3;

/// A row's name, its command, and the arguments of all three interfaces.
const FEATURES: [(&str, &str, &str); 12] = [
    ("mine", "dataset mine", "history --out out"),
    ("mutate", "dataset mutate", "corpus --bug all --out out"),
    ("WT1", "dataset export", "data --repr WT1 --out out"),
    ("CONTEXT", "dataset export", "data --repr CONTEXT --out out"),
    ("train", "train", "data --steps STEPS --out out"),
    ("eval", "eval", "data --model bundled:js"),
    ("study", "study run", "study.toml --out out"),
    ("fix", "fix", "long.js --line 17"),
    ("check", "check", "corpus"),
    ("locate", "locate", "project"),
    ("repair", "repair", "project"),
    ("verify", "verify", "project --patch fix.diff"),
];

fn main() -> Result<ExitCode> {
    if env::var_os(process::AS_COMMAND).is_some() {
        return process::be_the_command();
    }
    if env::var_os(library::AS_LIBRARY).is_some() {
        return library::be_the_caller().map(|()| ExitCode::SUCCESS);
    }
    let (Some(corpus), Some(python)) = (
        env::var_os("REPAIRKIT_CORPUS"),
        env::var_os("REPAIRKIT_PYTHON"),
    ) else {
        println!("skipped: set REPAIRKIT_CORPUS, and REPAIRKIT_PYTHON to an interpreter");
        return Ok(ExitCode::SUCCESS);
    };
    let wanted: Vec<_> = env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    let root = tempfile::tempdir()?;
    for size in SIZES {
        let folder = root.path().join(size.to_string());
        inputs::write(&path::absolute(&corpus)?, size, &folder)?;
    }

    println!(
        "| | Small: library, command, Python | Large: the same | Python over library | Peak MB | Ten times: time, MB |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, command, arguments) in FEATURES {
        if !wanted.is_empty() && !wanted.iter().any(|word| word == name) {
            continue;
        }
        let [small, large, tenfold] = SIZES.map(|size| Job {
            command,
            arguments: arguments.replace("STEPS", &inputs::steps(size).to_string()),
            folder: root.path().join(size.to_string()),
        });
        let (small, large) = (small.best_of_each(&python)?, large.best_of_each(&python)?);
        let tenfold = tenfold.run(&mut library::caller(command)?)?;
        let seconds = |runs: [Run; 3]| runs.map(|run| format!("{:.2}", run.seconds)).join(", ");
        println!(
            "| `{name}` | {} | {} | {:.2} | {} | {:.1}, {:.0} |",
            seconds(small),
            seconds(large),
            large[2].seconds / large[0].seconds,
            large.map(|run| format!("{:.0}", run.peak_mb)).join(", "),
            tenfold.seconds / large[0].seconds,
            tenfold.peak_mb,
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// One feature at one size.
struct Job {
    command: &'static str,
    arguments: String,
    folder: path::PathBuf,
}

impl Job {
    /// The library, the command line and Python take turns, so that a busy moment slows all alike.
    fn best_of_each(&self, python: &OsStr) -> Result<[Run; 3]> {
        let mut runs: [Vec<Run>; 3] = Default::default();
        for _ in 0..ROUNDS {
            let script = ["-c", include_str!("call.py"), self.command];
            runs[0].push(self.run(&mut library::caller(self.command)?)?);
            runs[1].push(self.run(process::command_line()?.args(self.command.split(' ')))?);
            runs[2].push(self.run(Command::new(python).args(script))?);
        }
        Ok(runs.map(|mut runs| {
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            runs[0]
        }))
    }

    fn run(&self, program: &mut Command) -> Result<Run> {
        program.args(self.arguments.split(' '));
        let run = process::measure(program.current_dir(&self.folder))?;
        // A later run would reuse these.
        for kept in ["out", "data/.encoded"].map(Path::new) {
            if self.folder.join(kept).exists() {
                fs::remove_dir_all(self.folder.join(kept))?;
            }
        }
        Ok(run)
    }
}
