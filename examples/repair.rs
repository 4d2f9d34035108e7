//! Repairs a project from its failing test, and prints the patch.
//!
//!     cargo run --release --example repair -- examples/cart 'npm test'

use std::error::Error;

use repairkit::workflow::{Event, Monitor, RepairOptions, Repaired, Toolkit};

pub fn repair(project: &str, test: &str) -> Result<Repaired, Box<dyn Error>> {
    let mut options = RepairOptions::new(project, test);
    // With one job, the candidates are tried in the same order every time.
    options.jobs = Some(1.try_into()?);
    let monitor = Monitor::new(|event| {
        if let Event::Note(note) = event {
            eprintln!("{}", note.escape_debug());
        }
    });
    Ok(Toolkit::builtin().repair(&options, &monitor)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, project, test] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: repair PROJECT TEST-COMMAND".into());
    };
    // Nothing is written: `Repaired::apply` would do that.
    let repaired = repair(project, test)?;
    for patch in &repaired.patches {
        println!("# suspected: {}", patch.reasons.join("; "));
        print!("{}", patch.offer.diff);
    }
    for patch in &repaired.doubtful {
        println!("# doubtful: {}", patch.offer.doubts.join("; "));
    }
    println!("# {} candidates were tried", repaired.tried);
    Ok(())
}
