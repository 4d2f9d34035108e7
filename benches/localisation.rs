//! Where the built-in localisers rank the lines that real fixes changed.
//!
//! `cargo bench --bench localisation -- BUGS KEPT` reads a list as `benchmark` does, whose rows
//! also have `changed`, a list of `file` and `line`. Each traced run is kept in the folder `KEPT`, so a change
//! to a clue is measured in seconds.

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;
use repairkit::core::{FrontEnd, Site};
use repairkit::java::Java;
use repairkit::js::JavaScript;
use repairkit::locate::{Localisers, Method, Sources, TestRun, Tracing};
use repairkit::patch::Validation;
use serde::Deserialize;

#[derive(Parser)]
struct Options {
    bugs: PathBuf,
    kept: PathBuf,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Deserialize)]
struct Bug {
    id: String,
    project: PathBuf,
    build: Option<String>,
    test: String,
    changed: Vec<Line>,
}

#[derive(Deserialize)]
struct Line {
    file: PathBuf,
    line: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    fs::create_dir_all(&options.kept)?;
    let (mut bugs, mut by_test, mut in_10, mut in_5_functions, mut by_chance) = (0, 0, 0, 0, 0.0);
    for row in fs::read_to_string(&options.bugs)?.lines() {
        let bug: Bug = serde_json::from_str(row)?;
        let project = options.bugs.with_file_name(&bug.project);
        let sources = Sources::new(&project, [&JavaScript as &dyn FrontEnd, &Java])?;
        bugs += 1;
        let run = match traced(&bug, &sources, &options.kept) {
            Ok(run) => run,
            Err(error) => {
                println!("{:32} {error}", bug.id);
                continue;
            }
        };
        let suspects = Localisers::builtin().rank(&run, &sources)?;
        let is_changed = |file: &Path, line| {
            bug.changed
                .iter()
                .any(|at| at.file == file && at.line == line)
        };
        let hits: Vec<_> = suspects
            .iter()
            .map(|suspect| is_changed(&suspect.file, suspect.line))
            .collect();
        let rank = hits.iter().position(|hit| *hit);

        // A line outside any function stands for itself.
        let function = |file: &Path, line| {
            let site = Site::line(&sources.parse(file)?.0, line).ok()?;
            Some((
                file.to_owned(),
                site.function().map_or(site.span()?, |node| node.span()),
            ))
        };
        let mut functions = Vec::new();
        for found in suspects
            .iter()
            .filter_map(|suspect| function(&suspect.file, suspect.line))
        {
            if functions.len() == 5 {
                break;
            }
            functions.extend((!functions.contains(&found)).then_some(found));
        }
        let mut changed = bug
            .changed
            .iter()
            .filter_map(|at| function(&at.file, at.line));
        in_5_functions += usize::from(changed.any(|found| functions.contains(&found)));
        by_test += usize::from(run.method == Method::CoverageByTest);
        in_10 += usize::from(rank.is_some_and(|index| index < 10));
        let (all, missed) = (hits.len(), hits.iter().filter(|hit| !**hit).count());
        let all_miss = (0..all.min(10))
            .map(|drawn| missed.saturating_sub(drawn) as f64 / (all - drawn) as f64);
        by_chance += 1.0 - all_miss.product::<f64>();
        let rank = rank.map_or("never".into(), |index| (index + 1).to_string());
        println!("{:32} {rank:>6} of {all:<6} {}", bug.id, run.method);
    }
    println!(
        "Of {bugs} bugs, {by_test} have coverage by test, {in_10} a changed line in the first 10 \
         ({by_chance:.1} in random order), and {in_5_functions} its function in the first 5."
    );
    Ok(())
}

fn traced(bug: &Bug, sources: &Sources, kept: &Path) -> Result<TestRun, Box<dyn Error>> {
    let path = kept.join(format!("{}.json", bug.id));
    if let Ok(bytes) = fs::read(&path) {
        let mut run: TestRun = serde_json::from_slice(&bytes)?;
        // The tests of one process share a setup, which ranking counts once.
        let mut setups = HashMap::new();
        for test in &mut run.tests {
            test.setup = setups
                .entry(test.setup.clone())
                .or_insert(test.setup.clone())
                .clone();
        }
        return Ok(run);
    }
    let mut validation = Validation::new(sources.project(), bug.build.as_deref(), Some(&bug.test));
    validation.timeout = Some(Duration::from_secs(120));
    let run = Tracing::new(validation).run(sources, |_| {})?.run;
    fs::write(path, serde_json::to_vec(&run)?)?;
    Ok(run)
}
